import itertools

import iisignature
import naive
import numpy as np
import pandas as pd
import pytest
from cohorts import one_patient, trajectories

import sksig_ctdna as sg
from sksig_ctdna.signature import polynomial_program, run_program
from sksig_ctdna.signature._chen import RUN, horner_rows
from sksig_ctdna.signature._program import log_signature_program, signature_program
from sksig_ctdna.signature._words import all_words


def random_paths(markers, lengths=range(1, 40), seed=0):
    rng = np.random.default_rng(seed)
    return [np.c_[np.cumsum(rng.uniform(0.05, 0.3, n)), rng.uniform(0, 1, (n, markers))] for n in lengths]


def as_series(paths):
    names = [f"m{k}" for k in range(paths[0].shape[1] - 1)]
    return trajectories(
        pd.concat(pd.DataFrame(p, columns=["day", *names]).assign(id=i) for i, p in enumerate(paths)), names
    )


def levels_of(path, depth):
    flat, d = sg.SignatureTransformer(depth, scale_time=False).fit_transform(as_series([path]))[0], path.shape[1]
    parts = np.split(flat, np.cumsum([d**k for k in range(1, depth)]))
    return [np.array(1.0), *(part.reshape((d,) * k) for k, part in enumerate(parts, 1))]


@pytest.mark.parametrize(("markers", "depth"), [(1, 1), (1, 4), (1, 7), (2, 5), (4, 3)])
def test_against_the_slow_twin(markers, depth):
    paths = random_paths(markers)
    features = sg.SignatureTransformer(depth, scale_time=False).fit_transform(as_series(paths))
    np.testing.assert_allclose(features, [naive.flatten(naive.signature(path, depth)) for path in paths], atol=1e-10)


@pytest.mark.parametrize(("basepoint", "log", "scale_time"), list(itertools.product([False, True], repeat=3)))
@pytest.mark.parametrize(
    "transformer", [sg.SignatureTransformer(4), sg.LogSignatureTransformer(5), sg.LevyAreaTransformer()], ids=str
)
def test_both_backends_agree(transformer, basepoint, log, scale_time):
    X = as_series(random_paths(2, range(1, 12)))
    transformer.set_params(basepoint=basepoint, log=log, scale_time=scale_time)
    ours, theirs = (transformer.set_params(backend=backend).fit_transform(X) for backend in ("numba", "iisignature"))
    np.testing.assert_allclose(ours, theirs, atol=1e-11 * np.abs(theirs).max())


def test_the_log_signature_columns_are_iisignatures_brackets():
    names = sg.LogSignatureTransformer(4).fit(as_series(random_paths(2))).get_feature_names_out()
    for ours, theirs in list(zip(names, iisignature.basis(iisignature.prepare(3, 4)), strict=True))[6:]:
        for word, symbol in {
            "bracket ": "",
            "time": "T",
            "m0": "2",
            "m1": "3",
            "T": "1",
            "(": "[",
            ")": "]",
            " ": "",
        }.items():
            ours = ours.replace(word, symbol)
        assert ours == theirs


@pytest.mark.parametrize("seed", range(5))
def test_chens_identity(seed):
    (path,) = random_paths(2, [9], seed)
    joined = naive.tensor_product(levels_of(path[:5], 4), levels_of(path[4:], 4))
    np.testing.assert_allclose(naive.flatten(levels_of(path, 4)), naive.flatten(joined), atol=1e-12)


