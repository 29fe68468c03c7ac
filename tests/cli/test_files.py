"""One table, saved in the ways that people save it."""

import shlex
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sksig_ctdna as sg
from sksig_ctdna.cli._parser import parse
from sksig_ctdna.cli._tables import Tables

pytestmark = pytest.mark.usefixtures("no_figures")

APPLY = "apply model.json {} --patient id --time day --out results"
DRAWS = pd.DataFrame(
    {
        "id": ["007"] * 3 + ["7"] * 3 + ["NA"] * 2 + ["Zoë"] * 2,
        "day": [0, 90.5, 180] * 2 + [0, 90] * 2,
        "level": [5.25, 9.5, 40.125, 5.5, 4.75, 5, 5.125, 5.25, 4.5, 4.75],
    }
)


def with_title(path, table):
    Path(path).write_text("Laboratory export\n\n" + table.to_csv(index=False, sep=";"), encoding="utf-8")


def on_second_sheet(path, table):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"note": ["x"]}).to_excel(book, sheet_name="notes")
        table.to_excel(book, sheet_name="data", index=False, startrow=2)
        book.sheets["data"]["A1"] = "Laboratory export"


def as_csv(**options):
    return lambda path, table: table.to_csv(path, index=False, **options)


#: By file name: how it is written, the options that it needs, and those that a failure without them must name.
WAYS = {
    "comma.csv": (as_csv(), "", ""),
    "semicolon.csv": (as_csv(sep=";", encoding="utf-8-sig", lineterminator="\r\n"), "", ""),
    "tab.txt": (as_csv(sep="\t"), "", ""),
    "quoted.csv": (as_csv(quoting=1, encoding="utf-8-sig"), "", ""),
    "spaces.csv": (lambda path, table: table.rename(columns=" {} ".format).to_csv(path, index=False), "", ""),
    "capitals.csv": (lambda path, table: table.rename(columns=str.upper).to_csv(path, index=False), "", ""),
    "mac.csv": (lambda path, table: table.replace("Zoë", "Zoe\u0308").to_csv(path, index=False), "", ""),
    "german.csv": (as_csv(sep=";", decimal=","), "--decimal ,", "--decimal"),
    "windows.csv": (as_csv(encoding="cp1252"), "--encoding cp1252", "--encoding"),
    "unicode.txt": (as_csv(sep="\t", encoding="utf-16"), "--encoding utf-16", "--encoding"),
    "title.csv": (with_title, "--skip-rows 2", "--skip-rows"),
    "book.xlsx": (lambda path, table: table.to_excel(path, index=False), "", ""),
    "sheets.xlsx": (on_second_sheet, "--sheet data --skip-rows 2", "--sheet"),
}


@pytest.mark.parametrize("name", WAYS)
def test_apply_gives_the_same_calls(name, run, refusal, detector):
    write, options, named = WAYS[name]
    write(name, DRAWS)
    if named:
        assert named in refusal(APPLY.format(name))
    run(f"{APPLY.format(name)} {options}")
    calls = pd.read_csv("results/calls.csv", dtype={"id": str}, keep_default_na=False, index_col="id")
    expected = detector.test(sg.to_trajectories(DRAWS, patient="id", time="day", values="level"))
    assert calls.index.tolist() == ["007", "7", "NA", "Zoë"]
    assert calls["call"].tolist() == ["malignant", *["not flagged"] * 3]
    assert calls["p_adjusted"].tolist() == pytest.approx(expected["p_adjusted"].tolist())


