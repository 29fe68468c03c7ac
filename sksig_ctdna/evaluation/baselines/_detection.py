"""A ready set of classifiers for `compare`."""

from typing import Any

from ...signature import SignatureTransformer
from ._rules import EmpiricalBayesRule, ThresholdRule
from ._summaries import SummaryTransformer
from ._time_series_forest import TimeSeriesForest


def detection_baselines(*, alpha: float = 0.05, marker: str | None = None, pos_label: Any = None) -> dict[str, Any]:
    """Return nine classifiers that take the same X as `SkellamNullDetector`.

    Four are simple rules with a threshold at `alpha`. The other five are learners, whose own calls are made at a
    probability of one half: compare those by AUC, or by sensitivity at a specificity.

    Parameters
    ----------
    alpha : float
    marker : str, optional
        The marker that the simple rules read. It must be given if there are several.
    pos_label : label, optional

    Returns
    -------
    dict of estimators, by name

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> list(sg.evaluation.detection_baselines())[:4]
    ['last value', 'maximum', 'slope', 'empirical Bayes']
    """
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    shared = {"alpha": alpha, "marker": marker, "pos_label": pos_label}
    baselines: dict[str, Any] = {
        "last value": ThresholdRule("last", **shared),
        "maximum": ThresholdRule("maximum", **shared),
        "slope": ThresholdRule("slope", **shared),
        "empirical Bayes": EmpiricalBayesRule(**shared),
    }
    for name in ("summaries", "signatures"):
        baselines[f"logistic on {name}"] = make_pipeline(
            _features(name), SimpleImputer(add_indicator=True), StandardScaler(), LogisticRegression(max_iter=1000)
        )
        boosting = HistGradientBoostingClassifier(learning_rate=0.05, max_depth=3, min_samples_leaf=10, random_state=0)
        baselines[f"boosting on {name}"] = make_pipeline(_features(name), boosting)
    return baselines | {"time-series forest": TimeSeriesForest()}


def _features(name: str) -> Any:
    return SummaryTransformer() if name == "summaries" else SignatureTransformer(3, basepoint=True, log=True)
