"""The sandbox that stays for the next repair."""

from contextlib import closing

import psutil
import pytest

from ascientist.sandbox.conversation import Standby
from tests import scripted
from tests.samples import CODE, add_experiment, configure, with_boost
from tests.sandbox.running import execute, processes_with
from tests.waiting import eventually


@pytest.fixture
def standby():
    with closing(Standby()) as standby:
        yield standby


def test_a_repair_finds_its_libraries_imported_and_nothing_else_of_the_code_before_it(isolated, standby, tmp_path):
    messy = f"""
import os, subprocess, sys, numpy
numpy.left = os.environ["LEFT"] = "1"
open("left", "w").close()
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)", "{tmp_path}"], start_new_session=True)
1 / 0"""
    assert "ZeroDivisionError" in execute(isolated, [messy], standby=standby).problem
    first = standby.process
    assert first and not processes_with(str(tmp_path))
    looking = """
import os, sys
print("numpy.polynomial" in sys.modules, end=" ")
import numpy.polynomial
print(hasattr(numpy, "left"), "LEFT" in os.environ, os.path.exists("left"), "subprocess" in dir())"""
    warm = execute(isolated, [looking, *CODE], standby=standby)
    assert standby.process is first and warm.printed == "True False False False False"
    assert warm.files == execute(isolated, CODE).files


def test_one_that_was_spoilt_or_has_ended_is_replaced(bubblewrap_sandbox, standby):
    for spoiling in ("open('/tmp/left', 'w')", "import os; os._exit(0)"):
        execute(bubblewrap_sandbox, [spoiling], standby=standby)
        assert standby.process is None
    execute(bubblewrap_sandbox, ["1 / 0"], standby=standby)
    standby.process._process._process.stdin.close()
    assert eventually(lambda: not standby.process._reader.is_alive())
    assert execute(bubblewrap_sandbox, CODE, standby=standby).results


def test_repairs_share_a_sandbox_a_result_gets_its_own_and_none_outlives_the_run(study, model):
    before, where = set(psutil.Process().children()), "raise ValueError(__import__('os').getcwd())"
    configure(study, "[limits]\niterations = 2")
    model.say(scripted.code(with_boost(where)), scripted.patch(2, with_boost(f"{where}  # again\n    return 1")[1]))
    (run,) = study.run(add_experiment(study, cells=None)).runs
    assert run.status == "failed" and "ascientist-" in run.attempts[0].problem
    assert run.attempts[0].problem == run.attempts[1].problem and set(psutil.Process().children()) <= before
    configure(study, "")
    model.say(scripted.patch(2, with_boost("print(__import__('os').getcwd()); return 1")[1]), scripted.accept())
    (run,) = study.run(run.id).runs
    mini_pilot, pilot = ((study.folder / attempt.notebook).read_text() for attempt in run.attempts[-2:])
    assert mini_pilot.partition("ascientist-")[2][:8] != pilot.partition("ascientist-")[2][:8]
