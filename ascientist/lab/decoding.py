"""Which encoding a file has. charset-normalizer judges it, for the host and the sandbox alike."""

import codecs
import io
import math
from typing import IO

UTF_8 = "utf-8"
_SAMPLE_BYTES = 64 * 1024
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# The other Latin code pages are not among these: a few accents cannot tell them from Windows-1252.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp1253", "cp1255", "cp1256"]
_CANDIDATES += ["gb18030", "big5", "cp932", "cp949"]
# A short file fits several encodings equally well, and the library would then take "Müller" for Chinese.
_HEAD_START = {"utf_8": math.inf, "cp1252": 0.15}


def encoding_of(file: IO[bytes]) -> str:
    """The name of the codec that fits best. Decoding with it can still fail, where the file is no text."""
    from charset_normalizer import from_bytes

    matches = from_bytes(_sample(file), cp_isolation=_CANDIDATES, threshold=math.inf, preemptive_behaviour=False)
    mess = {name: match.chaos - _HEAD_START.get(name, 0) for match in matches for name in match.could_be_from_charset}
    return codecs.lookup(min(mess, key=mess.__getitem__, default=UTF_8)).name


def checked_encoding(name: str) -> str:
    """Python's name for an encoding that a person gave. Raises ValueError for an unknown one."""
    try:
        "a".encode(name)  # which refuses codecs such as base64 too
    except (LookupError, ValueError) as error:
        raise ValueError(
            f'"{name[:40]}" is no known encoding. Give one such as utf-8, utf-16, cp1252, cp1250, gbk or shift_jis.'
        ) from error
    return codecs.lookup(name).name


def _sample(file: IO[bytes]) -> bytes:
    """The first line, and those that are not plain ASCII, wherever they are."""
    start = file.read(_SAMPLE_BYTES)
    if start.startswith(_WIDE_MARKS):
        return start  # its lines cannot be told apart yet
    file.seek(0)
    with io.TextIOWrapper(file, "latin-1", newline="") as lines:
        sample = lines.readline()
        for line in lines:
            if len(sample) > _SAMPLE_BYTES and not sample.isascii():
                break
            if not line.isascii():
                sample += line
    return sample.encode("latin-1")
