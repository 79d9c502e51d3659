"""Settings, configuration, several folders, and files that import each other."""

import pytest
from lsprotocol import types

from tests.server.editor import PULLING, PUSHING, span, until

BUG = "import torch\nb = torch.zeros(3, 4) @ torch.zeros(5, 6)\n"
LIBRARY = "import torch\ndef make():\n    return torch.zeros(3, {})\n"
USER = "import torch\nfrom library import make\nx = make()\ny = x @ torch.zeros(4, 2)\n"
FUNCTION = "def f(x):\n    A, B = x.shape\n    y = x.double()\n    y = y + 1\n    return y\n"


async def test_settings_apply_at_once(editor):
    await editor.start(options={"hints": {"parameters": False, "returns": False}})
    uri = editor.open("a.py", FUNCTION)
    assert await editor.labels(uri) == [": Tensor[A, B]", ": Tensor[A, B]"]
    editor.configure({"shapelens": {"hints": {"unchanged": False, "dtype": True, "parameters": False}}})
    await until(lambda: editor.hint_refreshes)
    assert await editor.labels(uri) == [": Tensor[A, B] float64", "-> Tensor[A, B] float64"]
    editor.set_configuration({"hints": {"enabled": False}}, section="shapelens")
    editor.configure(None)
    await until(lambda: len(editor.hint_refreshes) == 2)
    assert await editor.labels(uri) == []


async def test_a_bad_setting_is_named_and_takes_its_default(editor):
    await editor.start(options={"hints": {"enabled": "no"}})
    [message] = await until(lambda: editor.messages)
    assert "shapelens.hints.enabled" in message.message
    assert await editor.labels(editor.open("a.py", FUNCTION))


async def test_the_initial_python_outlives_an_update_that_lacks_it(editor, tmp_path):
    site = tmp_path / "env/lib/python3.12/site-packages"
    site.mkdir(parents=True)
    (site / "library.py").write_text(LIBRARY.format(4))
    await editor.start(options={"python": str(tmp_path / "env")})
    editor.configure({"shapelens": {"hints": {"returns": False}}})
    assert await editor.labels(editor.open("user.py", USER)) == [": Tensor[3, 4]", ": Tensor[3, 2]"]


async def test_an_unsaved_buffer_wins_over_the_disk_and_refreshes_its_importers(editor, tmp_path):
    (tmp_path / "library.py").write_text(LIBRARY.format(4))
    await editor.start()
    user = editor.open("user.py", USER)
    assert await editor.labels(user, 2, 2) == [": Tensor[3, 4]"]
    assert await editor.pull(user) == []
    library = editor.open("library.py", LIBRARY.format(4))
    editor.edit(library, "9", span(2, 26, 2, 27))
    await until(lambda: editor.hint_refreshes and editor.diagnostic_refresh_count)
    assert await editor.labels(user, 2, 2) == [": Tensor[3, 9]"]
    assert await editor.codes(user) == ["matmul-mismatch"]
    editor.close(library)
    assert await editor.pull(user) == []


async def test_watched_files_refresh_their_importers(editor):
    await editor.start(PUSHING)
    [registration] = await until(lambda: editor.registrations)
    assert {"globPattern": "**/*.py"} in registration.register_options["watchers"]
    user = editor.open("user.py", USER)
    await until(lambda: user in editor.diagnostics)
    editor.write("library.py", LIBRARY.format(9))
    await until(lambda: editor.diagnostics[user])
    editor.write("library.py", LIBRARY.format(4))
    await until(lambda: not editor.diagnostics[user])


