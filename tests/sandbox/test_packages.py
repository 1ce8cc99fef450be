"""Packages, with the real pip and an index of wheels that the tests make."""

import zipfile

import docker
import pytest
from packaging.markers import default_environment

from ascientist.errors import AscientistError, InputError
from ascientist.sandbox.docker import image
from ascientist.sandbox.environments import allowed, packages, sites
from tests import scripted
from tests.samples import CODE, PLAN, add_experiment
from tests.sandbox.running import printed


@pytest.fixture
def publish(monkeypatch, tmp_path):
    """pip sees these wheels alone, and what it unpacks is cached with the test."""
    index, standard = tmp_path / "index", sites.standard_folder()
    index.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(index))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    sites.cache().mkdir(parents=True)
    sites.standard_folder().symlink_to(standard)

    def publish(name, version, requires=()):
        about = f"{name}-{version}.dist-info"
        needs = "Provides-Extra: fast\n" + "".join(f"Requires-Dist: {need}\n" for need in requires)
        with zipfile.ZipFile(index / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = {version!r}")
            wheel.writestr(f"{name}.pth", f"import pathlib; pathlib.Path({str(tmp_path / 'ran')!r}).touch()")
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{about}/RECORD", "")

    return publish


def test_packages_are_built_once_with_exact_versions_and_none_of_their_code_runs_here(isolated, publish, tmp_path):
    for version in ("1.0", "1.5", "2.0"):
        publish("madeup", version, requires=["helper"])
        publish("helper", version)
    told, settings = [], isolated.settings.model_copy(update={"packages": ["MadeUp<2"]})
    first, second = type(isolated)(settings), type(isolated)(settings)
    try:
        for sandbox in (first, second):
            sandbox.prepare(told.append, {"helper": "1.0"})
        assert told == ["Installing madeup<2 for the sandbox. This happens once"]
        assert second.versions() == isolated.versions() | {"madeup": "1.5", "helper": "1.0"}
        program = "import json, madeup, helper, numpy; print(json.dumps([madeup.VERSION, helper.VERSION]))"
        assert printed(second, program) == ["1.5", "1.0"]
        assert not (tmp_path / "ran").exists()
    finally:
        if isolated.name == "docker" and first.environment.id != isolated.environment.id:
            docker.from_env().images.remove(first.environment.id, force=True)


def test_dependencies_are_those_of_the_sandboxs_system_and_python(publish, tmp_path):
    """The host is whatever runs the test, and no host has this machine and this Python."""
    there = {"platform_machine": "s390x", "python_version": "3.19", "python_full_version": "3.19.1"}
    linux = packages.Linux({**default_environment(), **there, "sys_platform": "linux", "platform_system": "Linux"}, 36)
    needs = {
        "driver": 'platform_system == "Linux" and platform_machine == "s390x"',
        "modern": 'python_version >= "3.19"',
        "optional": 'extra == "fast" and platform_machine == "s390x"',
        "unasked": 'extra == "other"',
        "backport": 'python_full_version < "3.19.1"',
        "hosts": 'platform_machine != "s390x"',
    }
    publish("madeup", "1.0", [f"{name}; {marker}" for name, marker in needs.items()])
    for name in needs:
        publish(name, "1.0")
    packages.unpack_extra(["madeup[fast]"], ["madeup[fast]"], {}, {}, tmp_path / "site", linux, print)
    assert list(packages.versions([str(tmp_path / "site")])) == ["driver", "madeup", "modern", "optional"]
    assert not (tmp_path / "ran").exists()


def test_an_image_gives_every_marker(docker_sandbox):
    program = "import json, packaging.markers as markers; print(json.dumps(markers.default_environment()))"
    linux, _ = image.probe(docker_sandbox.engine.client, docker_sandbox.base)
    assert linux.markers == printed(docker_sandbox, program)


@pytest.mark.slow
def test_an_allowed_import_is_installed_and_another_waits_for_approval(study, publish, monkeypatch, tmp_path):
    monkeypatch.setitem(allowed._BY_IMPORT, "wellknown", "wellknown")
    monkeypatch.setattr(allowed, "ALLOWED", ("wellknown",))
    for name in ("wellknown", "invented", "planned"):
        publish(name, "1.0")
    experiment = add_experiment(study, ["import planned, wellknown, invented", *CODE], f"{PLAN}packages: [planned]")
    (run,) = study.run(experiment).runs
    assert run.status == "failed" and "`ascientist packages approve invented`" in run.reason
    assert (run.added_packages, study.packages()["proposed"]) == (["wellknown"], ["invented"])
    assert not list((tmp_path / "cache").rglob("invented*"))
    with pytest.raises(AscientistError, match=r"inventde.*Nothing was approved"):
        study.approve_packages("inventde")
    standing = study.approve_packages("invented")
    assert (standing["approved"], standing["proposed"]) == (["invented"], [])
    (run,) = study.run(run.id).runs
    assert run.status == "completed" and run.proposed_packages == []
    assert {"planned": "1.0", "wellknown": "1.0", "invented": "1.0"}.items() < run.environment.items()
    assert "numpy" in run.environment


def test_a_package_that_a_model_planned_waits_before_anything_is_spent_on_code(study, model, publish, tmp_path):
    publish("invented", "1.0")
    model.say(scripted.plan(packages=["invented"]))
    experiment = study.plan(study.add_idea("A boost helps.").id)
    with pytest.raises(AscientistError, match="packages approve invented"):
        study.run(experiment.id)
    assert study.packages()["proposed"] == ["invented"] and len(model.requests) == 1
    assert not list((tmp_path / "cache").rglob("invented*"))


@pytest.mark.parametrize(
    "text", ["--index-url=x", "a @ https://host.test/a.whl", "./a", "a; os_name=='posix'", "a\n--pre", "a===/tmp/a", ""]
)
def test_a_requirement_is_a_name_and_versions_and_nothing_else(text):
    with pytest.raises(InputError, match="does not name a package"):
        packages.requirement(text)
    assert packages.pins({text: "1"}) == []


def test_a_name_that_looks_like_a_file_stays_a_name():
    assert str(packages.requirement("evil.tar.gz")) == "evil-tar-gz"


def test_an_import_is_traced_to_its_package():
    modules = ["PIL", "sentence_transformers", "Made_Up", "tkinter", "codeblocks", "_private"]
    assert list(map(allowed.package_for, modules)) == ["pillow", "sentence-transformers", "made-up", None, None, None]
