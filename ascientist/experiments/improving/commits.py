"""Writes changes as the commits that `git am` takes, against the researcher's files byte for byte."""

import base64
import codecs
import io
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from difflib import SequenceMatcher, diff_bytes, unified_diff
from email.utils import format_datetime
from typing import NamedTuple

from ascientist.experiments.improving.versions import Texts, changed_paths, lines_of
from ascientist.lab.decoding import encoding_of
from ascientist.lab.edits import content_of
from ascientist.text import one_line


class Commit(NamedTuple):
    subject: str
    paragraphs: list[str]  # in ascientist's own words
    reason: str  # in a model's or the researcher's
    texts: Texts  # the repository after it


def mailbox(
    original: Texts, files: Mapping[str, bytes], commits: Sequence[Commit], prefix: str, date: datetime
) -> bytes:
    """`files` are the editable ones as they lie in the researcher's folder, whose path in git is `prefix`."""
    mails, before, contents = [], original, dict(files)
    for number, commit in enumerate(commits, 1):
        diffs: list[bytes] = []
        for path in changed_paths(before, commit.texts):
            old = contents.pop(path, None)
            if path in commit.texts:
                contents[path] = _saved_alike(path, old, before.get(path, ""), commit.texts[path])
            diffs += _diff(prefix + path, old, contents.get(path))
        mails.append(_mail(commit, f"{number}/{len(commits)}", b"".join(diffs), date))
        before = commit.texts
    return b"".join(mails)


def _saved_alike(path: str, old: bytes | None, before: str, after: str) -> bytes:
    """The new text in the file's own encoding and line ends. Each line that is unchanged keeps its bytes."""
    if not old:
        return content_of(path, after, None).encode(errors="replace")
    mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    saved = old.removeprefix(mark).splitlines(keepends=True)
    encoding = "utf-8" if mark else encoding_of(io.BytesIO(old)).removesuffix("-sig")
    line_end = "\r\n" if 2 * old.count(b"\r\n") > old.count(b"\n") else "\n"
    if path.endswith(".ipynb"):
        before = b"".join(saved).decode(encoding).replace("\r\n", "\n")
        after = content_of(path, after, before)
    old_lines, new_lines = lines_of(before), lines_of(after)
    if len(old_lines) != len(saved):  # as in UTF-16
        return after.replace("\n", line_end).encode(encoding, errors="backslashreplace")
    parts = [mark]
    matcher = SequenceMatcher(None, old_lines, new_lines, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            parts += saved[start:end]
        else:
            text = "".join(new_lines[new_start:new_end]).replace("\n", line_end)
            parts.append(text.encode(encoding, errors="backslashreplace"))
    return b"".join(parts)


def _diff(path: str, old: bytes | None, new: bytes | None) -> Iterator[bytes]:
    names = [_quoted(f"{side}/{path}") for side in "ab"]
    yield b"diff --git %s %s\n" % (names[0], names[1])
    if old is None or new is None:
        yield b"new file mode 100644\n" if old is None else b"deleted file mode 100644\n"
    source, target = (
        b"/dev/null" if content is None else name for name, content in zip(names, (old, new), strict=True)
    )
    old_lines, new_lines = (re.findall(rb"[^\n]*\n|[^\n]+", content or b"") for content in (old, new))
    for line in diff_bytes(unified_diff, old_lines, new_lines, source, target):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: str) -> bytes:
    if re.fullmatch(r"[\w./+-]+", name, re.ASCII):
        return name.encode()
    return b'"%s"' % re.sub(rb"[^ !#-\[\]-~]", lambda byte: b"\\%03o" % byte[0][0], name.encode(errors="replace"))


def _mail(commit: Commit, place: str, diff: bytes, date: datetime) -> bytes:
    paragraphs = [textwrap.fill(one_line(paragraph), 72, break_on_hyphens=False) for paragraph in commit.paragraphs]
    if commit.reason:
        paragraphs.insert(1, textwrap.fill(one_line(commit.reason), 72, initial_indent="  ", subsequent_indent="  "))
    # git takes a line that starts so for the start of the diff, or of the next mail.
    message = re.sub(r"^(?=---|diff -|Index: |From )", " ", "\n\n".join(paragraphs), flags=re.MULTILINE)
    body = f"{message}\n---\n".encode(errors="replace") + diff + b"\n"
    has_returns = b"\r" in diff  # which `git am` would strip from a plain mail
    headers = [
        f"From {'0' * 40} Mon Sep 17 00:00:00 2001",
        "From: ascientist <ascientist@localhost>",
        f"Date: {format_datetime(date)}",
        f"Subject: [PATCH {place}] {one_line(commit.subject).replace('=?', '= ?')[:100]}",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=UTF-8",
        f"Content-Transfer-Encoding: {'base64' if has_returns else '8bit'}",
    ]
    return "\n".join([*headers, "", ""]).encode(errors="replace") + (base64.encodebytes(body) if has_returns else body)
