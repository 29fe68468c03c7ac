"""Statuses and durations, however a trial coded them."""

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg
from sksig_ctdna.cohort import read_outcome

pytestmark = pytest.mark.usefixtures("no_warnings")


def codes(status, name=None, **options):
    return sg.to_outcome(pd.Series(status, name=name), range(len(status)), **options)["event"].tolist()


@pytest.mark.parametrize(
    ("status", "options", "expected"),
    [
        ([1, 2, 2], {"censored": 1}, [0, 1, 1]),
        ([1, 1], {"censored": 1}, [0, 0]),
        ([1, 2], {"censored": 0}, [1, 2]),
        ([0, 1, 2], {"censored": [1, 2], "name": "CNSR"}, [1, 0, 0]),
        ([0, 1], {"censored": 0, "name": "CNSR"}, [0, 1]),
        ([True, False], {"censored": True}, [0, 1]),
        ([0, 1, 2], {"causes": [2, 1]}, [0, 2, 1]),
        (["2", "1.0", "3"], {"censored": 2, "causes": [1, 3]}, [0, 1, 2]),
        (["0:LIVING", "1:DECEASED"], {"censored": "0:LIVING"}, [0, 1]),
        ([b"Alive ", b"DEAD", b"alive"], {"censored": "alive"}, [0, 1, 0]),
        (["far", "died", "near", "well"], {"censored": "well", "causes": [["near", "far"], "died"]}, [1, 2, 1, 0]),
        (pd.Categorical(["b", "a"], ["a", "b", "c"]), {"censored": "a", "causes": "b"}, [1, 0]),
        ([16.0**-65, 1], {}, [0, 1]),
    ],
)
def test_declared_codings(status, options, expected):
    assert codes(status, **options) == expected


@pytest.mark.parametrize(
    ("status", "options", "message"),
    [
        ([0, 1, 0], {"name": "PFS_CNSR"}, r"'PFS_CNSR'.*censored=\[1\]"),
        (["0:LIVING", "1:DECEASED"], {}, "'0:LIVING', '1:DECEASED' means with censored="),
        ([0, 1, 2], {"censored": 1}, "causes="),
        (["living", "living"], {"censored": "alive"}, "has 'living', and censored is 'alive'"),
        (["alive", "lost"], {"censored": "alive", "causes": ["dead"]}, "'lost' for patient 1.*neither"),
        (["alive", " "], {"censored": "alive"}, "patient 1.*needs a status"),
        (["a", "b"], {"censored": "a", "causes": ["b", "A"]}, "listed twice"),
        (["a", "b"], {"censored": "a", "causes": {"b", "c"}}, "in the order"),
    ],
)
def test_doubtful_codings_are_refused(status, options, message):
    with pytest.raises(ValueError, match=message):
        codes(status, **options)


@pytest.mark.parametrize(("status", "name"), [([1, 2, 2], "status"), ([1, 2, 3], "status"), ([0, 1], "is_censored")])
def test_codings_that_may_be_reversed_are_questioned(status, name):
    with pytest.warns(UserWarning, match=f"'{name}'.*censored=1"):
        codes(status, name)


def test_advice_on_a_duration_is_not_about_detection_limits():
    with pytest.raises(ValueError, match="'duration' has '<1'") as error:
        sg.to_outcome([1, 0], ["<1", "30"])
    assert "detection" not in str(error.value)


def test_units():
    assert sg.to_outcome([1, 0], [12, 6], unit="months")["duration"].tolist() == [365.25, 182.625]
    with pytest.raises(ValueError, match="must be one of"):
        sg.to_outcome([1], [1], unit="M")


def test_only_durations_within_rounding_error_are_tied():
    duration = [0.3, 0.7 - 0.4, 0.1 + 0.2, 0.3, 0.300001, 0, 1e-17, 2]
    expected = [0.7 - 0.4] * 4 + [0.300001, 0, 0, 2]
    assert sg.to_outcome([1] * 8, duration)["duration"].tolist() == expected
    assert np.ptp(sg.to_outcome([1, 0], np.float32([0.3, 0.7]) - np.float32([0, 0.4]))["duration"]) == 0


def test_rounding_error_does_not_change_a_test():
    rng = np.random.default_rng(0)
    event, tenths, start = rng.integers(0, 3, 200), rng.integers(1, 20, 200), 2000 + rng.integers(0, 200, 200) / 10
    exact, subtracted = sg.to_outcome(event, tenths), sg.to_outcome(event, (start + tenths / 10) - start)
    group = rng.integers(0, 2, 200)
    assert sg.stats.gray_test(subtracted, group).statistic == sg.stats.gray_test(exact, group).statistic
    assert sg.stats.concordance(subtracted, start) == sg.stats.concordance(exact, start)


@pytest.mark.parametrize(
    "fields", [[("days", float), ("dead", bool)], [("futime", int), ("Status", int)], [("time", int), ("cause", int)]]
)
def test_the_fields_of_a_record_array_are_found_in_either_order(fields):
    for y in (np.array([(5, 1), (7, 0)], fields), np.array([(1, 5), (0, 7)], fields[::-1])):
        np.testing.assert_array_equal(read_outcome(y), [[1, 0], [5, 7]])


def test_fields_that_say_nothing_are_refused():
    with pytest.raises(ValueError, match=r"to_outcome.*'f0', 'f1'"):
        read_outcome(np.array([(5, 1), (7, 0)], "i8,i8"))


PATIENTS = pd.DataFrame(
    {
        "surgery": "01/01/2024",
        "relapse": ["11/01/2024", None, None, "21/01/2024"],
        "death": ["31/01/2024", "01/03/2024", None, "21/01/2024"],
        "seen": [None, "01/02/2024", "01/01/2025", "21/01/2024"],
    },
    index=list("ABCD"),
)


def from_dates(table, causes=("relapse", "death")):
    return sg.outcome_from_dates(table["surgery"], table[list(causes)], table["seen"], time_format="%d/%m/%Y").tolist()


def test_an_outcome_from_dates():
    assert from_dates(PATIENTS) == [(1, 10), (2, 60), (0, 366), (1, 20)]
    assert from_dates(PATIENTS.assign(relapse=np.nan)) == [(2, 30), (2, 60), (0, 366), (2, 20)]
    dates = PATIENTS.apply(pd.to_datetime, format="%d/%m/%Y")
    assert sg.outcome_from_dates(dates["surgery"], dates["death"], dates["seen"])["event"].tolist() == [1, 1, 0, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"surgery": "15/01/2024"}, "'relapse' has '11/01/2024' for patient 'A'.*before the start"),
        ({"seen": None}, "'seen' has .* for patient 'C'.*last contact"),
        ({"surgery": None}, "'surgery' has .* for patient 'A'.*needs a start"),
    ],
)
def test_dates_that_make_no_outcome(change, message):
    with pytest.raises(ValueError, match=message):
        from_dates(PATIENTS.assign(**change))
