"""Throttles, refusals and keys. The replies follow each service's documentation and what its users have reported."""

import json
import logging
from email.utils import formatdate

import pytest

from ascientist.errors import AscientistError
from ascientist.literature.repositories import github
from ascientist.literature.services import throttling
from ascientist.literature.services.web import Unreachable, Web
from ascientist.records.methods.method import Repository
from tests.literature.samples import EMPTY, OPENALEX_SPENT, github_spent

KEY = "key-0123456789"
NOON = 1_800_014_400  # 2027-01-15 12:00 UTC
REPOSITORY = (200, json.dumps({"full_name": "ann/boost", "stargazers_count": 5}))
KEYED = {"openalex": "OPENALEX_API_KEY", "semanticscholar": "SEMANTIC_SCHOLAR_API_KEY", "pubmed": "NCBI_API_KEY"}


@pytest.fixture
def clock(monkeypatch):
    """A list that holds the time."""
    now = [NOON]
    for module in ("web", "pacing"):
        monkeypatch.setattr(f"ascientist.literature.services.{module}.time", lambda: now[0])
    return now


def failure(study, service):
    with pytest.raises(AscientistError) as raised:
        study.find_papers("boosts", services=[service])
    return str(raised.value)


def stars(study):
    repository = Repository(name="ann/boost", source="https://github.com/ann/boost", found_by="link")
    github.describe(Web(study.folder / ".cache/services"), repository)
    return repository.stars


def told(request):
    return f"{request.url} {dict(request.headers)}"


def stored(folder):
    return b"".join(file.read_bytes() + bytes(file) for file in folder.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("service", "throttle"),
    [
        ("arxiv", (406, "")),
        ("arxiv", (429, "Rate exceeded.")),
        ("arxiv", (200, "Rate exceeded.")),
        ("openalex", (403, "")),
        ("openalex", (429, "", {"X-RateLimit-Remaining": "900", "X-RateLimit-Reset": "40000"})),
        ("semanticscholar", (429, '{"message": "Too Many Requests.", "code": "429"}')),
        ("pubmed", (429, '{"error": "API rate limit exceeded", "api-key": "192.0.2.1", "count": "4", "limit": "3"}')),
    ],
)
def test_a_throttle_is_tried_again_and_named_if_it_lasts(study, services, service, throttle):
    services.on("https", *[throttle] * 4, EMPTY[service])
    assert "is limiting requests (try again in a few minutes" in failure(study, service)
    assert len(services.asked) == 3 and {2, 4} <= set(services.waits)
    assert study.find_papers("boosts", services=[service]) == []


@pytest.mark.parametrize(
    ("service", "refusal", "words"),
    [
        ("arxiv", (403, "<html>Access denied</html>"), "(status 403)"),
        ("crossref", (406, ""), "(status 406)"),
        ("openalex", (403, '{"error": "Invalid API key"}'), "(status 403; check OPENALEX_API_KEY)"),
        ("semanticscholar", (403, '{"message": "Forbidden"}'), "(status 403; check SEMANTIC_SCHOLAR_API_KEY)"),
        ("pubmed", (400, f'{{"error": "API key invalid", "api-key": "{KEY}"}}'), "(status 400; check NCBI_API_KEY)"),
    ],
)
def test_a_refusal_is_not_tried_again(study, services, monkeypatch, service, refusal, words):
    for variable in KEYED.values():
        monkeypatch.setenv(variable, KEY)
    services.on("https", refusal)
    assert f"refused the request {words}" in failure(study, service) and len(services.asked) == 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": formatdate(NOON + 20, usegmt=True)}, 20),
        ({"retry-after": formatdate(NOON - 20, usegmt=True)}, 0),
        ({"retry-after": "1e30"}, throttling.DAY),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon", "x-ratelimit-remaining": "0"}, None),
        ({"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(NOON + 9)}, 10),
        ({"x-ratelimit-remaining": "4", "x-ratelimit-credits-required": "10", "x-ratelimit-reset": "600"}, 600),
        ({"x-ratelimit-remaining": "4", "x-ratelimit-reset": "600"}, None),
    ],
)
def test_the_wait_that_a_reply_asks_for(headers, seconds):
    assert throttling.wait_asked(throttling.HttpReply(429, headers, b""), NOON) == seconds


def test_openalex_is_left_alone_until_its_searches_come_back_or_a_key_is_set(study, services, clock, monkeypatch):
    services.on("works/", (200, '{"title": "Boosts"}'))
    services.on("openalex", OPENALEX_SPENT)
    for _ in range(2):
        message = failure(study, "openalex")
        assert "after 2027-01-16 00:00 UTC; with no key it allows 10 to 100 searches a day, so set OPENALEX" in message
    assert len(services.asked) == 1
    assert study.add_papers("10.1000/boosts")[0].title == "Boosts"  # a look-up is no search
    services.asked.clear()
    clock[0] += 12 * 3600 + 1
    failure(study, "openalex")
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    assert "no key" not in failure(study, "openalex") and len(services.asked) == 2


