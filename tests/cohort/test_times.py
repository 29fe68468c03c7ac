"""Times are read in one format for the column, and on one clock with their origin."""

import calendar
import datetime

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories

import sksig_ctdna as sg


def read(day, origin=None, **options):
    table = pd.DataFrame({"id": "A", "day": day, "count": range(len(day))})
    if origin is not None:
        table, options = table.assign(zero=origin), options | {"origin": "zero"}
    return trajectories(table, **options)


def days(*arguments, **options):
    return sg.to_long(read(*arguments, **options))["time"].tolist()


@pytest.mark.parametrize(
    ("cells", "shown", "advice"),
    [
        (["30 days", "60 days", "120"], "'120'", "its unit"),
        (["30", "60", "120 days"], "'30'", "its unit"),
        ([pd.Timedelta(days=3), 120], "'120'", "its unit"),
        (["0 days", "10-14 days"], "'10-14 days'", "one number"),
        (["0 days", ">30 days"], "'>30 days'", "one number"),
        (["0 days", "1,5 days"], "'1,5 days'", "one number"),
        (["2023-02-10", "2023-06"], "'2023-06'", "whole"),
        (["2023-02", "2023-06"], "'2023-02'", "whole"),
        (["2023-02-10", "2023"], "'2023'", "whole"),
        (["10 Feb 2023", "Jun 2023"], "'Jun 2023'", "whole"),
        (["10FEB2023", "UNJUN2023"], "'UNJUN2023'", "whole"),
        (["2023-02-10", "today"], "'today'", "whole"),
        (["13/02/2023", "now"], "'now'", "whole"),
        (["13/02/2023", "2023-03-01"], "'2023-03-01'", "one format"),
        (["01-Mar-24", "02-Apr-24"], "'01-Mar-24'", "time_format"),
        (["03/04/2024", "05/04/2024"], "'03/04/2024'", "time_format='%d/%m/%Y' or time_format='%m/%d/%Y'"),
        ([202311, 202401], r"202311(\.0)?", "month with no day"),
        ([20231231, 20240101, 20240230], "'20240230'", "possible date"),
        ([20240230], "'20240230'", "possible date"),
        ([20231231, 20241301], "'20241301'", "possible date"),
        (["20231231", "20240101", "2024013"], "'2024013'", "possible date"),
        ([20231231, 20240101, 0], "'0'", "possible date"),
        ([45000, 45090, 20230911], "'45000'", "possible date"),
        (["45000", "45090", "2023-09-11"], "'2023-09-11'", "plain numbers"),
        (["0", "30", "45,5"], "'45,5'", "decimal"),
        (["2023-02-10", "9999-12-31"], "'9999-12-31'", "(years 1800 to 2199|possible date)"),
        ([datetime.date(2023, 2, 1), datetime.date(23, 3, 1)], "'0023-03-01'", "(years 1800 to 2199|possible date)"),
        (np.array(["2023-02-10", "3023-02-10"], "datetime64[s]"), "Timestamp.'3023.*", "years 1800 to 2199"),
        (["2023-02-10T10:00Z", "2023-02-11T10:00"], "'2023-02-11T10:00'", "time zone"),
    ],
)
def test_doubtful_times_are_refused_with_advice_that_fits(cells, shown, advice):
    with pytest.raises(ValueError, match=f"Column 'day' has {shown} for patient 'A'.*{advice}"):
        read(cells)


@pytest.mark.parametrize(
    ("cells", "time_format"),
    [
        (["2024-03-01", "2024-04-02T12:00"], None),
        (["2024/03/01", "2024/04/02 12:00:00"], None),
        ([b"2024-03-01", b"2024-04-02 12:00"], None),
        ([datetime.datetime(2024, 3, 1), "2024-04-02 12:00"], None),
        (["01MAR2024:00:00:00", "02APR2024:12:00:00"], None),
        (["1 March 2024 00:00", "2 April 2024 12:00"], None),
        (["Mar 1, 2024 12:00 AM", "Apr 2, 2024 12:00 PM"], None),
        ([202403010000, 202404021200], None),
        (["2024-03-01T01:00+01:00", "2024-04-02T14:00+0200"], None),
        (["01/03/24 00", "02/04/24 12"], "%d/%m/%y %H"),
        (["01/03/24 01:00 +0100", "02/04/24 12:00 +0000"], "%d/%m/%y %H:%M %z"),
        ([103202400, 204202412], "%d%m%Y%H"),
    ],
)
def test_dates(cells, time_format):
    assert days(cells, time_format=time_format) == [pd.Timestamp("2024-03-01"), pd.Timestamp("2024-04-02 12:00")]


def test_months_may_be_named_in_full_or_not():
    named = [f"1 {month} 2024" for month in calendar.month_name[1:]] + ["2 Sept 2024", "3 DEC 2024"]
    expected = [*pd.date_range("2024", periods=12, freq="MS"), pd.Timestamp(2024, 9, 2), pd.Timestamp(2024, 12, 3)]
    assert days(named) == sorted(expected)


