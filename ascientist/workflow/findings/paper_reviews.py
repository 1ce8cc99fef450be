"""Having models review papers."""

import html
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from ascientist.errors import InputError
from ascientist.literature.reader import read_paper
from ascientist.models.agent import Agent
from ascientist.models.prompts import Prompts
from ascientist.records.methods.review import Compared, Scored
from ascientist.reports import reviewer
from ascientist.text import count, read_text
from ascientist.workflow.context.workspace import Workspace

JUDGES = 3
MAX_JUDGES = 16


def review(workspace: Workspace, paths: Sequence[Path], judges: int | None, models: Sequence[str]) -> Scored | Compared:
    if len(paths) not in (1, 2):
        raise InputError("Give one paper to score, or two to compare.")
    texts = [paper_text(path) for path in paths]
    return review_texts(workspace, [path.name for path in paths], texts, judges, models)


def review_texts(
    workspace: Workspace, names: Sequence[str], texts: Sequence[str], judges: int | None, models: Sequence[str]
) -> Scored | Compared:
    if judges is None:
        judges = max(JUDGES, len(models))
    if not 1 <= judges <= MAX_JUDGES:
        raise InputError(f"The number of judges must be from 1 to {MAX_JUDGES}.")
    subject = " against ".join(names)
    with _panel(workspace, models) as agents, ThreadPoolExecutor(4) as pool:
        seats = [(agents[seat % len(agents)], seat) for seat in range(judges)]
        workspace.progress.notice(f"Asking {count(judges, 'judge')} about {subject}")
        if len(texts) == 1:
            scores = pool.map(lambda seat: reviewer.score(seat[0], seat[1], subject, texts[0]), seats)
            return Scored.of(subject, list(scores))
        turns = [(*seat, subject, texts[0], texts[1], swapped) for seat in seats for swapped in (False, True)]
        return Compared.of(names, list(pool.map(lambda turn: reviewer.compare(*turn), turns)))


def paper_text(path: Path) -> str:
    if path.suffix.lower() not in (".html", ".htm"):
        return read_paper(path).text
    page = re.sub(r"(?is)<(script|style|svg)\b.*?(?:</\1>|\Z)", "", read_text(path, 50))
    lines = re.sub(r"(?i)</(?:p|h\d|li|tr|div)>|<br\s*/?>", "\n", re.sub(r"(?i)</t[dh]>", " | ", page))
    text = html.unescape(re.sub(r"<[^<>]*>", "", lines)).strip()
    if not text:
        raise InputError(f"{path} has no text. Check that it is the right file.")
    return text


@contextmanager
def _panel(workspace: Workspace, models: Sequence[str]) -> Iterator[list[Agent]]:
    """Gives an agent for each model. Outside a study their calls are held to the default limits, and not recorded."""
    providers = [workspace.connect(model) for model in models] or [workspace.provider("planner")]
    settings = workspace.settings
    effort = settings.models.effort.get("planner")
    with workspace.any_store() as store:
        prompts = Prompts(store.folder)
        tell = workspace.progress.notice
        yield [
            Agent(provider, prompts, store.calls, settings, tell, effort=effort, scope=workspace.scope)
            for provider in providers
        ]
