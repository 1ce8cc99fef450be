"""Writes the passages of docs/reference/ that come from the code.

    python scripts/reference.py            brings them up to date
    python scripts/reference.py --check    exits with 1 if one is out of date

A passage stands between `<!-- generated: NAME -->` and `<!-- end -->`. docs/conf.py adds `options` to the site alone.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

import typer
from pydantic import BaseModel

from ascientist.cli import app
from ascientist.cli.command_list import GROUPS, summary
from ascientist.lab.designs.derived import FUNCTIONS
from ascientist.lab.designs.scores import SCORES
from ascientist.lab.kinds import KINDS
from ascientist.records.exploring.exploration import TableDigest, TableLine
from ascientist.records.findings.bundle import CheckedClaim, Verification
from ascientist.records.findings.comparison import Comparison
from ascientist.records.findings.meta import Meta, StudyFinding
from ascientist.records.ideas.idea import Idea, Part, Scores
from ascientist.records.ideas.paper import Paper, Section
from ascientist.records.methods.review import Compared, Scored
from ascientist.records.methods.task import TaskResult
from ascientist.records.plans.claim import AnyOf, Claim
from ascientist.records.plans.design import KEYS_OF_KIND, Design, Files, Split
from ascientist.records.plans.plan import ALLOWABLE, CONDITION_KEYS, Metric, Plan, Stage, Stages
from ascientist.records.plans.repository import Repository
from ascientist.records.plans.resources import Codeblock, Dataset
from ascientist.records.plans.space import Space, TuningBudget
from ascientist.records.runs.checks import FindingCheck
from ascientist.records.runs.finding import Analysis, ClaimResult, Flag, OtherTest
from ascientist.records.runs.finding import Part as ClaimPart
from ascientist.records.settings import Settings
from ascientist.records.work.campaign import Digest, DigestLine

PAGES = Path(__file__).resolve().parents[1] / "docs" / "reference"
_PASSAGE = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def commands(names: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """Yields these commands, or their subcommands, each with its words."""
    known = typer.main.get_command(app).commands
    for name in names:
        for word, command in getattr(known[name], "commands", {"": known[name]}).items():
            yield f"{name} {word}".strip(), command


def command_index() -> Iterator[str]:
    for title, names in GROUPS.items():
        yield f"\n## {title}\n"
        yield from (f"- `{name}`: {summary(command)}" for name, command in commands(names))


def options() -> Iterator[str]:
    for title, names in GROUPS.items():
        yield f"\n## {title}"
        for name, command in commands(names):
            arguments = [_argument(each) for each in command.params if each.param_type_name == "argument"]
            yield f"\n### {name}\n\n```text\n{' '.join(['ascientist', name, *arguments, '[OPTIONS]'])}\n```\n"
            yield f"{command.help}\n"
            yield from map(_parameter, command.params)


def _argument(parameter: Any) -> str:
    name = re.sub(r"[][]", "", parameter.metavar or parameter.name.upper())
    return name if parameter.required else f"[{name}]"


def _parameter(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = _argument(parameter).strip("[]")
    else:
        name = ", ".join([*parameter.opts, *parameter.secondary_opts])
        if not parameter.is_flag:
            name += f" {parameter.metavar or parameter.opts[0].lstrip('-').upper()}"
    default = parameter.opts[0] if parameter.default is True else parameter.default
    return f"\n`{name}`\n: {parameter.help}" + (f" (Default: `{default}`)" if default else "")


def keys(model: type[BaseModel], only: Iterable[str] = ()) -> Iterator[str]:
    """Yields a line for each key, with its default unless that is empty."""
    for name in only or model.model_fields:
        field = model.model_fields[name]
        has_default = field.default_factory is None and not field.is_required() and field.default
        default = f" (`{_written(field.default)}`)" if has_default else ""
        yield f"- `{name}`{default}: {field.description}"


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def plan() -> Iterator[str]:
    yield "\n## Plan\n"
    yield from keys(Plan, [name for name in Plan.model_fields if name not in CONDITION_KEYS])
    yield "\n## Conditions\n\nA condition may also be a mapping, with its description as `about`.\n"
    yield from keys(Plan, CONDITION_KEYS)
    yield f"\nThe checks that can be allowed are {_listed(ALLOWABLE)}."
    yield "\n## Metrics\n"
    yield from keys(Metric)
    yield "\n## Stages\n"
    yield from keys(Stages)
    yield "\nEach has:\n"
    yield from keys(Stage)
    yield from _design()
    yield from _claims()
    yield from _scores()
    yield "\n## Tuning\n"
    yield from keys(TuningBudget)
    yield f"\n{Space.model_fields['kind'].description}"
    yield "\n## Repository\n"
    yield from keys(Repository)


def _design() -> Iterator[str]:
    yield "\n## Design\n\nEach kind takes its own keys:\n"
    yield from (f"- `{kind}`: {_listed(names)}" for kind, names in KEYS_OF_KIND.items())
    yield "\nThey mean:\n"
    for name in Design.model_fields:
        yield from keys(Design, [name])
        if inner := {"split": Split, "files": Files}.get(name):
            yield from (f"  {line}" for line in keys(inner))
    yield f"\nA formula has arithmetic, comparisons, `in`, `and`, `or`, `not`, and the functions {_listed(FUNCTIONS)}."


def _claims() -> Iterator[str]:
    yield "\n## Claims\n\nEach test has its keys, and an estimate that is positive when it favours the claim.\n"
    for test, kind in KINDS.items():
        optional = [key for key in kind.optional_keys() if key != "min_effect"]  # a test with a margin takes only 0
        named = _listed(kind.needed_keys()) + (f"; optional {_listed(optional)}" if optional else "")
        yield f"- `{test}` ({named}): {kind.__doc__}"
    yield "\nThe keys mean the following. Those from `where` on are optional in every test that they fit.\n"
    yield from keys(Claim)
    yield "\nA treatment or baseline may be a mapping:\n"
    yield from keys(AnyOf)


def _scores() -> Iterator[str]:
    yield "\n## Scores\n\nA prediction's scores are scikit-learn's, apart from `ece`, the calibration error.\n"
    for kind, scores in SCORES.items():
        by_input = defaultdict(list)
        for name, score in scores.items():
            by_input[score.reads + (" of two classes" if score.two_classes else "")].append(name)
        yield from (f"- `{kind}`, from {reads}: {_listed(names)}" for reads, names in by_input.items())


def settings() -> Iterator[str]:
    for name, field in Settings.model_fields.items():
        is_by_name = get_origin(field.annotation) is dict
        table = get_args(field.annotation)[1] if is_by_name else field.annotation
        if not hasattr(table, "model_fields"):
            yield from ("", *keys(Settings, [name]))
            continue
        header = {"endpoints": "endpoints.NAME", "prices": 'prices."provider:name"'}.get(name, name)
        yield f"\n## {name.capitalize()}\n\n`[{header}]`: {field.description}\n"
        yield from keys(table)


def shape(model: type[BaseModel], without: Iterable[str] = (), more: Iterable[str] = (), **inner: str) -> str:
    """Gives a record's keys as a command prints them. `inner` has the shapes of some of their values."""
    names = [name for name, field in model.model_fields.items() if name not in without and not field.exclude]
    return "{" + ", ".join(f"{name}: {inner[name]}" if name in inner else name for name in [*names, *more]) + "}"


