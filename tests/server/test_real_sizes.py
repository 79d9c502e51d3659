"""A program's sizes in the editor."""

import asyncio
import sys

from tests.scenario.test_real_sizes import BLIND, CALL, MODEL, NAMES, TRAIN
from tests.server.editor import span, until

REAL = ": Tensor[8, width, 26, 26]"


async def test_hints_come_at_once_and_are_refreshed_when_the_script_has_run(editor):
    await editor.start()
    uri = editor.open("train.py", MODEL + CALL)
    if await editor.labels(uri, 10, 10) == [f": {NAMES}"]:
        await until(lambda: editor.hint_refreshes)
    assert await editor.labels(uri, 10, 10) == [REAL]
    editor.edit(uri, "# A new first line.\n\n", span(0, 0))
    assert await editor.labels(uri, 12, 12) == [REAL]


async def test_hover_has_the_sizes_of_a_script_that_is_not_open_and_the_setting_shows_them(editor):
    editor.write("train.py", TRAIN)
    editor.write("model.py", MODEL)
    await editor.start()
    uri = editor.open("model.py", MODEL)
    await until(lambda: editor.statuses)
    await editor.codes(uri)
    text = (await editor.hover(uri, 10, 8)).contents.value
    assert NAMES in text and "`[8, 32, 26, 26]` in train.py" in text
    assert await editor.labels(uri, 10, 10) == [f": {NAMES}"]
    refreshes = len(editor.statuses)
    editor.configure({"shapelens": {"hints": {"sizes": "numbers"}}})
    await until(lambda: len(editor.statuses) > refreshes)
    assert await editor.labels(uri, 10, 10) == [": Tensor[8, 32, 26, 26]"]


async def test_the_status_names_the_call_that_lost_the_data(editor):
    await editor.start()
    editor.open("train.py", BLIND.format(""))
    await until(lambda: editor.statuses and editor.statuses[-1].blind)
    assert "`camera.loader`" in editor.statuses[-1].blind and editor.statuses[-1].blind.endswith("(line 14)")


async def test_a_long_run_holds_up_no_hints_and_an_edit_ends_it(editor):
    endless = "from shape_engine.ide import runs; runs.UNASKED_STEPS = 10**12; from shapelens.lsp import serve; serve()"
    await editor.start(command=(sys.executable, "-c", endless))
    work = "def work(depth):\n    return depth and [work(depth - 1) for _ in range(8)]\n"
    text = f"{MODEL}{CALL}{work}def main():\n    work(30)\nif __name__ == '__main__':\n    main()\n"
    uri = editor.open("train.py", text)
    waiting = editor.hover(uri, 10, 8)
    assert await editor.labels(uri, 10, 10) == [f": {NAMES}"]
    editor.edit(uri, MODEL + CALL)
    await asyncio.gather(waiting, return_exceptions=True)
    assert REAL[2:] in (await editor.hover(uri, 10, 8)).contents.value
