"""Figures in the page's style, and their rendering."""

import io
import warnings

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogFormatterMathtext, NullFormatter

#: Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#8a9099"
#: Narrow enough for the labels to stay legible when a phone shrinks the figure.
WIDTH_INCHES = 6.0
PNG_DPI = 150
#: SVG keeps text as text, so the browser draws scripts that matplotlib's font lacks. The salt makes it repeatable.
_RENDERING: dict = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "geo"}
_DATE = {"svg": "Date", "png": "Date", "pdf": "CreationDate"}


def new_figure(height: float = 3.4) -> tuple[Figure, Axes]:
    """A figure with one pair of axes. It does not go through pyplot, so it needs no screen and no closing."""
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    axes = figure.add_subplot()
    axes.set_prop_cycle(color=COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e8eb")
    axes.set_axisbelow(True)
    return figure, axes


def render(figure: Figure, image_format: str) -> bytes:
    """The figure as `svg`, `png` or `pdf`, with dollar signs and backslashes drawn as they stand."""
    image = io.BytesIO()
    with mpl.rc_context(_RENDERING), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            # A logarithmic axis labels itself with formulas, which would show as their source.
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
                axis.set_major_formatter("{x:,.10g}")
                axis.set_minor_formatter(NullFormatter())
        for text in figure.findobj(Text):
            text.set_parse_math(False)
        figure.savefig(image, format=image_format, dpi=PNG_DPI, metadata={_DATE[image_format]: None})
    return image.getvalue()
