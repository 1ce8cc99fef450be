import huggingface_hub
import pytest

from ascientist.errors import InputError
from tests.literature.samples import use_embedder
from tests.samples import ROOT
from tests.shared_data import shared


@pytest.fixture
def library(study):
    study.add_papers(ROOT / "demo/papers")
    return study


@pytest.mark.parametrize("text", ["thinning networks", 'NOT("thinned" -* OR', "Srivastava"])
def test_words_alone_find_the_paper_and_say_so(library, capsys, text):
    assert library.search_papers(text)[0].title.startswith("Dropout")
    assert "by words alone" in capsys.readouterr().err


def test_nothing_is_found_for_words_that_no_paper_has(library):
    assert library.search_papers("of the giraffe") == []
    with pytest.raises(InputError, match="no words"):
        library.search_papers("?!")


def test_a_passage_names_its_section_and_references_are_not_searched(study):
    study.add_papers(shared("papers"))
    best = study.search_papers("sinusoids wavelengths geometric progression")[0]
    assert (best.title, best.passages[0].section) == ("Attention Is All You Need", "Positional Encoding")
    assert study.search_papers("Louradour") == []


def test_meaning_finds_what_words_miss_a_part_at_a_time(library, monkeypatch, tmp_path, capsys):
    assert library.search_papers("casino gambler") == []
    use_embedder(monkeypatch, tmp_path)
    monkeypatch.setattr("ascientist.literature.search.passages.EMBEDDED_PER_SEARCH", 2)
    library.search_papers("casino gambler")
    assert "papers index" in capsys.readouterr().err
    library.index_papers()
    assert "Bandit" in library.search_papers("casino gambler")[0].title
    assert capsys.readouterr().err == ""


def test_a_failed_download_is_a_notice_and_is_not_tried_again_at_once(library, monkeypatch, tmp_path, capsys):
    def unreachable(*_, **__):
        tries.append(1)
        raise ConnectionError

    tries = []
    monkeypatch.delenv("ASCIENTIST_EMBEDDER")
    monkeypatch.delenv("ASCIENTIST_OFFLINE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", unreachable)
    assert library.search_papers("bandit") == library.search_papers("bandit") != []
    assert capsys.readouterr().err.count("could not be downloaded") == 2 and len(tries) == 1