def records() -> Iterator[str]:
    shapes = {
        "claim": shape(ClaimResult, Claim.model_fields, parts=f"[{shape(ClaimPart)}]", textbook=shape(OtherTest)),
        "flag": shape(Flag),
        "check": shape(FindingCheck),
        "`findings`": shape(StudyFinding),
        "`meta`": shape(Meta),
        "`compare`": shape(Comparison),
        "`analyse`": shape(Analysis),
        "`verify`": shape(Verification, claims=f"[{shape(CheckedClaim)}]"),
        "`papers`": shape(Paper, ["digest"], ["identifier"], sections=f"[{shape(Section)}]"),
        "`ideas`": shape(Idea, parts=f"[{shape(Part)}]", scores=shape(Scores)),
        "`data`": shape(Dataset),
        "`codeblocks`": shape(Codeblock, ["source", "reference"]),
        "campaign digest": shape(Digest, lines=f"[{shape(DigestLine)}]"),
        "exploration digest": shape(TableDigest, more=["open_rows", "summary"], lines=f"[{shape(TableLine)}]"),
        "`review`": shape(Scored),
        "`review` of two": shape(Compared),
        "`bench`": shape(TaskResult),
    }
    yield from (f"- {name}: `{keys}`" for name, keys in shapes.items())


PASSAGES = {"commands": command_index, "plan": plan, "settings": settings, "records": records}


def up_to_date(text: str) -> str:
    return _PASSAGE.sub(lambda found: "\n".join([found[1].strip(), *PASSAGES[found[2]](), "", found[3]]), text)


def main(arguments: list[str]) -> int:
    status = 0
    for page in sorted(PAGES.glob("*.md")):
        text = page.read_text("utf-8")
        if (new := up_to_date(text)) == text:
            continue
        if "--check" in arguments:
            print(f"docs/reference/{page.name} is out of date. Run: python scripts/reference.py")
            status = 1
        else:
            page.write_text(new, "utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
