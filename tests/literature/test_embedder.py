import json
import os
import subprocess
import sys

import numpy as np

from ascientist.literature.search.embedder import Embedder
from tests.literature.samples import use_embedder
from tests.releases import release

# The tokenizer's file pads to 128 tokens and cuts there, so the last two differ only after its cut.
TEXTS = ["", "A boost helps.", "Ünïcode 数据 [SEP]", "word " * 150 + "cats " * 200, "word " * 150 + "stars " * 200]
EMBED = """
import json, pathlib, sys, tokenizers
from ascientist.literature.search.embedder import Embedder
print(json.dumps([tokenizers.__version__, Embedder(pathlib.Path(sys.argv[1]), print).embed(sys.argv[2:]).tolist()]))
"""


def test_tokenizers_before_version_1_give_the_same_vectors(monkeypatch, tmp_path):
    use_embedder(monkeypatch, tmp_path)
    variables = os.environ | release("tokenizers", "0.22.2", tmp_path)
    printed = subprocess.check_output([sys.executable, "-c", EMBED, tmp_path / "other", *TEXTS], env=variables)
    version, vectors = json.loads(printed)
    own = Embedder(tmp_path, print).embed(TEXTS)
    assert version == "0.22.2" and np.array_equal(vectors, own)
    assert own[-1] @ own[-2] < 0.95
