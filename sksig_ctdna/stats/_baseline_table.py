"""The first table of a paper: the patients' characteristics, by group."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, gammaln

from .._core.types import Bools, Floats, Ints
from ..cohort import check_same_patients, index_of
from ._groups import check_few_groups, read_groups
from ._variables import Variable, as_frame, read_variable

# Cochran's rule: with fewer patients expected in a cell, Pearson's statistic is not chi-squared.
_FEWEST_EXPECTED = 5
# These put a p-value of 0.05 within 0.003 of the exact one, 19 times in 20.
_RANDOM_TABLES = 20_000


def baseline_table(X: Any, groups: Any = None) -> pd.DataFrame:
    """Describe the patients, in all and by group, ready to print.

    Numbers are given as their median and quartiles, and compared by the Kruskal-Wallis test. Categories, and numbers
    with only two values, are given as patients and a percentage of those whose value is known. They are compared by
    Pearson's chi-squared test or, if fewer than 5 patients are expected in a cell, by Fisher's exact test. For a table
    larger than 2 × 2, Fisher's p-value is estimated from 20,000 random tables, with a fixed seed.

    Parameters
    ----------
    X : DataFrame or Series
        Numbers, booleans, text or categories.
    groups : array-like, optional
        Each patient's group, such as their marker status. Patients with none get a column, and enter no test.

    Returns
    -------
    DataFrame
        Indexed by ``variable`` and ``level``, with a row of patients first and a ``missing`` row wherever there are
        any. The column ``all`` and those of the groups hold text. With groups, each variable's first row has its
        ``pvalue`` and the name of its ``test``.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> sg.stats.baseline_table(X[["age"]], X["sex"]).loc["age", ["f", "m"]].to_numpy().tolist()
    [['48.9 (41.4 to 56.3)', '54.6 (49 to 66.2)']]
    """
    table = as_frame(X)
    everyone = np.ones(len(table), bool)
    codes: Ints = np.zeros(len(table), np.int64)
    columns, members = ["all"], [everyone]
    if groups is not None:
        check_same_patients(index_of(X), groups, "X", "groups")
        codes, labels = read_groups("groups", groups, range(len(table)), allow_missing=True)
        check_few_groups("groups", labels)
        for code in [*range(len(labels)), *([-1] if codes.min() < 0 else [])]:
            columns.append("no group" if code < 0 else str(labels[code]))
            members.append(codes == code)

    index, rows = [("patients", "")], [[*(f"{patients.sum():,}" for patients in members), np.nan, ""]]
    for _, column in table.items():
        variable = _two_numbers_as_levels(read_variable(column), is_boolean=column.dtype.kind == "b")
        test = _compare(variable, codes)
        for level, cells in _describe(variable, members):
            index.append((variable.name, level))
            rows.append([*cells, *test])
            test = np.nan, ""
    result = pd.DataFrame(
        rows, pd.MultiIndex.from_tuples(index, names=["variable", "level"]), [*columns, "pvalue", "test"]
    )
    return result.iloc[:, :-2] if groups is None else result


def _two_numbers_as_levels(variable: Variable, is_boolean: bool) -> Variable:
    known = ~np.isnan(variable.values)
    if variable.levels is not None or len(distinct := np.unique(variable.values[known])) > 2:
        return variable
    levels = tuple(("yes" if value else "no") if is_boolean else f"{value:.15g}" for value in distinct)
    return Variable(variable.name, np.where(known, np.searchsorted(distinct, variable.values), np.nan), levels)


def _describe(variable: Variable, members: list[Bools]) -> Iterator[tuple[str, list[str]]]:
    """Yield each row's level, and its text in each column."""
    missing = np.isnan(variable.values)
    known = [variable.values[patients & ~missing] for patients in members]
    if variable.levels is None:
        yield "median (quartiles)", [_quartiles(values) if len(values) else "" for values in known]
    else:
        for code in np.unique(known[0]):
            cells = [
                f"{np.sum(values == code):,} ({np.mean(values == code):.0%})" if len(values) else "" for values in known
            ]
            yield variable.levels[int(code)], cells
    if missing.any():
        yield "missing", [f"{np.sum(patients & missing):,}" for patients in members]


def _quartiles(values: Floats) -> str:
    def short(number: float) -> str:
        """Round to three digits, or to a whole number if it has more."""
        digits = max(3, len(f"{abs(number):.0f}"))
        return np.format_float_positional(number, digits, fractional=False, trim="-")

    return "{} ({} to {})".format(*map(short, np.quantile(values, [0.5, 0.25, 0.75])))


def _compare(variable: Variable, codes: Ints) -> tuple[float, str]:
    """Return the p-value for a difference between the groups, and the name of the test."""
    from scipy import stats

    known = ~np.isnan(variable.values) & (codes >= 0)
    values, codes = variable.values[known], codes[known]
    if min(len(np.unique(values)), len(np.unique(codes))) < 2:
        return np.nan, ""
    if variable.levels is None:
        return stats.kruskal(*(values[codes == code] for code in np.unique(codes))).pvalue, "Kruskal-Wallis"
    counts = stats.contingency.crosstab(values, codes).count
    expected = stats.contingency.expected_freq(counts)
    if expected.min() >= _FEWEST_EXPECTED:
        df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
        return chdtrc(df, np.sum((counts - expected) ** 2 / expected)), "chi-squared"
    if counts.shape == (2, 2):
        return stats.fisher_exact(counts).pvalue, "Fisher"
    # Given the margins, a table is the less likely the larger the product of its cells' factorials.
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0).rvs(_RANDOM_TABLES)
    as_unlikely = gammaln(tables + 1).sum(axis=(1, 2)) >= gammaln(counts + 1).sum() - 1e-7
    return (1 + as_unlikely.sum()) / (1 + _RANDOM_TABLES), "Fisher"
