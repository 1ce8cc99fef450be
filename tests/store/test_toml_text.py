import pytest

from ascientist.errors import InputError
from ascientist.store.settings import load_settings

BEFORE = '[sandbox]\n# cores = 1\npackages = [\n  "a",\n]\n'
AFTER = "\n[limits]\nrun_usd = 1\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("programs = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("programs = " + "[[[[[[[[[[\n" * 100 + "]" * 1000, "nested too deeply"),
        ("cores = " + "{a = " * 5000 + "1" + "}" * 5000, "nested too deeply"),
        ("programs = " + "[" * 50 + "]" * 50, "sandbox.programs.0"),
        ("a." * 500 + "a = 1", "not a known key"),
        ("[" + "a." * 500 + "a]", "not a known key"),
        ("cores = " + "9" * 5000, "too many digits"),
        ("cores = 2024-01-31", "sandbox.cores"),
        ('programs = [\n  "jav",\n]', "sandbox.programs.0"),
        ("[prices.mine]\ninput = 1", "output.* is missing"),
    ],
    ids=range(10),
)
def test_a_fault_in_the_settings_has_its_line(tmp_path, line, words, newline):
    (tmp_path / "study.toml").write_text(BEFORE + line + AFTER, newline=newline)
    with pytest.raises(InputError, match=f"study.toml line 6: .*{words}"):
        load_settings(tmp_path / "study.toml")


def test_a_file_that_ends_too_soon_names_its_last_line(tmp_path):
    (tmp_path / "study.toml").write_text(BEFORE + "programs = [\n")
    with pytest.raises(InputError, match=r"not valid TOML.*line 6"):
        load_settings(tmp_path / "study.toml")
