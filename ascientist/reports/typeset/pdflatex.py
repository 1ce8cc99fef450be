"""How pdfLaTeX is told to set each character. It stops at one that it does not know."""

import re

from ascientist.reports.typeset.fonts import is_blank

_BUILT_IN = re.compile("[\x00-\u017e\u0218-\u021b‚„‹›†‡•‰€™]")  # noqa: RUF001
_NOT_BUILT_IN = "ĦħĸĿŀŉŦŧ"
_SYMBOLS = {"←": "leftarrow", "↑": "uparrow", "→": "rightarrow", "↓": "downarrow", "√": "surd", "✓": "checkmark"}
_NEED_OTHER_PACKAGES = "↜↝⇅⇵∐∟∯∰∱∻∾≆≋≌≙≛≸≹⊧⊨⊫⊶⊷⊹⊾⋘⋙⋨⋰⌆⌕⨏⨖⨿"
_IN_EVERY_TEX = re.compile(
    r"\\ensuremath\{(\\(?!up|mathscr|mathfrak)\w+|-|\\mathbb\{[A-Z]\})\}|\\text(e[mn]dash|quote\w+|ellipsis)"
)


def unknown(text: str) -> set[str]:
    """Finds the characters that pdfLaTeX cannot set."""
    return {character for character in _unusual(text) if _spelling(character) is None}


def declarations(text: str) -> str:
    """Declares the text's unusual characters. One that cannot be set becomes a question mark."""
    lines = []
    for character in _unusual(text):
        spelling = _spelling(character)
        lines.append(rf"\DeclareUnicodeCharacter{{{ord(character):04X}}}{{{'?' if spelling is None else spelling}}}")
    return "".join(f"{line}\n" for line in lines)


def _unusual(text: str) -> list[str]:
    return [
        character for character in sorted(set(text)) if character in _NOT_BUILT_IN or not _BUILT_IN.match(character)
    ]


def _spelling(character: str) -> str | None:
    from pylatexenc.latexencode import unicode_to_latex

    if is_blank(character):
        return " " if character.isspace() else ""
    if character in _SYMBOLS:
        return rf"\ensuremath{{\{_SYMBOLS[character]}}}"
    if character in _NEED_OTHER_PACKAGES:
        return None
    spelling: str = unicode_to_latex(
        character, replacement_latex_protection="none", unknown_char_policy="ignore", unknown_char_warning=False
    )
    return spelling if _IN_EVERY_TEX.fullmatch(spelling) else None
