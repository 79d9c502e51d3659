"""Settings, configuration, several folders, and files that import each other."""

from lsprotocol import types

from tests.server.editor import PUSHING, span, until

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
