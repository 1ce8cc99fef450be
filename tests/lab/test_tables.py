import csv
import gzip
import io
import random
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import python_calamine

from ascientist.lab.tables.options import Options, TableError, TableInDoubt
from ascientist.lab.tables.settling import settle


@pytest.fixture
def read(tmp_path):
    """Gives the rows, with the names first and None for a gap, and all notices."""

    def read(content=None, name="a.csv", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = settle(path, Options(**options).checked())[0]
        frame = reading.frame(path)
        pd.testing.assert_frame_equal(eval(reading.code(), {"pd": pd, "path": path}), frame)
        assert sum(map(len, reading.chunks(path))) == len(frame)
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        return [list(frame.columns), *rows], " ".join(reading.notices)

    return read


def save_workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)


@pytest.mark.parametrize(
    ("text", "rows", "notice"),
    [
        ("kind,n\nNone,1\nApnea,2\n", [["None", 1], ["Apnea", 2]], '"None" was read as a label in "kind"'),
        ("area,n\nNA,1\nEU,NA\n", [["NA", 1], ["EU", None]], '"NA" was read as a label in "area"'),
        ("sex,n\nNA,1\nmale,NA\n", [[None, 1], ["male", None]], '"NA" was read as a gap in "sex"'),
        ("a;b\nx;1,25\ny;2,375\n", [["x", 1.25], ["y", 2.375]], ""),
        ("a;b\nx;1,250\ny;2,375\n", [["x", 1.25], ["y", 2.375]], '--decimal "."'),
        ('a,b\nx,"$1,200.50"\ny,$3\n', [["x", 1200.5], ["y", 3]], ""),
        ("a;b\n\xa0x ;1\xa0200,5\ny;3\n", [["x", 1200.5], ["y", 3]], ""),
        ("a,b\nx,50%\ny,2.5%\n", [["x", 0.5], ["y", 0.025]], "50% is 0.5"),
        ("# by me, today\na,b\n1,2\n# later\n3,4\n", [[1, 2], [3, 4]], "line 4: a comment"),
        ("a,b\n1,2\na,b\n3,4\n", [[1, 2], [3, 4]], "line 3: the header again"),
        ("a,b\nx,1\ny,2\nTotal,3\n\nSource: me\n", [["x", 1], ["y", 2]], "line 6: a note"),
        ("id,n\nx,2\ny,4\nz,5\n,11\n", [["x", 2], ["y", 4], ["z", 5], [None, 11]], "--skip 5"),
        ("id,n\nx,2\ny,4\nz,5\n平均,3.667\n标准差,1.528\n", [["x", 2], ["y", 4], ["z", 5]], "lines 5-6: a summary"),
        ("a,b,c\nx,1,5\ny,5,2\nz,3,2\nw,3,3\n", [["x", 1, 5], ["y", 5, 2], ["z", 3, 2], ["w", 3, 3]], ""),
        ('"x" "y"\n400,0 0,915\n400,5 0,752\n', [[400, 0.915], [400.5, 0.752]], ""),
        ("box size,n\n3 4,5\n6 7,8\n", [["3 4", 5], ["6 7", 8]], ""),
        ("lat;rate\n48.401;3,5\n", [[48401, 3.5]], '"." was read as marking thousands'),
        ("well,n\n1E1,1\n2E3,2\n", [[10, 1], [2000, 2]], "--text"),
        ("id,n\nx,2\ny,4\nz,5\n,12\n", [["x", 2], ["y", 4], ["z", 5], [None, 12]], "--skip 5"),
        ("a,b\n'Tis,5\nO'Neil,6\n'Twas the',7\n", [["'Tis", 5], ["O'Neil", 6], ["'Twas the'", 7]], ""),
        ("a,b\n'x, y',1\n'z',2\n", [["x, y", 1], ["z", 2]], ""),
        ("Ann,Rome\nBob,Oslo\n", [["Bob", "Oslo"]], "--header 0"),
        ("firm,n\nBP,1\nShell,2\nTotal,9\n", [["BP", 1], ["Shell", 2], ["Total", 9]], "--skip 4"),
        ("state,n\nCA,1\nNY,2\nSD,9\n", [["CA", 1], ["NY", 2], ["SD", 9]], ""),
        ('q1,q2\nYour age?,Your height?\n"{""Id"":1}","{""Id"":2}"\n31,1.6\n45,1.8\n', [[31, 1.6], [45, 1.8]], "2-3"),
        ("id,n\n12345678901234567891,1\n,2\n", [["12345678901234567891", 1], [None, 2]], ""),
        ('a\tb\n5" nail\t1\n"tall\t2\n', [['5" nail', 1], ['"tall', 2]], "part of the text"),
        ("a  b\n1  2.5\n30 4\n", [[1, 2.5], [30, 4]], ""),
        ("a,b\n1,2\n3\n5,6\n", [[1, 2], [3, None], [5, 6]], "fewer cells than names on line 3"),
    ],
)
def test_a_table_gives_its_rows_and_names_what_was_decided(read, text, rows, notice):
    found, notices = read(text)
    assert found[1:] == rows and notice in notices


