"""The names in braces that a command may have, such as {seed}."""

import json
import re
import shlex
from collections.abc import Mapping

OF_EVERY_TRIAL = ("seed", "index")
OF_A_DESIGN = {"prediction": ("train", "test", "predictions", "target"), "items": ("item",)}
# Not the shell's ${NAME}, nor a Python dict.
_NAME = re.compile(r"(?<!\$)\{([A-Za-z_]\w*)\}")


def named_in(command: str) -> list[str]:
    return _NAME.findall(command)


def filled(command: str, values: Mapping[str, object]) -> str:
    """Each value stays one word of text, also where the command has put quotes around its name."""

    def word(found: re.Match[str]) -> str:
        if found[1] not in values:
            return found[0]
        value = values[found[1]]
        text = value if isinstance(value, str) else json.dumps(value)
        if (quoted := shlex.quote(text)) == text:
            return text
        quote = _open_quote(command[: found.start()])
        return f"{quote}{quoted}{quote}"

    return _NAME.sub(word, command)


def _open_quote(start: str) -> str:
    """The kind of quote that is open at the end of this part of a command, if one is."""
    rest = re.sub(r"""\A(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*""", "", start, flags=re.DOTALL)
    return rest[:1] if rest[:1] in ("'", '"') else ""
