import gzip
import json
import os

import pytest

from ascientist.errors import AscientistError, InputError
from ascientist.literature.identifiers import parse
from ascientist.literature.services import arxiv, crossref, openalex, semantic_scholar
from tests.literature.samples import packed, recorded, two_columns
from tests.shared_data import shared

COPPER = "Effect+of+native+oxide"
SOURCE = r"\title{Heat-bath walks}\begin{document}\section{Fibers} From the source.\end{document}"
PUBMED = """<?xml version="1.0" ?><!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD" "https://dtd.example/pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal><JournalIssue><PubDate>
<MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue><Title>Cells</Title></Journal>
<ArticleTitle>Growth of <i>E. coli</i>.</ArticleTitle><Abstract><AbstractText Label="AIM">One.</AbstractText>
<AbstractText>Two.</AbstractText></Abstract><AuthorList><Author><LastName>Lee</LastName><ForeName>Ann</ForeName></Author>
<Author><CollectiveName>The Group</CollectiveName></Author></AuthorList></Article></MedlineCitation><PubmedData>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId></ArticleIdList></Reference>
</ReferenceList><ArticleIdList><ArticleId IdType="doi">10.1000/OWN</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle></PubmedArticleSet>"""


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("1706.03762", "arXiv:1706.03762"),
        (" arXiv: 1706.03762v5", "arXiv:1706.03762v5"),
        ("https://arxiv.org/pdf/1706.03762v2.pdf#page=3", "arXiv:1706.03762v2"),
        ("arxiv.org/abs/math.GT/0309136", "arXiv:math/0309136"),
        ("https://doi.org/10.48550/arXiv.2312.07559", "arXiv:2312.07559"),
        ("doi:10.1023/A:1007154515475.", "10.1023/a:1007154515475"),
        ("http://dx.doi.org/10.1016%2FS0140-6736(97)11096-0", "10.1016/s0140-6736(97)11096-0"),
        ("https://dl.acm.org/doi/abs/10.1145/3292500.3330701", "10.1145/3292500.3330701"),
        ("https://pubmed.ncbi.nlm.nih.gov/123/", "PMID:123"),
        ("https://example.org/a.pdf?x=1", "https://example.org/a.pdf?x=1"),
        ("1706.03762.pdf", "None"),
        ("papers/a.pdf", "None"),
    ],
)
def test_identifiers_as_people_paste_them(text, read):
    assert str(parse(text)) == read


@pytest.mark.parametrize(
    ("client", "file", "mark"),
    [
        (arxiv, "arxiv", "query?"),
        (crossref, "crossref", "works?"),
        (openalex, "openalex", "works?"),
        (semantic_scholar, "semanticscholar", "/search"),
    ],
)
def test_every_real_list_of_results_is_read_whole(client, file, mark):
    replies = map(json.loads, (shared("services") / f"{file}.jsonl").read_text(encoding="utf-8").splitlines())
    bodies = [reply["body"] for reply in replies if mark in reply["url"] and reply["status"] == 200]
    assert bodies
    for body in bodies:
        listed = {} if client is arxiv else json.loads(body).get("message") or json.loads(body)
        items = listed.get("items") or listed.get("results") or listed.get("data") or []
        assert len(client.read(body.encode())) == (body.count("<entry>") if client is arxiv else len(items))


def test_services_that_answer_are_merged_and_one_that_is_down_is_named(study, services, capsys):
    for name, host in (("crossref", "crossref"), ("openalex", "openalex"), ("semanticscholar", "semanticscholar")):
        services.on(host, recorded(name, COPPER))
    services.on("arxiv", (200, recorded("arxiv", "id_list=abc")[1]))
    services.on("ncbi", (503, ""))
    (found,) = study.find_papers("copper thin films")
    assert (found.services, found.identifier) == (["Semantic Scholar", "OpenAlex", "Crossref"], "10.1063/1.4938384")
    assert found.year == 2015 and found.abstract and "Skarlinski" in found.authors[0]
    told = capsys.readouterr().err
    assert "PubMed is down (status 503)" in told and "incorrect id format" in told


def test_pages_are_paced_and_cached_and_an_old_reply_serves_when_the_service_is_down(study, services, monkeypatch):
    monkeypatch.setattr("ascientist.literature.services.PAGE", 10)
    for start in (0, 10, 20):
        services.on(f"start={start}&", recorded("arxiv", "=testing", f"start={start}&max_results=10"))
    found = study.find_papers("testing", 25, ["arxiv"])
    assert len({paper.arxiv for paper in found}) == 25
    assert len(services.waits) == 2 and all(2 < wait <= 3 for wait in services.waits)
    assert study.find_papers("testing", 25, "arXiv") == found and len(services.asked) == 3
    services.rules.clear()
    for file in (study.folder / ".cache/services").iterdir():
        os.utime(file, (0, 0))
    assert study.find_papers("testing", 25, ["arxiv"]) == found and len(services.asked) == 4


