"""World maps of the accounts, on Natural Earth's outlines."""

import json
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from extractors.core.arrays import Floats
from extractors.core.countries import CODES, INHABITANTS, NAMES, POSITION
from geo.page import Chart, Section, Table, new_figure
from geo.reports.accuracy import share
from geo.reports.survey import Totals

OUTLINES = Path(__file__).with_name("outlines.json")
#: Less than this is the sum of many faint doubts rather than an account.
_FEWEST_ACCOUNTS = 0.5
#: One account in a tiny country would top the map per head, so it takes five; in a small file, one in a thousand.
_FEWEST_PER_HEAD, _SMALLEST_SHARE_PER_HEAD = 5, 0.001
_COUNTRIES_LISTED = 10
_EMPTY = "#e3e5e8"
#: The constants of the Equal Earth projection (Šavrič, Patterson and Jenny, 2018).
_EQUAL_EARTH = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])


def _project(points: list[list[float]]) -> Floats:
    lon, lat = np.radians(points).T
    angle = np.arcsin(np.sqrt(3) / 2 * np.sin(lat))
    return np.column_stack([2 / np.sqrt(3) * lon * np.cos(angle) / _EQUAL_EARTH.deriv()(angle), _EQUAL_EARTH(angle)])


def _world(values: Floats, label: str) -> Figure:
    """`values` is by country, with NaN for those left grey."""
    outlines = json.loads(OUTLINES.read_bytes())
    top = float(np.nanmax(values))
    scale = ScalarMappable(LogNorm(min(float(np.nanmin(values)), top / 10), top), colormaps["viridis_r"])
    scale.set_cmap(scale.get_cmap().with_extremes(bad=_EMPTY))
    colours = scale.to_rgba(np.ma.masked_invalid(values))

    figure, axes = new_figure(3.3)
    codes, rings = zip(*outlines["shapes"], strict=True)
    fills = colours[[POSITION[code] for code in codes]]
    axes.add_collection(
        PolyCollection(list(map(_project, rings)), facecolors=fills, edgecolors="white", linewidths=0.2)
    )
    if dotted := [code for code in outlines["dots"] if np.isfinite(values[POSITION[code]])]:
        across, up = _project([outlines["dots"][code] for code in dotted]).T
        axes.scatter(across, up, 12, colours[[POSITION[code] for code in dotted]], edgecolors="white", linewidths=0.4)
    axes.set(xlim=(-2.7, 2.72), ylim=(-1.08, 1.33), aspect="equal")
    axes.set_axis_off()
    ticks = LogLocator(subs=(1, 3))
    bar = figure.colorbar(scale, ax=axes, location="bottom", shrink=0.8, aspect=40, label=label, ticks=ticks)
    bar.ax.tick_params(labelsize=8)
    bar.ax.minorticks_off()
    return figure


def maps_section(totals: Totals) -> Section:
    heading, accounts = "Where the accounts live", totals.countries
    if not totals.with_evidence:
        return Section(heading, "No account has any evidence, so there is nothing to map.")
    fewest = min(_FEWEST_ACCOUNTS, float(accounts.max()))
    fewest_per_head = np.clip(int(_SMALLEST_SHARE_PER_HEAD * totals.with_evidence), fewest, _FEWEST_PER_HEAD)
    per_million = 1e6 * accounts / np.where(INHABITANTS > 0, INHABITANTS, np.nan)
    per_head = np.where(accounts >= fewest_per_head, per_million, np.nan)
    blocks: list[Chart | Table] = [
        Chart(
            "map-accounts",
            _world(np.where(accounts >= fewest, accounts, np.nan), "accounts"),
            "World map of accounts per country",
            "The darker a country, the more accounts live there; grey ones have next to none. Small countries are "
            "dots. The outlines are Natural Earth's.",
        )
    ]
    if np.isfinite(per_head).any():
        leaders = [NAMES[CODES[at]] for at in np.argsort(-per_head)[:3] if np.isfinite(per_head[at])]
        how = (
            f"The same per head of population, which is highest in {', then '.join(leaders)}. Countries with fewer "
            f"than {fewest_per_head:.2g} accounts are grey."
        )
        figure = _world(per_head, "accounts per million inhabitants")
        blocks.append(Chart("map-per-head", figure, "World map of accounts per head of population", how))
    rows = [
        [
            NAMES[CODES[at]],
            f"{accounts[at]:,.1f}",
            share(accounts[at] / totals.with_evidence),
            f"{per_million[at]:,.3f}",
        ]
        for at in np.argsort(-accounts)[:_COUNTRIES_LISTED]
        if accounts[at] >= fewest
    ]
    how = (
        f"The probabilities of the {totals.with_evidence:,} accounts that have any evidence, stated facts included, "
        "added up. Counting only confident answers would favour countries with a language of their own."
    )
    return Section(heading, how, [*blocks, Table(["country", "accounts", "share", "per million inhabitants"], rows)])
