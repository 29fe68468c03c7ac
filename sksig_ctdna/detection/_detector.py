"""The classifier that flags malignant dynamics."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from .._core.estimator import all_or_nothing
from .._core.parameters import check_choice, check_flags, check_integer, check_number, check_probability, make_rng
from .._core.types import Array, Floats, Seed
from ..cohort import Classes, Cohort, SeriesClassifier, read_labels_of
from ..stats import CORRECTIONS, adjust
from ._calibration import Spending, read_n_looks
from ._fitting import Settings, fit_model
from ._model import margin
from ._results import by_coefficient, call_table, monitoring_table
from ._rise import RiseTest
from ._state import model_from_state, model_state
from .nulls import (
    MAX_DISPERSION,
    MAX_SIMULATIONS,
    NULLS,
    ConditionalNull,
    Null,
    NullSettings,
    Simulation,
    require_counts,
)


class SkellamNullDetector(SeriesClassifier):
    """Flag patients whose level is rising or high, with a false-alarm rate of at most `alpha`.

    Signature coefficients of each patient's path are tested against a null distribution, and corrected within the
    patient. The resulting score is ranked among those of reference series, so the false-alarm rate comes from the
    assay's real noise. A patient's result never depends on the others in the same call.

    Parameters
    ----------
    alpha : float
        The false-alarm rate: with benign patients in `fit`, among patients like them; otherwise, and with
        ``basepoint=False``, among patients whose level is steady or falling.
    n_looks : "auto" or int
        The planned number of draws after time zero. `monitor` has one threshold for all of them, and a stricter one
        for any more. ``"auto"`` takes the most that any patient in `fit` had.
    coefficients : sequence of str
        ``"levy"``, or words in the letters 1 (time) and 2 (the marker). With several markers these are tested on
        each in turn, unless a word has a higher letter: then 2, 3, ... are the first, second, ... marker.
    windows : sequence of int
        Word 12 is also tested on each of these numbers of latest draws, so that a rebound from a nadir counts.
    null : {"auto", "conditional", "conformal", "pooled", "permutation", "skellam"}
        The null distribution of the coefficients. For each marker, ``"auto"`` takes the conditional one for counts
        and the pooled one for other values, and permutes if no series is steady. ``"skellam"`` is the published
        algorithm, with no windows, level or calibration. It does not hold `alpha` on real assays.
    dispersion : "auto" or float
        For the conditional null: a count of mean m has variance m + dispersion × m². 0 means Poisson. Without
        labels, a number is trusted, and no reference series are needed or used.
    correction : {"bh", "by", "holm", "bonferroni"}
        Across the tests of one patient.
    basepoint : "auto" or bool
        Let a high level count as well as a rise. That needs benign patients: ``"auto"`` does so if `fit` gets labels.
    pos_label : label, optional
        The malignant label. By default it is the larger of two numbers; text labels need it.
    n_simulations : int
        For permutations, and for words that are not linear in the levels.
    random_state : int, RandomState, Generator or None
        For those simulations, and for sampling the reference patients of a large cohort.

    Attributes
    ----------
    classes_ : array of shape (2,)
        Sorted. They are 0 and 1 without y.
    coefficients_ : list of str
    nulls_ : dict
        The name of each tested marker's null distribution.
    null_ : str
        The name that they share, or ``"mixed"``.
    dispersion_ : array of shape (markers,), or None if no marker has the conditional null
        NaN for a marker that has another.
    level_share_ : dict
        The share of `alpha` that goes to the level, in ``"test"`` and in ``"monitor"``.
    n_references_ : int
        The fewest reference series that any test of a rise has. P-values below 1 / (this + 1) are extrapolated.
    labelled_ : bool
        Whether the reference series were known to be benign.
    n_looks_ : int or None
        The planned number of looks, of the marker that has most. None with ``"auto"`` and no reference series.
    planned_share_ : float or None
        The share of `alpha` that goes to the planned looks.
    reads_baseline_ : bool
        Whether `fit` was given draws at or before time zero. If not, every method leaves such draws out.
    markers_ : tuple of str

    References
    ----------
    Vaucher and Chrétien (2025). Detecting malignant dynamics on very few blood samples using signature
    coefficients. arXiv:2506.09097.

    Bates, Candès, Lei, Romano and Sesia (2023). Testing for outliers with conformal p-values. Annals of Statistics 51.

    Examples
    --------
    >>> import numpy as np, sksig_ctdna as sg
    >>> steady = np.random.default_rng(0).poisson(50, (200, 5))
    >>> detector = sg.SkellamNullDetector().fit(steady)
    >>> detector.test([[48, 55, 50, 47, 52], [48, 55, 50, 70, 110]])[["call", "reason"]].to_numpy().tolist()
    [['not flagged', ''], ['malignant', 'rise in value']]
    """

    _answers_without_draws = True

    def __init__(
        self,
        *,
        alpha: float = 0.05,
        n_looks: str | int = "auto",
        coefficients: Sequence[str] = ("2", "12", "21", "levy"),
        windows: Sequence[int] = (2, 4),
        null: str = "auto",
        dispersion: str | float = "auto",
        correction: str = "bh",
        basepoint: str | bool = "auto",
        pos_label: Any = None,
        n_simulations: int = 9999,
        random_state: Seed = 0,
    ) -> None:
        self.alpha = alpha
        self.n_looks = n_looks
        self.coefficients = coefficients
        self.windows = windows
        self.null = null
        self.dispersion = dispersion
        self.correction = correction
        self.basepoint = basepoint
        self.pos_label = pos_label
        self.n_simulations = n_simulations
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the noise of the assay, and the scores that it gives rise to.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes
        y : array-like of two labels, optional
            Says which patients are benign. All of them may be. Any others only set each test's share of `alpha`.

        Returns
        -------
        self
        """
        settings, cohort = self._settings(labelled=y is not None), self._learn_input(X)
        if y is None:
            if self.pos_label not in (None, 0, 1):
                raise ValueError(f"pos_label={self.pos_label!r} needs y. Without it the labels are 0 and 1.")
            self._classes, benign = Classes(np.array([0, 1]), malignant=int(self.pos_label != 0)), None
        else:
            self._classes, malignant = read_labels_of(cohort, y, self.pos_label)
            benign = ~malignant
        self.model_ = fit_model(settings, self._checked(cohort).draws, benign)
        return self

    def get_state(self) -> dict[str, Any]:
        """Return what `save` stores: the labels, the null distributions, and the scores of the reference series."""
        labels = self._classes.labels
        kind = "str" if labels.dtype.kind == "U" else labels.dtype.name
        classes = {"labels": labels, "type": kind, "malignant": self._classes.malignant}
        return super().get_state() | {"classes": classes} | model_state(self.model_, self.markers_)

    def set_state(self, state: dict[str, Any]) -> Self:
        """Take what `get_state` gave, in place of a fit."""
        super().set_state(state)
        labels = np.array(state["classes"]["labels"], str(state["classes"]["type"])).reshape(2)
        self._classes = Classes(labels, check_integer("malignant", state["classes"]["malignant"], 0, 1))
        self.model_ = model_from_state(state, self.markers_)
        return self

    @property
    def classes_(self) -> Array:
        return self._classes.labels

    @property
    def coefficients_(self) -> list[str]:
        return list(self.model_.coefficients)

    @property
    def nulls_(self) -> dict[str, str]:
        return {" and ".join(self.markers_[k] for k in used): null.name for used, null in self._nulls().items()}

    @property
    def null_(self) -> str:
        name, *others = set(self.nulls_.values())
        return "mixed" if others else name

    @property
    def dispersion_(self) -> Floats | None:
        known = {used[0]: null.dispersion for used, null in self._nulls().items() if isinstance(null, ConditionalNull)}
        return np.array([known.get(marker, np.nan) for marker in range(len(self.markers_))]) if known else None

    @property
    def level_share_(self) -> dict[str, float]:
        is_level = [not isinstance(part.test, RiseTest) for part in self.model_.tests]
        return dict(zip(("test", "monitor"), (self.model_.shares @ is_level).round(12).tolist(), strict=True))

    @property
    def n_references_(self) -> int:
        return min(len(part.calibration.final.scores) for part in self.model_.tests if isinstance(part.test, RiseTest))

    @property
    def labelled_(self) -> bool:
        return self.model_.labelled

    @property
    def n_looks_(self) -> int | None:
        return max((plan.n_looks for plan in self._plans() if plan.n_looks), default=None)

    @property
    def planned_share_(self) -> float | None:
        return max((round(1 / (1 + plan.pace), 12) for plan in self._plans() if plan.n_looks), default=None)

    @property
    def reads_baseline_(self) -> bool:
        return self.model_.looks.reads_baseline

    def pvalues(self, X: Any) -> pd.DataFrame:
        """Return each coefficient's own p-value under the null distribution, before correction and calibration."""
        cohort = self._cohort(X)
        log_p = by_coefficient(self.model_, cohort.draws, RiseTest.log_p)
        return pd.DataFrame(np.exp(log_p), index=cohort.index, columns=self.coefficients_)

    def test(self, X: Any) -> pd.DataFrame:
        """Return the full result for each patient.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes

        Returns
        -------
        DataFrame
            ``n_draws``; each coefficient's value on the scale of the null, as ``S(12)``, and its own p-value, as
            ``p(12)``; ``p_adjusted``, the calibrated p-value of the patient; ``call``, which is "malignant",
            "not flagged" or, if no values at these visits could have reached alpha, "untestable"; and its ``reason``.
            ``detectable_level`` is a last level that would be flagged about four times in five, and
            ``detectable_rise`` is its ratio to the mean of the earlier draws. They are NaN under the permutation and
            Skellam nulls. ``beyond_plan`` is as in `monitor`.
        """
        cohort = self._cohort(X)
        return call_table(self.model_, cohort, check_probability("alpha", self.alpha))

    def monitor(self, X: Any) -> pd.DataFrame:
        """Test each patient after every draw, with `alpha` holding over their whole follow-up.

        Each draw after time zero is a look. Its score is ranked among the highest that each reference series reached.
        The planned looks share one threshold, and any more have stricter ones. All are fixed in `fit`, so later draws
        never change an alarm.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes

        Returns
        -------
        DataFrame
            ``n_draws``; ``alarm_time`` and ``alarm_draw`` (counted from 1) of the first alarm, missing for none;
            ``testable``, which says whether any look could have raised one; the alarm's ``reason``; ``p_adjusted``,
            the least `alpha` at which there would have been an alarm by now; and ``beyond_plan``, which marks the
            patients who have had more looks than were planned.
        """
        cohort = self._cohort(X)
        return monitoring_table(self.model_, cohort, check_probability("alpha", self.alpha))

    def discoveries(self, X: Any, *, fdr: float = 0.05, method: str = "bh") -> pd.DataFrame:
        """Flag patients so that the expected share of false alarms among those flagged is at most `fdr`.

        Unlike every other method, this makes a patient's result depend on the rest of X.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes
        fdr : float
        method : {"bh", "by"}

        Returns
        -------
        DataFrame
            ``p_adjusted`` within the patient, ``q_value`` across the cohort, and ``discovery``.
        """
        check_probability("fdr", fdr)
        check_choice("method", method, ("bh", "by"))
        cohort = self._cohort(X)
        log_p = self.model_.combine(self.model_.log_p(cohort.draws))
        q_values = np.exp(adjust(log_p, method))
        columns = {"p_adjusted": np.exp(log_p), "q_value": q_values, "discovery": q_values <= fdr * (1 + 1e-12)}
        return pd.DataFrame(columns, index=cohort.index)

    def _settings(self, labelled: bool) -> Settings:
        check_probability("alpha", self.alpha)
        check_choice("null", self.null, NULLS)
        check_choice("correction", self.correction, CORRECTIONS)
        check_integer("n_simulations", self.n_simulations, 19, MAX_SIMULATIONS)
        windows = tuple(check_integer("each of windows", size, 2) for size in np.ravel(np.array(self.windows, object)))
        dispersion = None
        if self.dispersion != "auto":
            dispersion = check_number("dispersion", self.dispersion, 0, MAX_DISPERSION)
            if self.null not in ("auto", "conditional"):
                raise ValueError(f"dispersion belongs to null='conditional', but null is {self.null!r}.")
        can_test_level = labelled and self.null != "skellam"
        if self.basepoint != "auto":
            check_flags(basepoint=self.basepoint)
            if self.basepoint and not can_test_level:
                raise ValueError(
                    "basepoint=True sets the level against benign patients, so it needs y, and a null other than "
                    "'skellam'. Use basepoint='auto' to test the rise alone."
                )
        simulation = Simulation(self.n_simulations, int(make_rng(self.random_state).integers(2**32)))
        null = NullSettings(self.null, dispersion, simulation)
        tests_level = can_test_level and bool(self.basepoint)
        return Settings(self.coefficients, null, windows, self.correction, tests_level, read_n_looks(self.n_looks))

    def _plans(self) -> list[Spending]:
        return [part.calibration.spending for part in self.model_.tests]

    def _nulls(self) -> dict[tuple[int, ...], Null]:
        return {part.markers: part.test.null for part in self.model_.tests if isinstance(part.test, RiseTest)}

    def _learns_scale(self) -> bool:
        return self.n_references_ > 0 or any(self.level_share_.values())

    def _checked(self, cohort: Cohort) -> Cohort:
        cohort.require_non_negative(type(self).__name__)
        if self.null in ("skellam", "conditional") or self.dispersion != "auto":
            require_counts(cohort, "skellam" if self.null == "skellam" else "conditional")
        return cohort

    def _cohort(self, X: Any) -> Cohort:
        return self._as_read(self._check_input(X))

    def _as_read(self, cohort: Cohort) -> Cohort:
        return replace(cohort, draws=self.model_.looks.read(self._checked(cohort).draws))

    def _margin(self, X: Any) -> Floats:
        draws = self._cohort(X).draws
        margins = margin(self.model_.combine(self.model_.log_p(draws)), check_probability("alpha", self.alpha))
        return np.copysign(np.log1p(np.abs(margins)), margins)  # a margin in the thousands would swamp any calibration
