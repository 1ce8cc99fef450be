"""What a back end that isolates must do. Each test runs for real on Docker and on bubblewrap.

The files and servers that the code tries to reach are the test's own, and every load is bounded, so a guard that
fails harms nothing.
"""

import json
import os
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from ascientist.sandbox import conversation
from ascientist.sandbox.base import MountedData
from ascientist.sandbox.docker.backend import LABEL
from ascientist.sandbox.docker.engine import Engine
from ascientist.sandbox.docker.image import with_data
from tests.samples import CODE, ROOT, add_experiment, with_boost
from tests.sandbox.running import execute, printed, processes_with
from tests.waiting import eventually

TRIES = """
import ctypes, glob, json, os, pathlib, socket
def works(action):
    try:
        action()
        return True
    except OSError:
        return False
"""
SLEEPER = """
import subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)", "%s" + "%s"], start_new_session=True)
"""


def sleeper():
    """Code that starts a process in a session of its own, and the word by which the host can find that."""
    marker = uuid.uuid4().hex
    return SLEEPER % (marker[:16], marker[16:]), marker


def containers_with(text):
    found = Engine().client.containers.list(all=True, filters={"label": LABEL}, ignore_removed=True)
    return [container for container in found if text in " ".join(container.attrs["Args"])]


def variant(sandbox, **changes):
    other = type(sandbox)(sandbox.settings.model_copy(update=changes))
    other.prepare(print)
    return other


def test_code_is_not_root_and_cannot_become_it(isolated):
    program = f"""{TRIES}
status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines() if ":\\t" in line)
print(json.dumps({{
    "ids": [os.getuid(), os.geteuid(), os.getgid()],
    "powers": [int(status["CapEff"], 16), int(status["CapPrm"], 16), int(status["NoNewPrivs"])],
    "setuid": works(lambda: os.setuid(0)),
    "namespace": ctypes.CDLL(None).unshare(0x10000000) == 0,
    "keeper": works(lambda: open("/proc/1/mem", "r+b")),
}}))"""
    seen = printed(isolated, program)
    assert 0 not in seen.pop("ids")
    assert seen == {"powers": [0, 0, 1], "setuid": False, "namespace": False, "keeper": False}


