import importlib

from ascientist.experiments.codeblocks import library
from ascientist.sandbox.environments import programs
from tests.conftest import lacking
from tests.samples import ROOT


def require(*names):
    """Skips where this machine lacks a program of these blocks."""
    if missing := programs.absent(library.needs(library.freeze(ROOT, names)).programs):
        lacking(f"this machine lacks {' and '.join(missing)}")


def block(name):
    require(name)
    return importlib.import_module(f"codeblocks.{name}")
