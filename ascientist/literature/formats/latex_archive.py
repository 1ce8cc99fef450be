"""LaTeX source as arXiv packs it: a tar file, or one gzipped file."""

import gzip
import io
import tarfile
import zlib
from pathlib import Path, PurePosixPath

from ascientist.errors import InputError
from ascientist.text import MEGABYTE

SUFFIXES = (".gz", ".tgz", ".tar")
MAX_MB = 200
_KEPT = (".tex", ".latex", ".bbl", ".bib", "")


def unpack(data: bytes, folder: Path, name: str) -> None:
    """Writes its text files into the folder; figures, links and paths that lead out of it are left."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_MB * MEGABYTE + 1)
        if len(data) > MAX_MB * MEGABYTE:
            raise InputError(f"{name} unpacks to over the limit of {MAX_MB} MB. Add its PDF instead.")
        if data[257:262] != b"ustar":
            (folder / "main.tex").write_bytes(data)
            return
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
            for member in tar:
                path = PurePosixPath(member.name)
                target = (folder / path).resolve()
                wanted = path.suffix.lower() in _KEPT and target.is_relative_to(folder.resolve())
                if wanted and member.isfile() and not member.issparse() and (file := tar.extractfile(member)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(file.read())
    except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
        raise InputError(f"{name} is damaged ({error}). Download it again.") from error