@pytest.mark.parametrize("depth", [4, 5])
@pytest.mark.parametrize("seed", range(5))
def test_the_shuffle_identity(seed, depth):
    rng, S = np.random.default_rng(seed), levels_of(random_paths(2, [9], seed)[0], depth)
    u, v, total = rng.integers(3, size=2), rng.integers(3, size=depth - 2), 0
    for places in itertools.combinations(range(depth), 2):
        word = np.empty(depth, int)
        word[list(places)], word[np.setdiff1d(range(depth), places)] = u, v
        total += S[depth][tuple(word)]
    assert S[2][tuple(u)] * S[depth - 2][tuple(v)] == pytest.approx(total, abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_invariance_to_reparametrisation_and_to_the_clock(seed):
    (path,) = random_paths(2, [6], seed)
    times = np.union1d(path[:, 0], np.random.default_rng(seed).uniform(path[0, 0], path[-1, 0], 20))
    resampled = np.column_stack([np.interp(times, path[:, 0], channel) for channel in path.T])
    features = sg.SignatureTransformer(4).fit_transform(as_series([path, resampled, path * [365, 1, 1] - [900, 0, 0]]))
    np.testing.assert_allclose(features, features[[0, 0, 0]], atol=1e-12)


def test_named_features_mean_what_they_say():
    X = one_patient([10, 20, 50], [2, 6, 4])  # the area under the path is 190, over 40 days

    def named(**options):
        return sg.SignatureTransformer(**options).set_output(transform="pandas").fit_transform(X).iloc[0]

    for options, expected in [
        ({}, {"change in count": 2, "last minus mean count": -0.75, "mean minus first count": 2.75}),
        ({"basepoint": True}, {"last count": 4, "mean count": 4.75, "last minus mean count": -0.75}),
        ({"scale_time": False}, {"time span": 40, "area of count above first": 110, "area of count below last": -30}),
        ({"scale_time": False, "basepoint": True}, {"area under count": 190}),
        ({"log": True, "floor": 2}, {"change in log count": np.log(3 / 2)}),
    ]:
        assert named(**options)[list(expected)].to_dict() == pytest.approx(expected)


def test_the_learned_log_scale_has_no_unit():
    (path,), transformer = random_paths(1, [30]), sg.SignatureTransformer(log=True, basepoint=True)
    np.testing.assert_allclose(*(transformer.fit_transform(as_series([path * [1, unit]])) for unit in (1, 1e-6)))


def test_a_marker_runs_straight_across_visits_that_missed_it():
    gaps = pd.DataFrame({"id": 0, "day": [0, 1, 2, 5, 6], "a": [1, 4, 2, 8, 3], "b": [None, 2, None, 10, None]})
    features = [
        sg.SignatureTransformer(3).fit_transform(trajectories(t, ["a", "b"]))
        for t in (gaps, gaps.assign(b=[2, 2, 4, 10, 10]))
    ]
    np.testing.assert_allclose(*features)


def test_a_marker_never_measured_gives_missing_features():
    table = pd.DataFrame({"id": [0, 0, 1, 1], "day": [0, 1, 0, 1], "a": [1, 4, 2, 8], "b": [None, None, 1, 2]})
    features = sg.SignatureTransformer(1).fit_transform(trajectories(table, ["a", "b"]))
    np.testing.assert_array_equal(features, [[1, 3, np.nan], [1, 6, 1]])


def test_one_draw_all_zeros_and_huge_counts():
    features = sg.SignatureTransformer().fit_transform([[5, np.nan], [0, 0], [1e12, 3e12]])
    np.testing.assert_array_equal(features, [[0] * 6, [1, 0, 0.5, 0, 0, 0], [1, 2e12, 0.5, 1e12, 1e12, 2e24]])


def test_a_patient_is_the_same_alone_or_in_a_batch():
    X = as_series(random_paths(2, np.random.default_rng(0).integers(1, 300, 70)))
    transformer = sg.LogSignatureTransformer(3, basepoint=True).fit(X)
    np.testing.assert_array_equal(transformer.transform(X), [transformer.transform(X.iloc[[i]])[0] for i in range(70)])


@pytest.mark.parametrize("build", [signature_program, log_signature_program])
@pytest.mark.parametrize(("channels", "depth"), [(2, 1), (2, 8), (5, 4)])
def test_programs_stay_inside_their_workspace(build, channels, depth):
    """numba cannot check the bounds of the vector instruction, so its rows are checked here."""
    program = build(channels, depth)
    passes, n_rows = program.passes, len(program.workspace())
    assert max(rows.max(initial=0) for rows in (passes["row"], program.finish)) < n_rows
    assert 0 <= program.outputs.min() <= program.outputs.max() < n_rows
    assert program.depth == depth
    leaves = passes[passes["m"] == 0]
    assert (leaves["leaf"] + leaves["count"]).max() <= n_rows
    assert (
        max((passes["increment"] + RUN).max(), (leaves["leaf_increment"] + RUN * leaves["count"]).max())
        <= channels * RUN
    )
    # A pass reads B(v, m + 1) for each m that it computes, and `leaves` compute m = 1.
    last_m = np.where(passes["m"], passes["m"] + passes["count"] - 1, 1)
    assert (passes["prefix"] + (last_m + 2) * RUN <= passes["own"]).all()
    assert (passes["own"] + (last_m + 1) * RUN).max() <= len(horner_rows(depth))


@pytest.mark.parametrize("seed", range(25))
def test_any_choice_of_words_gives_their_terms(seed):
    """Gaps among the words split their leaves into groups of every size, under prefixes of every height."""
    rng = np.random.default_rng(seed)
    markers, depth = [(1, 6), (2, 5), (3, 4), (6, 3), (9, 2)][seed % 5]
    words, paths = all_words(markers + 1, depth), random_paths(markers, [1, 2, 5, 35], seed)
    chosen = rng.permutation(len(words))[: int(len(words) ** rng.uniform(0.2, 1))]
    program = polynomial_program(markers + 1, [{words[place]: 1.0} for place in chosen])
    expected = [naive.flatten(naive.signature(path, depth))[chosen] for path in paths]
    np.testing.assert_allclose(
        run_program(program, as_series(paths).array.draws, scale_time=False), expected, atol=1e-9
    )


def test_threads_change_no_number():
    X = np.random.default_rng(0).normal(size=(3001, 2, 20))
    expected = sg.SignatureTransformer(4).fit_transform(X)
    np.testing.assert_array_equal(sg.SignatureTransformer(4, n_jobs=3).fit_transform(X), expected)


@pytest.mark.parametrize("markers", [1, 3, 17])
@pytest.mark.parametrize(
    "lengths", [[1], [2] * 15, [16, 17, 18] * 6, [RUN, RUN + 1, RUN + 2] * 3, range(50, 0, -1)], ids=str
)
def test_a_basepoint_at_the_edges_of_blocks_and_runs(markers, lengths):
    paths = random_paths(markers, lengths)
    features = sg.SignatureTransformer(2, basepoint=True, scale_time=False).fit_transform(as_series(paths))
    from_zero = [np.vstack([[path[0, 0]] + [0] * markers, path]) for path in paths]
    np.testing.assert_allclose(features, [naive.flatten(naive.signature(path, 2)) for path in from_zero], atol=1e-10)


def test_the_terms_of_time_alone_say_nothing_of_the_schedule():
    rng = np.random.default_rng(0)
    draws = pd.DataFrame({"id": np.repeat(range(200), 7), "day": rng.uniform(0, 900, 1400), "v": 1.0})
    X = sg.to_trajectories(draws, patient="id", time="day", values="v")
    features = sg.SignatureTransformer(3, basepoint=True).fit_transform(X)
    assert np.unique(features[:, [0, 2, 6]], axis=0).tolist() == [[1, 1 / 2, 1 / 6]]