def test_one_search_at_openalex_serves_any_number_of_results(study, services):
    works = [{"title": f"Boost number {n}", "doi": f"https://doi.org/10.1000/{n}"} for n in range(100)]
    services.on("openalex", (200, json.dumps({"results": works})))
    assert [len(study.find_papers("Boosts!", limit, ["openalex"])) for limit in (3, 40, 100)] == [3, 40, 100]
    assert len(services.asked) == 1


def test_github_says_when_to_come_back_and_is_not_asked_before(study, services, clock):
    services.on("github", github_spent(NOON + 1500), REPOSITORY)
    for _ in range(2):
        with pytest.raises(Unreachable, match="12:26 UTC; with no key it allows 60 calls an hour, so set GITHUB_TOKEN"):
            stars(study)
    clock[0] += 1502
    assert stars(study) == 5 and len(services.asked) == 2


def test_a_limit_at_github_that_ends_soon_is_waited_out(study, services, clock):
    services.on("github", github_spent(NOON + 9), REPOSITORY)
    assert stars(study) == 5 and 10 in services.waits


@pytest.mark.parametrize(
    ("status", "message", "words"),
    [
        (403, "You have exceeded a secondary rate limit.", "limiting requests .try again after 2027-01-15 12:01 UTC"),
        (403, "Repository access blocked", "refused the request .status 403"),
        (401, "Bad credentials", "refused the request .status 401; check GH_TOKEN"),
    ],
)
def test_githubs_other_answers(study, services, clock, monkeypatch, status, message, words):
    monkeypatch.setenv("GH_TOKEN", KEY)
    headers = {"x-ratelimit-remaining": "4000", "x-ratelimit-reset": str(NOON + 3000)}
    services.on("github", (status, json.dumps({"message": message}), headers))
    with pytest.raises(Unreachable, match=words):
        stars(study)
    assert len(services.asked) == 1


@pytest.mark.parametrize("variable", ["GITHUB_TOKEN", "GH_TOKEN"])
@pytest.mark.parametrize("elsewhere", ["https://cdn.test/", "http://api.github.com/", "https://api.github.com:8443/"])
def test_githubs_token_goes_to_its_api_alone(study, services, monkeypatch, tmp_path, variable, elsewhere):
    monkeypatch.setenv(variable, f"{KEY}\n")
    services.on("repos/ann", (301, "", {"Location": "https://api.github.com/repositories/7"}))
    services.on("repositories/7", (302, "", {"Location": f"{elsewhere}moved"}))
    services.on("moved", REPOSITORY)
    assert stars(study) == 5
    assert [request.headers.get("Authorization") for request in services.asked] == [f"Bearer {KEY}"] * 2 + [None]
    services.asked.clear()
    for ask in (lambda: study.find_papers("boosts"), lambda: study.add_papers("https://github.com/ann/boost/a.pdf")):
        with pytest.raises(AscientistError):
            ask()
    assert len(services.asked) == 6 and not any(KEY in told(request) for request in services.asked)
    assert KEY.encode() not in stored(tmp_path)


@pytest.mark.parametrize("service", KEYED)
def test_no_key_follows_a_redirect_to_another_host(study, services, monkeypatch, service):
    monkeypatch.setenv(KEYED[service], KEY)
    query = "" if service == "semanticscholar" else f"&api_key={KEY}"
    services.on("cdn.test", EMPTY[service])
    services.on("https", (302, "", {"Location": f"https://cdn.test/?a=1{query}"}))
    assert study.find_papers("boosts", services=[service]) == []
    assert [KEY in told(request) for request in services.asked] == [True, False]


def test_a_key_that_a_reply_repeats_reaches_no_cache_message_or_log(study, services, monkeypatch, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("NCBI_API_KEY", KEY)
    services.on("esearch", (200, json.dumps({"esearchresult": {"idlist": ["7"]}, "api-key": KEY})))
    services.on("efetch", (200, f"<eFetchResult><ERROR>Nothing for {KEY}</ERROR></eFetchResult>"))
    assert "Nothing for ..." in failure(study, "pubmed")
    assert "esearch" in caplog.text and KEY not in caplog.text and KEY.encode() not in stored(tmp_path)


@pytest.mark.parametrize("pasted", [f"\N{LEFT DOUBLE QUOTATION MARK}{KEY}", f"{KEY}\nmore"])
def test_a_key_that_was_pasted_badly_is_named_and_not_shown(study, services, monkeypatch, pasted):
    monkeypatch.setenv("SEMANTIC_SCHOLAR_API_KEY", pasted)
    message = failure(study, "semanticscholar")
    assert "SEMANTIC_SCHOLAR_API_KEY has a space or an odd" in message and KEY not in message and not services.asked


def test_redirects_without_end(study, services):
    services.on("https", (302, "", {"Location": "/again"}))
    assert "redirects without end" in failure(study, "crossref")
