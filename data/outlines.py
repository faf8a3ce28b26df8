"""Rebuild the outlines of the report's maps from Natural Earth, as the npm package world-atlas holds them.

python -m data.outlines WORLD_ATLAS_FOLDER
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely

from data.gazetteer.maps import _polygons
from extractors.core.countries import CODES, NOWHERE
from extractors.places.gazetteer import load_gazetteer
from geo.reports.maps import OUTLINES

#: Antarctica is left out, and a shape that crosses the date line is cut there.
_FRAME = shapely.box(-180, -60, 180, 90)
#: A pixel of the map is about half a degree.
_TOLERANCE_DEGREES, _DECIMALS = 0.15, 1
#: A country smaller than this is hard to see, so it gets a dot.
_SMALL_SQUARE_DEGREES = 1.5


def _land(atlas: Path) -> Iterator[tuple[str, shapely.Polygon]]:
    """Where Natural Earth has no code for a piece, or draws a territory as its state, the gazetteer names it."""
    pieces = [
        (piece, country)
        for polygon, country in _polygons(atlas)
        for piece in shapely.get_parts(polygon.buffer(0) & _FRAME)
        if piece.area
    ]
    drawn = {country for _, country in pieces}
    lon, lat = shapely.get_coordinates([piece.representative_point() for piece, _ in pieces]).T
    for (piece, country), found in zip(pieces, load_gazetteer().countries_at(lat, lon), strict=True):
        country = found if country == NOWHERE or found not in {*drawn, NOWHERE} else country
        if country != NOWHERE:
            yield CODES[country], piece


def main(folder: Path) -> None:
    # Largest first and without holes, so that an enclave is painted over its neighbour.
    coarse = sorted(_land(folder / "countries-110m.json"), key=lambda each: -each[1].area)
    shapes = [
        [code, np.round(piece.simplify(_TOLERANCE_DEGREES).exterior.coords, _DECIMALS).tolist()]
        for code, piece in coarse
    ]
    large = {code for code, piece in coarse if piece.area >= _SMALL_SQUARE_DEGREES}
    fine = sorted(_land(folder / "countries-10m.json"), key=lambda each: each[1].area)
    dots = {code: np.round(piece.centroid.coords[0], _DECIMALS).tolist() for code, piece in fine if code not in large}
    OUTLINES.write_text(json.dumps({"shapes": shapes, "dots": dots}, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
