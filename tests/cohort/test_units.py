"""Data in another unit than a model's are not scored in silence, and patients who are merely ill are."""

import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, trajectories

import sksig_ctdna as sg
from sksig_ctdna.cohort import question_unit, usual_range

pytestmark = pytest.mark.usefixtures("no_warnings")

DRAWS, NEW = draw_table(200, level=(2, 2000)), draw_table(30, level=(2, 2000), seed=1)


def fitted(table=DRAWS, values="count", **options):
    return sg.SignatureTransformer(log=True).fit(trajectories(table, values, **options))


def test_declared_units_follow_their_markers():
    model = fitted(values=["count", "depth"], unit=["µg/mL", None])
    assert model.units_ == ("µg/mL", None)
    model.transform(trajectories(NEW, ["depth", "count"], unit={"count": "ug / ml", "depth": "reads"}))
    with pytest.raises(ValueError, match=r"'count' is in 'ng/mL', but .* in 'µg/mL'"):
        model.transform(trajectories(NEW, ["depth", "count"], unit="ng/mL"))
    with pytest.raises(ValueError, match="different units"):
        pd.concat([trajectories(NEW, unit="%"), trajectories(NEW, unit="ppm")])


@pytest.mark.parametrize("factor", [100, 0.01, 1000])
def test_levels_on_another_scale(factor):
    with pytest.warns(UserWarning, match="'count' seems to be in another unit"):
        fitted().transform(trajectories(NEW.assign(count=NEW["count"] * factor)))


def test_a_narrow_range_shows_a_smaller_factor():
    visits, _ = sg.datasets.load_pbcseq(as_tables=True)
    with pytest.warns(UserWarning, match="'albumin' seems to be in another unit"):
        fitted(visits, "albumin").transform(trajectories(visits.assign(albumin=visits["albumin"] * 10), "albumin"))


def test_months_against_days():
    in_months = NEW.assign(day=NEW["day"] / 30.4375)
    with pytest.warns(UserWarning, match="time between draws seems to be in another unit"):
        fitted(time_unit="days").transform(trajectories(in_months))
    model = fitted(time_unit="days")
    np.testing.assert_allclose(
        *(model.transform(X) for X in (trajectories(in_months, time_unit="months"), trajectories(NEW)))
    )


@pytest.mark.parametrize(
    "table",
    [draw_table(1, level=(1e6, 1e6)), draw_table(30, level=(2, 2000), rise=1000), draw_table(30, level=(500, 2000))],
    ids=["one very high patient", "everyone relapses", "the top of the range"],
)
def test_ill_patients_raise_no_warning(table):
    assert np.isfinite(fitted().transform(trajectories(table))).all()


def test_what_is_remembered_of_pbcseq():
    seen = sg.SignatureTransformer().fit(sg.datasets.load_pbcseq()[0]["labs"]).training_data_
    assert (seen.units, seen.time_unit, seen.n_patients) == (("mg/dL", "g/dL"), "days", 312)
    assert seen.level_ranges[0][1] == sg.datasets.load_pbcseq(as_tables=True)[0]["bili"].median()


AGES, WEIGHTS = np.arange(35.0, 76), np.linspace(50, 105, 40)


@pytest.mark.parametrize(
    ("fitted", "new"),
    [(AGES, AGES * 12), (AGES, [720]), (WEIGHTS, WEIGHTS[::4] * 2.2), (AGES, AGES / 100), (AGES - 55, AGES * 10)],
    ids=["months", "one patient in months", "pounds", "fractions", "centred"],
)
def test_a_covariate_in_another_unit(fitted, new):
    with pytest.warns(UserWarning, match="'age' seems to be in another unit"):
        question_unit("age", usual_range(fitted), np.array(new, float))


@pytest.mark.parametrize("new", [range(70, 83), range(76, 95), [76], [101], [18], [0, np.nan]], ids=str)
def test_older_and_younger_patients_raise_no_warning(new):
    question_unit("age", usual_range(AGES), np.array(new, float))