def test_a_stated_format_serves_time_and_origin():
    assert days(["03/04/2024"], "01/04/2024", time_format="%d/%m/%Y") == [2]
    assert days(["03/04/2024"], "2024-03-01", time_format="%m/%d/%Y") == [3]
    with pytest.raises(ValueError, match=r"'13/04/2024'.*format '%m/%d/%Y'"):
        read(["03/04/2024", "13/04/2024"], time_format="%m/%d/%Y")
    with pytest.raises(ValueError, match="one format"):
        read(["03/04/2024"], time_format="mixed")


def test_spans_of_time():
    assert days(["-1 days +18:00:00", "1 day", "2 Weeks", "6 months"]) == [-0.25, 1, 14, 182.625]
    assert days([datetime.timedelta(0), datetime.timedelta(2, 21600)]) == [0, 2.25]
    assert days([1, 12], time_unit="months") == [30.4375, 365.25]
    assert days([3, 4], 1, time_unit="weeks") == [14, 21]
    with pytest.raises(ValueError, match="Leave 'months' out"):
        read(["30 days"], time_unit="months")


def test_large_numbers_stay_numbers():
    assert days([0, 86_400, 20_000_101, 31_536_000]) == [0, 86_400, 20_000_101, 31_536_000]


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    ("drawn", "zero", "expected"),
    [
        ("2024-03-01 09:00", "2024-03-01", 0.375),
        ("2024-03-02", "2024-03-01 18:00", 0.25),
        ("2024-06-01", "2024-03-01", 92),  # plain dates, though the clocks went back
        ("2024-06-01 09:00", "2024-03-01 09:00", 92 + 1 / 24),
    ],
)
def test_time_and_origin_in_a_time_zone(drawn, zero, expected, as_text):
    drawn, zero = (pd.Timestamp(stamp, tz="Australia/Sydney") for stamp in (drawn, zero))
    assert days([str(drawn) if as_text else drawn], zero) == [pytest.approx(expected, abs=1e-12)]


def test_an_origin_with_no_zone_is_on_the_local_clock():
    assert days([pd.Timestamp("2024-03-01 09:00", tz="Australia/Sydney")], "2024-03-01") == [0.375]


def test_whole_days_since_an_origin_are_exact():
    zero = pd.Timestamp("2013-01-01") + pd.to_timedelta(np.arange(1440), unit="min")
    table = pd.DataFrame({"id": range(1440), "zero": zero, "day": zero + pd.Timedelta(days=730), "count": 1})
    assert (sg.to_long(trajectories(table, origin="zero"))["time"] == 730).all()


def test_an_origin_on_one_row_serves_the_patient():
    table = pd.DataFrame({"id": list("AAABB"), "day": [10, 40, 70, 5, 25], "count": [None, 1, 2, 3, 4]})
    X = trajectories(table.assign(zero=[10, None, None, None, 5]), origin="zero")
    assert sg.to_long(X)["time"].tolist() == [30, 60, 0, 20]
    with pytest.raises(ValueError, match=r"'zero' has nan for patient 'B'.*needs its origin"):
        trajectories(table.assign(zero=[10, None, None, None, None]), origin="zero")
    with pytest.raises(ValueError, match=r"'zero' has 10.0 for patient 'A'.*11.0.*one origin"):
        trajectories(table.assign(zero=[10, None, 11, 5, 5]), origin="zero")
    with pytest.raises(ValueError, match="both be dates"):
        trajectories(table.assign(zero="2024-01-01"), origin="zero")


def test_results_of_one_date_are_one_visit():
    stamps = ["2024-03-01 08:10", "2024-03-01 09:00", "2024-03-01 23:00", "2024-03-02 00:30"]
    table = pd.DataFrame({"id": "A", "day": stamps, "s100": [1, None, None, 3], "ldh": [None, 200, None, None]})
    visits = sg.to_long(trajectories(table.assign(zero="2024-03-01"), ["s100", "ldh"], origin="zero"))
    np.testing.assert_allclose(visits[["time", "s100", "ldh"]], [[0.375, 1, 200], [1 + 1 / 48, 3, np.nan]])
    assert days([0.25, 0.5]) == days(pd.to_timedelta([6, 12], unit="h")) == [0.25, 0.5]


def test_a_later_draws_time_of_day_moves_no_earlier_draw():
    zero, *drawn = (pd.Timestamp(day, tz="Europe/Paris") for day in ("2024-03-01", "2024-05-30", "2024-07-01 09:00"))
    assert days(drawn, zero)[0] == days(drawn[:1], zero)[0] == 90


def test_serial_dates_need_an_origin():
    with pytest.raises(ValueError, match=r"'day' has 44000.*serial number for a date.*origin"):
        read([44000, 44090], time_unit="days")
    with pytest.raises(ValueError, match=r"serial number for a date.*outcome_from_dates"):
        sg.to_outcome([1, 0], [44000, 44090])
    with pytest.warns(UserWarning, match="starts at 19000, as dates do"):
        read([19000, 19090])
    assert days([44000, 44090], 43990) == [10, 100]
