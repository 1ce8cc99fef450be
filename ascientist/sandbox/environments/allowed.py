"""The packages that are installed without asking, by the name under which they are imported.

Models invent names, and anyone can publish a package under an invented name. These are long-standing and have wheels.
"""

import re
import sys
from collections.abc import Iterable

from ascientist.sandbox.environments.packages import SCIENTIFIC, package_name

_SAME_NAME = """
    arviz astropy autograd catboost cvxpy datasets einops gensim gymnasium h5py igraph jax jinja2 joblib lifelines
    lightgbm lxml matplotlib more_itertools mpmath networkx nltk numba numpyro openpyxl optax optuna patsy polars
    pyarrow pydantic rapidfuzz regex safetensors seaborn sentence_transformers sentencepiece shap shapely simpy
    sortedcontainers statsmodels sympy tabulate tokenizers torch torchvision tqdm transformers xarray xgboost
"""
_BY_IMPORT = {name: name.replace("_", "-") for name in _SAME_NAME.split()} | {
    "Bio": "biopython",
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "imblearn": "imbalanced-learn",
    "pywt": "pywavelets",
    "skimage": "scikit-image",
    "umap": "umap-learn",
    "yaml": "pyyaml",
}
ALLOWED = tuple(sorted(_BY_IMPORT.values()))
# What the harness itself needs for some tables. Models are not offered these.
_FOR_TABLES = ("charset-normalizer", "clevercsv", "pyreadstat", "python-calamine")


def is_allowed(requirement: str, approved: Iterable[str]) -> bool:
    return package_name(requirement) in {*SCIENTIFIC, *ALLOWED, *_FOR_TABLES, *map(package_name, approved)}


def package_for(module: str) -> str | None:
    """The package that would most likely provide a top-level module, or None where no package could."""
    if module in _BY_IMPORT:
        return _BY_IMPORT[module]
    if module in (*sys.stdlib_module_names, "ascientist", "codeblocks"):
        return None
    return package_name(module) if re.fullmatch(r"[A-Za-z]\w{0,60}[A-Za-z0-9]", module, re.ASCII) else None
