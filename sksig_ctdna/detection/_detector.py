"""The classifier that flags malignant dynamics."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from .._core.estimator import all_or_nothing
from .._core.parameters import check_choice, check_flags, check_integer, check_number, check_probability, make_rng
from .._core.types import Floats, Seed
from ..cohort import Classes, Cohort, SeriesClassifier, read_labels_of
from ..stats import CORRECTIONS, adjust
from ._coefficients import parse_coefficients
from ._law_choice import LAWS, LawChoice
from ._laws.base import require_counts
from ._laws.conditional import ConditionalLaw
from ._monitoring import first_alarms

MAX_SIMULATIONS = 1_000_000
_CALLS = np.array(["untestable", "benign", "malignant"], dtype=object)


class SkellamNullDetector(SeriesClassifier):
    """Flag patients whose level is rising, with a false-alarm rate of at most `alpha`.

    Signature coefficients of each patient's path are tested against the hypothesis "steady or falling", and the
    tests are corrected within the patient. A patient's result never depends on the others in the same call.
    `decision_function` grows with the evidence for ``classes_[1]``, and is zero at an adjusted p-value of `alpha`.

    Parameters
    ----------
    alpha : float
        The false-alarm rate.
    coefficients : sequence of str
        ``"levy"``, or words in the letters 1 (time) and 2 (the marker). With several markers these are tested on
        each in turn, unless a word has a higher letter: then 2, 3, ... are the first, second, ... marker.
    null : {"auto", "conditional", "conformal", "pooled", "permutation", "skellam"}
        The null law. ``"auto"`` takes the conditional law for counts, and conformal p-values or a pooled variance
        for other values; it permutes if there is too little data for those. ``"skellam"`` is the published
        algorithm, which does not hold `alpha` on real assays.
    dispersion : "auto" or float
        For the conditional law: a count of mean m has variance m + dispersion × m². 0 means Poisson.
    correction : {"bh", "by", "holm", "bonferroni"}
        Across the coefficients of one patient.
    basepoint : bool
        Let a high level count as well as a rise. It needs benign patients in `fit`.
    pos_label : label, optional
        The malignant label. By default it is the larger of two numbers; text labels need it.
    n_simulations : int
        For permutations, and for words that are not linear in the levels.
    random_state : int, RandomState, Generator or None
        For those simulations.

    Attributes
    ----------
    null_ : str
        The name of the law in use.
    classes_ : array of shape (2,)
        Sorted. They are 0 and 1 without y.
    coefficients_ : list of str
    dispersion_ : array of shape (markers,), or None under any law but the conditional one
        NaN for a marker too sparse to learn from, which is tested by permutation.
    markers_ : tuple of str

    Examples
    --------
    >>> import numpy as np, sksig_ctdna as sg
    >>> steady = np.random.default_rng(0).poisson(50, (200, 5))
    >>> detector = sg.SkellamNullDetector().fit(steady)
    >>> detector.test([[48, 55, 50, 47, 52], [48, 55, 50, 70, 110]])["call"].tolist()
    ['benign', 'malignant']
    """

    def __init__(
        self,
        *,
        alpha: float = 0.05,
        coefficients: Sequence[str] = ("2", "12", "21", "levy"),
        null: str = "auto",
        dispersion: str | float = "auto",
        correction: str = "bh",
        basepoint: bool = False,
        pos_label: Any = None,
        n_simulations: int = 9999,
        random_state: Seed = 0,
    ) -> None:
        self.alpha = alpha
        self.coefficients = coefficients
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
        """Learn the noise of the assay.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes
        y : array-like of two labels, optional
            Only says which patients are benign. All of them may be.

        Returns
        -------
        self
        """
        alpha = check_probability("alpha", self.alpha)
        check_choice("null", self.null, LAWS)
        check_choice("correction", self.correction, CORRECTIONS)
        check_flags(basepoint=self.basepoint)
        check_integer("n_simulations", self.n_simulations, 19, MAX_SIMULATIONS)
        dispersion = None if self.dispersion == "auto" else check_number("dispersion", self.dispersion, 0, 100)

        cohort = self._learn_input(X)
        self._classes, benign = Classes(np.array([0, 1]), malignant=int(self.pos_label != 0)), None
        if y is not None:
            self._classes, malignant = read_labels_of(cohort, y, self.pos_label)
            benign = ~malignant
        cohort.require_non_negative(type(self).__name__)
        if self.null in ("skellam", "conditional") or dispersion is not None:
            require_counts(cohort, "skellam" if self.null == "skellam" else "conditional")
        names, groups = parse_coefficients(self.coefficients, self.markers_, self.basepoint)
        seed = int(make_rng(self.random_state).integers(2**32))
        settings = alpha, self.correction, dispersion, self.n_simulations, seed
        self._test = LawChoice(cohort.draws, benign, names, groups, *settings).fit(self.null)

        self.classes_ = self._classes.labels
        self.coefficients_ = names
        self.null_ = self._test.law.name
        self.dispersion_ = law.dispersions.single if isinstance(law := self._test.law, ConditionalLaw) else None
        return self

    def pvalues(self, X: Any) -> pd.DataFrame:
        """Return the raw p-values, a row per patient and a column per coefficient."""
        cohort = self._cohort(X)
        return pd.DataFrame(np.exp(self._test.log_p(cohort.draws)), index=cohort.index, columns=self.coefficients_)

    def test(self, X: Any) -> pd.DataFrame:
        """Return the full result for each patient.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes

        Returns
        -------
        DataFrame
            ``n_draws``; each coefficient's value on the scale of the law, as ``S(12)``, and raw p-value, as
            ``p(12)``; ``p_adjusted``; and ``call``, which is "malignant", "benign" or, if no values at these
            visits could have reached alpha, "untestable".
        """
        cohort, alpha = self._cohort(X), check_probability("alpha", self.alpha)
        test, draws = self._test, cohort.draws
        log_p = test.log_p(draws)
        columns: dict[str, Any] = {"n_draws": draws.lengths}
        for prefix, table in (("S", test.values(draws)), ("p", np.exp(log_p))):
            columns |= {f"{prefix}({name})": column for name, column in zip(test.names, table.T, strict=True)}
        calls = np.where(test.margin(log_p, alpha) > 0, 2, test.testable(draws, alpha))
        columns |= {"p_adjusted": np.exp(test.combine(log_p)), "call": _CALLS[calls]}
        return pd.DataFrame(columns, index=cohort.index)

    def monitor(self, X: Any) -> pd.DataFrame:
        """Test each patient after every draw, with `alpha` holding over their whole follow-up.

        The first k looks share k / (k + 4) of alpha, however many follow, so later draws never change an alarm.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes

        Returns
        -------
        DataFrame
            ``n_draws``; ``alarm_time`` and ``alarm_draw`` (counted from 1) of the first alarm, missing for none;
            and ``testable``, which says whether any look could have raised one.
        """
        cohort = self._cohort(X)
        draws = cohort.draws
        alarms, testable = first_alarms(self._test, draws, check_probability("alpha", self.alpha))
        times = np.where(alarms > 0, draws.times[draws.offsets[:-1] + alarms - 1], np.nan)
        columns = {
            "n_draws": draws.lengths,
            "alarm_time": draws.shown(times),
            "alarm_draw": pd.arrays.IntegerArray(alarms, alarms == 0),
            "testable": testable,
        }
        return pd.DataFrame(columns, index=cohort.index)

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
        log_p = self._test.combine(self._test.log_p(cohort.draws))
        q_values = np.exp(adjust(log_p, method))
        columns = {"p_adjusted": np.exp(log_p), "q_value": q_values, "discovery": q_values <= fdr * (1 + 1e-12)}
        return pd.DataFrame(columns, index=cohort.index)

    def _cohort(self, X: Any) -> Cohort:
        cohort = self._check_input(X)
        self._test.law.check(cohort)
        return cohort

    def _margin(self, X: Any) -> Floats:
        draws = self._cohort(X).draws
        margin = self._test.margin(self._test.log_p(draws), check_probability("alpha", self.alpha))
        return np.copysign(np.log1p(np.abs(margin)), margin)  # a margin in the thousands would swamp any calibration
