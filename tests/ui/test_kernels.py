"""A view follows its study from a thread, which each generation of ipykernel treats in its own way."""

import os
import time
from contextlib import suppress
from queue import Empty

import pytest
from jupyter_client.manager import start_new_kernel

from ascientist import ui
from tests.releases import release
from tests.waiting import eventually


def updates_until(client, words):
    """Whether a widget's update with these words comes."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(Empty):
            message = client.get_iopub_msg(timeout=1)
            if message["msg_type"] == "comm_msg" and words in str(message["content"]):
                return True
    return False


# 7.0.1 is what repo2docker locks for Binder. The tests in JupyterLab meet the newest.
@pytest.mark.parametrize("version", ["6.29.5", "7.0.1"])
def test_a_change_reaches_the_front_end_while_the_kernel_is_idle(study, tmp_path, version):
    manager, client = start_new_kernel(env=os.environ | release("ipykernel", version, tmp_path))
    try:
        code = f"""
import ipykernel
from ascientist import Study, ui
assert ipykernel.__version__ == {version!r}
view = ui.IdeaBrowser(Study({str(study.folder)!r}))
"""
        reply = client.execute_interactive(code, timeout=120, output_hook=lambda _: None)["content"]
        assert reply["status"] == "ok", reply
        study.add_idea("A boost helps.")
        assert updates_until(client, "A boost helps.")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_view_that_cannot_send_does_not_stop_the_others(study):
    def fail(*_, **__):
        failures.append(1)
        raise LookupError

    failures = []
    broken, sound = ui.IdeaBrowser(study), ui.IdeaBrowser(study)
    try:
        broken._send = fail
        study.add_idea("A boost helps.")
        assert eventually(lambda: failures)
        study.add_idea("Noise hurts a map.")
        assert eventually(lambda: len(sound.listed) == 2)
    finally:
        broken.close()
        sound.close()
