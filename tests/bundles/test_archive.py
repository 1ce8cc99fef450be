"""A file that is no sound bundle is refused before anything in it is used."""

import io
import stat
import zipfile

import pytest

from ascientist.bundles import archive, comparing
from ascientist.errors import InputError


def zipped(*entries, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as packed:
        for name, content in [("manifest.json", "{}"), *entries]:
            packed.writestr(name, content)
    return file.getvalue()


def link():
    entry = zipfile.ZipInfo("link")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda _: b"", "cut short"),
        (lambda _: b"<html>Sign in</html>", "cut short"),
        (lambda _: zipped(("a", "text"))[:-30], "cut short"),
        (lambda _: zipped(("a", "some text"), method=zipfile.ZIP_STORED).replace(b"some", b"same"), "damaged"),
        (lambda _: zipped(("../outside", "x")), "may lead outside"),
        (lambda _: zipped(("a/../../outside", "x")), "may lead outside"),
        (lambda _: zipped(("..\\outside", "x")), "may lead outside"),
        (lambda _: zipped(("C:outside", "x")), "may lead outside"),
        (lambda folder: zipped((f"{folder}/outside", "x")), "may lead outside"),
        (lambda _: zipped(("datasets/Com1.csv", "x")), "Windows does not take"),
        (lambda _: zipped(("report.md:hidden", "x")), "Windows does not take"),
        (lambda _: zipped((link(), ".."), ("link/outside", "x")), "has a link"),
        (lambda _: zipped(("a", "1"), ("a", "2")), "a path twice"),
        (lambda _: zipped(("a", "1"), ("a/b", "2")), "cannot be unpacked"),
        (lambda _: zipped(("a", "1"), method=zipfile.ZIP_BZIP2), "unusual way"),
        (lambda _: zipped(("a", "0" * 3 * 2**20)), "unpacks to 3 MB, over the limit"),
        (lambda _: zipped(("a", "0" * 3 * 2**20), method=zipfile.ZIP_STORED), "is over the limit"),
        (lambda _: zipped(*((str(n), "") for n in range(20))), "over 10 files"),
        (lambda _: zipped(("a", "1")).replace(b"manifest.json", b"manifest.yaml"), "no bundle"),
        (lambda _: zipped(("a", "1")), "manifest.json is missing or cannot be read"),
        (lambda _: zipped().replace(b"PK\5\6" + bytes(4) + b"\1\0\1\0;\0\0\0", b"PK\5\6" + b"\x7f" * 12), "10 files"),
    ],
)
def test_it_is_refused_with_the_cause_and_nothing_lands_outside(study, tmp_path, monkeypatch, make, words):
    monkeypatch.setattr(archive, "MAX_MB", 2)
    monkeypatch.setattr(archive, "MAX_FILES", 10)
    monkeypatch.setattr(archive, "_ON_WINDOWS", "Windows" in words)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "given.zip").write_bytes(make(tmp_path))
    with pytest.raises(InputError, match=words):
        study.verify(tmp_path / "given.zip")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["given.zip", "study"]


def test_a_bundle_that_was_packed_again_with_its_folder_is_the_same_bundle(tmp_path):
    with zipfile.ZipFile(tmp_path / "given.zip", "w") as packed:
        for name in ("run/", "run/manifest.json", "run/datasets/a", "run/.DS_Store", "__MACOSX/run/datasets/._a"):
            packed.writestr(name, "")
    assert archive.unpack(tmp_path / "given.zip", tmp_path / "out") == ["manifest.json", "datasets/a"]


@pytest.mark.parametrize("key", ["a-key-in-the-environment", "sk-ant-" + "a1" * 20])
def test_a_key_is_never_packed(tmp_path, monkeypatch, key):
    monkeypatch.setenv("SOME_API_KEY", "a-key-in-the-environment")
    with pytest.raises(InputError, match=r"experiment\.py holds") as raised:
        archive.pack({"experiment.py": f"key = '{key}'".encode()}, tmp_path / "out.zip")
    assert key not in str(raised.value) and not list(tmp_path.iterdir())


def test_another_releases_report_may_differ_in_words_and_not_in_numbers():
    fresh = "The claim has support: a gain of 0.25 in 1,000 trials."
    assert comparing.unknown_fact("r", "Gain 0.25 (1,000 trials): support", fresh) is None
    assert "0.35" in comparing.unknown_fact("r", "\nGain 0.35", fresh)
    assert "Confirmed" in comparing.unknown_fact("r", "Confirmed, with support", fresh)
