"""A bundle's README: what the run found, and how a reviewer installs and checks it."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from ascientist.experiments.codeblocks.library import needs
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.answer import answer_in_parts, question
from ascientist.records.runs.run import Run
from ascientist.sandbox.environments import programs
from ascientist.text import markdown

# A source that `verify --data` can fetch. It goes into a command, so it has no sign that a shell would obey.
_PUBLIC_SOURCE = re.compile(r"(sklearn|hf):[\w./@-]+", re.ASCII)


def readme(run: Run) -> str:
    """Follows from the record alone, and has no number of its own, since a later release checks it against that."""
    pages = Environment(loader=PackageLoader("ascientist.bundles", "."), undefined=StrictUndefined, trim_blocks=True)
    pages.filters |= {"text": markdown, "given_as": _given_as}
    closing = run.attempts[-1].closing
    return pages.get_template("README.md.j2").render(
        run=run,
        question=question(run.plan),
        answer=answer_in_parts(run.plan, run.finding, run.stage),
        python=closing.versions.get("Python", "") if closing else "",
        programs=programs.debian_packages(needs(run.codeblocks).programs),
    )


def _given_as(dataset: Dataset) -> str:
    return dataset.source if _PUBLIC_SOURCE.fullmatch(dataset.source) else "PATH"
