"""A check of novelty counts only where services that cover the idea's field answered."""

import json
import os

import pytest

from ascientist import ui
from ascientist.cli.idea_output import idea_lines
from ascientist.records.ideas.idea import Idea
from tests.literature.samples import EMPTY, OPENALEX_SPENT, Services

FOUND = (200, json.dumps({"total": 1, "data": [{"title": "Boosts", "abstract": "A boost helps a network."}]}))


@pytest.fixture
def services(monkeypatch, tmp_path):
    return Services(monkeypatch, tmp_path)


@pytest.fixture
def check(study):
    idea = study.add_idea("A boost helps a network to learn.")
    return lambda: study.check_novelty(idea.id)[0]


@pytest.mark.parametrize(
    ("answering", "status"),
    [
        (["pubmed"], "not checked"),
        (["arxiv"], "not checked"),
        (["crossref", "pubmed"], "not checked"),
        (["arxiv", "crossref"], "checked"),
        (["openalex"], "checked"),
        (["semanticscholar"], "checked"),
    ],
)
def test_which_answers_make_a_check(services, check, answering, status):
    for name in answering:
        services.on("ncbi" if name == "pubmed" else name, EMPTY[name])
    novelty = check().novelty
    assert (novelty.status, len(novelty.reached), len(novelty.unreached)) == (
        status,
        len(answering),
        5 - len(answering),
    )


def test_the_command_the_json_and_the_workbench_say_which_services_did_not_answer(study, services, check):
    services.on("ncbi", EMPTY["pubmed"])
    services.on("arxiv", (406, ""))
    services.on("openalex", OPENALEX_SPENT)
    idea = check()
    browser = ui.IdeaBrowser(study, current=idea.id)
    page = json.dumps(browser._page)
    browser.close()
    printed = "\n".join(idea_lines(idea, nearest=True))
    for text in (printed, idea.model_dump_json(), page):
        for words in ("not checked", "arXiv is limiting", "Semantic Scholar cannot be reached", "OPENALEX_API_KEY"):
            assert words in text
    assert "Only PubMed answered" in printed and "Only PubMed answered" in page


@pytest.mark.parametrize(("reached", "status"), [(["PubMed"], "not checked"), (["OpenAlex", "PubMed"], "checked")])
def test_a_stored_check_loads_and_is_held_to_the_same_rule(reached, status):
    novelty = {"status": "checked", "query": "boost", "reached": reached, "unreached": [], "nearest": []}
    stored = json.dumps({"name": "Boost", "hypothesis": "A boost helps.", "novelty": novelty})
    assert Idea.model_validate_json(stored).novelty.status == status


def test_an_old_reply_is_no_check(study, services, check):
    services.on("semanticscholar", FOUND, (503, ""))
    assert check().novelty.status == "checked"
    for file in (study.folder / ".cache/services").iterdir():
        os.utime(file, (0, 0))
    assert check().novelty.status == "not checked"


def test_with_no_key_openalex_is_spared_where_semantic_scholar_finds_papers(services, check, monkeypatch):
    services.on("semanticscholar", FOUND)
    services.on("openalex", EMPTY["openalex"])
    novelty = check().novelty
    assert novelty.status == "checked" and not any("openalex" in request.url.host for request in services.asked)
    assert any("10 to 100 searches a day, so set OPENALEX_API_KEY" in why for why in novelty.unreached)
    monkeypatch.setenv("OPENALEX_API_KEY", "key-0123456789")
    assert check().novelty.reached == ["Semantic Scholar", "OpenAlex"]
