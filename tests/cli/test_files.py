"""One table, saved in the ways that people save it."""

from pathlib import Path

import pandas as pd
import pytest

import sksig_ctdna as sg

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
        (b"id,day,level\na,0,1\n,1,2\n", "", "no patient id in row 3"),
        (b"id,day,level\na,0,<0.1\n", "", "detection limit"),
        (b"id;day;level\na;0;1.234\na;1;2,5\n", "--decimal ,", "ambiguous"),
        (b"id,day,level\na,01/02/2024,1\na,03/04/2024,2\n", "", "--time-format '%d/%m/%Y'"),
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
