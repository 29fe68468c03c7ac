"""Each patient's first alarm, by methods that were fitted to other patients."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._core.messages import argument
from .._core.parameters import make_rng
from .._core.types import Bools, Floats, Ints, Seed
from .._core.wrappers import is_frozen, steps_of
from ..cohort import Draws, FollowUp, as_pandas, check_same_length, check_same_patients, follow_up, index_of, show_some
from ._folds import Fold, in_folds, is_prefit, make_folds
from ._no_marker import without_marker
from .baselines import AnyPositiveRule, EmpiricalBayesRule, ThresholdRule
from .metrics import final_step, own_setting

#: The columns that describe the patient. The others belong to the methods.
PATIENT_COLUMNS = "event", "duration", "resolved_until", "repeat"
# Beside a locked detector, the simple rules have only this cohort to learn from.
_FOLDS_BESIDE_LOCKED = 5


def cross_validated_alarms(
    detector: Any,
    X: Any,
    y: Any,
    *,
    event_of_interest: int = 1,
    horizon: Any = "auto",
    baselines: Mapping[str, Any] | None = None,
    detected_above: float | Mapping[str, float] = 0,
    cv: Any = 5,
    groups: Any = None,
    n_repeats: int = 1,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the patients behind `surveillance_table`, whose parameters it shares.

    Returns
    -------
    DataFrame
        A row for each patient in each ``repeat``, counted from 0: ``event`` (1 or 0), ``duration``, and
        ``resolved_until``, the time of the last resolved draw. Then each method's time of first alarm. Then, for
        each method that has a false-alarm rate, a column such as ``margin(detector)``: log(alpha / p) for the
        smallest p-value at a resolved draw.
    """
    X, rng = as_pandas(X), make_rng(random_state)
    followed = follow_up(X, y, event_of_interest, 0, horizon)
    left_out = followed.warn_of(["competing event", "no draw in follow-up"])
    fewest = _check_patients(X, followed, event_of_interest)
    folds = _folds(followed, cv, n_repeats, groups, rng)

    own, is_locked = followed, is_prefit(cv) or is_frozen(detector)
    if is_locked and getattr(steps_of(detector)[-1], "reads_baseline_", False):
        own = follow_up(X, y, event_of_interest, None, followed.horizon)
    runs = {"detector": (detector, own, folds)}
    if baselines is None:
        rule_folds = _folds(followed, min(_FOLDS_BESIDE_LOCKED, fewest), 1, None, rng) if is_prefit(cv) else folds
        rules = _simple_rules(detector, followed.draws, detected_above)
        runs |= {name: (rule, followed, rule_folds) for name, rule in rules.items()}
        no_marker = without_marker(detector, random_state=int(rng.integers(2**31)))
        if is_prefit(cv):  # one pool of levels to pick from, whichever draws are monitored
            no_marker[0].fit(_input_of(detector, X, followed.as_series(followed.draws)).iloc[folds[0].test])
        runs["no marker"] = no_marker, followed, folds
    elif clashes := [name for name in baselines if name in (*PATIENT_COLUMNS, "detector") or "margin(" in str(name)]:
        raise ValueError(f"baselines cannot be named {show_some(clashes)}.")
    else:
        runs |= {name: (method, followed, folds) for name, method in baselines.items()}

    results = {name: _held_out_alarms(X, *run, n_jobs) for name, run in runs.items()}
    times = {name: result[:, 0] for name, result in results.items()}
    margins = {f"margin({name})": result[:, 1] for name, result in results.items() if np.isfinite(result[:, 1]).any()}
    table = _patients(followed, len(times["detector"]))
    table = pd.concat([table, pd.DataFrame(times | margins, table.index)], axis=1)
    table.attrs = {"left_out": left_out, "horizon": followed.horizon, "prefit": is_locked}
    return table


def _check_patients(X: Any, followed: FollowUp, event_of_interest: int) -> int:
    """Return the number of patients with the event or without it, whichever is less."""
    ids = index_of(X)
    if ids is not None and ids.has_duplicates and ids.nlevels == followed.index.nlevels:
        raise ValueError(f"X lists patient {show_some(ids[ids.duplicated()])} more than once.")
    is_case = followed.is_case[followed.resolved.lengths > 0]
    if not 2 <= is_case.sum() <= len(is_case) - 2:
        raise ValueError(
            "A surveillance table needs at least two patients with the event, "
            + argument("event_of_interest", event_of_interest)
            + f", and two without, but {is_case.sum():,} of {len(is_case):,} have it."
        )
    return int(min(is_case.sum(), len(is_case) - is_case.sum()))


