"""Tables as people really save them give the same result as a clean one."""

import io

import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, risk_cohort, trajectories

import sksig_ctdna as sg

CLEAN = draw_table(60, rise=np.tile([1, 1, 3], 20), depth_sd=0.3).drop(columns="concentration")

NUMBERS = ["day", "count", "depth"]

DAYS = pd.to_timedelta(CLEAN["day"], unit="D")

DATES = pd.Timestamp("2019-02-03") + DAYS


def through_csv(table, **options):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)), **options)


def with_empty_rows(table):
    return table.reindex([-1, *table.index[:9], -2, *table.index[9:], -3])


def split_draws(table):
    half = table.assign(count=table["count"] // 2, depth=table["depth"] / 2)
    return pd.concat([half, half.assign(count=table["count"] - half["count"])])


VARIANTS = {
    "shuffled rows": CLEAN.sample(frac=1, random_state=0),
    "empty rows": with_empty_rows(CLEAN),
    "empty rows in text": with_empty_rows(CLEAN.astype(str)).fillna(" "),
    **{
        dtype: CLEAN.astype(dtype) for dtype in ("int32", "uint16", "float32", "Int64", "Float64", "category", "object")
    },
    **{dtype: CLEAN.astype(dtype) for dtype in ("int64[pyarrow]", "double[pyarrow]", "string", "string[pyarrow]")},
    "numbers as padded text": CLEAN.assign(**{name: " " + CLEAN[name].astype(str) for name in NUMBERS}),
    "categorical text": CLEAN.astype(str).astype("category"),
    "text ids": CLEAN.assign(id=CLEAN["id"].map("P{:03}".format)),
    "ids with stray spaces": CLEAN.assign(id=CLEAN["id"].map("P{:03}".format) + np.where(CLEAN.index % 2, " ", "")),
    "ids in the index": CLEAN.set_index("id"),
    "negative days": CLEAN.assign(day=CLEAN["day"] - 700),
    "timedeltas": CLEAN.assign(day=DAYS),
    "timedeltas as text": through_csv(CLEAN.assign(day=DAYS)),
    "Arrow timedeltas": CLEAN.assign(day=DAYS.astype("duration[s][pyarrow]")),
    "datetimes": CLEAN.assign(day=DATES),
    "datetimes in seconds": CLEAN.assign(day=DATES.astype("datetime64[s]")),
    "categorical datetimes": CLEAN.assign(day=DATES.astype("category")),
    "Arrow datetimes": CLEAN.assign(day=DATES.astype("timestamp[ms][pyarrow]")),
    "Arrow dates": CLEAN.assign(day=DATES.dt.date.astype("date32[pyarrow]")),
    "date objects": CLEAN.assign(day=DATES.dt.date),
    "periods": CLEAN.assign(day=DATES.dt.to_period("D")),
    "local midnights": CLEAN.assign(day=DATES.dt.tz_localize("Europe/Paris")),
    "local midnights as text": through_csv(CLEAN.assign(day=DATES.dt.tz_localize("Europe/Paris"))),
    "instants in a time zone": CLEAN.assign(day=DATES.dt.tz_localize("UTC").dt.tz_convert("America/New_York")),
    "instants as text": through_csv(CLEAN.assign(day=pd.Timestamp("2019-02-03", tz="Europe/Paris") + DAYS)),
    "ISO text": CLEAN.assign(day=DATES.dt.strftime("%Y-%m-%d")),
    "ISO text and empty rows": through_csv(with_empty_rows(CLEAN.assign(day=DATES))),
    "day first": CLEAN.assign(day=DATES.dt.strftime("%d.%m.%Y")),
    "compact dates": CLEAN.assign(day=DATES.dt.strftime("%Y%m%d").astype(int)),
    "month names": CLEAN.assign(day=DATES.dt.strftime("%d %b %Y")),
    "month names, as SAS writes them": CLEAN.assign(day=DATES.dt.strftime("%d%b%Y").str.upper()),
    "month names first": CLEAN.assign(day=DATES.dt.strftime("%B %d, %Y")),
    "spaces around headers": CLEAN.rename(columns=" {} ".format),
    "headers in capitals": CLEAN.rename(columns=str.upper),
    "month first": CLEAN.assign(day=DATES.dt.strftime("%m/%d/%Y")),
    "repeat draws on one day": split_draws(CLEAN),
    "visits without a result": pd.concat([CLEAN, CLEAN.assign(day=CLEAN["day"] + 1, count=np.nan, depth=np.nan)]),
}


def results(table):
    X = trajectories(table, exposure="depth")
    X = X.iloc[np.argsort([int(str(label).lstrip("P").split(".")[0]) for label in X.index])]
    features = sg.SignatureTransformer(3, scale_time=False).fit_transform(X)
    return np.hstack([features, sg.SkellamNullDetector().fit(X).pvalues(X)])


@pytest.mark.parametrize("name", VARIANTS)
def test_draws(name):
    before = VARIANTS[name].copy()
    np.testing.assert_allclose(results(VARIANTS[name]), results(CLEAN), rtol=1e-7, atol=1e-9)
    pd.testing.assert_frame_equal(VARIANTS[name], before)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32, np.float64, object, str])
@pytest.mark.parametrize("order", "CF")
def test_arrays(dtype, order):
    clean = np.random.default_rng(0).poisson(40, (30, 5))
    X = np.array(clean, dtype, order=order)
    X.flags.writeable = False
    np.testing.assert_array_equal(
        sg.SignatureTransformer().fit_transform(X), sg.SignatureTransformer().fit_transform(clean)
    )
    np.testing.assert_array_equal(*(sg.SkellamNullDetector().fit(data).pvalues(data) for data in (X, clean)))


def test_markers_in_another_order_are_matched_by_name():
    fitted, swapped = trajectories(CLEAN, ["count", "depth"]), trajectories(CLEAN, ["depth", "count"])
    transformer, detector = sg.SignatureTransformer(log=True).fit(fitted), sg.SkellamNullDetector().fit(fitted)
    np.testing.assert_array_equal(transformer.transform(swapped), transformer.transform(fitted))
    pd.testing.assert_frame_equal(detector.test(swapped), detector.test(fitted))
    with pytest.raises(ValueError, match=r"markers 'depth', but .* 'count'"):
        sg.SignatureTransformer().fit(trajectories(CLEAN)).transform(trajectories(CLEAN, "depth"))


def test_a_marker_missing_at_some_visits_is_tested_on_its_own_draws():
    table = CLEAN.assign(other=CLEAN["count"].where(CLEAN.index % 3 > 0))
    together, alone = trajectories(table, ["count", "other"]), trajectories(table, "other")
    expected = sg.SkellamNullDetector().fit(alone).pvalues(alone)
    np.testing.assert_allclose(sg.SkellamNullDetector().fit(together).pvalues(together).filter(like="other"), expected)


X, y = risk_cohort(400)

X["marker"] = (X["marker"] * 1e4).round(1)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "Int64", "int64[pyarrow]", "category", "str", "bool"])
def test_outcomes(dtype):
    event, duration = pd.Series([1, 0, 1]).astype(dtype), pd.Series([1, 1, 0]).astype(dtype)
    assert sg.to_outcome(event, duration).tolist() == [(1, 1), (0, 1), (1, 0)]
