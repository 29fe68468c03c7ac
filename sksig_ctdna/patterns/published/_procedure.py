"""The settings of the published procedure, as one object."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..._core.parameters import check_choice, check_flags, check_integer, check_number
from ..significance import CORRECTIONS
from ._preselection import MEASURES

_MAX_RULES = 50


@dataclass(frozen=True, kw_only=True)
class PublishedProcedure:
    """Korepanova and Kuznetsov's search for risk groups, to pass as ``PatternRiskGrouper(method=...)``.

    Descriptions are closed on the patients with the event, pre-selected by their effect, tested with a correction for
    the survivors only, and merged. That finds groups in most noise cohorts, so use it to reproduce results and not to
    make new ones. Each step can be changed.

    Parameters
    ----------
    generate_from : {"events", "all"}
        The patients on whom a complete search closes its descriptions.
    max_conditions : int or None
        None searches every closed description. A number needs ``generate_from="all"``.
    n_bins : int, "auto" or None
        As in the grouper, whose `cut_points` apply too.
    min_size, min_size_outside : int or float
        The fewest patients inside and outside a description, as a number or a share.
    preselection : str, list of str or None
        Measures that a description must pass: ``"difference"`` in final incidence, that times the ``"entropy"`` of
        the split, or that ``"standardised"`` by its standard error.
    cutoff : float, or dict by measure, optional
        The authors set each by eye. By default it is the knee of the measure's sorted values.
    max_preselected : int, optional
        Keep only this many, the best by the first measure.
    correction : str
        ``"preselected_bonferroni"``, which does not hold `alpha`, or any of the grouper's.
    drop_subsumed : bool
        Drop a significant description whose patients all lie within another of the same direction.
    simplify : bool
        Drop the conditions that exclude nobody.
    combine : {"union", "intersection", "points"}
        The high-risk group meets any, or all, of the high-risk descriptions, and likewise the low-risk group among the
        other patients. ``"points"`` builds the grouper's usual scorecard.
    max_rules : int
        The most descriptions in a union or an intersection.

    References
    ----------
    Korepanova and Kuznetsov (2017). Pattern structures for risk group identification. CEUR Workshop Proceedings 1921.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_competing_risks(300, random_state=0)
    >>> method = sg.patterns.PublishedProcedure(n_bins=3, combine="intersection")
    >>> list(sg.PatternRiskGrouper(method=method).fit(X, y).preselection_)
    ['difference', 'entropy', 'standardised']
    """

    generate_from: str = "events"
    max_conditions: int | None = None
    n_bins: int | str | None = 4
    min_size: float = 50
    min_size_outside: float = 100
    preselection: str | Sequence[str] | None = MEASURES
    cutoff: float | Mapping[str, float] | None = None
    max_preselected: int | None = None
    correction: str = "preselected_bonferroni"
    drop_subsumed: bool = True
    simplify: bool = True
    combine: str = "union"
    max_rules: int = 6

    def __post_init__(self) -> None:
        check_choice("correction", self.correction, (*CORRECTIONS, "preselected_bonferroni"))
        check_choice("generate_from", self.generate_from, ("all", "events"))
        check_choice("combine", self.combine, ("union", "intersection", "points"))
        check_flags(drop_subsumed=self.drop_subsumed, simplify=self.simplify)
        check_integer("max_rules", self.max_rules, 1, _MAX_RULES)
        cutoffs = self.cutoffs()
        if (
            self.max_preselected is not None
            and check_integer("max_preselected", self.max_preselected, 1)
            and not cutoffs
        ):
            raise ValueError("max_preselected needs a measure to rank by. Name one in preselection.")
        if self.generate_from == "events" and self.max_conditions is not None:
            raise ValueError("generate_from='events' belongs to the complete search. For max_conditions, pass 'all'.")
        if self.generate_from == "events" and self.correction not in ("split", "preselected_bonferroni"):
            raise ValueError(
                f"generate_from='events' makes the family depend on the outcome, which voids "
                f"correction={self.correction!r}. Pass generate_from='all', or correction='split'."
            )

    def cutoffs(self) -> dict[str, float | None]:
        """Return the cut-off of each measure of pre-selection, with None for its knee."""
        measures, cutoff = [] if self.preselection is None else np.ravel(self.preselection).tolist(), self.cutoff
        for measure in measures:
            check_choice("preselection", measure, MEASURES)
        if cutoff is not None and not isinstance(cutoff, Mapping):
            if len(measures) != 1:
                raise ValueError("One cutoff needs one measure in preselection. For several, pass a dict by measure.")
            cutoff = {measures[0]: cutoff}
        cutoffs: dict[str, float | None] = dict.fromkeys(measures)
        for measure, value in (cutoff or {}).items():
            check_choice("a key of cutoff", measure, measures)
            cutoffs[measure] = check_number("cutoff", value, 0)
        return cutoffs
