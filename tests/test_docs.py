"""The README, the manual, the tutorial and the examples all run."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from sksig_ctdna.cli import main

ROOT = Path(__file__).parent.parent
WITH_COMMANDS = ["tutorial.md"]
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, block in re.findall(r"```(python|bash)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(block, namespace)
        elif page.name in WITH_COMMANDS:
            for command in block.replace("\\\n", "").splitlines():
                main(shlex.split(command.removeprefix("sksig_ctdna")))
    assert "sg" in namespace


@pytest.mark.parametrize(
    ("name", "printed", "figure"),
    [
        ("detection_against_baselines", "tuned detector", "comparison.png"),
        ("signatures_to_risk_groups", "bili", "incidence.png"),
        ("your_own_table", "malignant", "trajectories.png"),
    ],
)
def test_examples(name, printed, figure, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, str(ROOT / "docs" / "examples" / "draws.csv")])
    runpy.run_path(str(ROOT / "docs" / "examples" / f"{name}.py"))
    assert printed in capsys.readouterr().out
    assert (tmp_path / figure).exists()


def test_it_runs_where_nothing_can_be_written():
    # File modes do not stop root, so every attempt to make a cache folder is refused instead.
    code = """
import os
def refuse(*arguments, **options):
    raise PermissionError
os.makedirs = refuse
import sksig_ctdna as sg
print(sg.LevyAreaTransformer().fit_transform([[10, 10, 30]]).item())
"""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    assert float(subprocess.check_output([sys.executable, "-c", code], env=environment)) == 5
