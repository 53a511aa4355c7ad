"""A figure with its source table, and how it becomes a file."""

import io
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import ConstrainedLayoutEngine

from moda_graph.views.figures.fonts import use_plain_fonts
from moda_models.arrays import Floats

Canvas = matplotlib.figure.Figure
# A name is never read as a formula, text stays editable, and the same result gives the same file.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial", "Helvetica"],
    "axes.titley": 1.0,  # saves measuring the axes again for each title
    "path.simplify": False,  # would drop `dots`
    "text.hinting": "none",
    "svg.hashsalt": "moda",
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@dataclass(frozen=True)
class Figure:
    """`draw` is given nothing but `table`, so the table is all that the figure shows."""

    name: str
    title: str
    caption: str
    table: pd.DataFrame
    size: tuple[float, float]  # inches
    draw: Callable[[Canvas, pd.DataFrame], None]
    places_axes: bool = False  # sets its own margins, which is much quicker than measuring its text

    def render(self, form: str = "svg") -> bytes:
        """As `svg`, `pdf` or `png`."""
        return self.render_each(form)[form]

    def render_each(self, *forms: str) -> dict[str, bytes]:
        """Laid out once: `savefig` would do that again for each form, with a trial drawing."""
        contents = {form: io.BytesIO() for form in forms}
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.draw(canvas := Canvas(self.size, layout=(layout := ConstrainedLayoutEngine())), self.table)
            if not self.places_axes:
                FigureCanvasAgg(canvas)
                layout.execute(canvas)
            canvas.set_layout_engine(None)
            for form, content in contents.items():
                if form == "pdf":
                    use_plain_fonts(canvas)
                canvas.savefig(content, format=form, dpi=150, metadata=_UNDATED[form])
        return {form: content.getvalue() for form, content in contents.items()}


def dots(axes: Axes, x: Floats, y: Floats, colour: str, size: float) -> None:
    """Many points as one path of very short strokes with round ends, which is far lighter than a marker each."""
    gaps = np.full(len(x), np.nan)
    strokes = np.column_stack([x, x + 1e-4, gaps]).ravel(), np.column_stack([y, y, gaps]).ravel()
    axes.plot(*strokes, color=colour, linewidth=size, solid_capstyle="round", snap=False)


def panels(canvas: Canvas, count: int, across: int = 3) -> list[Axes]:
    """This many axes, in rows."""
    rows, columns = grid(count, across)
    return [canvas.add_subplot(rows, columns, number + 1) for number in range(count)]


def grid(count: int, across: int = 3) -> tuple[int, int]:
    """The rows and columns of `panels`."""
    return -(-count // across), min(count, across)


def short(text: object, width: int = 45) -> str:
    """A name that fits beside an axis."""
    return str(text) if len(str(text)) <= width else textwrap.wrap(str(text), width - 1)[0] + "…"
