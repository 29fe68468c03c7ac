"""The folder of results gets everything or nothing, and loses nothing."""

from pathlib import Path

import pytest

from sksig_ctdna.report import Report, ResultsFolder, Section


def publish(folder, inputs=(), **texts):
    section = Section("Title", files={f"{name}.txt": text for name, text in texts.items()})
    return ResultsFolder(folder, inputs).publish(Report("Title", [section], [], "", {}))


def texts(folder):
    return {path.relative_to(folder).as_posix(): path.read_text().strip() for path in folder.rglob("*.txt")}


def test_earlier_results_are_moved_aside_and_other_files_stay(tmp_path):
    (tmp_path / "mine.txt").write_text("notes")
    assert publish(tmp_path, a="1", stale="1") is None
    assert publish(tmp_path, a="2") == tmp_path / "earlier-1"
    publish(tmp_path, a="3")
    expected = {"earlier-1/a.txt": "1", "earlier-1/stale.txt": "1", "earlier-2/a.txt": "2"}
    assert texts(tmp_path) == expected | {"a.txt": "3", "mine.txt": "notes"}


def test_an_input_stays_where_it_is(tmp_path):
    publish(tmp_path, model="1")
    with pytest.raises(ValueError, match="would replace the input"):
        publish(tmp_path, [tmp_path / "model.txt"], model="2")
    publish(tmp_path, [tmp_path / "model.txt"], calls="2")
    assert texts(tmp_path) == {"model.txt": "1", "calls.txt": "2"}


@pytest.mark.parametrize("failing_move", [1, 4, 6])
def test_a_failure_while_moving_puts_everything_back(failing_move, tmp_path, monkeypatch):
    publish(tmp_path, a="1")
    before, rename, moves = sorted(tmp_path.rglob("*")), Path.rename, iter(range(1, 100))

    def unreliable(source, target):
        if next(moves) == failing_move:
            raise PermissionError("open in a spreadsheet")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", unreliable)
    with pytest.raises(PermissionError):
        publish(tmp_path, a="2")
    assert sorted(tmp_path.rglob("*")) == before
    assert texts(tmp_path) == {"a.txt": "1"}


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "a.txt").write_text("mine")
    with pytest.raises(ValueError, match="must be a folder"):
        publish(tmp_path / "a.txt", b="1")
    assert texts(tmp_path) == {"a.txt": "mine"}
