import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from ascientist.errors import InputError
from ascientist.experiments.codeblocks import library
from ascientist.sandbox.environments import programs
from tests import scripted
from tests.blocks.needing import require
from tests.conftest import lacking
from tests.samples import CODE, PLAN, ROOT, add_experiment, configure, make_run
from tests.shared_data import shared

SHIPPED = sorted(path.stem for path in (ROOT / "codeblocks").glob("[!_]*.py"))
HEADER = '''\
# Name: Maze API Example
# Description: Says """how""" to use C:\\new mazes.
# inclusion_criteria: If you need a maze.
# exclusion_criteria: If not.
# python_version: >=3.8
# pip_requirement: networkx>=3, tqdm
# pip_requirement:

raise SystemExit("never run on the host")
'''


def write(study, name, text):
    (study.folder / "codeblocks").mkdir(exist_ok=True)
    (study.folder / f"codeblocks/{name}.py").write_text(text)


@pytest.mark.slow
def test_every_shipped_block_says_when_to_use_it_and_its_example_runs_in_the_sandbox(study):
    configure(study, "[limits]\nmini_pilot_seconds = 600")
    blocks = study.codeblocks()
    assert [block.name for block in blocks] == SHIPPED and all(block.use_when and block.not_when for block in blocks)
    here = [block.name for block in blocks if not programs.absent(block.programs)]
    assert [
        (check.name, check.problem) for check in study.check_codeblocks(*here) if not check.passed or check.examples < 3
    ] == []
    require(*SHIPPED)


@pytest.mark.slow
def test_an_isolated_sandbox_gets_a_blocks_program(study, isolated):
    """Docker installs one from Debian. bubblewrap shows this machine's, with its settings."""
    if isolated.name == "docker":
        program, example = "wordnet", "open('/usr/share/wordnet/noun.exc').readline().split()[1]\n'aardwolf'"
    else:
        program, example = "java", "__import__('subprocess').call(['java', '-XshowSettings:all', '-version'])\n0"
        if programs.absent(["java"], programs.SYSTEM_PATH):
            lacking("Java is not installed")
    write(study, "mine", f'"""Mine.\n\nPrograms: {program}\n\n>>> {example}\n"""')
    (check,) = study.check_codeblocks("mine")
    if "could not be installed" in check.problem:
        lacking(check.problem)
    assert (check.passed, check.problem) == (True, "")


def test_a_check_tells_a_wrong_example_a_broken_import_a_crash_and_a_missing_program_apart(study, monkeypatch):
    write(study, "wrong", '"""W.\n\n>>> 1 + 1\n3\n"""')
    write(study, "broken", '"""B."""\nimport no_such_module')
    write(study, "crash", '"""C."""\nimport os\nos._exit(1)')
    write(study, "draws", '"""D.\n\nPrograms: Graphviz"""')
    monkeypatch.setattr(programs.shutil, "which", lambda *_, **__: None)
    problems = {check.name: check.problem for check in study.check_codeblocks("wrong", "broken", "draws")}
    assert "Expected:\n    3" in problems["wrong"] and "no_such_module" in problems["broken"]
    assert "apt install graphviz" in problems["draws"]
    assert "kernel died" in study.check_codeblocks("crash")[0].problem
    with pytest.raises(InputError, match='did you mean "wrong"'):
        study.check_codeblocks("wrnog")


def test_one_file_adds_a_block_or_takes_the_place_of_a_shipped_one(study):
    manual = "My\ndata.\nUSE WHEN: it\n  fits.\nPackages: numpy>=2,<3, Tqdm\n\nMore."
    write(study, "agents", f'"""{manual}"""\nraise SystemExit\ndef load(n=1): ...')
    (block,) = [block for block in study.codeblocks() if block.own]
    assert (block.name, block.summary, block.use_when) == ("agents", "My data.", "it fits.")
    assert block.packages == ["numpy<3,>=2", "tqdm"] and block.reference.endswith("def load(n=1)")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1", "no docstring"),
        ('"""A."""\ndef f(:', "line 2"),
        ('"""A.\n\nPrograms: jave"""', 'did you mean "java"'),
        ('"""A.\n\nPackages: --index-url x"""', "does not name a package"),
    ],
)
def test_a_file_that_is_no_block_is_named(study, text, words):
    write(study, "mine", text)
    with pytest.raises(InputError, match=f"mine.py.*{words}"):
        study.codeblocks()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_codescientists_header_is_imported_without_running_the_file(study, tmp_path, encoding):
    (tmp_path / "given").mkdir()
    (tmp_path / "given/My Maze.py").write_bytes(HEADER.replace("\n", "\r\n").encode(encoding))
    (tmp_path / "given/library.py").write_text("x = 1")
    (block,) = study.import_codeblocks(tmp_path / "given")
    assert (block.name, block.summary) == ("my_maze", 'Says """how""" to use C:\\new mazes.')
    assert (block.use_when, block.not_when) == ("If you need a maze.", "If not.")
    assert block.packages == ["networkx>=3", "tqdm"] and "raise SystemExit" in block.reference
    assert study._workspace().resources().blocks_called("maze api example") == [block]
    assert study.import_codeblocks(tmp_path / "given") == [block]
    (tmp_path / "given/tables.py").write_text(HEADER)
    (tmp_path / "given/a.py").write_text(HEADER)
    with pytest.raises(InputError, match='another codeblock "tables"'):
        study.import_codeblocks(tmp_path / "given")
    assert not (study.folder / "codeblocks/a.py").exists()
    with pytest.raises(InputError, match="# Name"):
        study.import_codeblocks(tmp_path / "given/library.py")


