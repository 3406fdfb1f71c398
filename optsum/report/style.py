"""What all figures share: a look fit for print, the solvers' colours, and grids of panels."""

import io
import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from optsum.report.blocks import clipped

WIDTH = 7.0  # inches: the text width of a two-column paper
MAX_PANELS = 12
INK, GREY, FAINT = "#1d2228", "#6b7280", "#e5e7eb"
# Okabe and Ito's colours, which colour-blind readers can tell apart; markers do the same in grey print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c6d31", "#7b5ea7")
_MARKERS = "os^vDPX<>h"
_LOOK: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.labelsize": 8,
    "figure.constrained_layout.h_pad": 0.06,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "svg.fonttype": "none",
    "svg.hashsalt": "optsum",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "text.parse_math": False,  # a $ in a name is a $
    "text.usetex": False,
    **{f"{axis}tick.major.{key}": size for axis in "xy" for key, size in (("size", 2.5), ("width", 0.6))},
}


@contextmanager
def look() -> Iterator[None]:
    """Draw and save figures inside this."""
    with matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def encoded(figure: Figure, format: str) -> bytes:
    """The same bytes for the same figure."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    figure.savefig(stream := io.BytesIO(), format=format, dpi=200, metadata=undated, facecolor="white")
    return stream.getvalue()


def label(name: object) -> str:
    return clipped(str(name), 34)


def pen(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def pens(column: pd.Series) -> dict[str, dict[str, Any]]:
    """A colour and marker for each solver or objective, the same in every figure."""
    return {name: pen(index) for index, name in enumerate(column.cat.categories)}


def thinned(values: Any, most: int) -> np.ndarray:
    """Ascending; if there are too many, evenly spaced by rank with both extremes."""
    ordered = np.sort(np.asarray(values, float))
    return ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), most)).round().astype(int)]


def panels(titles: Iterable[object], x: str, y: str, **sharing: bool) -> tuple[Figure, list[Any]]:
    """One panel for each of the first MAX_PANELS titles."""
    shown = list(titles)[:MAX_PANELS]
    columns = 2 if len(shown) == 4 else min(len(shown), 3)
    rows = math.ceil(len(shown) / columns)
    figure = Figure((WIDTH if shown[1:] else WIDTH * 0.6, 0.9 + 1.6 * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)  # type: ignore[call-overload]
    for axis, title in zip(axes, shown):
        axis.set_title(label(title))
        axis.grid(True)
        axis.tick_params(labelbottom=True)
    for axis in axes[len(shown) :]:
        axis.remove()
    figure.supxlabel(x)
    figure.supylabel(y)
    return figure, axes[: len(shown)]


def panel_note(count: int) -> str:
    return f" The first {MAX_PANELS} of {count} objectives are drawn." if count > MAX_PANELS else ""


def logarithmic(axis: Any, formatter: Any) -> None:
    axis.set_xscale("log")
    axis.xaxis.set_major_formatter(formatter)
    axis.xaxis.set_minor_locator(NullLocator())
    axis.xaxis.get_major_locator().set_params(numticks=5)


def legend(figure: Figure) -> None:
    """One entry for each label in any panel."""
    lines = {line.get_label(): line for axis in figure.axes for line in axis.lines}
    named = {name: line for name, line in lines.items() if not str(name).startswith("_child")}
    names = [label(name) for name in named][:24]
    columns = max(1, min(len(names), int(15 * figure.get_figwidth()) // (max(map(len, names)) + 7)))
    figure.legend(list(named.values())[:24], names, loc="outside upper center", ncols=columns)
