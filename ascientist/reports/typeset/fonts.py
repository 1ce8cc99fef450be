"""The fonts that a text needs, and the characters that no font on this machine has."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ascientist.text import count

# These come with matplotlib, so every machine has Cyrillic and Greek (the first), and Arabic and Hebrew (the second).
SERIF, SANS = "STIXGeneral", "DejaVu Sans"
SERIF_FILES = ("STIXGeneral.ttf", "STIXGeneralBol.ttf", "STIXGeneralItalic.ttf", "STIXGeneralBolIta.ttf")
SANS_FILES = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
_NAMED = 8  # characters in a warning


@dataclass(frozen=True)
class FontChoice:
    """The fonts for a text, and what they leave out."""

    families: dict[str, set[str]]  # in the order of trying, each with those of the text's characters that it has
    scripts: dict[str, str]  # each installed family, with the OpenType tag of the script that it was chosen for
    missing: set[str]

    def family_of(self, label: str) -> str | None:
        """Finds the first family that has all of this part of the text."""
        return next((family for family, has in self.families.items() if _printed(label) <= has), None)


def choose(text: str) -> FontChoice:
    """Adds to matplotlib's fonts few installed ones, which have the rest of the text's characters."""
    wanted = _printed(text)
    serif, sans = (_characters_in(str(shipped(files[0])), 0, wanted) for files in (SERIF_FILES, SANS_FILES))
    missing = wanted - serif - sans
    offers = _offers(wanted) if missing else {}
    region = " JP" if re.search("[\u3041-\u30fa]", text) else " SC"  # Japanese if it has kana, or else Chinese
    scripts = {}
    while any(offer & missing for offer in offers.values()):
        family = min(offers, key=lambda name: (-len(offers[name] & missing), region not in name, len(name), name))
        scripts[family] = _script(offers[family] & missing)
        missing -= offers[family]
    # The sans comes last, so that one font joins all of a word of which the sans has only some letters.
    return FontChoice({SERIF: serif, **{family: offers[family] for family in scripts}, SANS: sans}, scripts, missing)


def shipped(name: str) -> Path:
    """Gives the path of a font that comes with matplotlib."""
    import matplotlib

    return Path(matplotlib.get_data_path(), "fonts", "ttf", name)


def is_blank(character: str) -> bool:
    """Whether it is a space, a joiner or the like, which needs no font."""
    is_selector = "VARIATION SELECTOR" in unicodedata.name(character, "")
    return is_selector or unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cc", "Cf")


def has_cjk(characters: Collection[str]) -> bool:
    """Whether any is a letter of Chinese, Japanese or Korean."""
    return any(unicodedata.east_asian_width(character) == "W" and character.isalpha() for character in characters)


def listed(characters: Collection[str]) -> str:
    """Names the first characters by their numbers too, since the terminal may lack a font for them as well."""
    names = [f"{character} (U+{ord(character):04X})" for character in sorted(characters)[:_NAMED]]
    rest = f" and {len(characters) - _NAMED:,} more" if len(characters) > _NAMED else ""
    return ", ".join(names) + rest


def warning(name: str, missing: Collection[str]) -> str:
    """Says what the file of this name lacks, and how to mend it."""
    font, package = ("Noto Sans CJK", "fonts-noto-cjk") if has_cjk(missing) else ("Noto", "fonts-noto")
    return (
        f"{name} cannot show {count(len(missing), 'character')} that no font on this machine has: {listed(missing)}. "
        f"Install a font such as {font} (`apt install {package}`, or put its file in ~/.fonts), and write it again."
    )


def _printed(text: str) -> set[str]:
    return {character for character in set(text) if not is_blank(character)}


def _offers(wanted: set[str]) -> dict[str, set[str]]:
    """Gives the wanted characters that each installed family has, in its plainest face."""
    import typst

    faces = typst.Fonts(include_embedded_fonts=False).fonts()
    offers = {}
    for face in sorted(faces, key=lambda face: (face.style != "normal", abs(face.weight - 400))):
        draws_boxes = "lastresort" in face.family.replace(" ", "").lower()
        if face.path and face.family not in offers and not draws_boxes:
            offers[face.family] = _characters_in(face.path, face.index, wanted)
    return offers


def _characters_in(path: str, index: int, wanted: set[str]) -> set[str]:
    from fontTools.ttLib import TTFont

    try:
        with TTFont(path, fontNumber=index, lazy=True) as font:
            font.setGlyphOrder(_glyph_names())  # the font's own take a second to read, where it is Chinese
            codes = font.getBestCmap() or {}
    except Exception:  # a damaged font can raise anything, and has nothing to offer
        return set()
    return {character for character in wanted if ord(character) in codes}


@lru_cache(maxsize=1)
def _glyph_names() -> list[str]:
    return [str(number) for number in range(2**16)]


def _script(characters: set[str]) -> str:
    from fontTools.unicodedata import ot_tags_from_script, script

    ((commonest, _),) = Counter(map(script, sorted(characters))).most_common(1)
    return str(ot_tags_from_script(commonest)[0])
