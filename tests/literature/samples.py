"""Papers made to order, and scholarly services that answer from a script."""

import io
import json
import os
import random
import tarfile
import textwrap

import httpx2
import pytest
from reportlab.pdfgen.canvas import Canvas

from ascientist.literature.search.embedder import Embedder, NoEmbedder
from tests.shared_data import shared

USER_OFFLINE = os.environ.get("ASCIENTIST_OFFLINE", "")
WORDS = "model data method result training error sample graph signal value layer noise estimate bound"
TITLE = "Sparse Routing Without Tears in Very Deep Networks"
HEADINGS = ["Introduction", "Routing by Agreement", "Experiments", "Conclusion"]
REFERENCES = [
    f"Author{n}, A. and Other, B. A long study of subject number {n} and more. Venue, 20{n}." for n in range(10, 22)
]
# What each service answers to a search that finds nothing.
EMPTY = {
    "arxiv": (200, '<feed xmlns="http://www.w3.org/2005/Atom"></feed>'),
    "crossref": (200, '{"status": "ok", "message": {"total-results": 0, "items": []}}'),
    "openalex": (200, '{"meta": {"count": 0}, "results": []}'),
    "pubmed": (200, '{"esearchresult": {"count": "0", "idlist": []}}'),
    "semanticscholar": (200, '{"total": 0, "offset": 0}'),
}
# At noon, with too few of the day's credits left for a search.
OPENALEX_SPENT = (
    429,
    '{"error": "Rate limit exceeded", "message": "Insufficient budget."}',
    {"X-RateLimit-Remaining": "4", "X-RateLimit-Credits-Required": "10", "X-RateLimit-Reset": "43200"},
)


def github_spent(until):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(until))}
    return 403, '{"message": "API rate limit exceeded for 192.0.2.1."}', headers


def two_columns(*, by_rows=False, numbers="1234", labelled=True, lines_per_section=40, seed=0):
    """A PDF with a running head and no metadata. Each line of its prose starts with its place: w0, w1, ..."""
    rng, place = random.Random(seed), iter(range(10**6))
    lines = []  # font, size, indent, text
    for number, heading in zip(["", *numbers], ["Abstract", *HEADINGS], strict=True):
        lines.append(("Times-Bold", 12, 0, f"{number} {heading}".strip()))
        for _ in range(lines_per_section if heading != "Abstract" else 4):
            lines.append(("Times-Roman", 10, 0, " ".join([f"w{next(place)}", *rng.choices(WORDS.split(), k=6)])))
    lines.append(("Times-Bold", 12, 0, "References"))
    for number, reference in enumerate(REFERENCES, 1):
        wrapped = textwrap.wrap(f"[{number}] {reference}" if labelled else reference, 52)
        lines += [("Times-Roman", 9, 10 * bool(at), text) for at, text in enumerate(wrapped)]
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(612, 792))
    for page, start in enumerate(range(0, len(lines), 80), 1):
        canvas.setFont("Helvetica-Bold", 11)
        canvas.drawString(54, 760, "Proceedings of the Society for Networks, 2021")
        canvas.drawString(300, 30, str(page))
        if page == 1:
            for y, size, text in ((715, 16, TITLE[:31]), (695, 16, TITLE[32:]), (668, 11, "Ann Lee, Bo van Dam")):
                canvas.setFont("Times-Roman", size)
                canvas.drawCentredString(306, y, text)
        placed = list(enumerate(lines[start : start + 80]))
        for at, (font, size, indent, text) in sorted(placed, key=lambda item: item[0] % 40) if by_rows else placed:
            canvas.setFont(font, size)
            canvas.drawString(54 + 264 * (at // 40) + indent, 630 - 14 * (at % 40), text)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def written(folder, name, content, encoding="utf-8"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return folder / name


def packed(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return out.getvalue()


def recorded(service, *words):
    """The first real reply whose address has these words."""
    for line in (shared("services") / f"{service}.jsonl").read_text(encoding="utf-8").splitlines():
        reply = json.loads(line)
        if all(word in reply["url"] for word in words):
            return reply["status"], reply["body"]
    raise LookupError(words)


class Services:
    """Answers each request by the first rule whose words are in its address; the rest cannot connect."""

    def __init__(self, monkeypatch, tmp_path):
        self.rules, self.asked, self.waits = [], [], []
        monkeypatch.delenv("ASCIENTIST_OFFLINE")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))
        transport = httpx2.MockTransport(self)
        monkeypatch.setattr("ascientist.literature.services.web.connect", lambda: httpx2.Client(transport=transport))
        for module in ("web", "pacing"):
            monkeypatch.setattr(f"ascientist.literature.services.{module}.sleep", self.waits.append)
        for name in ("GITHUB_TOKEN", "GH_TOKEN", "OPENALEX_API_KEY", "SEMANTIC_SCHOLAR_API_KEY", "NCBI_API_KEY"):
            monkeypatch.delenv(name, raising=False)

    def on(self, words, *replies):
        """Each reply is (status, body) or (status, body, headers). The last one repeats."""
        self.rules.append((words, list(replies)))

    def __call__(self, request):
        self.asked.append(request)
        for words, replies in self.rules:
            if words in str(request.url):
                status, body, *headers = replies.pop(0) if replies[1:] else replies[0]
                return httpx2.Response(status, content=body, headers=dict(*headers))
        raise httpx2.ConnectError("no route")


def use_embedder(monkeypatch, tmp_path):
    """Lets this test alone download the embedder, and skips it where that cannot be done."""
    monkeypatch.delenv("ASCIENTIST_EMBEDDER")
    with monkeypatch.context() as online:
        online.setenv("ASCIENTIST_OFFLINE", USER_OFFLINE)
        try:
            Embedder(tmp_path, print)
        except NoEmbedder as why:
            pytest.skip(f"there is no embedder: {why}")