def test_code_sees_no_key_and_none_of_the_users_files_or_processes(isolated, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-secret")
    (tmp_path / "private").write_text("mine")
    own = [str(tmp_path / "private"), str(ROOT), f"{sys.prefix}/pyvenv.cfg"]
    program = f"""{TRIES}
variables = [pathlib.Path(path) for path in glob.glob("/proc/*/environ") + glob.glob("/proc/*/cmdline")]
print(json.dumps({{
    "key": any(b"sk-test" + b"-secret" in path.read_bytes() for path in variables if works(path.read_bytes)),
    "files": [path for path in {own} if os.path.exists(path)],
    "home": glob.glob({str(Path.home())!r} + "/*"),
    "processes": len(glob.glob("/proc/[0-9]*")),
}}))"""
    assert printed(isolated, program) == {"key": False, "files": [], "home": [], "processes": 2}


def test_code_reaches_no_server_unless_the_network_is_on(isolated, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(f"\0ascientist-test-{uuid.uuid4().hex}")
        unix.listen()
        program = f"""{TRIES}
print(json.dumps({{
    "tcp": works(lambda: socket.create_connection({tcp.getsockname()}, 5)),
    "unix": works(lambda: socket.socket(socket.AF_UNIX).connect({unix.getsockname()})),
    "routes": len(open("/proc/net/route").readlines()[1:]),
}}))"""
        assert printed(isolated, program) == {"tcp": False, "unix": False, "routes": 0}
        opened = variant(isolated, network=True)
        # A container has a loopback of its own even then.
        assert printed(opened, program)["routes" if isolated.name == "docker" else "tcp"]
    assert "network is on" in opened.gaps()[-1] and "with the network" in opened.describe()


def test_code_writes_to_its_own_folders_alone_and_reads_the_data(isolated, tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "rows").write_text("1,2")
    (tmp_path / "set" / "link").symlink_to(tmp_path / "private")
    (tmp_path / "private").write_text("mine")
    for path in (tmp_path / "set", tmp_path / "set" / "rows"):
        path.chmod(0o777)  # so that it is the mount that refuses
    left = f"/tmp/{uuid.uuid4().hex}"
    program = f"""{TRIES}
mounts = [line.split()[1] for line in open("/proc/mounts")]
folders = [path for path in {{"/", "/etc", "/usr", "/opt", *mounts}} if os.path.isdir(path)]
open({left!r}, "w").close()
print(json.dumps({{
    "writable": sorted(path for path in folders if works(lambda: os.mkdir(path + "/{Path(left).name}-folder"))),
    "data": open("/datasets/set/rows").read(),
    "changed": works(lambda: open("/datasets/set/rows", "a")),
    "link": works(lambda: open("/datasets/set/link")),
}}))"""
    seen = printed(isolated, program, [MountedData("set", tmp_path / "set", "")])
    assert seen == {"writable": ["/dev/shm", "/tmp", "/work"], "data": "1,2", "changed": False, "link": False}
    assert not Path(left).exists()


@pytest.mark.slow
def test_an_engine_that_cannot_see_this_machine_gets_a_copy_of_the_data(docker_sandbox, tmp_path, monkeypatch):
    (tmp_path / "rows.csv").write_text("[1, 2]")
    monkeypatch.setattr(docker_sandbox, "_sees_host", False)
    client, data = docker_sandbox.engine.client, [MountedData("rows", tmp_path / "rows.csv", uuid.uuid4().hex)]
    try:
        assert printed(docker_sandbox, "print(open('/datasets/rows.csv').read())", data) == [1, 2]
    finally:
        client.images.remove(with_data(client, docker_sandbox.environment, data).id, force=True)


@pytest.mark.parametrize(
    ("load", "reason"),
    [
        ("held = [b'x' * 2**26 for _ in range(16)]", "more than 600 MB of memory"),
        ("for n in range(200): subprocess.Popen(['sleep', '30'])", "limit of 80 processes"),
        ("for n in range(20): open(f'/tmp/{n}' if n % 2 else str(n), 'wb').write(b'x' * 2**23)", "disk of 64 MB"),
    ],
)
def test_code_is_stopped_at_a_limit_with_the_reason_even_if_it_catches_the_error(isolated, load, reason):
    source = f"import subprocess, time\ntry:\n    {load}\nexcept Exception:\n    pass\ntime.sleep(5)"
    execution = execute(isolated, [source, *CODE])
    assert execution.results is None and reason in execution.problem


def test_memory_is_counted_over_all_processes(isolated):
    program = """
import os, time
for _ in range(5):
    if os.fork() == 0:
        held = b"x" * 200 * 2**20
        time.sleep(3)
        os._exit(0)
time.sleep(4)
print("{}")"""
    assert printed(isolated, program) == {"event": "limit", "ending": "out_of_memory"}


def test_the_kernel_holds_the_limit_on_processes_between_the_keepers_looks(isolated):
    program = "import resource; print([resource.getrlimit(resource.RLIMIT_NPROC)[1]])"
    if isolated.name == "docker":
        program = "import pathlib; print([int(next(pathlib.Path('/sys/fs/cgroup').rglob('pids.max')).read_text())])"
    assert "processes" in " ".join(isolated.gaps()) or printed(isolated, program) == [88]


def test_output_is_limited(isolated, monkeypatch):
    monkeypatch.setattr(conversation, "MAX_OUTPUT_MB", 2)
    flood = "import os; open(os.environ['ASCIENTIST_LAB_OUTPUT'] + '/large.csv', 'wb').write(b'x' * 2**22)"
    assert "output passed 2 MB" in execute(isolated, [flood, *CODE]).problem


def test_the_time_limit_holds_with_no_help_from_the_host(isolated):
    program = (
        "import os, signal, time; os.kill(1, signal.SIGSTOP); os.kill(1, signal.SIGKILL); time.sleep(30); print({})"
    )
    assert printed(isolated, program, seconds=0.5) == {"event": "limit", "ending": "timeout"}


def test_nothing_is_left_after_a_cancel(isolated):
    source, marker = sleeper()

    def cancel(*_):
        assert processes_with(marker)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        execute(isolated, [source, *with_boost("__import__('time').sleep(0.3); return 1")], on_trials=cancel)
    assert eventually(lambda: not processes_with(marker))


def test_nothing_is_left_after_the_coordinator_is_killed(isolated):
    source, marker = sleeper()
    stubborn = f"{source}import os, signal; os.kill(os.getpid(), signal.SIGSTOP)"  # it will never read its input
    coordinator = f"""
import time
from ascientist.records.settings import SandboxSettings
from ascientist.sandbox.choice import choose
settings = SandboxSettings.model_validate_json({isolated.settings.model_dump_json()!r})
process = choose(settings.model_copy(update={{"backend": {isolated.name!r}}}), prepare=print).start({stubborn!r}, 120)
time.sleep(120)"""
    with subprocess.Popen([sys.executable, "-c", coordinator]) as process:
        try:
            assert eventually(lambda: processes_with(marker))
            assert isolated.name != "docker" or containers_with(marker[:16])
        finally:
            process.kill()
    assert eventually(lambda: not processes_with(marker[:16]))
    assert isolated.name != "docker" or eventually(lambda: not containers_with(marker[:16]))


def test_links_and_odd_paths_in_the_output_touch_no_file_of_the_host(isolated, study, tmp_path, monkeypatch):
    (tmp_path / "private").write_text("not for the sandbox")
    names = [str(tmp_path / "private"), "../../../private", "../../study.toml", "plan.yaml", "pilot-calls.jsonl"]
    events = [json.dumps({"event": "file", "name": name, "content": "Zm9yZ2Vk"}) for name in names]
    # As if the code had taken the runner over.
    monkeypatch.setattr(conversation, "BOOTSTRAP", f"print(*{events}, sep='\\n', flush=True)\n{conversation.BOOTSTRAP}")
    source = f"import os; os.symlink({names[0]!r}, os.environ['ASCIENTIST_LAB_OUTPUT'] + '/link.csv')"
    (run,) = study.run(add_experiment(study, [source, *CODE])).runs
    assert run.status == "completed"
    assert (tmp_path / "private").read_text() == "not for the sandbox"
    for path in filter(Path.is_file, study.folder.rglob("*")):
        assert not path.is_symlink() and path.read_bytes() not in (b"forged", b"not for the sandbox")


def test_the_local_back_end_leaves_no_folder_after_its_coordinator_is_killed(tmp_path):
    source, marker = sleeper()
    coordinator = f"""
from ascientist.records.settings import SandboxSettings
from ascientist.sandbox.local import LocalSandbox
from tests.sandbox.running import execute
execute(LocalSandbox(SandboxSettings()), [{source + "import time; time.sleep(120)"!r}])"""
    with subprocess.Popen(
        [sys.executable, "-c", coordinator], cwd=ROOT, env={**os.environ, "TMPDIR": str(tmp_path)}
    ) as process:
        try:
            assert eventually(lambda: processes_with(marker))
            assert list(tmp_path.glob("ascientist-*"))
        finally:
            process.kill()
    assert eventually(lambda: not processes_with(marker) and not list(tmp_path.glob("ascientist-*")))
