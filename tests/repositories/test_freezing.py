import pytest

from ascientist import InputError
from ascientist.experiments.notebooks import folders
from ascientist.experiments.repository import freezing
from ascientist.experiments.repository.requirements import requirements_of
from ascientist.records.plans.repository import Repository
from tests.repositories import toy

FILES = {
    ".gitignore": "*.log\nbuild/\nlocal.py\n",
    "main.py": "x = 1",
    "local.py": "x = 2",
    "run.log": "text",
    "build/made.py": "x = 3",
    "build/weights.bin": b"\0\1",
    "inner/.gitignore": "own.py\n!kept.log\n",
    "inner/own.py": "x = 4",
    "inner/kept.log": "text",
    "rows.csv": "a\n1\n",
}
KEPT = {"main.py", "inner/kept.log", "rows.csv"}


def frozen_names(folder, **wanted):
    frozen = freezing.freeze(folder, Repository(**wanted), [])
    return {*frozen.sources, *(path.relative_to(folder).as_posix() for path in frozen.data)}


@pytest.mark.parametrize("has_git", [False, True])
def test_what_git_ignores_stays_out_and_the_folder_is_untouched(tmp_path, has_git):
    toy.write(tmp_path, FILES)
    if has_git:
        toy.git(tmp_path, "init", "--quiet")
    before = toy.state_of(tmp_path)
    assert frozen_names(tmp_path) == KEPT
    assert frozen_names(tmp_path, include=["build/*.bin", "local.py"]) == KEPT | {"build/weights.bin", "local.py"}
    assert toy.state_of(tmp_path) == before


def test_a_tracked_file_is_kept_and_the_rules_above_a_folder_count(tmp_path):
    toy.write(tmp_path, FILES | {"inner/run.log": "text"})
    toy.git(tmp_path, "init", "--quiet")
    toy.git(tmp_path, "add", "--force", "local.py")
    assert frozen_names(tmp_path) == KEPT | {"local.py"}
    assert frozen_names(tmp_path / "inner") == {"kept.log"}
    assert frozen_names(tmp_path / "build") == {"made.py", "weights.bin"}


def test_keys_and_links_out_stay_out_whatever_is_included(tmp_path):
    keys = {
        ".env": "A=1",
        "server.pem": "text",
        "client.py": f"KEY = 'sk-ant-api03-{'a1B2' * 20}'",
        "notes.bin": b"\0-----BEGIN RSA " + b"PRIVATE KEY-----",
    }
    folder = toy.write(tmp_path / "code", keys | {"main.py": "x = 1"})
    toy.write(tmp_path, {"elsewhere/other.py": "x = 2"})
    (folder / "out.py").symlink_to(tmp_path / "elsewhere/other.py")
    (folder / "out").symlink_to(tmp_path / "elsewhere")
    (folder / "alias.py").symlink_to("main.py")
    assert frozen_names(folder, include=["*"]) == {"main.py", "alias.py"}


def test_a_link_does_not_bring_in_what_stays_out(tmp_path):
    toy.write(tmp_path, {".gitignore": "local.py", "local.py": "x = 1", ".env": "A=1", "main.py": "x = 2"})
    (tmp_path / "settings.py").symlink_to("local.py")
    (tmp_path / "variables.sh").symlink_to(".env")
    assert frozen_names(tmp_path) == {"main.py"}


@pytest.mark.parametrize(("module", "limit"), [(folders, "MAX_FILES"), (freezing, "MAX_SOURCE_FILES")])
def test_too_many_files_are_refused(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="has over 2 files"):
        frozen_names(toy.write(tmp_path, {f"{number}.py": "x = 1" for number in range(4)}))


def test_requirements_are_names_on_the_index(tmp_path):
    lines = [
        "numpy>=2  # a remark",
        "-r more/extra.txt",
        "-e .",
        "pywin32; sys_platform == 'win32'",
        "own @ https://me:hidden@example.org/own.zip",
    ]
    files = {
        "requirements.txt": "\n".join(lines),
        "more/extra.txt": "tqdm==4.66 \\\n  --hash=sha256:00\n-r extra.txt",
        "pyproject.toml": '[project]\ndependencies = ["rich"]',
    }
    wanted, (notice,) = requirements_of(toy.write(tmp_path, files))
    assert wanted == ["numpy>=2", "tqdm==4.66", "rich"] and "example.org" in notice and "hidden" not in notice
    (tmp_path / "requirements.txt").unlink()
    assert requirements_of(tmp_path) == (["rich"], [])


@pytest.mark.parametrize("files", [{"requirements.txt": "-r ../other.txt"}, {"pyproject.toml": "[project"}])
def test_requirements_that_cannot_be_read_are_refused(tmp_path, files):
    with pytest.raises(InputError, match="Correct"):
        requirements_of(toy.write(tmp_path / "code", files))


def test_a_list_that_is_not_read_is_named(tmp_path):
    assert "environment.yml is not read" in requirements_of(toy.write(tmp_path, {"environment.yml": ""}))[1][0]