def test_a_service_that_asks_us_to_wait_is_waited_for_and_its_key_is_stored_nowhere(study, services, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "secret-key")
    services.on("openalex", (429, "", {"Retry-After": "7"}), recorded("openalex", "title.search%3APaperQA"))
    (found,) = study.find_papers("PaperQA", services=["openalex"])
    assert found.arxiv == "2312.07559" and found.abstract.startswith("Large Language Models (LLMs) generalize well")
    assert 7 in services.waits and services.asked[-1].url.params["api_key"] == "secret-key"
    assert not any(b"secret-key" in file.read_bytes() for file in study.folder.rglob("*") if file.is_file())


def test_no_answer_is_an_error_and_no_result_is_none(study, services):
    services.on("crossref", (200, "<html>A hotel's login page</html>"))
    with pytest.raises(AscientistError, match=r"No service answered.*Crossref gave a reply that cannot be read"):
        study.find_papers("x")
    services.on("semanticscholar", recorded("semanticscholar", "n0+r3sult"))
    assert study.find_papers("x") == []


@pytest.mark.parametrize("source", [packed({"a/paper.tex": SOURCE}), gzip.compress(SOURCE.encode())])
def test_an_arxiv_paper_comes_from_its_source_once(study, services, source):
    services.on("api/query", recorded("arxiv", "1605.08386"))
    services.on("e-print/1605.08386", (200, source))
    (paper,) = study.add_papers("https://arxiv.org/abs/1605.08386")
    assert (paper.title, paper.year) == ("Heat-bath random walks with Markov bases", 2016)
    assert [section.title for section in paper.sections] == ["Fibers"]
    assert study.add_papers("1605.08386v1") == [paper] and len(services.asked) == 2


def test_an_arxiv_paper_with_no_usable_source_comes_from_its_pdf(study, services):
    services.on("api/query", (503, ""))
    services.on("e-print/", (200, packed({"wrapper.tex": r"\begin{document}\includepdf{a.pdf}\end{document}"})))
    services.on("pdf/", (200, two_columns()))
    (paper,) = study.add_papers("arXiv:1605.08386")
    assert (paper.arxiv, len(paper.references)) == ("1605.08386", 12)


@pytest.mark.parametrize("service", ["crossref", "openalex", "semanticscholar"])
def test_a_doi_comes_from_whichever_service_is_up(study, services, capsys, service):
    services.on(service, recorded(service, "pnas.1414271111"))
    (paper,) = study.add_papers("https://doi.org/10.1073/PNAS.1414271111")
    assert paper.title.startswith("Developing functional musculoskeletal") and "<" not in paper.abstract
    assert (paper.year, len(paper.authors), paper.doi, paper.full_text) == (2014, 5, "10.1073/pnas.1414271111", False)
    assert "only its title and abstract" in capsys.readouterr().err


def test_an_unknown_identifier_is_told_from_a_service_that_is_down(study, services):
    with pytest.raises(InputError, match="Crossref cannot be reached"):
        study.add_papers("10.1000/none")
    services.on("https", recorded("crossref", "arxiv.2312.07559"))
    with pytest.raises(InputError, match="no service knows it"):
        study.add_papers("10.1000/none")


def test_an_address_may_be_a_pdf_or_a_page_that_names_its_doi(study, services):
    services.on("a.pdf", (302, "", {"Location": "https://cdn.test/b"}))
    services.on("cdn.test", (200, two_columns()))
    services.on("journal.test", (200, '<html><meta name="citation_doi" content="10.1073/pnas.1205508109"/>'))
    services.on("crossref", recorded("crossref", "pnas.1205508109"))
    services.on("blog.test", (200, "<html>Hello</html>"))
    with pytest.raises(InputError, match=r"blog\.test/ is neither a PDF") as refusal:
        study.add_papers("https://site.test/a.pdf", "https://blog.test/", "https://journal.test/1")
    assert [(paper.full_text, paper.doi) for paper in refusal.value.added] == [
        (True, ""),
        (False, "10.1073/pnas.1205508109"),
    ]


def test_pubmed_on_a_reply_written_from_its_documentation(study, services):
    services.on("esearch", (200, '{"esearchresult": {"count": "1", "idlist": ["7"]}}'))
    services.on("efetch", (200, PUBMED))
    (found,) = study.find_papers("coli", services=["pubmed"])
    assert (found.title, found.authors, found.year) == ("Growth of E. coli", ["Ann Lee", "The Group"], 1998)
    assert (found.abstract, found.doi) == ("One. Two.", "10.1000/own")
    assert study.add_papers("PMID:7")[0].id == study.find_papers("coli", services=["pubmed"])[0].id


def test_offline_nothing_is_asked(study, services, monkeypatch):
    monkeypatch.setenv("ASCIENTIST_OFFLINE", "1")
    with pytest.raises(AscientistError, match="ASCIENTIST_OFFLINE"):
        study.find_papers("x")
    assert not services.asked
