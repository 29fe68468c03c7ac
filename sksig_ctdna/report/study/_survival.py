"""The outcome of groups of patients from the landmark, as a table and as curves."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ... import stats
from ..._core.types import Array
from ..._core.words import interval, number, p_equals, percent
from ...plot import CumulativeIncidenceDisplay, KaplanMeierDisplay
from .._document import Figure, Table
from ._study import Study


@dataclass(frozen=True, eq=False)
class GroupOutcomes:
    """Groups that were known at the landmark, and the outcome from then on."""

    study: Study
    #: Categories, none missing, named for a heading.
    groups: pd.Series
    y: Array
    horizon: float

    @property
    def _has_competing(self) -> bool:
        return events_compete(self.y, self.study.event_of_interest)

    @property
    def _any_event(self) -> str:
        return "any event" if self._has_competing else self.study.event_name

    @property
    def _since(self) -> str:
        return self.study.clock.moment(self.study.landmark_time)

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """A row for each group: its events, its median time free of any event, and the incidence at the horizon."""
        cause, rows = self.study.event_of_interest, {}
        for label in self.groups.cat.remove_unused_categories().cat.categories:
            y = self.y[np.asarray(self.groups == label)]
            free, incidence = stats.kaplan_meier(y), stats.cumulative_incidence(y, event_of_interest=cause)
            counts = len(y), np.sum(y["event"] == cause), np.sum((y["event"] > 0) & (y["event"] != cause))
            medians = self.study.clock.times(np.array([free.median, *free.median_interval()]))
            risks = map(float, (incidence.evaluate(self.horizon), *incidence.confidence_interval(self.horizon)))
            rows[label] = *counts, *medians, *risks
        names = [
            "patients",
            "events",
            "competing",
            "median",
            "median_lower",
            "median_upper",
            "incidence",
            "lower",
            "upper",
        ]
        return pd.DataFrame(rows.values(), pd.Index(rows, name="group"), names)

    @cached_property
    def test(self) -> str:
        """The test that the incidence is the same in all groups, in words, or nothing if there is none."""
        name, test = ("Gray's test", stats.gray_test) if self._has_competing else ("log-rank", stats.logrank_test)
        with suppress(stats.UndefinedTestError):
            return (
                f"{name} {p_equals(test(self.y, self.groups, event_of_interest=self.study.event_of_interest).pvalue)}"
            )
        return ""

    def finding(self) -> str:
        """Give the incidence in each group."""
        risks = "; ".join(
            f"{label}, {percent(row.incidence) if row.incidence >= 0 else 'unknown'} of {row.patients:,.0f}"
            for label, row in self.numbers.iterrows()
        )
        within = f"{self.study.event_name} within {self.study.clock.span(self.horizon)} of {self._since}"
        return f"The incidence of {within} was: {risks}{f' ({self.test})' if self.test else ''}."

    def table(self) -> Table:
        """Return the numbers, for readers."""
        numbers, clock = self.numbers, self.study.clock
        cells = {self.groups.name: numbers.index, "Patients": numbers["patients"], "Events": numbers["events"]}
        cells |= {"Competing events": numbers["competing"]} if self._has_competing else {}
        medians = numbers[["median", "median_lower", "median_upper"]].to_numpy()
        cells[f"Median {clock.units} free of {self._any_event}"] = [
            "{} ({} to {})".format(*map(_reached, row)) for row in medians
        ]
        cells[f"Incidence within {clock.span(self.horizon)}"] = [
            interval(row, percent) for row in numbers[["incidence", "lower", "upper"]].to_numpy()
        ]
        caption = f"Follow-up from {self._since} for {self.study.event_name}, with 95% intervals. NR is not reached."
        return Table(caption, pd.DataFrame(cells))

    def kaplan_meier(self, name: str) -> Figure:
        """Return the figure of survival free of any event."""
        draw = partial(self._curves, KaplanMeierDisplay, self.y, label=f"Free of {self._any_event}")
        return Figure(name, f"Kaplan-Meier curves from {self._since}, with pointwise 95% intervals.", draw)

    def incidence(self, name: str, **options: Any) -> Figure:
        """Return the figure of cumulative incidence."""
        options |= {"event_of_interest": self.study.event_of_interest, "event_name": self.study.event_name}
        caption = f"Cumulative incidence of {self.study.event_name} from {self._since}, with pointwise 95% intervals."
        return Figure(name, caption, partial(self._curves, CumulativeIncidenceDisplay, self.y, **options))

    def curves(self, name: str) -> Figure:
        """Return the figure that shows the event of interest alone."""
        return self.incidence(name) if self._has_competing else self.kaplan_meier(name)

    def _curves(self, kind: Any, y: Array, **options: Any) -> Any:
        display = kind.from_groups(self.study.clock.outcome(y), self.groups, **options)
        display.ax_.set_xlabel(f"{self.study.clock.units.capitalize()} since {self._since}")
        return display


def events_compete(y: Array, cause: int) -> bool:
    """Whether anyone had another event than this one."""
    return bool(((y["event"] > 0) & (y["event"] != cause)).any())


def _reached(time: float) -> str:
    return "NR" if np.isnan(time) else number(time)