@pytest.mark.parametrize("name", WAYS)
def test_study_reads_the_same_cohort(name, run):
    write, options, _ = WAYS[name]
    write(name, DRAWS)
    ids = ["Zoë", "NA", "7", "007"]
    write(f"of_{name}", pd.DataFrame({"id": ids, "status": [0, 0, 0, 1], "end": [100.5, 200.5, 300.5, 400.5]}))
    run(
        f"study {name} of_{name} --patient id --time day --values level --event status --duration end --out r {options}"
    )
    cohort, checks = (pd.read_csv(f"r/{table}.csv").iloc[:, 1].tolist() for table in ("cohort", "data_checks"))
    assert cohort == ["1 (25%)", "0 (0%)", "3 (75%)", "250 (176 to 326)", "2.5 (2 to 3)"]
    assert checks[-1] == "5.19 (4.5 to 40.1)"


def test_a_patients_own_columns_may_repeat_loosely_or_stand_once(run):
    own = {"status": ["dead", " Dead", "", *["alive"] * 7], "end": [400, None, None, *[300] * 7]}
    DRAWS.assign(**own).to_csv("draws.csv")
    run("study draws.csv --patient id --time day --values level --event status --duration end --censored alive --out r")
    assert pd.read_csv("r/cohort.csv").iloc[:4, 1].tolist() == ["1 (25%)", "0 (0%)", "3 (75%)", "300 (300 to 325)"]


def test_the_patients_file_can_be_saved_another_way(run, refusal):
    as_csv(sep=";", decimal=",")("draws.csv", DRAWS)
    on_second_sheet("patients.xlsx", pd.DataFrame({"who": ["007", "7"], "status": [1, 0], "end": [200.5, 300]}))
    study = "study draws.csv patients.xlsx --patient id --time day --values level --event status --duration end --out r"
    assert "--patients-sheet" in refusal(f"{study} --decimal , --patients-id who")
    run(f"{study} --decimal , --patients-id who --patients-sheet data --patients-skip-rows 2")
    assert "2 with no row in patients.xlsx" in Path("r/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", "", "--skip-rows"),
        (b"id,day,level\n", "", "no rows"),
        (b"id,day,level,level\na,0,1,2\n", "", "several columns called 'level'"),
        (b"id,day,level\na,0,1,5\n", "", "line 2"),
        (b"id,day,level\na,0,1\n,1,2\n", "", "no patient id in line 3"),
        (b"title\nmore\nid,day,level\na,0,1\n\na,1,1\n,5,2\n", "--skip-rows 2", "no patient id in line 7"),
        (b'id,day,level,note\n\na,0,1,"two\nlines"\na,1,ND,\n', "", "patient 'a' in line 5"),
        (b"id,day,cea,level\na,0,3,1\na,180,30\n", "", "line 3 has 3 cells"),
        (b"id,day,level,note\na,0,1,\na,9,1,5,\n", "", "line 3 has 5 cells"),
        (b'id,day,level,note\na,0,1,"\na,9,30,"\nb,0,1,\n', "", "quotation mark in line 2"),
        (b'id,day,level,note\na,0,1,\na,5,1,"low\na,9,30,\n', "", "from line 3 on"),
        (b"id,day,level\na,0,1\na,1.150,2\n", "", "'1.150' for line 3 of draws.csv: the point may mark thousands"),
        (b"id;day;level\na;0;980\na;9;1.150\n", "", "the point may mark thousands"),
        (b'id,day,level\na,0,1\na,"1,150",2\n', "", "--thousands"),
        (
            b"id,day,level\na,44000,1\na,44090,2\n",
            "",
            "serial number for a date. Name each patient's time zero in --origin",
        ),
        (b"id,day,level\na,0,ND\n", "", "pass --not-detected ND. If it means unknown, pass --missing ND."),
        (b"id,day,level\na,0,#REF!\n", "", "a spreadsheet's error"),
        (b"id,day,level\na,0,0.5%\n", "", "--unit %"),
        (b"id,day,level\na,0,1\n", "--missing lvl=9", "no column 'lvl'"),
        (b"id,day,level\na,0,1\n", "--failed 0", "such as depth=0"),
        (b"id,day,level\na,0,1\n", "--sep ;;", "one character"),
        (b"id;day;level\na;0;1.234\na;1;2,5\n", "--decimal ,", "ambiguous"),
        (b"id,day,level\na,01/02/2024,1\na,03/04/2024,2\n", "", '--time-format "%d/%m/%Y"'),
        (b"id,day,level\na,0,1\n", "--encoding nonsense", "--encoding"),
        (bytes(range(256)), "", "--encoding"),
    ],
)
def test_a_bad_file_gets_a_message(content, options, message, refusal, detector):
    Path("draws.csv").write_bytes(content)
    assert message in refusal(f"{APPLY.format('draws.csv')} {options}")


