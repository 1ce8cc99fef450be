"""macOS and Windows run the host's side with Docker, and the harness where a notebook is run by hand."""

import ast
import re

import pytest

from tests.samples import ROOT

# Each runs on Linux alone, or only after a check that it can fork.
EXEMPT = {"sandbox/keeper.py", "sandbox/bubblewrap.py", "lab/standby.py", "lab/cores.py", "lab/rehearsal.py"}
EXEMPT_PARTS = {"_ForkedKernelManager", "_run_kernel"}
POSIX = re.compile(
    r"os\.(fork|killpg|setsid|[gs]et(e?[ug]id|pgid|pgrp|groups|loadavg)|sched_\w+|f?statvfs|f?chown|fchmod|mkfifo|nice"
    r"|uname|sysconf|wait[34]?|WNOHANG|O_(NOFOLLOW|NONBLOCK|DIRECTORY|CLOEXEC)|register_at_fork|posix_\w+|pread|pwrite)"
    r"|signal\.(SIG(USR[12]|KILL|ALRM|HUP|STOP|CONT|CHLD|PIPE|QUIT)|alarm|setitimer|pthread_\w+)"
    r"|select\.e?poll|socket\.AF_UNIX|import (fcntl|resource|pwd|grp|termios|pty)"
    r"|(umask|preexec_fn|process_group)=(?!(packages\.)?UMASK$).*"
)
GUARD = re.compile(r"hasattr\((os|signal|socket),|os\.name|sys\.platform")


def faults(source):
    """What is not on every system, outside a function that asks, and text that is read in the system's encoding."""
    for part in ast.parse(source).body:
        for unit in part.body if isinstance(part, ast.ClassDef) and part.name not in EXEMPT_PARTS else [part]:
            guarded = GUARD.search(ast.unparse(unit)) or getattr(unit, "name", "") in EXEMPT_PARTS
            for node in ast.walk(unit):
                if isinstance(node, ast.Attribute | ast.Import | ast.keyword) and not guarded:
                    yield from [found[0]] if (found := POSIX.fullmatch(ast.unparse(node))) else []
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                    needed = {"read_text": 1, "write_text": 2}.get(node.func.attr, 0)
                    yield from [ast.unparse(node)] * (len(node.args) + len(node.keywords) < needed)


def test_the_hosts_side_uses_nothing_that_windows_or_macos_lacks():
    package = ROOT / "ascientist"
    sources = {path.relative_to(package).as_posix(): path.read_text("utf-8") for path in package.rglob("*.py")}
    assert sources.keys() >= EXEMPT
    assert [(name, fault) for name in sorted(sources.keys() - EXEMPT) for fault in faults(sources[name])] == []


@pytest.mark.parametrize(
    "source", ["import fcntl", "def f(): os.getuid()", "run(umask=0o22)", "signal.SIGUSR1", "path.write_text(text)"]
)
def test_such_a_use_is_found(source):
    assert list(faults(source))
