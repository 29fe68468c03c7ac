"""The detection paper's Table 1 and distribution figures, and false alarms on harder assays."""

from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

import sksig_ctdna as sg

from .measure import print_table

NULLS = {"published": "skellam", "default": "auto"}
WORDS = ["2", "12", "21", "levy"]


def published_cohort(data):
    """Return the authors' counts if they are at hand, or else a cohort simulated to their design."""
    if data is not None:
        table = pd.read_csv(data / "serial" / "paper_cohort.csv.gz")
        return "the authors' cohort", table.filter(like="day_").to_numpy(), table["malignant"].to_numpy()
    births = 0.136 + np.array([0.001, 0.002, 0.004, 0.007, 0.01, 0.015])
    X, y = sg.datasets.make_ctdna(40_000, proportions=(0.1, 0.9, 0), birth_rate=births, random_state=0)
    return "a simulated cohort", sg.to_long(X)["ctdna"].to_numpy().reshape(-1, 7), y


def thinned(counts, n_draws):
    """Keep draws spread over the whole follow-up, at their real days."""
    kept = np.linspace(0, 6, n_draws).round().astype(int)
    return pd.DataFrame(counts[:, kept], columns=300 * kept)


def table_one(counts, y):
    for n_draws in (7, 5, 4, 3):
        X = thinned(counts, n_draws)
        detectors = [sg.SkellamNullDetector(null=null).fit(X) for null in NULLS.values()]
        calls = [(detector.pvalues(X) <= 0.05).assign(corrected=detector.predict(X) == 1) for detector in detectors]
        for test in [*WORDS, "corrected"]:
            cells = []
            for flagged in (call[test].to_numpy() for call in calls):
                precision, recall, f1, _ = precision_recall_fscore_support(y, flagged, average="binary")
                scores = accuracy_score(y, flagged), precision, recall, f1, flagged[y == 0].mean()
                cells += [f"{score:.4f}" for score in scores]
            yield n_draws, test, *cells