def test_a_missing_or_damaged_file_gets_a_message(refusal, detector):
    assert "no file draws.csv" in refusal(APPLY.format("draws.csv"))
    Path("draws.xlsx").write_bytes(b"PK\x03\x04 cut off")
    assert "draws.xlsx cannot be read" in refusal(APPLY.format("draws.xlsx"))
    Path("model.json").write_text("{")
    assert "model.json" in refusal(APPLY.format("draws.xlsx"))


def test_results_open_in_excel_with_their_accents(run, detector):
    DRAWS.to_csv("draws.csv")
    run(APPLY.format("draws.csv"))
    assert Path("results/calls.csv").read_bytes().startswith("\ufeffid,".encode())


def tables(content, options=""):
    """Read the text of a file, or the workbook that `sheet` wrote, as `study` does."""
    if content:
        Path("draws.csv").write_text(content, encoding="utf-8", newline="")
    name = "draws.csv" if content else "draws.xlsx"
    return Tables(
        parse(shlex.split(f"study {name} --patient id --time day --values v --event e --duration d --out r {options}"))
    )


def levels(content, options=""):
    """Return the level by patient and time."""
    X = tables(content, options).trajectories(["v"], ["v"])
    return {(who, time): level for who, own in X.items() for time, level in own.to_frame()["v"].items()}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("CEA, ng/mL, serum, fasting;id;day;v\n2;A;0;0\n2;A;1150;2.5\n", ""),
        ("id;day;v;CEA, ng/mL\nA;0;0;2\nA;1150;2,5;2\n", "--decimal ,"),
        ('"CEA\n(ng/mL)",id,day,v\r\n2,A,0,0\r\n"a, b,\nc",A,1150,2.5', ""),
        ("id,day,v\nA,0,0,\nA,1150,2.5,\n", ""),
        ("id,day,v,\nA,0,0\nA,1150,2.5\n", ""),
        ('\nid, day, v\r"A", 0, 0\r,,\r \r"A", 1150, "2.5"\r', ""),
        ("id,day,v\nA,0,0\nA,1150,2.5\nExported on Monday\n\n", "--skip-footer 1"),
        ("id;day;v\nA;0;<0,01\nA;1.150;2,5\n", "--thousands ."),
        ('id,day,v\nA,0,negative\nA,"1,150",2.5\n', "--thousands ,"),
        ("id;day;v\nA;0;0\nA;1\u202f150;2,5\n", "--thousands space --decimal ,"),
        ("id,day,v\nA,0,NA\nA,9,qns\nA,?,\nA,1150,2.5\n", "--not-detected NA --missing QNS ?"),
        ("id,day,v\nA,0,-1\nA,9,1150\nA,1150,2.5\n", "--not-detected -1 --missing V=1150"),
        ("id,day,v,call\nA,0,0.003,Neg\nA,1150,2.5,Pos\n", "--detected call"),
        ("id,day,v,qc\nA,0,0,ok\nA,5,#DIV/0!,FAIL\nA,6,3,NA\nA,1150,2.5,ok\n", "--failed qc=fail qc=NA"),
        ("id,day,v,depth\nA,0,0,9\nA,5,0,0\nA,6,0,\nA,1150,5,2\n", "--exposure depth --failed depth=0 depth="),
        ("id,day,v\nA,0,<0.01%\nA,1150,2.5 %\n", "--unit %"),
        ("id,day,v\nA,0,0\nA,1150,250%\n", "--unit fraction"),
        ("id,day,v,zero\nA,45000,0,45000\nA,46150,2.5,\n", "--origin zero"),
        (
            "id,day,v,zero\nA,2020-01-01 09:00,0,2020-01-01\nA,2023-02-24 08:00,2,\nA,2023-02-24 08:30,3,\n",
            "--origin zero",
        ),
    ],
)
def test_an_ordinary_text_file_gives_the_right_levels(content, options):
    assert levels(content, options) == {("A", 0): 0, ("A", 1150): 2.5}