def test_a_helper_is_promoted_with_what_it_uses_and_only_from_a_confirmed_run(study):
    cells = [
        "import json\nimport math\nfrom ascientist import lab\nSIZES = {}\nSIZES['a'] = 2; unused = 1 / 0",
        "def root(x):\n    return math.sqrt(x)\n\n@lab.mechanism(\n    off=lambda x: 0)\n"
        'def boost(x):\n    """Adds a root."""\n    return root(x) * SIZES["a"]',
        CODE[2],
    ]
    store = study._workspace().store
    run = make_run(experiment=add_experiment(study), author="researcher", code=cells)
    store.runs.add(run)
    with pytest.raises(InputError, match="no confirmed finding"):
        study.promote_codeblock(run.id, "boost")
    run.results = make_run("support").results
    store.runs.save(run)
    block, names = study.promote_codeblock(run.id, "boost", name="roots"), {}
    exec(block.source, names)
    assert (names["boost"](9), block.summary) == (6, "Adds a root.") and not {"json", "lab"} & names.keys()
    with pytest.raises(InputError, match="a condition is none"):
        study.promote_codeblock(run.id, "plain")
    with pytest.raises(InputError, match="cannot name a codeblock"):
        study.promote_codeblock(run.id, "boost", name="../x")


def test_the_planner_is_shown_the_blocks_that_an_idea_names_or_describes(study, model, tmp_path):
    named = ["TextWorldExpress API Example", "LLM example through proxy server", "ALFWorld API Example"]
    idea = {"name": "x", "hypothesis": "Hypernyms and synonyms of English words help.", "codeblocks": named}
    (tmp_path / "ideas.json").write_text(json.dumps([idea]))
    study.import_ideas(tmp_path / "ideas.json")
    model.say(scripted.plan(codeblocks=["ConceptNet Knowledge Base"]), scripted.plan(codeblocks=named[:2]))
    experiment = study.plan("idea-1")
    assert "## `textworld`" in model.prompt(0) and "## `wordnet`" in model.prompt(0)
    assert model.prompt(0).count("## `") == 2 and "does not have: ALFWorld API Example." in model.prompt(0)
    assert "conceptnet needs a data set" in model.prompt(1)
    assert "codeblocks:\n  - textworld\n" in (study.folder / f"experiments/{experiment.id}/plan.yaml").read_text()


def test_every_codeblock_that_codescientists_benchmark_names_is_known(study):
    ideas = json.loads(shared("ideas/codescientist-benchmark-50.json").read_text())
    names, resources = (
        {name for idea in ideas for name in idea["research_idea_codeblocks"]},
        study._workspace().resources(),
    )
    unknown = [name for name in names if resources.blocks_called(name) is None]
    assert len(names) > 9 and unknown == ["Hypothesizer Agent Example"]  # which CodeScientist's library lacks too


def test_a_run_and_its_bundle_carry_all_that_the_code_imports_and_a_new_manual_strands_no_pilot(study, tmp_path):
    write(study, "_deep", "SIZE = 1")
    write(study, "mine", '"""Mine."""\nfrom codeblocks._deep import SIZE')
    log = "from codeblocks import (logs,\n  mine, plots as p)\nlog, curves = logs.Log(), p.Curves('step', 'size')"
    note = "log.write('plain', trial.seed, size=mine.SIZE); curves.add('plain', trial.seed, [0, 1])\n    return"
    configure(study, "")
    experiment = add_experiment(study, [CODE[0], log, CODE[1], CODE[2].replace("return", note, 1)], PLAN)
    (pilot,) = study.run(experiment).runs
    write(study, "mine", '"""Reworded."""\nfrom codeblocks._deep import SIZE  # still')
    (run,) = study.run(experiment, stage="full").runs
    assert (run.id, run.confirmed, run.flags) == (pilot.id, True, [])
    notebook = (study.folder / run.notebook).read_text()
    assert notebook.count("[plain, seed") <= 5 and notebook.count('"mean size"') == 1
    with zipfile.ZipFile(study.export(run.id, tmp_path / "b.zip")) as bundle:
        carried = {Path(name).stem for name in bundle.namelist() if "codeblocks/" in name}
    assert carried == {"__init__", "_deep", "logs", "mine", "plots"}
    assert not library.same_blocks(run.codeblocks, run.codeblocks | {"_deep": "SIZE = 2"})


@pytest.mark.slow
@pytest.mark.parametrize(("name", "blocks"), [("graph-agent", ["textworld", "graph_pictures"]), ("resistors", [])])
def test_a_worked_study_gives_the_figures_that_it_shows(name, blocks):
    require(*blocks)
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", f"{name}.ipynb"]
    command += ["-p", "no:cacheprovider", "--noconftest"]
    done = subprocess.run(command, cwd=ROOT / "notebooks", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:]
