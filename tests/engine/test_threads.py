"""Cancelled and simultaneous queries leave nothing behind that a later one could notice."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from shape_engine.cancel import Cancelled, CancelToken
from tests.engine.project import FILES, session, workspace_of

EDITS = [("pooled = pool(x)", "pooled = pool(x)[None]"), ("        q = s", "        t = q.sum(-1)\n        q = s")]


class Scripted(CancelToken):
    """Calls `action` at one of the moments at which the engine looks at it. That says whether to cancel."""

    def __init__(self, moment, action):
        self.looks, self._moment, self._action, self._outcome = 0, moment, action, False

    @property
    def cancelled(self):
        self.looks += 1
        if self.looks == self._moment:
            self._outcome = self._action()
        return self._outcome


def answers(workspace, path, cancel=None):
    workspace.prepare(path, cancel)
    return workspace.hints(path, 1, 99, cancel), workspace.hover(path, 22, 8, cancel), workspace.report(path, cancel)


@pytest.mark.parametrize("edit", EDITS)
def test_a_query_that_is_cancelled_at_any_moment_spoils_no_later_one(tmp_path, edit):
    path, text = str(tmp_path / "layers.py"), FILES["layers.py"].replace(*edit)

    def edited():
        workspace = workspace_of(tmp_path, FILES)
        workspace.report(path)
        workspace.set_text(path, text)
        return workspace

    expected = answers(workspace_of(tmp_path, FILES | {"layers.py": text}), path)
    counter = Scripted(0, None)
    assert answers(edited(), path, counter) == expected
    for moment in (1, 2, *range(10, counter.looks, counter.looks // 10)):
        workspace = edited()
        with pytest.raises(Cancelled):
            answers(workspace, path, Scripted(moment, lambda: True))
        assert answers(workspace, path) == expected


@pytest.mark.parametrize(("name", "edit"), [("layers.py", EDITS[0]), ("helpers.py", ("(1, 2)", "(0, 2)"))])
def test_an_edit_during_a_query_shows_in_the_next(tmp_path, name, edit):
    path, text = str(tmp_path / "layers.py"), FILES[name].replace(*edit)
    workspace = workspace_of(tmp_path, FILES)
    during = workspace.report(path, Scripted(100, lambda: workspace.set_text(str(tmp_path / name), text)))
    assert during == workspace_of(tmp_path, FILES).report(path)
    assert answers(workspace, path) == answers(workspace_of(tmp_path, FILES | {name: text}), path)
    assert workspace.report(path) != during


def test_a_slow_file_holds_up_no_other_and_a_query_that_waits_can_be_cancelled(tmp_path):
    workspace, slow = workspace_of(tmp_path, FILES), str(tmp_path / "layers.py")
    stuck, released = threading.Event(), threading.Event()

    def stall():
        stuck.set()
        released.wait()

    with ThreadPoolExecutor() as pool:
        report = pool.submit(workspace.report, slow, Scripted(20, stall))
        try:
            assert stuck.wait(60)
            assert pool.submit(workspace.report, str(tmp_path / "train.py")).result(60).hints
            with pytest.raises(Cancelled):
                pool.submit(workspace.hints, slow, 1, 99, Scripted(2, lambda: True)).result(60)
        finally:
            released.set()
    assert report.result().hints


@pytest.fixture
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("frequent_switches")
def test_threads_that_ask_at_once_all_get_the_answer_of_a_fresh_start(tmp_path):
    workspace = workspace_of(tmp_path, FILES)
    with ThreadPoolExecutor(6) as pool:
        for name, texts in session(3, 8):
            paths = [str(tmp_path / each) for each in (name, name, name, *texts)]
            racing = pool.submit(answers, workspace, paths[0])
            workspace.set_text(paths[0], texts[name])
            fresh = workspace_of(tmp_path, texts)
            assert list(pool.map(answers, [workspace] * len(paths), paths)) == [answers(fresh, path) for path in paths]
            racing.result()