def test_a_point_is_a_decimal_point_where_thousands_are_unlikely_or_denied():
    assert levels("id,day,v\nA,1.150,1\nA,2,1.125\n", "--decimal .") == {("A", 1.15): 1, ("A", 2): 1.125}
    assert levels("id,day,v\nA,1.125,1\nA,2,1.125\n", "--time-unit weeks") == {("A", 7.875): 1, ("A", 14): 1.125}
    assert levels("id;day;v\nA;1.150;3.500\nA;2.5;4.125\n") == {("A", 1.15): 3.5, ("A", 2.5): 4.125}


def test_a_row_of_totals_is_no_patient():
    with pytest.warns(UserWarning, match="totals were left out: 'TOTAL'"):
        read = tables("id,day,v\nA,0,1\nA,9,2\nTOTAL,9,3\n")
    assert read.ids.tolist() == ["A"]


def test_markers_of_different_kinds():
    read = tables("id,day,v,depth,ldh\nA,0,0.02,1000,410\n", "--exposure depth none --values-are fractions none")
    assert sg.to_long(read.trajectories(["v", "ldh"], ["v", "ldh"])).iloc[0].tolist() == ["A", 0, 20, 410, 1000]


def test_covariates_with_words_and_codes():
    content = "id,day,v,age,cea,er,ef\nA,0,1,999,ND,ND,55%\nB,0,1,60,999,pos,n/a\n"
    table = tables(content, "--missing age=999 --not-detected ND").covariates(
        "--covariates", ["age", "cea", "er", "ef"]
    )
    np.testing.assert_array_equal(table[["age", "cea", "ef"]], [[np.nan, 0, 55], [60, 999, np.nan]])
    assert table["er"].tolist() == ["ND", "pos"]


def test_one_bad_covariate_cell_stops_the_study(refusal):
    ages = [*range(50, 69), "sixty"]
    pd.DataFrame({"id": range(20), "day": 0, "v": 1, "age": ages, "status": [0, 1] * 10, "end": 9}).to_csv("d.csv")
    said = refusal(
        "study d.csv --patient id --time day --values v --event status --duration end --covariates age --out r"
    )
    assert "'age' has 'sixty' for patient '19'" in said
    assert "--missing sixty" in said


def sheet(rows=(("A", 0, 0.005), ("A", 90, 0.025)), edit=None, **formats):
    """Write draws.xlsx, with number formats by cell."""
    book = openpyxl.Workbook()
    for row in [("id", "day", "v", "other")[: len(rows[0])], *rows]:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    if edit:
        edit(book.active)
    book.save("draws.xlsx")


def store_results(*edits):
    """Put in what a spreadsheet program stores for formulas, which openpyxl cannot write."""
    with zipfile.ZipFile("draws.xlsx") as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    for old, new in edits:
        xml = parts["xl/worksheets/sheet1.xml"].replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
        assert old in xml
        parts["xl/worksheets/sheet1.xml"] = xml.replace(old, new)
    with zipfile.ZipFile("draws.xlsx", "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("=C2*2", "'=C2\\*2' for row 3.*no stored result"), ("#VALUE!", "row 3.*a spreadsheet's error")],
)
def test_a_cell_with_no_value_is_not_an_empty_cell(cell, message):
    sheet([("A", 0, 1), ("A", 90, cell)])
    with pytest.raises(ValueError, match=message):
        levels(None)
    with pytest.raises(ValueError, match=message):
        tables(None).by_patient("--event-dates", "v")
    assert levels(None, f"--missing {cell}") == {("A", 0): 1}
    sheet([("A", 0, 1, cell), ("A", 90, "#N/A", cell)])
    assert levels(None) == {("A", 0): 1}, "a column that is not used does no harm"


