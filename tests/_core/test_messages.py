import pickle
import warnings

import pytest

from sksig_ctdna._core.messages import Message, argument, in_command_terms


@pytest.mark.parametrize(
    ("named", "in_python", "in_command"),
    [
        (argument("event_of_interest"), "event_of_interest", "--event-of-interest"),
        (argument("horizon", 730.0), "horizon=730.0", "--horizon 730"),
        (argument("censored", [1, 2]), "censored=[1, 2]", "--censored 1 2"),
        (argument("time_format", "%d/%m/%Y"), "time_format='%d/%m/%Y'", '--time-format "%d/%m/%Y"'),
        (argument("unit", of="to_outcome", option="--duration-unit"), "to_outcome(unit=...)", "--duration-unit"),
        (Message("explain", "groups.csv"), "explain", "groups.csv"),
    ],
)
def test_an_error_keeps_both_wordings_on_its_way_from_another_process(named, in_python, in_command):
    error = pickle.loads(pickle.dumps(ValueError("See " + named + ".")))
    assert str(error) == f"See {in_python}."
    assert type(str(error)) is str  # tools such as pytest-xdist can send no subclass between processes
    assert in_command_terms(error) == f"See {in_command}."


def test_a_warning_keeps_both_and_the_users_own_text_is_left_alone():
    with pytest.warns(UserWarning, match="values_are") as caught:
        warnings.warn("Column 'time=1' needs " + argument("values_are") + ".", stacklevel=1)
    assert in_command_terms(caught[0].message) == "Column 'time=1' needs --values-are."
