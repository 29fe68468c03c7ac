"""Cells and numbers, as they are written out."""

import csv

import numpy as np
import pandas as pd
import pytest

from sksig_ctdna._core.words import interval, number, percent
from sksig_ctdna.report import Section, as_text
from sksig_ctdna.report._csv import write_csv


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_text_becomes_a_formula_however_the_file_is_split(delimiter, tmp_path):
    texts = ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1", "a;=1", "a\t=1", "a\n=1"]
    table = pd.DataFrame({"=name": texts, "kind": pd.Categorical(texts)}, pd.Index(texts, name="@id"))
    write_csv(table, tmp_path / "t.csv")
    with open(tmp_path / "t.csv", newline="") as file:
        cells = [cell.strip() for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert len(cells) > len(texts)
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_numbers_and_ordinary_text_are_left_alone(tmp_path):
    write_csv(pd.DataFrame({"id": ["007", "a-1"], "x": [-1.5, np.nan]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8-sig").split() == ["id,x", "007,-1.5", "a-1,"]


def test_rounding_never_claims_certainty():
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert [number(value) for value in (12345.6, 99.96, -0.012345)] == ["12,346", "100", "−0.0123"]
    assert interval([0.5, np.nan, np.nan]) == "0.50"
    assert interval([0.5, -0.1, 0.9], name="95% CI") == "0.50 (95% CI −0.10 to 0.90)"


def test_the_console_keeps_minus_signs_in_any_encoding():
    assert as_text(Section("Gain", [interval([-0.5, -0.9, 0.1])])).encode("ascii") == b"Gain. -0.50 (-0.90 to 0.10)"
