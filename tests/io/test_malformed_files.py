"""A file with a right checksum and wrong content gets a message."""

import json
import warnings

import numpy as np
import pytest
from locked import MODELS, answers, cohort

import sksig_ctdna as sg
from sksig_ctdna.io._file import _checksum

DAMAGE = [None, "text", [], {}, -1, 10**6, [[1.5]]]


def places(data):
    """Yield each container with a key of it. Of a list of numbers, the first stands for all."""
    for key in data if isinstance(data, dict) else range(min(len(data), 2)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def write(document, path):
    body = {name: part for name, part in document.items() if name != "sha256"}
    path.write_text(json.dumps(body | {"sha256": _checksum(body)}))


@pytest.mark.parametrize("name", ["detector", "dynamic_risk", "signatures_to_groups", "signatures_to_logistic"])
def test_damage_anywhere_is_refused_or_harmless(name, tmp_path):
    X, y = cohort(MODELS[name][0])
    sg.save(MODELS[name][1]().fit(X, y), path := tmp_path / "model.json")
    document, rng, messages = json.loads(path.read_text("utf-8")), np.random.default_rng(0), []
    everywhere = list(places(document["model"]))
    for place in rng.choice(len(everywhere), min(len(everywhere), 80), replace=False):
        container, key = everywhere[place]
        original, container[key] = container[key], DAMAGE[rng.integers(len(DAMAGE))]
        write(document, path)
        container[key] = original
        try:
            with warnings.catch_warnings(action="ignore"):
                answers(sg.load(path), X)
        except (ValueError, TypeError) as error:  # the kinds that the command line turns into a message
            messages.append(str(error))
    assert sum("model.json cannot be loaded" in message for message in messages) >= 20
