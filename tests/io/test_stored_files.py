"""Files that a release wrote. Never write them again: every later release must open them, and answer alike."""

import json
from pathlib import Path

import pytest
from locked import MODELS, answers, as_rows, cohort

import sksig_ctdna as sg

FOLDER = Path(__file__).parent / "format_1"


def close_to(cell):
    return pytest.approx(cell, rel=1e-6, abs=1e-9) if isinstance(cell, float) else cell


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_gives_its_stored_answers(name):
    found = answers(sg.load(FOLDER / f"{name}.json"), cohort(MODELS[name][0])[0])
    for method, rows in json.loads((FOLDER / f"{name}.answers.json").read_text("utf-8")).items():
        # Later releases may add columns after the stored ones.
        assert [row[: len(rows[0])] for row in as_rows(found[method])] == [
            [close_to(cell) for cell in row] for row in rows
        ]
