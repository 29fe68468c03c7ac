"""Slow, obvious twins of the fast kernels, written straight from the definitions."""

import itertools
import math

import numpy as np
from scipy import stats


def tensor_product(a, b):
    """Multiply two truncated series, each a list of tensors from level 0 up."""
    return [sum(np.multiply.outer(a[i], b[k - i]) for i in range(k + 1)) for k in range(len(a))]


def signature(path, depth):
    total = [np.array(1.0)] + [np.zeros((path.shape[1],) * k) for k in range(1, depth + 1)]
    for step in np.diff(path, axis=0):
        segment = [np.array(1.0)]
        for k in range(1, depth + 1):
            segment.append(np.multiply.outer(segment[-1], step) / k)
        total = tensor_product(total, segment)
    return total


def flatten(levels):
    return np.concatenate([level.ravel() for level in levels[1:]])


def coefficient(word, days, levels):
    days = np.asarray(days, float)
    terms = signature(np.c_[(days - days[0]) / np.ptp(days), levels], 2 if word == "levy" else len(word))[-1]
    return (terms[0, 1] - terms[1, 0]) / 2 if word == "levy" else terms[tuple(int(letter) - 1 for letter in word)]


def weights(word, days):
    return np.array([coefficient(word, days, unit) for unit in np.eye(len(days))])


def conditional_pvalue(word, days, counts, exposure, dispersion):
    """Add up the chance of every way to share out the total that gives at least the observed coefficient."""
    total, slopes = sum(counts), weights(word, days) / exposure
    ways = np.array(
        [np.bincount(c, minlength=len(days)) for c in itertools.combinations_with_replacement(range(len(days)), total)]
    )
    means = total * exposure / exposure.sum()
    null = stats.nbinom(1 / dispersion, 1 / (1 + dispersion * means)) if dispersion else stats.poisson(means)
    chances = null.pmf(ways).prod(axis=1)
    return chances[ways @ slopes >= counts @ slopes - 1e-10].sum() / chances.sum()


def ties(m, n):
    return 1 - (m - 1) / (n - 1) if m > 1 else 1


def ratio(a, b):
    return np.divide(a, b, out=np.zeros(np.broadcast(a, b).shape), where=np.asarray(b) != 0)


def life_table(y, times):
    event, at = y["event"], y["duration"] == times[:, None]
    at_risk, d, o = (y["duration"] >= times[:, None]).sum(1), (at & (event == 1)).sum(1), (at & (event > 1)).sum(1)
    survival = np.cumprod(1 - ratio(d + o, at_risk))
    before = np.r_[1, survival[:-1]]
    return at_risk, d, o, survival, before, np.cumsum(ratio(before * d, at_risk))


def incidence(y, time):
    times = np.unique(y["duration"])
    at_risk, d, o, survival, before, F = life_table(y, times)
    estimate, variance = np.r_[0, F[times <= time]][-1], 0
    for s in np.flatnonzero(times <= time):
        b, n = ratio(estimate - F[s], survival[s]), at_risk[s]
        variance += (before[s] / n) ** 2 * (ties(d[s], n) * d[s] * (1 - b) ** 2 + ties(o[s], n) * o[s] * b**2)
    return estimate, variance


def gray_statistic(y, group, strata, rho):
    labels = np.unique(group)
    K = len(labels)
    z, V = np.zeros(K), np.zeros((K, K))
    for stratum in np.unique(strata):
        times = np.unique(y["duration"][(strata == stratum) & (y["event"] > 0)])
        tables = [life_table(y[(strata == stratum) & (group == label)], times) for label in labels]
        Y, d, o, S, S_before, F = (np.column_stack(columns) for columns in zip(*tables, strict=True))
        h, D = ratio(Y, S_before), d.sum(1)
        H, R = h.sum(1), h * (1 - np.vstack([np.zeros(K), F[:-1]]))
        P = np.cumsum(D / H)
        P_before = P - D / H
        L = (1 - P_before) ** rho
        z += (L[:, None] * (d - (D / R.sum(1))[:, None] * R)).sum(0)
        a = L[:, None, None] * h[:, :, None] * (np.eye(K) - (h / H[:, None])[:, None, :])
        steps = a * ratio(D, H * (1 - P_before))[:, None, None]
        for t, k in itertools.product(range(len(times)), range(K)):
            if h[t, k]:
                c, q = steps[t + 1 :, :, k].sum(0), ratio(1 - P[t], S[t, k])
                u, v = a[t, :, k] + (1 - q) * c, q * c
                V += np.outer(u, u) * ties(D[t], H[t] * S_before[t, k]) * D[t] / (H[t] * h[t, k])
                V += np.outer(v, v) * ties(o[t, k], Y[t, k]) * o[t, k] / h[t, k] ** 2
    return z[:-1] @ np.linalg.solve(V[:-1, :-1], z[:-1])


def uncensored(y, time, *, before):
    """Kaplan-Meier of censoring, with events first at a tie."""
    chance, event, duration = 1.0, y["event"], y["duration"]
    for t in np.unique(duration[(event == 0) & ((duration < time) if before else (duration <= time))]):
        censored = np.sum((duration == t) & (event == 0))
        chance *= 1 - censored / (censored + np.sum(duration > t))
    return chance


def concordance(y, risk, horizon, weighted):
    event, time, agreeing, compared = y["event"], y["duration"], 0, 0
    G = [uncensored(y, t, before=True) if weighted else 1 for t in time]
    for i, j in itertools.permutations(range(len(y)), 2):
        if event[i] != 1 or time[i] > horizon:
            continue
        if time[j] > time[i] or (time[j] == time[i] and event[j] == 0):
            weight = 1 / G[i] ** 2
        else:
            weight = (event[j] > 1) / (G[i] * G[j])
        agreeing, compared = agreeing + weight * (np.sign(risk[i] - risk[j]) + 1) / 2, compared + weight
    return agreeing / compared


def conditions(table):
    """The patients who meet each bound or excluded value, and who have each value that is sometimes missing."""
    found = []
    for _, column in table.items():
        known, values = column.notna(), sorted(column.dropna().unique())
        found += [] if known.all() else [known]
        if column.dtype.kind in "if":
            found += [side for value in values[:-1] for side in (column <= value, column > value)]
        else:
            found += [known & (column != value) for value in values]
    return [frozenset(np.flatnonzero(met)) for met in found]


def shortest_conjunctions(table, most=math.inf):
    """By set of patients, the fewest conditions that select it."""
    lengths, length, met = {frozenset(range(len(table))): 0}, 0, conditions(table)
    while length < most and (new := {s & c for s in lengths for c in met} - set(lengths) - {frozenset()}):
        length += 1
        lengths |= dict.fromkeys(new, length)
    return lengths


def birth_death_shedding(rng, cells, birth, death, shedding, clearance, days):
    """Simulate every division, death and clearance. Return the cells and the fragments at the end."""
    time, fragments = 0.0, 0
    while (rate := cells * (birth + death) + fragments * clearance) and (
        time := time + rng.exponential(1 / rate)
    ) < days:
        pick = rng.random() * rate
        if pick < cells * birth:
            cells += 1
        elif pick < cells * (birth + death):
            cells, fragments = cells - 1, fragments + (rng.random() < shedding)
        else:
            fragments -= 1
    return cells, fragments
