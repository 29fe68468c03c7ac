"""Compiled kernels are reused between runs, but never after the source that they came from has changed."""

import os
import shutil
import subprocess
import sys

from sksig_ctdna._core import compilation

CALLEE = "from ._core.compilation import kernel\n\n@kernel\ndef inner():\n    return {}\n"
CALLER = "from .callee import inner, kernel\n\n@kernel\ndef outer():\n    return inner()\n"


def test_a_change_to_a_callee_in_another_file_is_noticed(tmp_path):
    package = tmp_path / "package"
    (package / "_core").mkdir(parents=True)
    shutil.copy(compilation.__file__, package / "_core")
    (package / "caller.py").write_text(CALLER)

    def answer_and_cache_hits(version):
        (package / "callee.py").write_text(CALLEE.format(version))
        code = "from package.caller import outer; print(outer(), len(outer.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path, env=environment, text=True).split()

    assert [answer_and_cache_hits(version) for version in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
