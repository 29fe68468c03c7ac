import numpy as np
import pytest
from cohorts import labelled

import sksig_ctdna as sg


def test_evidence_refuses_a_basepoint_at_once():
    with pytest.raises(ValueError, match="EvidenceTransformer ignores y"):
        sg.EvidenceTransformer(sg.SkellamNullDetector(basepoint=True)).fit(*labelled(100))


def test_evidence_ignores_y():
    X, y = labelled(300, values="concentration", cv=0.3)
    evidence = sg.EvidenceTransformer().fit(X, y).transform(X)
    np.testing.assert_allclose(10 ** -evidence[:, :4], sg.SkellamNullDetector().fit(X).pvalues(X))
