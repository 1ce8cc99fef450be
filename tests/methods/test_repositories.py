import json
import time
from datetime import UTC, datetime

import pytest

from ascientist.literature.repositories import github, pinning, scoring
from ascientist.literature.repositories.snippets import CodeIndex
from ascientist.records.methods.method import Repository
from tests.literature.samples import github_spent
from tests.methods.samples import PAPER, REFERENCE_CODE, repository

MIT = "Permission is hereby granted, free of charge, to any person"
FEED = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/2101.00001v1</id>
<title>A named paper</title><summary>On draws.</summary><published>2021-01-01T00:00:00Z</published></entry></feed>"""


def listed(name, stars, pushed="2024-01-01T00:00:00Z"):
    return {"full_name": name, "stargazers_count": stars, "pushed_at": pushed, "description": "Boosting draws"}


def test_repositories_are_found_scored_chosen_and_pinned(study, tmp_path, services, monkeypatch):
    hosted = tmp_path / "hosted"
    # git itself reads each address as a folder here.
    for name, value in {"COUNT": "1", "KEY_0": f"url.{hosted}/.insteadOf", "VALUE_0": "https://github.com/"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    readme = "Boosting of noisy draws. Usage: see arXiv:2101.00001."
    commit = repository(hosted / "ann/official", {"README.md": readme, "LICENSE": MIT, "boost.py": REFERENCE_CODE})
    for name in "abcd":
        repository(hosted / "bo" / name)
    repository(hosted / "bo/list", {"README.md": "Papers that I like."})
    links = "".join(f" github.com/bo/{name}." for name in ("c", "d", "gone"))
    (tmp_path / "a.md").write_text(f"{PAPER} Code: https://github.com/ann/\nofficial.git, and{links}")
    found = [listed("bo/a", 900), listed("bo/b", 90), listed("bo/list", 5), listed("bo/fork", 9999) | {"fork": True}]
    services.on("search/repositories", (200, json.dumps({"items": found})))
    services.on("repos/ann/official", (200, json.dumps(listed("ann/official", 5000))))
    services.on("repos/bo/gone", (404, ""))
    services.on("repos/bo/", (200, json.dumps(listed("bo/c", 9))))
    services.on("export.arxiv.org/api", (200, FEED))
    services.on("arxiv.org", (404, ""))

    method = study.run_method(study.new_method(tmp_path / "a.md").id, until="repositories")
    chosen = [each.name for each in method.repositories if each.chosen]
    left = {each.name: each.problem[:19] for each in method.repositories if not each.chosen}
    assert chosen == ["ann/official", "bo/a", "bo/b", "bo/c", "bo/d"]
    assert left == {"bo/list": "", "bo/gone": "git could not fetch"}
    best, second = method.repositories[:2]
    assert (best.commit, best.licence, best.found_by) == (commit, "MIT", "link")
    assert (second.licence, second.found_by, len(best.scores)) == ("none stated", "search", 5)
    assert [study.paper(id).title for id in best.added] == ["A named paper"] and method.papers[1:] == best.added
    assert (study.folder / best.folder / "boost.py").read_text() == REFERENCE_CODE


def test_linked_repositories_are_described_while_githubs_search_is_spent(
    study, tmp_path, services, monkeypatch, capsys
):
    for name, value in {"COUNT": "1", "KEY_0": f"url.{tmp_path}/.insteadOf", "VALUE_0": "https://github.com/"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    repository(tmp_path / "ann/official")
    (tmp_path / "a.md").write_text(f"{PAPER} Code: https://github.com/ann/official")
    services.on("search/repositories", github_spent(time.time() + 3000))
    services.on("repos/ann/official", (200, json.dumps(listed("ann/official", 5000))))
    method = study.run_method(study.new_method(tmp_path / "a.md").id, until="repositories")
    assert [each.stars for each in method.repositories] == [5000]
    assert "10 searches a minute, so set GITHUB_TOKEN" in capsys.readouterr().err


def test_each_criterion_moves_its_own_score():
    today = datetime(2026, 1, 1, tzinfo=UTC)

    def scores(files=None, cited=None, **known):
        files = {"a.py": ""} | (files or {})
        return scoring.scores(Repository(name="x", source="x", found_by="link", **known), files, "boosts", cited, today)

    assert scores(changed=today)["recency"] > scores(changed=today.replace(year=2020))["recency"]
    assert scores(stars=1000)["popularity"] > scores(stars=10)["popularity"]
    assert scores({"README.md": "Usage", "docs/a.md": ""})["documentation"] > scores()["documentation"]
    assert scores(about="boosts")["relevance"] > scores(about="cooking")["relevance"]
    assert scores(cited=1000)["citations"] > scores(cited=10)["citations"]
    assert not {"recency", "popularity"} & set(scores())


def test_a_commit_is_pinned_and_links_and_uncommitted_edits_are_left_out(tmp_path):
    folder = tmp_path / "repo"
    first = repository(folder, {"a.py": "old", ".env": "KEY=1"})
    (tmp_path / "private.py").write_text("private")
    (folder / "link.py").symlink_to(tmp_path / "private.py")
    second = repository(folder, {"a.py": "new"})
    (folder / "a.py").write_text("uncommitted")
    for source, commit, text in ((folder, second, "new"), (f"{folder}#{first}", first, "old")):
        pinned = pinning.pin(pinning.source_of(str(source)))
        assert (pinned.commit, pinned.files) == (commit, {"a.py": text})


def test_a_plain_folder_is_pinned_by_its_content(tmp_path):
    (tmp_path / "a.py").write_bytes(b"\xef\xbb\xbfx = 1\r\n")
    first = pinning.pin(str(tmp_path))
    (tmp_path / "a.py").write_text("x = 1\n")
    assert pinning.pin(str(tmp_path)) == first
    (tmp_path / "a.py").write_text("x = 2\n")
    assert pinning.pin(str(tmp_path)).commit != first.commit


@pytest.mark.parametrize(
    ("given", "source"),
    [
        (" github.com/ann/boost/ ", "https://github.com/ann/boost"),
        ("https://www.github.com/ann/boost/tree/v2/src", "https://github.com/ann/boost#v2"),
        ("https://github.com/ann/boost/blob/main/boost.py#L3", "https://github.com/ann/boost#main"),
        ("https://github.com/ann/boost?tab=readme-ov-file#usage", "https://github.com/ann/boost"),
        ("https://github.com/ann/boost#readme", "https://github.com/ann/boost"),
        ("git@example.org:ann/boost.git#v1", "git@example.org:ann/boost.git#v1"),
    ],
)
def test_addresses_as_people_paste_them(given, source):
    assert pinning.source_of(given) == source


def test_links_and_named_papers_are_read_from_prose():
    assert [each.name for each in github.links("(github.com/a/b). See github.com/topics/x")] == ["a/b"]
    readme = "[a](https://arxiv.org/abs/1711.00937), [b](https://doi.org/10.1000/xyz). doi:10.5281/zenodo.1"
    assert scoring.named_papers(readme) == ["arXiv:1711.00937", "10.1000/xyz"]


def test_code_is_found_by_the_words_in_its_names_at_its_real_lines(tmp_path):
    (tmp_path / "a.py").write_text("def other():\n    pass\n\n\nclass VectorQuantizer:\n    pass\n")
    (tmp_path / "b.ipynb").write_text(json.dumps({"cells": [{"source": ["x = 1\n", "anneal(x)"]}]}, indent=1))
    index = CodeIndex({"r": tmp_path})
    (found,), (cell,) = index.search('vector "quantizer', 5), index.search("annealing", 5)
    index.close()
    assert (found.path, found.first, found.last) == ("a.py", 5, 6)
    assert "anneal(x)" in (tmp_path / cell.path).read_text().splitlines()[cell.last - 1]