def test_a_formula_gives_its_stored_result():
    sheet([("A", 0, "=1+1"), ("A", 90, '=""')])
    store_results(("<f>1+1</f><v></v>", "<f>1+1</f><v>2</v>"), ('<c r="C3">', '<c r="C3" t="str">'))
    assert levels(None) == {("A", 0): 2}
    sheet([("A", 0, "=1+1"), ("A", 90, "=2+2")])
    store_results(("<v></v>", "<v>0</v>"))
    with pytest.raises(ValueError, match="no stored result"):
        levels(None)


def test_percentages_are_read_as_the_user_says():
    sheet(C2="0.0%", C3="0.00%")
    with pytest.raises(ValueError, match=r"'0.5%' for row 2.*--unit %"):
        levels(None)
    assert list(levels(None, "--unit %").values()) == [0.5, 2.5]
    assert list(levels(None, "--unit fraction").values()) == [0.005, 0.025]
    sheet([("A", 0, 0.005, 2000)], C2="0.0%")
    for kind in ("percent", "fractions"):
        assert levels(None, f"--exposure other --values-are {kind}") == {("A", 0): 0.005}
    sheet(C2="0.0%")
    with pytest.raises(ValueError, match=r"row 3.*other cells are shown in %"):
        levels(None, "--unit %")


@pytest.mark.parametrize(
    "number_format",
    [
        "0.00",
        "#,##0",
        "0.00E+00",
        "@",
        "[Red]0.0;[Blue]-0.0",
        '0.0" ng/mL"',
        r'_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_)',
    ],
)
def test_a_format_that_only_rounds_or_labels_changes_no_number(number_format):
    sheet(C2=number_format, C3=number_format)
    assert list(levels(None).values()) == [0.005, 0.025]


def test_a_format_that_carries_meaning_is_read_as_it_is_seen():
    rows = [(7, 0, 0.01), (7, 2, 3), (7, 0, 4)]
    sheet(rows, A2="000", A3='"B-"00', A4=r"\P0", C2='"<"0.00', **{f"B{row}": '0" weeks"' for row in (2, 3, 4)})
    assert levels(None) == {("007", 0): 0, ("B-07", 14): 3, ("P7", 0): 4}


@pytest.mark.parametrize("number_format", ["#,##0,", '[<0.01]"<0.01";0.00', ";;;", '0" pg/mL"'])
def test_other_formats_are_questioned(number_format):
    sheet(C2='0" ng/mL"', C3=number_format)
    with pytest.raises(ValueError, match=r"for row 3 of draws.xlsx"):
        levels(None)


def test_the_unit_in_a_format_must_be_the_declared_one():
    sheet(C2='0.000" pg/mL"', C3='0.000" pg/mL"')
    assert list(levels(None, "--unit pg/ml").values()) == [0.005, 0.025]
    with pytest.raises(ValueError, match="shown in pg/mL, but --unit is ng/mL"):
        levels(None, "--unit ng/mL")


def test_a_merged_cell_holds_for_each_of_its_rows():
    sheet(edit=lambda cells: cells.merge_cells("A2:A3"))
    assert list(levels(None)) == [("A", 0), ("A", 90)]


def test_hidden_and_struck_rows_are_pointed_out():
    def withdraw(cells):
        cells.row_dimensions[2].hidden = True
        cells["C3"].font = openpyxl.styles.Font(strike=True)

    sheet(edit=withdraw)
    with pytest.warns(UserWarning, match="row 2 is hidden"), pytest.warns(UserWarning, match="row 3 is struck"):
        assert len(levels(None)) == 2