@pytest.mark.parametrize(
    ("text", "names", "count"),
    [
        ("1,0,1\n2,1,0\n3,1,1\n", ["0", "1", "2"], 3),
        ("1,2,3\n4,5,6\n7,8,9\n", ["0", "1", "2"], 3),
        ("1,2\n5,7\n6,9\n", ["0", "1"], 3),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", ["0", "1", "2"], 2),
        ("sample,400.0,402.5,405.0\na,0.1,0.2,0.3\nb,0.2,0.3,0.5\n", ["sample", "400.0", "402.5", "405.0"], 2),
        ("land,2019,2020\nChad,5,6\nPeru,7,8\n", ["land", "2019", "2020"], 2),
        ('"x"\t"y"\n"r1"\t1\t2\n"r2"\t3\t4\n', ["Unnamed: 0", "x", "y"], 2),
        ("# time volts\n0.0 1.5\n1.0 1.6\n", ["time", "volts"], 2),
        ("#YY  MM WSPD\n#yr  mo m/s\n2020 01  5.0\n2020 02  5.1\n", ["YY", "MM", "WSPD"], 2),
        (
            "TOA5,CR1000,12,prog,5\nTIME,AirT,RH\nTS,Deg C,%\n0:00,1.2,80\n1:00,1.3,81\n2:00,1,9\n",
            ["TIME", "AirT", "RH"],
            3,
        ),
        ("a,a,b\n1,2,3\n", ["a", "a.1", "b"], 1),
    ],
)
def test_the_header_is_found_or_known_to_be_missing(read, text, names, count):
    found, _ = read(text)
    assert (found[0], len(found) - 1) == (names, count)


def test_each_option_overrides_what_the_reader_would_decide(read):
    assert read("1,0\n2,1\n", header=1)[0] == [["1", "0"], [2, 1]]
    assert read("a,b\nc,d\n", header=0)[0] == [["0", "1"], ["a", "b"], ["c", "d"]]
    assert read("a,b\nx,1\ny,2\nTotal,3\n", skip=[0])[0][-1] == ["Total", 3]
    assert read("a,b\nx,1\ny,2\nz,3\n", skip=[3]) == (
        [["a", "b"], ["x", 1], ["z", 3]],
        "Left out line 3: as --skip says.",
    )
    assert read("a,b\nx,1\njunk,9\ny,2\nTotal,3\n", skip=[3])[0] == [["a", "b"], ["x", 1], ["y", 2]]
    assert read("a,b\nNone,-999\nx,2\n", gaps=["None", "-999"])[0][1] == [None, None]
    assert read("zip,n\n02134,1\n10001,2\n", text=["zip"])[0][1] == ["02134", 1]
    assert read("a\nx, y\nz\n", separator="none")[0] == [["a"], ["x, y"], ["z"]]
    assert read("a,n\nŁódź,1\n".encode("cp1250"), encoding="cp1250") == ([["a", "n"], ["Łódź", 1]], "")


def test_a_mark_that_may_be_for_thousands_gives_no_table_until_it_is_declared(read):
    text = "a;n\nx;1,200\ny;900\n"
    with pytest.raises(TableInDoubt, match=r"line 2.*--decimal"):
        read(text)
    assert [read(text, decimal=mark)[0][1][1] for mark in ".,"] == [1200, 1.2]


