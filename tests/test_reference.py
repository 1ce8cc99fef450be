"""The reference is whole: all that is public has a description, and the pages agree with the code."""

import json
import re
import shlex
from typing import get_args

import pytest
import typer

from ascientist import Study, lab, ui
from ascientist.cli import app, main
from ascientist.cli.command_list import GROUPS, summary
from ascientist.lab.kinds import KINDS
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.proposal import ProposedExperiment
from ascientist.records.plans.space import Space
from ascientist.records.runs.approval import Approval
from ascientist.records.runs.breakdown import Breakdown, BreakdownRow, Summary
from ascientist.records.runs.challenge import Query
from ascientist.records.runs.exploration import Exploration
from ascientist.records.runs.outcome import BlockCheck, Outcome
from ascientist.records.settings import Settings
from scripts import reference
from tests.commands import commands
from tests.samples import ROOT
from tests.stored import stored_study


def page(name):
    return (ROOT / f"docs/reference/{name}.md").read_text()


def printed(capsys, *arguments):
    with pytest.raises(SystemExit):
        main(arguments)
    return capsys.readouterr().out


def test_the_generated_passages_are_up_to_date():
    assert reference.main(["--check"]) == 0


def test_a_passage_that_was_edited_is_out_of_date():
    assert reference.up_to_date(page("settings").replace("(`25`)", "(`26`)")) == page("settings")


def test_help_lists_every_command_once_with_its_whole_summary(capsys):
    known = typer.main.get_command(app).commands
    assert sorted(name for names in GROUPS.values() for name in names) == sorted(known)
    shown = " ".join(printed(capsys, "--help").split())
    assert [name for name, command in known.items() if f"{name} {summary(command)}" not in shown] == []


def test_every_command_and_option_is_described():
    options = "\n".join(reference.options())
    for name, command in commands().items():
        assert f"### {name}\n" in options and command.help, name
        assert [each.name for each in command.params if not each.help] == [], name


@pytest.mark.parametrize("owner", [Study, lab, lab.Trial], ids=lambda owner: owner.__name__)
def test_every_public_name_has_a_docstring(owner):
    names = getattr(owner, "__all__", [name for name in dir(owner) if name[0] != "_"])
    assert [name for name in names if not getattr(owner, name).__doc__] == []


def test_every_attribute_of_a_trial_has_a_comment_for_the_site():
    source = (ROOT / "ascientist/lab/trial.py").read_text()
    public = {name for name in vars(lab.Trial(0, "pilot", {})) if name[0] != "_"}
    assert set(re.findall(r"#: .+\n +self\.(\w+) =", source)) == public


def test_every_widget_is_named():
    assert sorted(re.findall(r"autoclass:: (\w+)\b(?!\.)", page("python"))) == ui.__all__


def parts(annotation):
    """Every record within this type, but for a space, which is written as a list or a range and has no keys."""
    if hasattr(annotation, "model_fields") and annotation is not Space:
        yield annotation
        for field in annotation.model_fields.values():
            yield from parts(field.annotation)
    for argument in get_args(annotation):
        yield from parts(argument)


@pytest.mark.parametrize(("model", "name"), [(Plan, "plan"), (Settings, "settings")])
def test_every_key_is_described(model, name):
    for part in parts(model):
        for key, field in part.model_fields.items():
            assert field.description and field.description in page(name), f"{part.__name__}.{key}"


def test_every_test_of_a_claim_says_what_it_estimates():
    # A dataclass with no docstring gets its signature as one.
    assert [test for test, kind in KINDS.items() if kind.__doc__.startswith(f"{kind.__name__}(")] == []


def test_every_variable_of_ours_is_named():
    source = "".join(path.read_text() for path in (ROOT / "ascientist").rglob("*.py"))
    named = set(re.findall(r"\b(?:ASCIENTIST_(?!LAB_)[A-Z]+|[A-Z_]+_API_KEY)\b", source)) - {"GEMINI_API_KEY"}
    assert [name for name in named if f"`{name}`" not in page("settings")] == []


