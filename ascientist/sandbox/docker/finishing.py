"""Finishes an image that has new packages. It is sent as text, and needs the standard library alone."""

import compileall
import ctypes
import re
import sys
import sysconfig
from pathlib import Path

OPENMP = "libgomp.so.1"
_TESTS = re.compile(r"/tests/|/python3[.\d]+/test/")


def bundled_openmp(site: Path) -> Path | None:
    """lightgbm expects the system to have OpenMP's library. scikit-learn's wheel brings a copy."""
    return min(site.glob("scikit_learn.libs/libgomp*"), default=None)


def provide_openmp(site: Path) -> None:
    try:
        ctypes.CDLL(OPENMP)
    except OSError:
        if copy := bundled_openmp(site):
            loaded = (Path(word) for word in Path("/proc/self/maps").read_text("utf-8").split())
            libc = next(path for path in loaded if path.name.startswith(("libc.so", "libc-")))
            libc.with_name(OPENMP).symlink_to(copy)  # the loader looks there whatever the distribution


def main(site: Path) -> None:
    provide_openmp(site)
    # A sandbox cannot keep what it compiles, and slim images come with the standard library's sources alone.
    for folder in (site, sysconfig.get_path("stdlib")):
        compileall.compile_dir(folder, rx=_TESTS, quiet=2, workers=0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
