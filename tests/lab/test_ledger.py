"""The kernel's and the host's side of the ledger, joined without a sandbox."""

from contextlib import suppress

import pytest

from ascientist.experiments.notebooks.handover import Assignment, Handover
from ascientist.experiments.notebooks.rendering import for_harness
from ascientist.lab.ledger import HandedOver
from ascientist.lab.protocol import OUTPUT_VARIABLE
from ascientist.lab.seeds import seeds
from ascientist.models.gateway import Gateway, Playback, Unserved
from ascientist.records.runs.draw import Draw
from ascientist.store.ledger import Finished, Ledger
from tests.samples import CODE, make_plan, with_boost

SEEDS = seeds(1, "pilot", 3)


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Runs the cells as a new kernel would, and gives the rows or None, and the seeds whose trials it ran."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path))

    def run(cells, share=None, claims=1):
        assignment, ran = Assignment(Ledger(tmp_path, "pilot", "a"), SEEDS, share), []
        handover = Handover(Gateway(Playback([])), assignment, 10**6)
        for name, text in handover.inputs().items():
            (tmp_path / name).write_text(text)
        monkeypatch.setattr(
            "ascientist.lab.host_channel.exchange",
            lambda said: ran.extend(said.get("finished", [])) or handover.answer(said),
        )
        names = {"__name__": "notebook", "plan": for_harness(make_plan(claims=claims), Draw(1))}
        exec("\n".join(["from ascientist import lab\nlab.begin(plan, 'pilot', 1)", *cells]), names)
        with suppress(HandedOver):
            results = names["lab"].run_trials()
            return (results.rows, results.knockouts, results.mechanism_calls), ran
        return None, ran

    return run


def anew(kernel, cells, tmp_path, **options):
    rows, _ = kernel(cells, **options)
    (tmp_path / ".progress/pilot-a/trials.jsonl").unlink()
    return rows


CACHED = ("known = {}", *with_boost("return known.setdefault(trial.seed, 1 + trial.rng.random())"))
INNER = (
    "@lab.condition\ndef plain(trial):\n    return {'score': trial.rng.normal()}",
    "@lab.condition\ndef boosted(trial):\n    @lab.mechanism(off=lambda: 0)\n    def boost():\n        return 1\n"
    "    return {'score': trial.rng.normal() + boost()}",
)


@pytest.mark.parametrize("cells", [CODE, CACHED, INNER])
@pytest.mark.parametrize("done", [SEEDS[:1], SEEDS[1:], SEEDS])
def test_finished_trials_are_taken_over_and_the_rows_are_the_same(kernel, tmp_path, cells, done):
    whole = anew(kernel, cells, tmp_path)
    assert kernel(cells, share=done) == (None, done)
    assert kernel(cells) == (whole, [seed for seed in SEEDS if seed not in done])


@pytest.mark.parametrize("claims", [0, 1])
@pytest.mark.parametrize("done", [SEEDS[:2], SEEDS])
def test_trials_that_share_a_generator_all_run_again_in_one_kernel(kernel, tmp_path, claims, done):
    cells = ("import random\nshared = random.Random(0)", *with_boost("return shared.random()"))
    whole = anew(kernel, cells, tmp_path, claims=claims)
    for seed in done:
        kernel(cells, share=[seed], claims=claims)
    assert kernel(cells, claims=claims)[0] is None and Ledger(tmp_path, "pilot", "a").dependent
    assert kernel(cells, claims=claims) == (whole, SEEDS)


def test_a_line_cut_short_or_sent_twice_counts_for_nothing(kernel, tmp_path):
    whole, path = anew(kernel, CODE, tmp_path), tmp_path / ".progress/pilot-a/trials.jsonl"
    kernel(CODE, share=SEEDS[:1])
    line = path.read_bytes()
    path.write_bytes(line + line + line[:-9])
    kernel(CODE, share=SEEDS[1:2])
    assert kernel(CODE) == (whole, SEEDS[2:])


def test_the_host_keeps_no_foreign_seed_and_no_more_than_its_limit(tmp_path):
    ledger = Ledger(tmp_path, "pilot", "a")
    with pytest.raises(Unserved):
        Handover(Gateway(Playback([])), Assignment(ledger, SEEDS), 999).answer(
            {"finished": [5], "seconds": 1.0, "content": ""}
        )
    ledger.add(Finished(seeds=SEEDS, seconds=1, content="x" * 1000, questions=[]), 999)
    assert not Ledger(tmp_path, "pilot", "a").seeds
