"""Smaller copies of fonts, since each PDF parses the whole of every font that it embeds."""

import hashlib
import io
import string
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.text import Text

from moda_loaders.files import write_whole

_PLAIN = string.printable + "\N{MINUS SIGN}\N{HORIZONTAL ELLIPSIS}"


def use_plain_fonts(canvas: Figure) -> None:
    """Set each text that needs no other characters in the small copy of its font, which has the same name."""
    for text in canvas.findobj(Text):
        if text.get_text() and set(text.get_text()).issubset(_PLAIN):
            font = text.get_fontproperties().copy()  # Matplotlib's caches hold the original
            font.set_file(_plain_copy(findfont(text.get_fontproperties())))
            text.set_fontproperties(font)


@cache
def _plain_copy(original: str) -> Path:
    """Kept beside Matplotlib's list of fonts. Windows could not remove a temporary file while it is in use."""
    from fontTools import subset

    digest = hashlib.sha256(Path(original).read_bytes() + _PLAIN.encode()).hexdigest()
    if not (path := Path(matplotlib.get_cachedir(), f"moda-{digest[:16]}.ttf")).exists():
        # These characters need no shaping, and the old table of kerning is much quicker to read than the new.
        options = subset.Options(glyph_names=True, notdef_outline=True, legacy_kern=True)
        options.drop_tables += ["GPOS", "GSUB", "GDEF", "MATH", "FFTM"]
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=_PLAIN)
        with subset.load_font(original, options) as font:
            subsetter.subset(font)
            font.save(content := io.BytesIO())
        write_whole(path, content.getvalue())
    return path
