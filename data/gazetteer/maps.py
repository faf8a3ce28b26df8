"""Draws the grids that turn coordinates into countries and cities, from Natural Earth and GeoNames."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pycountry
import shapely
from scipy.spatial import KDTree

from extractors.core.arrays import Floats, Ints, run_starts, spread
from extractors.core.countries import NOWHERE, POSITION
from extractors.places.grid import BORDER, BORDER_CELLS, CITY_CELLS, COUNTRY_CELLS, cells_at

EARTH_KM = 6371
KM_PER_DEGREE = 111.2
#: Territorial waters, and a little more for the error of the coastline.
COASTAL_KM = 25
#: Natural Earth's lines are good to a kilometre or two. A town is believed over them this close to its centre,
#: and farther out if they put its very centre abroad.
TOWN_KM, MISPLACED_TOWN_KM = 0.8, 1.5
#: How far an empty island may lie from the town of a territory that Natural Earth draws as part of its state.
TERRITORY_KM = 400
OUTLINE_DEGREES = 0.02
SMALLEST_CITY = 15_000


def on_globe(lat: Floats, lon: Floats) -> Floats:
    """Points in space, in kilometres, so that straight distances are nearly those on the ground."""
    lat, lon = np.radians(lat), np.radians(lon)
    return EARTH_KM * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def _centres(cells: Ints, per_degree: int) -> tuple[Floats, Floats]:
    row, column = np.divmod(cells, 360 * per_degree)
    return (row + 0.5) / per_degree - 90, (column + 0.5) / per_degree - 180


def _runs(cells: Ints, values: Ints) -> pl.DataFrame:
    starts = run_starts(values)
    return pl.DataFrame({"cell": cells[starts].astype(np.uint32), "value": values[starts].astype(np.int32)})


def _polygons(atlas: Path) -> Iterator[tuple[shapely.Polygon, int]]:
    """Each piece of land in the TopoJSON file, with the country it is drawn as."""
    topology = json.loads(atlas.read_text(encoding="utf-8"))
    scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]

    def ring(numbers: list[int]) -> Floats:
        points = np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in numbers])
        points[:, 0] = np.unwrap(points[:, 0], period=360)
        if abs(points[0, 0] - points[-1, 0]) > 180:  # Antarctica's coast goes round the pole
            points = np.vstack([points, [points[-1, 0], -90], [points[0, 0], -90]])
        return points

    for shape in topology["objects"]["countries"]["geometries"]:
        known = pycountry.countries.get(numeric=shape.get("id", ""))
        country = POSITION.get(known.alpha_2, NOWHERE) if known else NOWHERE
        for rings in shape["arcs"] if shape["type"] == "MultiPolygon" else [shape["arcs"]]:
            outer, *holes = map(ring, rings)
            if country == POSITION["AQ"] and holes:
                outer, holes = holes[0], []
            for turn in (-360, 0, 360):
                if len(outer) > 3 and outer[:, 0].min() + turn < 180 and outer[:, 0].max() + turn > -180:
                    moved = np.array([turn, 0])
                    yield shapely.Polygon(outer + moved, [hole + moved for hole in holes if len(hole) > 3]), country


def _inside(polygon: shapely.Polygon, lat: Floats, lon: Floats) -> Ints:
    """Which of the points, sorted by latitude, lie in the polygon."""
    west, south, east, north = polygon.bounds
    first, end = np.searchsorted(lat, [south, north])
    near = first + np.flatnonzero((lon[first:end] >= west) & (lon[first:end] <= east))
    return near[shapely.contains_xy(polygon, lon[near], lat[near])]


class _World:
    """The exact, slow answer that the grids record."""

    def __init__(self, atlas: Path, towns: pl.DataFrame) -> None:
        lat, lon, self.town_country = (towns.sort("lat")[column].to_numpy() for column in ("lat", "lon", "country"))
        self.towns = KDTree(on_globe(lat, lon))
        drawn = list(_polygons(atlas))
        undrawn = set(range(NOWHERE)) - {country for _, country in drawn}
        self.land = []
        for polygon, country in drawn:
            shapely.prepare(polygon)
            within = self.town_country[_inside(polygon, lat, lon)]
            distance, town = self.towns.query(on_globe(polygon.centroid.y, polygon.centroid.x)[0])
            if len(within) and country not in within:
                country = int(np.bincount(within).argmax())
            elif not len(within) and distance < TERRITORY_KM and self.town_country[town] in undrawn:
                country = self.town_country[town]
            if country != NOWHERE:
                self.land.append((polygon, country))
        self.land.sort(key=lambda piece: -piece[0].area)
        self.misplaced = self._drawn_at(lat, lon) != self.town_country

        outlines = [shapely.segmentize(polygon.boundary, OUTLINE_DEGREES) for polygon, _ in self.land]
        points, piece = shapely.get_coordinates(outlines, return_index=True)
        self.mark_lat, self.mark_lon = np.append(points[:, 1], lat), np.append(points[:, 0], lon)
        self.mark_country = np.append(np.array([country for _, country in self.land])[piece], self.town_country)
        self.marks = KDTree(on_globe(self.mark_lat, self.mark_lon))

    def _drawn_at(self, lat: Floats, lon: Floats) -> Ints:
        countries = np.full(len(lat), NOWHERE)
        for polygon, country in self.land:
            countries[_inside(polygon, lat, lon)] = country
        return countries

    def at(self, lat: Floats, lon: Floats) -> Ints:
        """The country at each point; the points are sorted by latitude."""
        countries, points = self._drawn_at(lat, lon), on_globe(lat, lon)
        sea = np.flatnonzero(countries == NOWHERE)
        _, mark = self.marks.query(points[sea], distance_upper_bound=COASTAL_KM)
        countries[sea] = np.append(self.mark_country, NOWHERE)[mark]
        distance, town = self.towns.query(points, distance_upper_bound=MISPLACED_TOWN_KM)
        overruled = np.append(self.misplaced, False)[town] | (distance < TOWN_KM)
        countries[overruled] = self.town_country[town[overruled]]
        return countries


def country_grids(atlas: Path, towns: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The coarse grid of countries, and the fine grid of the cells that hold more than one."""
    world = _World(atlas, towns)
    cells = np.arange(180 * 360 * COUNTRY_CELLS**2)
    countries = world.at(*_centres(cells, COUNTRY_CELLS))
    marked = cells_at(world.mark_lat, np.clip(world.mark_lon, -180, 180), COUNTRY_CELLS)
    divided = np.unique(marked[countries[marked] != world.mark_country])
    countries[divided] = BORDER

    finer = BORDER_CELLS // COUNTRY_CELLS
    row, column = np.divmod(divided, 360 * COUNTRY_CELLS)
    within = (np.arange(finer)[:, None] * 360 * BORDER_CELLS + np.arange(finer)).ravel()
    fine = np.sort(((row * 360 * BORDER_CELLS + column)[:, None] * finer + within).ravel())
    borders = np.concatenate([world.at(*_centres(band, BORDER_CELLS)) for band in np.array_split(fine, 8)])
    return {"country_grid": _runs(cells, countries), "border_grid": _runs(fine, borders)}


