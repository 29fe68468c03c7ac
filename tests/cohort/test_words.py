"""Words and codes in cells, and the laboratory's own calls."""

import pickle

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories

import sksig_ctdna as sg

pytestmark = pytest.mark.usefixtures("no_warnings")


def table(count, **columns):
    return pd.DataFrame({"id": "A", "day": range(len(count)), "count": count} | columns)


def levels(count, call=None, **options):
    X = trajectories(table(count, call=call), detected=None if call is None else "call", **options)
    return X.iloc[0].to_frame()["count"].to_dict()


@pytest.mark.parametrize("word", ["<0.01", "< 0,5", "≤2", "<LOD", "Not Detected", "negative", " NEG", "undetectable"])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_words_that_mean_not_detected(word, dtype):
    assert levels(pd.Series([word, "2.5", "N/A", None], dtype=dtype)) == {0: 0, 1: 2.5}


@pytest.mark.parametrize("word", ["ND", "<LOQ", "-", "QNS"])
def test_the_user_says_what_other_words_mean(word):
    with pytest.raises(ValueError, match=rf"not_detected=\['{word}'\].*missing=\['{word}'\]"):
        levels([word, 2.5])
    assert levels([word, 2.5], not_detected=word.lower()) == {0: 0, 1: 2.5}
    assert levels([word, 2.5], missing=[word]) == {1: 2.5}


def test_a_code_can_be_declared_for_one_column():
    assert levels([1, 5, -1], missing={"count": 1}, not_detected={"count": "-1"}) == {1: 5, 2: 0}
    assert levels(["NA", 5], not_detected="NA") == {0: 0, 1: 5}
    with pytest.raises(ValueError, match="missing names 'cuont'"):
        levels([1], missing={"cuont": 1})


@pytest.mark.parametrize(
    "read",
    [
        lambda word: trajectories(table([word, 2])),
        lambda word: trajectories(table([None, 2], day=[word, 1])),
        lambda word: trajectories(table([None, 2], day=[word, "2024-01-31"])),
        lambda word: trajectories(table([None, 2], depth=[word, 9]), exposure="depth"),
        lambda word: trajectories(table([None, 2], call=[word, "yes"]), detected="call"),
        lambda word: sg.outcome_from_dates(["2024-01-01"], [word], ["2024-01-31"]),
    ],
    ids=["level", "day", "date", "exposure", "call", "event date"],
)
def test_a_word_for_missing_is_treated_alike_in_every_column(read):
    assert read("n/a").tolist() == read(None).tolist()
    with pytest.raises(ValueError, match=r"If it means unknown, pass missing=\['unknown'\]"):
        read("unknown")


def test_a_missing_status_is_no_event():
    with pytest.raises(ValueError, match="needs a status"):
        sg.to_outcome(["alive", "N/A"], [1, 2], censored="alive")


def test_words_for_missing_in_a_table_of_patients():
    patients = pd.DataFrame({"id": ["A"], "age": [999], "days": [999], "stage": ["?"]})
    joined = sg.join_patients(patients, trajectories(table([1])), missing={"age": 999, "stage": "?"})
    assert joined.iloc[0].isna().tolist() == [True, False, True, False]
    assert sg.outcome_from_dates(["2024-01-01"], ["none"], ["2024-01-31"], missing="None").tolist() == [(0, 30)]


CALLS = [
    (True, False),
    (1, 0),
    ("Positive", "neg"),
    ("Detected", "Not detected"),
    ("Y", "n"),
    ("+", "-"),
    ("MRD+", "MRD-"),
]


@pytest.mark.parametrize(("positive", "negative"), CALLS)
def test_calls(positive, negative):
    assert levels([3, 0.1, None], [positive, negative, negative]) == {0: 3, 1: 0, 2: 0}
    assert levels([positive, negative, None]) == {0: 1, 1: 0}


def test_doubtful_calls_are_refused():
    with pytest.raises(ValueError, match=r"'call' has 'equivocal'.*missing=\['equivocal'\]"):
        levels([1, 2], ["pos", "equivocal"])
    with pytest.raises(ValueError, match=r"'count' has 'ND'.*not_detected"):
        levels(["pos", "ND"])
    with pytest.raises(ValueError, match=r"'count' has 'detected'.*a call among levels"):
        levels([2.5, "detected"])
    with pytest.raises(ValueError, match="detected must list one for each of the 2 markers"):
        trajectories(table([1], ldh=200, call="neg"), ["count", "ldh"], detected="call")


def test_a_level_with_no_call_is_not_a_result():
    with pytest.warns(UserWarning, match="no call in 'call' were left out: 1"):
        assert levels([3, 4], ["pos", "equivocal"], missing="equivocal") == {0: 3}


def test_a_positive_call_with_no_level_stays_positive_wherever_the_draws_go():
    draws = table([0, None, "<0.01", 0, 2], call=["pos", "pos", "pos", "neg", "neg"], ldh=200).assign(id=list("ABCDE"))
    with pytest.warns(UserWarning, match=r"'A', 'B', 'C' are called positive.*\(3\)"):
        X = trajectories(draws, ["ldh", "count"], detected=[None, "call"])
    copies = X, pickle.loads(pickle.dumps(X)), X.astype(str).astype("trajectory"), pd.concat([X[:2], X[2:]])
    for copy in (*copies, sg.landmark(X, time=9)):
        assert sg.marker_status(copy, (0, 9), marker="count").tolist() == ["positive"] * 3 + ["negative"] * 2
    assert set(sg.marker_status(X, (0, 9), marker="count", above=0.1)) == {"negative"}
    np.testing.assert_array_equal(sg.to_long(X)["count detected"], [True] * 3 + [False] * 2)
