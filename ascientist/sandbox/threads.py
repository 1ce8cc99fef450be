"""How many threads the numerical libraries in a sandbox use."""

import os
import re
from collections.abc import Mapping

OPENMP = "OMP_NUM_THREADS"
VARIABLES = (OPENMP, "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# OpenMP takes a number for each level of nesting, and the first is the size of its pool.
_COUNT = re.compile(r"\s*0*([1-9]\d{0,8})\s*(,[\d\s,]*)?", re.ASCII)


def asked() -> dict[str, int]:
    """The numbers that the user's variables give. Like the libraries, it passes over what is no positive number."""
    return {name: int(found[1]) for name in VARIABLES if (found := _COUNT.fullmatch(os.environ.get(name, "")))}


def variables(wanted: Mapping[str, int], cores: int) -> dict[str, str]:
    """The wanted numbers, up to the cores. OpenBLAS and MKL follow OpenMP's unless they have their own."""
    default = wanted.get(OPENMP, cores)
    return {name: str(min(wanted.get(name, default), cores)) for name in VARIABLES}