def _folds(followed: FollowUp, cv: Any, n_repeats: int, groups: Any, rng: np.random.Generator) -> list[Fold]:
    """Split the patients that `before_event` keeps. The others train nothing, and join each repeat's last fold."""
    kept = np.flatnonzero(followed.resolved.lengths)
    if (groups := as_pandas(groups)) is not None:
        check_same_length(len(followed.index), len(groups), "X", "groups")
        check_same_patients(followed.index, groups, "X", "groups")
        groups = np.asarray(groups)[kept]
    labels = followed.is_case[kept].astype(np.int64)
    splits = make_folds(followed.as_series(followed.resolved).iloc[kept], labels, cv, n_repeats, groups, rng)
    unresolved, waiting, folds = np.flatnonzero(followed.left_out["only unresolved draws"]), set[int](), []
    for train, test in splits:
        if not (waiting := waiting or set(range(len(kept)))).issuperset(test.tolist()):
            break
        waiting.difference_update(test.tolist())
        tested = kept[test] if waiting else np.append(kept[test], unresolved)
        folds.append(Fold(None if train is None else kept[train], tested))
    if waiting or not folds:
        raise ValueError(
            f"cv must hold out each of the {len(kept):,} patients that before_event keeps exactly once in each repeat."
        )
    return folds


def _simple_rules(detector: Any, draws: Draws, detected_above: float | Mapping[str, float]) -> dict[str, Any]:
    limits = detected_above if isinstance(detected_above, Mapping) else dict.fromkeys(draws.markers, detected_above)
    if unknown := [marker for marker in limits if marker not in draws.markers]:
        raise ValueError(f"detected_above names {show_some(unknown)}, but the markers are {show_some(draws.markers)}.")
    alpha, n_looks = own_setting(detector, "alpha", None, 0.05), own_setting(detector, "n_looks", None, "auto")
    rules = dict[str, Any]()
    for place, marker in enumerate(draws.markers):
        which, limit = f" ({marker})" if len(draws.markers) > 1 else "", limits.get(marker, 0)
        if limit or not draws.select([place]).is_positive().all():
            rules[f"any positive draw{which}"] = AnyPositiveRule(detected_above=limit, marker=marker)
        rules[f"level threshold{which}"] = ThresholdRule(alpha=alpha, n_looks=n_looks, marker=marker)
        rules[f"empirical Bayes{which}"] = EmpiricalBayesRule(alpha=alpha, n_looks=n_looks, marker=marker)
    return rules


def _held_out_alarms(X: Any, method: Any, followed: FollowUp, folds: list[Fold], n_jobs: int | None) -> Floats:
    """Return the time of the first alarm and the margin, for the patients in their order, one repeat after another."""
    if not hasattr(steps_of(method)[-1], "monitor"):
        raise TypeError(f"{method!r} has no monitor method, so it cannot raise alarms.")
    default_labels = {name: None for name in method.get_params() if name.endswith("pos_label")}
    if default_labels and folds[0].train is not None:  # the labels are 0 and 1 here, whatever the user's own are
        method = clone(method).set_params(**default_labels)
    whole, resolved = (_input_of(method, X, followed.as_series(draws)) for draws in (followed.draws, followed.resolved))
    measure = partial(_monitor, whole, resolved, followed.resolved.lengths > 0)
    held_out = in_folds(method, resolved, followed.is_case.astype(np.int64), folds, measure, n_jobs)
    tested = np.concatenate([fold.test for fold in folds])
    repeats = np.arange(len(tested)) // len(np.unique(tested))
    results: Floats = np.vstack([fold.result for fold in held_out])[np.lexsort((tested, repeats))]
    return results


def _input_of(method: Any, X: Any, series: pd.Series) -> Any:
    """A pipeline that picks its column from a frame gets the frame, with the cut series in place of the whole."""
    picks_columns = any(hasattr(step, "transformers") or hasattr(step, "parts") for step in steps_of(method))
    if not (picks_columns and series.name in getattr(X, "columns", ())):
        return series
    frame = X.copy()
    frame[series.name] = series.array
    return frame


def _monitor(whole: Any, resolved: Any, has_resolved: Bools, fitted: Any, test: Ints) -> Floats:
    last_step, series = final_step(fitted, whole.iloc[test])
    alarms, margins = last_step.monitor(series), np.full(len(test), np.nan)
    if "p_adjusted" in alarms:
        known = has_resolved[test]
        p = last_step.monitor(final_step(fitted, resolved.iloc[test[known]])[1])["p_adjusted"].to_numpy()
        margins[known] = np.log(last_step.alpha / np.maximum(p, np.finfo(float).tiny))
    return np.column_stack([alarms["alarm_time"].to_numpy(float), margins])


def _patients(followed: FollowUp, n_rows: int) -> pd.DataFrame:
    """Return the columns that describe the monitored patients, repeated to fill so many rows."""
    monitored, resolved = np.flatnonzero(followed.draws.lengths), followed.resolved
    rows, repeats = np.resize(monitored, n_rows), np.arange(n_rows) // len(monitored)
    last_resolved = np.where(resolved.lengths > 0, resolved.times[resolved.offsets[1:] - 1], np.nan)
    columns = followed.is_case[rows].astype(np.int64), followed.duration[rows], last_resolved[rows], repeats
    return pd.DataFrame(dict(zip(PATIENT_COLUMNS, columns, strict=True)), followed.index[rows])
