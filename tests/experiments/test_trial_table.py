import json

import pandas as pd
import pytest

from ascientist import InputError, analyse
from ascientist.cli import main
from tests.samples import PLAN

CLEAN = "condition,seed,score\nplain,1,0.5\nboosted,1,1.75\nplain,2,0.25\nboosted,2,1.25\nplain,3,0.5\nboosted,3,1.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def analysed(tmp_path):
    def analysed(text, encoding="utf-8", **options):
        (tmp_path / "plan.yaml").write_text(PLAN)
        (tmp_path / "trials.csv").write_bytes(text.encode(encoding))
        return analyse(tmp_path / "plan.yaml", tmp_path / "trials.csv", **options).claims[0]

    return analysed


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (SEMICOLONS.replace("\n", "\r\n"), "cp1252"),
        (SEMICOLONS.replace(";", "\t"), "utf-16"),
        (f'sep=;\n"Results; März, 2026";;\n;;\n{SEMICOLONS};;\nTotal;12;5,5\nby me\n', "utf-8"),
        (CLEAN.replace("plain,1,0.5", "\uff50lain,1,\uff10\uff0e\uff15"), "utf-8"),  # full-width forms
        (CLEAN.upper().replace(",", " , "), "utf-8"),
        (CLEAN.replace("0.5", "50%").replace("boosted,1,", "boosted,1.0,"), "utf-8"),
        (
            CLEAN.replace("0.5", '"0,5"').replace("1.75", '"1,75"').replace("0.25", '"0,25"').replace("1.25", '"1,25"'),
            "utf-8",
        ),
        (CLEAN + "plain,mean,0.42\nboosted,mean,1.42\n", "utf-8"),
        ("".join(f",{line},note\n" for line in CLEAN.splitlines()), "utf-8"),
    ],
)
def test_a_table_as_it_was_saved_gives_the_result_of_a_clean_one(analysed, text, encoding):
    claim = analysed(text, encoding)
    assert (claim.estimate, claim.trials, claim.standard_error) == pytest.approx((1, 3, 0.25 / 3**0.5))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("boosted,3,1.25\n", ""), "no row of boosted for the seed 3"),
        (CLEAN.replace("1.75", ""), "line 3 has no value for score"),
        (CLEAN.replace("1.75", "#DIV/0!"), 'line 3: "#DIV/0!" is not a number'),
        (CLEAN.replace("1.75", "1,75"), "line 3 has more cells"),
        (SEMICOLONS.replace("1,75", "1.75"), 'line 3: "1.75" is not a number with the decimal mark ","'),
        (CLEAN.replace("plain,2", "plain,1"), "line 4: plain has the seed 1 twice"),
        (CLEAN.replace("boosted,2", "bosted,2"), 'line 5: .*did you mean "boosted"'),
        (CLEAN.replace("boosted,", "boosted,1"), "Trials are paired|no row of"),
        (CLEAN.replace("score", "scores"), 'no column "score"; did you mean "scores"'),
        (CLEAN.replace("seed", "run"), 'no column "seed".*--seed'),
        ("condition,seed,score\n", "no trials"),
    ],
)
def test_a_table_that_cannot_give_a_verdict_is_refused_with_its_line(analysed, text, words):
    with pytest.raises(InputError, match=words):
        analysed(text)


def test_a_number_that_may_be_a_thousand_is_not_guessed(analysed):
    text = "condition;seed;score\nplain;1;900\nboosted;1;1.250\n"
    with pytest.raises(InputError, match="--decimal"):
        analysed(text)
    assert [analysed(text, decimal=mark).estimate for mark in ",."] == [350, -898.75]
    assert analysed(text + "plain;2;900\nboosted;2;1.250,5\n").estimate == 350.25


def test_frames_and_dicts_give_the_same_as_the_file(analysed, tmp_path):
    claim, frame = analysed(CLEAN), pd.read_csv(tmp_path / "trials.csv")
    for rows in (frame, frame.set_index(["condition", "seed"]), frame.to_dict("records")[::-1]):
        assert analyse(str(tmp_path / "plan.yaml"), rows).claims[0].ci == pytest.approx(claim.ci)


def test_the_command_needs_no_study(analysed, tmp_path, capsys, monkeypatch):
    claim = analysed(CLEAN)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as ended:
        main(["analyse", "plan.yaml", "trials.csv", "--json"])
    shown = json.loads(capsys.readouterr().out)
    assert not ended.value.code and not (tmp_path / "study.toml").exists()
    assert (shown["verdict"], shown["claims"][0]["ci"]) == ("support", list(claim.ci))
