"""Users' text in a plot: plain, and in installed fonts that have its characters."""

import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

_BOX = "□"


def lettering(texts: Iterable[str]) -> tuple[list[str], dict[str, Any]]:
    """The texts as they can be drawn, and the Matplotlib properties to draw them with."""
    from matplotlib import font_manager, rcParams

    texts, families = list(texts), list(rcParams["font.family"])
    # Joiners and variation selectors have no glyph of their own.
    missing = {c for c in "".join(texts) if not c.isascii() and unicodedata.category(c) != "Cf"}
    for family in families:
        missing -= _covered(_file_of(family), missing)
    for path in _font_files() if missing else ():
        # Matplotlib cannot use every font: not one of bitmaps, for example.
        with suppress(OSError, RuntimeError, NotImplementedError):
            if _covered(path, missing):
                font_manager.fontManager.addfont(path)
                family = font_manager.get_font(path).family_name
                if found := _covered(_file_of(family), missing):
                    families, missing = [*families, family], missing - found
        if not missing:
            break
    if missing:
        warnings.warn(
            f"No installed font has {min(missing)!r}, so the plot shows such characters as boxes. "
            "Install a font that has them, such as Noto Sans CJK for Chinese, Japanese or Korean.",
            stacklevel=3,
        )
        texts = [text.translate(dict.fromkeys(map(ord, missing), _BOX)) for text in texts]
    # Names are text, whatever dollar signs they hold.
    return texts, {"parse_math": False, "usetex": False, "fontfamily": families}


def _file_of(family: str) -> str:
    from matplotlib.font_manager import FontProperties, findfont

    return findfont(FontProperties(family=[family]))


def _covered(path: str, characters: set[str]) -> set[str]:
    from matplotlib.ft2font import FT2Font

    font = FT2Font(path)
    return {character for character in characters if font.get_char_index(ord(character))}


def _font_files() -> list[str]:
    """Sans-serif fonts first. Matplotlib's own list misses those installed since it was made."""
    from matplotlib import font_manager

    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    paths = known | set(font_manager.findSystemFonts())
    # The Last Resort font has every character, each as a box.
    usable = (path for path in paths if "lastresort" not in path.lower())
    return sorted(usable, key=lambda path: ("sans" not in path.lower(), path))
