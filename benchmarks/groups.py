"""How often each procedure finds risk groups in pure noise."""

import numpy as np

import sksig_ctdna as sg

from .measure import print_table

N_COHORTS = 400
PROCEDURES = {
    "Printed": {
        "max_conditions": None,
        "generate_from": "events",
        "preselection": ["difference", "entropy", "standardised"],
        "max_preselected": 18,
        "correction": "preselected_bonferroni",
        "drop_subsumed": True,
        "combine": "union",
        "n_bins": 3,
    },
    "Default, 99 permutations": {"n_permutations": 99},
    "Split": {"correction": "split", "n_bins": 4},
}


def plain(seed, n=1060):
    return sg.datasets.make_competing_risks(n, hazard_ratios=(1, 1), random_state=seed)


def one_short_site(seed):
    X, _ = plain(seed)
    rng, n = np.random.default_rng([seed, 1]), len(X)
    follow_up = rng.uniform(3, 10, n) * np.where(X["region"] == "north", 0.15, 1)
    times = np.c_[follow_up, rng.exponential(12, n), rng.exponential(6, n)]
    return X, sg.to_outcome(times.argmin(axis=1), times.min(axis=1))


def age_drives_competing_events(seed):
    """Everyone has the same incidence of event 1, but older patients have their competing event far sooner."""
    X, _ = plain(seed)
    rng, n = np.random.default_rng([seed, 1]), len(X)
    of_interest, follow_up = rng.random(n) < 0.15, rng.uniform(10, 30, n)
    times = rng.exponential(np.where(of_interest, 5, 8 * np.exp((5.5 - X["age"]) / 3.7)))
    return X, sg.to_outcome((times < follow_up) * (2 - of_interest), np.minimum(times, follow_up))


def site_drives_both(seed):
    """One site has both shorter follow-up and earlier competing events, which makes censoring informative."""
    X, _ = plain(seed)
    rng, n, odd = np.random.default_rng([seed, 1]), len(X), X["region"] == "north"
    of_interest, follow_up = rng.random(n) < 0.3, rng.uniform(0, np.where(odd, 1, 5))
    times = rng.exponential(np.where(of_interest, 1, np.where(odd, 0.1, 3)))
    return X, sg.to_outcome((times < follow_up) * (2 - of_interest), np.minimum(times, follow_up))


def rows():
    scenarios = {
        "1,060 patients": plain,
        "100 patients": lambda seed: plain(seed, 100),
        "One site with short follow-up, many competing events": one_short_site,
        "Age drives competing events only": age_drives_competing_events,
        "One site with short follow-up and early competing events": site_drives_both,
    }
    for name, make in scenarios.items():
        found = [
            [
                sg.PatternRiskGrouper(random_state=seed, **options).fit(*make(seed)).n_groups_ > 1
                for seed in range(N_COHORTS)
            ]
            for options in PROCEDURES.values()
        ]
        yield name, *(f"{share:.1%}" for share in np.mean(found, axis=1))


def run(_arguments):
    print_table(f"Share of {N_COHORTS} noise cohorts in which groups are found", ["Cohort", *PROCEDURES], rows())
