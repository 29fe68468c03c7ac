"""The report's figures are laid out, and saved as journals ask."""

from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np

import sksig_ctdna as sg
from sksig_ctdna.report._figures import render


def test_a_figure_is_what_matplotlib_would_lay_out_and_save_at_300_dots_an_inch():
    X, y = sg.datasets.make_competing_risks(100, random_state=0)

    def draw():
        return sg.plot.KaplanMeierDisplay.from_groups(y, X["sex"])

    files, expected = render(draw, "png", "pdf"), BytesIO()
    with plt.style.context("default"):
        draw().figure_.savefig(expected, dpi=300)
    plt.close("all")
    np.testing.assert_array_equal(*(plt.imread(BytesIO(png)) for png in (files["png"], expected.getvalue())))
    assert b"/FontFile2" in files["pdf"]  # a TrueType font is embedded
