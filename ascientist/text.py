"""Text from users, papers and models: reading it as it was saved, and keeping it text."""

import ast
import io
import json
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.lab.decoding import UTF_8, checked_encoding, encoding_of
from ascientist.lab.trial_files import guarded as guarded
from ascientist.lab.trial_files import unguarded as unguarded

MEGABYTE = 1024 * 1024
MAX_TYPED = 20_000
STOP_WORDS = frozenset(
    """a about after all also an and any are as at be been being between both but by can could did do does during each
    for from had has have how i if in into is it its may might more most no not of on one only or other our over should
    so some such than that the their them then there these they this those through to under up was we were what when
    where whether which while who why will with within without would""".split()  # noqa: SIM905
)
API_KEY = re.compile(rb"(?<![\w-])(sk-(ant|proj|or)-[\w-]{32,}|sk-[A-Za-z0-9]{48}|hf_[A-Za-z0-9]{34})(?![\w-])")
_VISIBLE = re.compile(r"\S")
_ANSI = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_decoding: ContextVar[tuple[str | None, Callable[[str], None] | None]] = ContextVar("decoding", default=(None, None))


def check_size(path: Path, limit_mb: int) -> None:
    """Raises InputError if the file is missing or over the limit."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if path.stat().st_size > limit_mb * MEGABYTE:
        raise InputError(f"{path} is over the limit of {limit_mb} MB. Give a smaller file.")


def read_bytes(path: Path, limit_mb: int) -> bytes:
    """The file's content. Raises InputError if it is missing, unreadable or over the limit."""
    check_size(path, limit_mb)
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from error


@contextmanager
def decoding(encoding: str | None = None, notice: Callable[[str], None] | None = None) -> Iterator[None]:
    """Within it, `read_text` obeys a command's --encoding, and names any other than UTF-8 that it finds to `notice`."""
    try:
        token = _decoding.set((None if encoding is None else checked_encoding(encoding), notice))
    except ValueError as error:
        raise InputError(one_line(str(error))) from error
    try:
        yield
    finally:
        _decoding.reset(token)


def read_text(path: Path, limit_mb: int = 1) -> str:
    """The file's text, with Unix line ends. An encoding that is not UTF-8 is named to the user."""
    data = read_bytes(path, limit_mb)
    given, notice = _decoding.get()
    encoding = given or encoding_of(io.BytesIO(data))
    fix = "save it as UTF-8, or give the right --encoding" if notice else "save it as UTF-8"
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"{path} is not a text file in {encoding}. If it is text, {fix}.") from error
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8 text.")
    if not given and encoding != UTF_8:
        (notice or _say_once)(f"{path} was read as {encoding}. If its letters look wrong, {fix}.")
    return re.sub(r"\r\n?", "\n", text).removeprefix("\ufeff").removesuffix("\x1a")


@cache
def _say_once(notice: str) -> None:
    print(one_line(notice), file=sys.stderr)


def read_json(path: Path, limit_mb: int) -> Any:
    """The file's value, also inside a code fence. Several values, as in JSON Lines, come as a list."""
    text = unfenced(read_text(path, limit_mb))
    decoder = json.JSONDecoder(strict=False)
    values = []
    at = 0
    try:
        while start := _VISIBLE.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path} line {error.lineno}: this is not valid JSON ({error.msg}). "
            "Check its quotes and brackets; it can have no comment, and no comma after a last item."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} is nested too deeply, or has a number too long to read. Correct it.") from error
    return values[0] if len(values) == 1 else values


def read_pasted(path: Path, limit_mb: int = 1) -> str:
    return as_pasted(read_text(path, limit_mb))


def as_pasted(text: str) -> str:
    """Settings without what pasting brings: no-break spaces, a code fence, tabs for all indentation."""
    text = unfenced(text.replace("\N{NO-BREAK SPACE}", " "))
    if not re.search(r"^ +\S", text, re.MULTILINE):
        text = re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), text, flags=re.MULTILINE)
    return text


def unfenced(text: str) -> str:
    """Without a Markdown code fence around the whole of it."""
    fence = re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fence[1] + fence[2] if fence else text  # line numbers stay as they were


def printable(text: str) -> str:
    """The text without escape codes or control characters that a terminal would obey."""
    return _CONTROL.sub("", _ANSI.sub("", text))


def typed(text: str, what: str) -> str:
    """What a person typed. Raises InputError if it is empty or too long."""
    if len(text) > MAX_TYPED:
        raise InputError(f"The {what} is over the limit of {MAX_TYPED:,} characters. Shorten it.")
    text = printable(text).strip()
    if not text:
        raise InputError(f"The {what} is empty. Write something.")
    return text


def one_line(text: str) -> str:
    return " ".join(printable(" ".join(text.split())).split())


def shorten(text: str, limit: int) -> str:
    """The start and the end of a long text, which is where a traceback or a log says most."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 3]}\n[... {len(text) - limit:,} characters left out ...]\n{text[-2 * limit // 3 :]}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(words: Sequence[str]) -> str:
    """Lists the words as a sentence does: "a, b and c"."""
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def number(value: float) -> str:
    """Three significant digits, and no exponent for the sizes that results usually have."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else f"{value + 0.0:.3g}"


def markdown(text: object) -> str:
    """One line of Markdown that shows the text as typed: no tags, links, images or formulas."""
    line = one_line(str(text)).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    line = re.sub(r"[\\`*\[\]|#$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line)
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+=]+(?: |$)))", r"\1\\", line)


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


_parsing = threading.RLock()


def parse_python(source: str) -> ast.Module:
    """`ast.parse` for the host, where runs are threads: Python 3.11's fails when two threads are in it at once."""
    with _parsing:
        return ast.parse(source)
