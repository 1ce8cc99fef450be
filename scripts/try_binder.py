"""Sets up Binder's server without Docker, on repo2docker's locked versions, and steers lesson 1 to a finding.

    python -m scripts.try_binder FOLDER

It needs Linux, micromamba and Chromium. FOLDER gets the environment, which a second try reuses, a copy of the
repository, `server.log` and the screenshot `lesson-1.png`.

It takes the steps of repo2docker's Dockerfile, and builds no image. `MEM_LIMIT` is set, but nothing holds the server to
it: benchmarks/classroom.py measures the memory.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.classroom import steer
from tests import jupyterlab
from tests.waiting import eventually

ROOT = Path(__file__).parent.parent
PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


def locked(folder: Path) -> dict[str, str]:
    """Each package's `version=build` in repo2docker's lock file for the Python of `binder/runtime.txt`."""
    target = folder / "repo2docker"
    if not target.exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
        subprocess.run([*install, "jupyter-repo2docker"], check=True)
    python = (ROOT / "binder/runtime.txt").read_text().strip().removeprefix("python-")
    lock = target / f"repo2docker/buildpacks/conda/environment.py-{python}-{PLATFORMS[platform.machine()]}.lock"
    print(f"repo2docker {installed(target)['jupyter-repo2docker']}, {lock.name}")
    packages = re.findall(r"/([^/]+)-([^-/]+)-([^-/]+)\.(?:conda|tar\.bz2)#", lock.read_text())
    return {name: f"{version}={build}" for name, version, build in packages}


def create(prefix: Path, lock: dict[str, str]) -> None:
    """Installs the locked builds. Where the channel lacks one, another version is taken, or else none."""
    specs = {name: f"{name}={pin}" for name, pin in lock.items()}
    while True:
        command = ["micromamba", "create", "--yes", "--json", "--prefix", prefix, "--channel", "conda-forge"]
        done = subprocess.run([*command, *specs.values()], capture_output=True, text=True)
        if done.returncode == 0:
            return
        absent = set(re.findall(r"─ ([\w.-]+) [^─]*?does not exist", done.stdout)) & specs.keys()
        if not absent:
            sys.exit(f"micromamba could not make the environment:\n{done.stdout}{done.stderr}")
        for name in absent:
            if specs[name] == name:
                del specs[name]
            else:
                specs[name] = name


def conda_packages(prefix: Path) -> dict[str, str]:
    records = [json.loads(path.read_text()) for path in (prefix / "conda-meta").glob("*.json")]
    return {record["name"]: f"{record['version']}={record['build']}" for record in records}


def installed(site: Path) -> dict[str, str]:
    return {each.name.lower().replace("_", "-"): each.version for each in metadata.distributions(path=[str(site)])}


def differences(before: dict[str, str], after: dict[str, str]) -> str:
    changed = [f"{name} {old} -> {after.get(name, 'absent')}" for name, old in before.items() if after.get(name) != old]
    return ", ".join(sorted(changed)) or "nothing"


def copy_repository(home: Path) -> None:
    shutil.rmtree(home, ignore_errors=True)
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, home / name)


def build(folder: Path) -> dict[str, str]:
    """Takes the steps of repo2docker's Dockerfile, and returns the variables that the server starts with."""
    prefix, home, lock = folder / "notebook", folder / "home", locked(folder)
    if not (prefix / "bin/python").exists():
        create(prefix, lock)
    print(f"Of {len(lock)} locked packages, these differ: {differences(lock, conda_packages(prefix))}")
    copy_repository(home)
    own = ("PYTHON", "JUPYTER", "IPYTHON", "XDG_", "ASCIENTIST_MODEL", "ASCIENTIST_SANDBOX")
    variables = {name: value for name, value in os.environ.items() if not (name.startswith(own) or "API_KEY" in name)}
    variables["PATH"] = f"{prefix / 'bin'}:{os.environ['PATH']}"
    site = next(prefix.glob("lib/python3.??/site-packages"))
    before = installed(site)
    # With the user's own home, which may hold pip's settings.
    subprocess.run(["pip", "install", "--quiet", "-r", "binder/requirements.txt"], cwd=home, env=variables, check=True)
    after = installed(site)
    print(f"binder/requirements.txt changed: {differences(before, after)}")
    print(f"The server has ipykernel {after['ipykernel']} and JupyterLab {after['jupyterlab']}.", flush=True)
    variables["HOME"] = str(home)
    subprocess.run(["./binder/postBuild"], cwd=home, env=variables, check=True)
    return variables | {"BINDER_REPO_URL": home.as_uri(), "MEM_LIMIT": str(2**30)}


@contextmanager
def server(folder: Path, variables: dict[str, str]) -> Iterator[str]:
    """The address of JupyterLab, started through `binder/start`."""
    home = folder / "home"
    runtime = home / ".local/share/jupyter/runtime"
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.expose_app_in_browser=True"]
    command = ["./binder/start", "jupyter-lab", *options]
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=home, env=variables, stdout=log, stderr=log) as process,
    ):
        try:
            if not eventually(lambda: list(runtime.glob("jpserver-*-open.html"))):
                sys.exit(f"JupyterLab did not start. See {log.name}.")
            started = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
            yield f"{started['url']}lab?token={started['token']}"
        finally:
            process.terminate()


def main(place: str) -> None:
    folder = Path(place).resolve()
    (folder / "lesson-1.png").unlink(missing_ok=True)
    variables = build(folder)
    with server(folder, variables) as address, jupyterlab.browser(shutil.which("chromium")) as browser:
        page = browser.new_page(viewport={"width": 1300, "height": 1500})
        page.set_default_timeout(90_000)
        try:
            page.goto(address)
            jupyterlab.wait_for_kernel(page)
            steer(page)
            expect(jupyterlab.tab(page, "Findings").get_by_label("Soundness")).to_be_visible()
        finally:
            page.screenshot(path=folder / "lesson-1.png")
    print(f"Lesson 1 reached a finding. See {folder / 'lesson-1.png'}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