@pytest.mark.parametrize(
    ("content", "name", "options", "words"),
    [
        ("a,b\n1,2\n3,4,5\n", "a.csv", {}, "Line 3 has more cells"),
        (
            "at   low  high\nA    1.5  2.5\nB         3.5\nC    1.0  2.0\nD    1.0  2.0\n",
            "a.txt",
            {},
            "Line 3 has fewer",
        ),
        ('a,b\n1,"2\n3,4\n', "a.csv", {}, "Line 2: its quotes"),
        ("a,b\n1,2\n", "a.csv", {"skip": [9]}, "No row starts on line 9"),
        ("a,b\n1,2\n", "a.csv", {"text": ["c"]}, 'no column "c"'),
        ("a,b\né,2\n".encode("cp1252"), "a.csv", {"encoding": "utf-8"}, "--encoding"),
        ('{"a": 1}\n{"a": \n', "a.jsonl", {}, "Line 2 is not valid JSON"),
        *[("a,b\n1,2\n", f"a.{ending}", {}, "could not be read as") for ending in ("xlsx", "parquet", "dta", "sav")],
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_fix(read, content, name, options, words):
    with pytest.raises(TableError, match=words):
        read(content, name, **options)


def test_every_format_gives_the_same_table(read, tmp_path):
    frame = pd.DataFrame({"kind": ["None", "NA", "Zoë"], "code": ["007", "010", "123"], "size": [1.253, np.nan, 3.0]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.set_index("kind").to_parquet(tmp_path / "indexed.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_json(tmp_path / "a.json", orient="records")
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=118)
    pyreadstat.write_sav(frame, str(tmp_path / "a.sav"))
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.to_csv(tmp_path / "a.tsv", sep="\t", index=False)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(frame.to_csv(index=False).encode()))
    rows = [["kind", "code", "size"], ["None", "007", 1.253], ["NA", "010", None], ["Zoë", "123", 3]]
    for path in sorted(tmp_path.iterdir()):
        assert read(name=path.name, text=["code"] if "sv" in path.name else None)[0] == rows, path.name


@pytest.mark.parametrize(("write", "name"), [(pyreadstat.write_sav, "a.sav"), (pyreadstat.write_dta, "a.dta")])
def test_codes_become_their_labels_unless_only_the_ends_of_a_scale_have_one(read, tmp_path, write, name):
    frame = pd.DataFrame({"arm": [1, 2, 1], "mood": [1, 3, 5]})
    labels = {"arm": {1: "None", 2: "Drug"}, "mood": {1: "low", 5: "high"}}
    write(frame, str(tmp_path / name), variable_value_labels=labels)
    rows, notices = read(name=name)
    assert rows[1:] == [["None", 1], ["Drug", 3], ["None", 5]] and '"mood"' in notices


def test_a_workbooks_title_and_its_sheet_of_notes_are_not_the_table(read, tmp_path):
    table = [["plot", "height"], ["a", 1.5], ["b", 2]]
    save_workbook(tmp_path / "a.xlsx", Notes=[["Read me"], ["Made in May"]], Data=[["Table 1"], [], *table])
    rows, notices = read(name="a.xlsx")
    assert rows == table and "--sheet" in notices and "lines 1-2: above the table" in notices
    assert read(name="a.xlsx", sheet="Notes")[0] == [["Read me"], ["Made in May"]]
    with pytest.raises(TableError, match='one of "Notes", "Data"'):
        read(name="a.xlsx", sheet="data ")


def test_merged_cells_and_quoted_numbers_are_named(read, tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["plot", "height"], ["a", 1], [None, 2], ["b", 3]]:
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.save(tmp_path / "a.xlsx")
    assert "On line 3, cells are merged" in read(name="a.xlsx")[1]
    assert '"version" were read as numbers' in read('{"version": "3.10"}', "a.jsonl")[1]
    assert read(name="a.jsonl", text=["version"]) == ([["version"], ["3.10"]], "")


def test_an_opendocument_workbook_is_read(read, tmp_path):
    rows = [["plot", "height"], ["a", 1], ["b", 3]]
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    table = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table table:name="Data">{table}</table:table>')
    assert read(name="a.ods") == (rows, "")


def test_merged_cells_are_found_whatever_calamine_loads_by_default(tmp_path, monkeypatch):
    workbook = openpyxl.Workbook()
    for row in [["plot", "height"], ["a", 1], [None, 2]]:
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.save(tmp_path / "a.xlsx")
    with warnings.catch_warnings(action="error"):
        (reading,) = settle(tmp_path / "a.xlsx", Options())
    assert "On line 3, cells are merged" in reading.notices[0]

    if not hasattr(python_calamine, "MergedCellsNotLoaded"):
        return
    load = python_calamine.CalamineWorkbook.get_sheet_by_name

    def load_only_when_asked(book, name, load_merged_cells=False):
        return load(book, name, load_merged_cells=load_merged_cells)

    monkeypatch.setattr(python_calamine.CalamineWorkbook, "get_sheet_by_name", load_only_when_asked)
    assert settle(tmp_path / "a.xlsx", Options()) == [reading]


def test_a_typed_format_takes_declared_gaps_and_names_what_it_loses(read, tmp_path):
    frame = pd.DataFrame({"arm": [1, 2, 999], "age": [31, 999, 45]})
    pyreadstat.write_sav(frame, str(tmp_path / "a.sav"), variable_value_labels={"arm": {1: "None", 2: "Drug"}})
    assert read(name="a.sav", gaps=["999"]) == ([["arm", "age"], ["None", 31], ["Drug", None], [None, 45]], "")
    assert read(frame.to_json(), "a.json")[0] == [["arm", "age"], [1, 31], [2, 999], [999, 45]]
    assert '"id" lose digits' in read('{"id": 1234567890123456789}\n{"id": null}', "a.jsonl")[1]
    save_workbook(tmp_path / "a.xlsx", Data=[["a", "twice"], [1, "=A2*2"], [2, "=A3*2"]])
    assert 'no values in "twice"' in read(name="a.xlsx")[1]


def test_a_first_accent_that_comes_late_decides_the_encoding(read):
    rows, notices = read(("name,n\n" + "plain,1\n" * 60_000 + "Müller,2\n").encode("cp1252"))
    assert rows[-1] == ["Müller", 2] and "cp1252" in notices


def test_a_table_may_have_20000_columns(tmp_path):
    path = tmp_path / "genes.csv"
    frame = pd.DataFrame(np.arange(60_000).reshape(3, -1) / 4).add_prefix("gene ")
    frame.to_csv(path, index=False, sep=";", decimal=",")
    assert settle(path, Options())[0].frame(path).equals(frame)


WORDS = [
    "oak",
    "None",
    "NA",
    "Zoë",
    "a, b",
    "c; d",
    'say "hi"',
    "two\nlines",
    "it's",
    "#1",
    "x|y",
    "back\\slash",
    "1.2.3",
    "1,2,3",
]


def saved_table(rng):
    """A table with a title and other clutter, in some dialect, and the rows that it means."""
    separator = rng.choice(",;\t|")
    marks = str.maketrans(".,", ",.") if separator == ";" and rng.random() < 0.7 else {}
    grouping = rng.choice(["", ","])
    kinds = ["number", *rng.choices(["word", "integer", "number"], k=rng.randint(1, 4))]
    rng.shuffle(kinds)
    draw = {"word": lambda: rng.choice(WORDS), "integer": lambda: rng.randint(-50, 5000)}
    draw["number"] = lambda: rng.randint(-9999, 999_999) / 100
    rows = [[f"column {n}" for n in range(len(kinds))]]
    rows += [[draw[kind]() for kind in kinds] for _ in range(rng.randint(2, 25))]
    rows.append(["elm" if kind == "word" else draw[kind]() for kind in kinds])
    text = io.StringIO(newline="")
    end = rng.choice(["\n", "\r\n", "\r"])
    text.write(rng.choice(["", "", f"A survey{end}{end}", f"# made today{end}", f'"Title, with\nbreak"{end}']))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    for row in rows:
        line = io.StringIO()
        cells = [f"{cell:{grouping}}".translate(marks) if isinstance(cell, float) else cell for cell in row]
        csv.writer(line, delimiter=separator, quoting=quoting).writerow(cells)
        text.write(line.getvalue().removesuffix("\r\n") + end)
        text.write(rng.choice([""] * 12 + [end, separator * (len(kinds) - 1) + end]))
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), rows


@pytest.mark.parametrize("seed", range(4))
def test_a_table_comes_back_whatever_its_dialect(read, seed):
    rng = random.Random(seed)
    for _ in range(40):
        content, rows = saved_table(rng)
        assert read(content)[0] == rows, content


@pytest.mark.parametrize("code", ["-99", "-99.0"])
def test_a_code_for_a_gap_is_found_however_its_number_was_saved(read, tmp_path, code):
    expected = [["age", "hours"], [31, 1.5], [None, None], [-990, 2]]
    assert read("age,hours\n31,1.5\n-99,-99.0\n-990,2.0\n", gaps=[code])[0] == expected
    assert read("age;hours\n31;1,50\n\N{MINUS SIGN}99;-99,00\n-990;2,00\n", gaps=[code])[0] == expected
    save_workbook(tmp_path / "a.xlsx", answers=[["age", "hours"], [31, 1.5], [-99, -99.0], [-990, 2]])
    assert read(name="a.xlsx", gaps=[code])[0] == expected
