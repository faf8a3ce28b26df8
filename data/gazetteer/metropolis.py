"""Folds suburbs and districts into their metropolis."""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from data.gazetteer.maps import on_globe
from extractors.core.arrays import Floats, Ints

#: A city of a million reaches this far, and reach grows with this power of the population: 35 km for New York.
REACH_KM, REACH_POWER = 18, 0.3
SMALLEST_METROPOLIS = 50_000
#: A town of more than this share of its neighbour's people is its twin, not its suburb.
SUBURB_SHARE = 0.45
#: A town this large is a city in its own right, unless it lies in the same region and in this part of the reach.
OWN_RIGHT, INNER_REACH = 300_000, 0.65


def reach_km(population: Floats) -> Floats:
    """How far from its centre a town's suburbs lie."""
    return REACH_KM * (population / 1e6) ** REACH_POWER


def metropolises(towns: pl.DataFrame, apart: Ints) -> Ints:
    """The row of each town's metropolis. Towns come largest first; those in the rows `apart` stay themselves."""
    people, country, region = (towns[column].to_numpy() for column in ("population", "country", "region"))
    points = on_globe(towns["lat"].to_numpy(), towns["lon"].to_numpy())
    tree, reach = KDTree(points), reach_km(people)
    city, depth = np.arange(len(towns)), np.ones(len(towns))
    depth[apart] = 0
    for centre in np.flatnonzero(people >= SMALLEST_METROPOLIS):
        if city[centre] != centre:
            continue
        near = np.array(tree.query_ball_point(points[centre], reach[centre]))
        deep = np.linalg.norm(points[near] - points[centre], axis=1) / reach[centre]
        district = (region[near] == region[centre]) & (deep < INNER_REACH)
        folds = (country[near] == country[centre]) & (people[near] < SUBURB_SHARE * people[centre])
        folds &= ((people[near] < OWN_RIGHT) | district) & (deep < depth[near])
        city[near[folds]], depth[near[folds]] = centre, deep[folds]
    return city