async def test_each_folder_has_its_own_configuration_which_may_change(editor, tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
    (tmp_path / "one/pyproject.toml").write_text('[tool.shapelens.severity]\nmatmul-mismatch = "warning"\n')
    await editor.start(folders=[tmp_path / "one", tmp_path / "two"])
    one, two = editor.open("one/a.py", BUG), editor.open("two/a.py", BUG)
    assert [found.severity for found in await editor.pull(one)] == [types.DiagnosticSeverity.Warning]
    assert [found.severity for found in await editor.pull(two)] == [types.DiagnosticSeverity.Error]
    editor.write("two/pyproject.toml", '[tool.shapelens]\nexclude = ["a.py"]\nexclud = 1\n')
    await until(lambda: editor.diagnostic_refresh_count)
    assert await editor.pull(two) == []
    assert ["tool.shapelens.exclud" in message.message for message in editor.messages] == [True]


async def test_an_added_folder_can_be_imported_from(editor, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "lib/src").mkdir(parents=True)
    (tmp_path / "lib/src/library.py").write_text(LIBRARY.format(9))
    await editor.start(folders=[tmp_path / "app"])
    user = editor.open("app/user.py", USER)
    assert await editor.pull(user) == []
    added = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder((tmp_path / "lib").as_uri(), "lib")], [])
    editor.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(added))
    assert await editor.codes(user) == ["matmul-mismatch"]


async def test_without_a_watcher_imports_and_configuration_are_followed(editor, tmp_path):
    (tmp_path / "library.py").write_text(LIBRARY.format(4))
    await editor.start({"textDocument": PUSHING["textDocument"]})
    user = editor.open("user.py", USER)
    await until(lambda: user in editor.diagnostics)
    (tmp_path / "library.py").write_text(LIBRARY.format(9))
    await until(lambda: editor.diagnostics[user])
    (tmp_path / "library.py").write_text(LIBRARY.format(44))
    await until(lambda: "44" in editor.diagnostics[user][0].message)
    (tmp_path / "pyproject.toml").write_text('[tool.shapelens.severity]\nmatmul-mismatch = "off"\n')
    await until(lambda: not editor.diagnostics[user])


async def test_a_folder_that_is_moved_in_or_out_is_noticed(editor, tmp_path):
    (tmp_path / "draft/inner").mkdir(parents=True)
    (tmp_path / "draft/inner/library.py").write_text(LIBRARY.format(9))
    await editor.start(PUSHING)
    user = editor.open("user.py", USER.replace("library", "models.inner.library"))
    await until(lambda: user in editor.diagnostics)
    (tmp_path / "draft").rename(tmp_path / "models")
    await until(lambda: editor.diagnostics[user])
    (tmp_path / "models").rename(tmp_path / "old")
    await until(lambda: not editor.diagnostics[user])


@pytest.mark.parametrize("text_document", [PULLING["textDocument"], {"diagnostic": {}}], ids=["or pushed", "only"])
async def test_a_client_that_pulls_and_cannot_refresh_learns_of_a_changed_import(editor, text_document):
    await editor.start({"textDocument": text_document})
    assert bool(editor.offers.diagnostic_provider) == ("publishDiagnostics" not in text_document)
    library, user = editor.open("library.py", LIBRARY.format(4)), editor.open("user.py", USER)
    assert await editor.pull(user) == []
    editor.edit(library, LIBRARY.format(9))
    await until(lambda: editor.diagnostics.get(user))
    editor.edit(library, LIBRARY.format(4))
    await until(lambda: not editor.diagnostics[user])


async def test_a_package_whose_folder_has_another_name_is_imported(editor, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/__init__.py").write_text(LIBRARY.format(4))
    (tmp_path / "pyproject.toml").write_text('[tool.setuptools.package-dir]\nlibrary = "lib"\n')
    await editor.start()
    assert await editor.labels(editor.open("user.py", USER), 2, 2) == [": Tensor[3, 4]"]


async def test_the_environment_is_named_in_the_log_and_the_status(editor, tmp_path):
    for name in (".venv", "other"):
        (tmp_path / name / "lib/python3.12/site-packages").mkdir(parents=True)
    await editor.start()
    editor.open("a.py", BUG), editor.open("b.py", BUG)
    await until(lambda: len(editor.statuses) == 2)
    assert editor.statuses[0].environment.startswith(str(tmp_path / ".venv"))
    editor.configure({"shapelens": {"python": "other"}})
    await until(lambda: editor.statuses[-1].environment.startswith(str(tmp_path / "other")))
    first, second = (each.message for each in editor.log_messages)
    assert str(tmp_path / ".venv") in first and str(tmp_path / "other") in second