def city_grid(towns: pl.DataFrame) -> pl.DataFrame:
    """Each cell within reach of a town goes to the metropolis of the town whose reach it is deepest in."""
    towns = towns.filter(pl.col("population") >= SMALLEST_CITY)
    lat, lon, reach = (towns[column].to_numpy() for column in ("lat", "lon", "reach"))
    high = np.ceil(reach / KM_PER_DEGREE * CITY_CELLS).astype(int)
    wide = np.ceil(high / np.cos(np.radians(lat))).astype(int)
    town, number = spread(np.zeros_like(high), (2 * high + 1) * (2 * wide + 1))
    up, across = np.divmod(number, 2 * wide[town] + 1)
    cells = cells_at(lat, lon, CITY_CELLS)[town] + (up - high[town]) * 360 * CITY_CELLS + across - wide[town]
    distance = np.linalg.norm(on_globe(*_centres(cells, CITY_CELLS)) - on_globe(lat, lon)[town], axis=1)
    claims = pl.DataFrame({"cell": cells, "depth": distance / reach[town], "value": towns["city"].gather(town)})
    claims = claims.filter(pl.col("depth") <= 1).sort("depth", "value").drop("depth")
    ends = pl.DataFrame({"cell": np.append(0, claims["cell"].to_numpy() + 1)}).with_columns(value=-1)
    grid = pl.concat([claims, ends], how="vertical_relaxed").unique("cell", keep="first").sort("cell")
    return _runs(grid["cell"].to_numpy(), grid["value"].to_numpy())