def distribution_figures(counts, y, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for word in WORDS:
        figure, axes = plt.subplots(4, 2, figsize=(9, 10), sharex="row", sharey="row", layout="constrained")
        for row, n_draws in zip(axes, (7, 5, 4, 3), strict=True):
            X = thinned(counts, n_draws)
            for ax, (name, null) in zip(row, NULLS.items(), strict=True):
                detector = sg.SkellamNullDetector(null=null).fit(X)
                sg.plot.NullFitDisplay.from_estimator(detector, X[y == 0], coefficient=word, ax=ax)
                ax.set_title(f"{n_draws} draws, {name}", loc="left", fontsize="medium")
        figure.savefig(folder / f"null_fit_{word}.png", dpi=120)
        plt.close(figure)


def assay(n, malignant, seed, concentration=False, **options):
    settings = {"n_draws": (4, 9), "spacing": (60, 180), "lesion_size": 20_000_000} | options
    X, y = sg.datasets.make_ctdna(n, proportions=(1 - malignant, malignant, 0), random_state=seed, **settings)
    if concentration:
        table = sg.to_long(X).assign(ctdna=lambda t: t["ctdna"].where(t["ctdna"] >= 30, 0) / 7.3)
        X = sg.to_trajectories(table, patient="patient", time="time", values="ctdna")
    return X, y


def rates(detector, X, y):
    flagged = detector.predict(X) == 1
    return f"{flagged[y == 0].mean():.1%} / {flagged[y == 1].mean():.0%}"


def harder_assays():
    assays = {
        "Poisson": {},
        "Counts of 0.5 to 5": {"level": (0.5, 5), "lesion_size": 2_000_000},
        "30% biological variation": {"cv": 0.3, "lesion_size": 10**8},
        "Varying depth": {"depth_sd": 0.6},
        "Both, two or three draws": {
            "cv": 0.3,
            "depth_sd": 0.6,
            "n_draws": (2, 3),
            "spacing": 400,
            "lesion_size": 10**8,
        },
        "Concentrations with zeros": {"cv": 0.3, "lesion_size": 10**8, "concentration": True},
    }
    for name, options in assays.items():
        (X, y), new = assay(2000, 0.15, 0, **options), assay(50_000, 0.2, 1, **options)
        published = (
            "refused" if "concentration" in options else rates(sg.SkellamNullDetector(null="skellam").fit(X), *new)
        )
        trainings = (X, y), (X,), assay(2000, 0.9, 2, **options)[:1]
        yield name, published, *(rates(sg.SkellamNullDetector().fit(*training), *new) for training in trainings)
    rng = np.random.default_rng(0)
    steady = rng.poisson(200, (2000, 7))
    falling = rng.poisson(20 + 800 * np.exp(-rng.uniform(0.05, 1.2, (40_000, 1)) * np.arange(7)))
    fits = ("skellam", None), ("auto", np.zeros(2000)), ("auto", None)
    yield (
        "Falling levels",
        *(f"{sg.SkellamNullDetector(null=n).fit(steady, y).predict(falling).mean():.1%}" for n, y in fits),
        "",
    )


def noises(rng):
    """Return, by name, functions of a shape that give noise on the log scale."""

    def normal(shape, sd=0.25):
        return rng.normal(0, sd, shape)

    def paired(shape):
        return np.repeat(normal(shape, 0.3), 2, axis=1)[:, : shape[1]] + normal(shape, 0.07)

    return {
        "Independent": normal,
        "Random walk": lambda shape: normal(shape, 0.15).cumsum(axis=1),
        "Differs between patients": lambda shape: normal(shape) * rng.lognormal(0, 0.5, (shape[0], 1)),
        "Heavy tails": lambda shape: 0.2 * rng.standard_t(3, shape).clip(-20, 20),
        "Shared by pairs of draws": paired,
        "5% fourfold spikes": lambda shape: normal(shape, 0.1) + np.log(4) * (rng.random(shape) < 0.05),
        "10% dropouts": lambda shape: normal(shape) - 50 * (rng.random(shape) < 0.1),
        "Zeros with 8% blips": lambda shape: np.where(rng.random(shape) < 0.08, normal(shape, 1) - 4, -50),
    }


def noisy_cohort(rng, noise, malignant, n_draws=6):
    n = len(malignant)
    growth = (np.arange(n_draws) - rng.uniform(0, 4, (n, 1))).clip(0) ** 2 * rng.uniform(0.06, 0.66, (n, 1))
    return rng.poisson(
        200 * rng.lognormal(0, 1, (n, 1)) * (1 + malignant[:, None] * growth) * np.exp(noise((n, n_draws)))
    )


def real_noise(n_fits=40):
    """Each fit has 320 benign and 80 malignant patients, and meets new ones."""
    rng, y, new = np.random.default_rng(2027), np.arange(400) < 80, np.arange(3000) < 500
    for (name, noise), labels in product(noises(rng).items(), (y, None)):
        results = []
        for _ in range(n_fits):
            detector = sg.SkellamNullDetector().fit(noisy_cohort(rng, noise, y), labels)
            result = detector.discoveries(X := noisy_cohort(rng, noise, new))
            p, found = result["p_adjusted"].to_numpy(), result["discovery"].to_numpy()
            long = sg.as_trajectories(noisy_cohort(rng, noise, np.zeros(500), 30))
            alarms = [detector.monitor(series)["alarm_time"].notna().mean() for series in (X[~new], long)]
            once = [np.mean(p[~new] <= alpha) for alpha in (0.05, 0.01, 0.001)]
            results.append((*once, *alarms, np.sum(found[~new]) / max(found.sum(), 1), np.mean(p[new] <= 0.05)))
        formats = ".1%", ".1%", ".2%", ".1%", ".1%", ".1%", ".0%"
        yield name, "no" if labels is None else "yes", *map(format, np.mean(results, axis=0), formats)


def small_cohorts(sizes=(3, 6, 10, 20, 40, 80), n_fits=100):
    rng = np.random.default_rng(2028)
    for name in ("Independent", "Differs between patients", "Zeros with 8% blips"):
        noise, cells = noises(rng)[name], []
        for n in sizes:
            results = []
            for _ in range(n_fits):
                detector = sg.SkellamNullDetector().fit(noisy_cohort(rng, noise, np.zeros(n)), np.zeros(n))
                X = noisy_cohort(rng, noise, np.zeros(200))
                results.append((detector.predict(X).mean(), detector.monitor(X)["alarm_time"].notna().mean()))
            cells.append("{:.1%} / {:.1%}".format(*np.mean(results, axis=0)))
        yield name, *cells


def uneven_follow_up(n_fits=60):
    """Most of 250 references have a few draws, and the longest 12. New steady patients have 12 draws, and then 36."""
    rng = np.random.default_rng(2030)
    for name in ("Independent", "Random walk", "Differs between patients", "Zeros with 8% blips"):
        noise, cells = noises(rng)[name], []
        for labels in (np.zeros(250), None):
            results = []
            for _ in range(n_fits):
                counts = noisy_cohort(rng, noise, np.zeros(250), 12)
                counts = np.where(np.arange(12) <= rng.geometric(0.2, (250, 1)), counts, np.nan)
                detector = sg.SkellamNullDetector().fit(sg.as_trajectories(counts), labels)
                new = sg.as_trajectories(noisy_cohort(rng, noise, np.zeros(200), 36))
                first = detector.monitor(new)["alarm_draw"].to_numpy(float, na_value=np.inf)
                results.append((np.mean(first <= 12), np.mean(first <= 36)))
            cells.append("{:.1%} / {:.1%}".format(*np.mean(results, axis=0)))
        yield name, *cells


def responders(n_fits=30):
    """A fifth of an unlabelled cohort is malignant, and some of the rest fall."""
    rng, draw, y = np.random.default_rng(2029), np.arange(6), np.arange(400) < 80
    noise = noises(rng)["Independent"]
    falls = {
        "At once": lambda n: np.where(draw == 0, 30, np.ones((n, 1))),
        "At mixed rates, to a plateau": lambda n: 1 + 20 * np.exp(-rng.uniform(0.1, 1.5, (n, 1)) * draw),
        "Throughout": lambda n: np.exp(-rng.uniform(0.05, 1.2, (n, 1)) * (draw - 3)),
        "Only late": lambda n: np.ones((n, 1)) * 0.02 ** ((draw / 5) ** 3),
    }
    for name, fall in falls.items():
        cells = []
        for share in (0.05, 0.4):
            falling = np.arange(400)[:, None] >= 400 * (1 - share)

            def with_falls(shape, fall=fall, falling=falling):
                return noise(shape) + falling * np.log(fall(400))

            new, results = np.arange(2000) < 400, []
            for _ in range(n_fits):
                flagged = (
                    sg.SkellamNullDetector()
                    .fit(noisy_cohort(rng, with_falls, y))
                    .predict(noisy_cohort(rng, noise, new))
                )
                results.append((flagged[~new].mean(), flagged[new].mean()))
            cells.append("{:.1%} / {:.0%}".format(*np.mean(results, axis=0)))
        yield name, *cells


def run(arguments):
    source, counts, y = published_cohort(arguments.data)
    measures = [
        f"{null} {name}" for null in NULLS for name in ("accuracy", "precision", "recall", "F1", "false alarms")
    ]
    print_table(f"Table 1, on {source}, fitted without labels", ["Draws", "Test", *measures], table_one(counts, y))
    distribution_figures(counts, y, arguments.out)
    print(f"\nThe four distribution figures are in {arguments.out}.")
    columns = ["Assay", "Published", "Default, labels", "Default, no labels", "No labels, 90% malignant"]
    print_table("False alarms / sensitivity at alpha = 0.05", columns, harder_assays())
    columns = ["Noise", "Labels", "At 5%", "At 1%", "At 0.1%", "`monitor`", "`monitor`, 30 draws", "FDR at 5%", "Found"]
    print_table("False alarms under real kinds of noise", columns, real_noise())
    columns = ["Noise", *(f"{n} benign" for n in (3, 6, 10, 20, 40, 80))]
    print_table("False alarms in one test / in monitoring, with few references", columns, small_cohorts())
    title = "False alarms in 12 / 36 draws, after a fit to shorter series"
    print_table(title, ["Noise", "Labels", "No labels"], uneven_follow_up())
    columns = ["The responders fall", "5% responders", "40% responders"]
    print_table("False alarms in steady patients / sensitivity, fitted without labels", columns, responders())