def shapes():
    """The keys of each command and record on the page: the outer ones, and all."""
    found = {}
    for names, shape in re.findall(r"(?m)^- (.+?): `\[?\{(.+?)\}\]?`", page("json")):
        flat = shape
        while "{" in flat:
            flat = re.sub(r"\{[^{}]*\}", "", flat)
        outer = set(re.findall(r"\w+", flat))
        found |= dict.fromkeys(names.split(", "), (outer, set(re.findall(r"\w+", shape))))
    return found


def test_every_command_has_a_shape():
    named = set(re.findall(r"`([a-z -]+)`", page("json")))
    assert [name for name in commands() if not {name, name.split()[0]} & named] == ["mcp"]


@pytest.mark.parametrize(
    "line",
    [
        "init",
        "lessons",
        "status",
        "cancel",
        "resume",
        "wait run-1",
        "run run-1 --stage full",
        "veto run-1 Wrong.",
        "comment run-1 Good.",
        "findings",
        "meta run-1",
        "compare run-1 run-2",
        "report run-1 --format md",
        "analyse runs/run-1/plan.yaml runs/run-1/full-trials.csv",
        f"experiment add {shlex.quote(str(ROOT / 'examples/knn-scaling'))}",
        f"papers add {shlex.quote(str(ROOT / 'demo/papers'))}",
        "ideas add Odd.",
        "data add runs/run-1/full-trials.csv",
        "packages list",
        "codeblocks list",
    ],
    ids=lambda line: line.split()[0],
)
def test_a_command_prints_its_shape(line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(stored_study(tmp_path).folder)
    words = shlex.split(line)
    value = json.loads(printed(capsys, *words, "--json"))
    value = value[0] if isinstance(value, list) else value
    outer, _ = shapes().get(f"`{' '.join(words[:2])}`") or shapes()[f"`{words[0]}`"]
    assert set(value) == outer


def test_a_run_and_an_operation_have_their_shapes(tmp_path, monkeypatch, capsys):
    study = stored_study(tmp_path)
    monkeypatch.chdir(study.folder)
    (run,) = json.loads(printed(capsys, "wait", "run-1", "--json"))["runs"]
    assert set(run) == shapes()["run"][0]
    assert set(run["claims"][0]) - Claim.model_fields.keys() == shapes()["claim"][0] - {"tested_with"}  # only if set
    study.add_data("runs/run-1/full-trials.csv")
    (operation,) = json.loads(printed(capsys, "wait", study.operations(all=True)[-1].id, "--json"))["operations"]
    assert set(operation) == shapes()["operation"][0]


@pytest.mark.parametrize(
    ("name", "models", "added", "left_out"),
    [
        ("`ask`", [Exploration], {"exploratory", "notebook"}, set()),
        ("`experiment propose`", [ProposedExperiment], {"diff"}, set()),
        ("`codeblocks check`", [BlockCheck], set(), set()),
        ("question", [Query], {"number"}, set()),
        ("approval", [Approval], set(), {"plan", "code", "operation"}),
        ("breakdown", [Breakdown, BreakdownRow, Summary], {"NAME"}, set()),
    ],
)
def test_a_shape_has_the_fields_of_its_record(name, models, added, left_out):
    assert shapes()[name][1] == {key for model in models for key in model.model_fields} - left_out | added


def test_the_help_names_every_column_of_the_outcomes():
    for text in (commands()["outcomes"].help, Study.outcomes.__doc__):
        assert set(Outcome.model_fields) <= set(re.findall(r"\w+", text))


@pytest.mark.parametrize("name", ["status", "findings", "ideas", "calls"])
def test_a_docstring_names_every_column_of_its_frame(name, tmp_path):
    method = getattr(stored_study(tmp_path), name)
    assert set(method().to_frame().columns) <= set(re.findall(r"`(\w+)`", method.__doc__))
