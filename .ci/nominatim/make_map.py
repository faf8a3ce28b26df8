"""Turn places.csv into the map and the importance table that Nominatim imports, in the current folder.

The map tests the protocol, not accuracy: importances are invented, as are Quillhaven and the Daydream café,
and a region is a square that reaches `reach` degrees from its centre.
"""

import csv
import gzip
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

osm = Element("osm", version="0.6")
ids = count(1)


def add(kind: str, tags: dict[str, str], **attributes: str) -> Element:
    element = SubElement(osm, kind, id=str(next(ids)), version="1", **attributes)
    for key, value in tags.items():
        if value:
            SubElement(element, "tag", k=key, v=value)
    return element


def add_region(place: dict[str, str], tags: dict[str, str]) -> None:
    lat, lon, reach = (float(place[column]) for column in ("lat", "lon", "reach"))
    corners = [
        add("node", {}, lat=f"{lat + north * reach:.4f}", lon=f"{lon + east * reach:.4f}")
        for north, east in ((-1, -1), (-1, 1), (1, 1), (1, -1))
    ]
    border = add("way", {})
    for corner in [*corners, corners[0]]:
        SubElement(border, "nd", ref=corner.attrib["id"])
    boundary = {"type": "boundary", "boundary": "administrative", "admin_level": place["level"]}
    region = add("relation", tags | boundary | {"ISO3166-2": place["subdivision"]})
    SubElement(region, "member", type="way", ref=border.attrib["id"], role="outer")


def main() -> None:
    places = csv.DictReader(Path(__file__).with_name("places.csv").read_text(encoding="utf-8").splitlines())
    with gzip.open("wikimedia-importance.csv.gz", "wt", encoding="utf-8") as importances:
        print("language", "title", "importance", "wikidata_id", sep="\t", file=importances)
        for number, place in enumerate(places, 1):
            tags = {"name": place["name"], "name:en": place["english"]}
            if place["importance"]:
                tags["wikidata"] = f"Q{number}"
                print("en", f"Place_{number}", place["importance"], tags["wikidata"], sep="\t", file=importances)
            if place["subdivision"]:
                add_region(place, tags)
            else:
                key = "amenity" if place["kind"] == "cafe" else "place"
                add("node", tags | {key: place["kind"]}, lat=place["lat"], lon=place["lon"])

    # osm2pgsql wants nodes, then ways, then relations.
    osm[:] = sorted(osm, key=lambda element: ("node", "way", "relation").index(element.tag))
    ElementTree(osm).write("map.osm", encoding="utf-8", xml_declaration=True)


if __name__ == "__main__":
    main()
