"""Finding what a file imports, and noticing when that changes."""

from pathlib import Path
from textwrap import dedent

import pytest

from operator_specs import load_registry
from shape_engine.sources.stamps import stamp
from shape_engine.workspace import Workspace
from tests.support.engine import shapes_of


def maker(size):
    return f"import torch\n\ndef make():\n    return torch.zeros({size})\n"


RIGHT, WRONG = maker(3), maker(9)
CALL = "from lib import make\ny = make()\n"
GUARD = "if __name__ == '__main__':\n    pass\n"
IN_CODE, RENAMED = CALL.replace("lib", "code.lib"), CALL.replace("lib", "renamed.lib")


class Project:
    def __init__(self, root):
        self.root = root
        search = [root, root / "src", root / "site", root / "site-packages"]
        self.workspace = Workspace(load_registry(), search, packages=[("renamed", root / "odd")])

    def path(self, name):
        return str(self.root / name)

    def save(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        self.workspace.file_changed(self.path(name))

    def edit(self, name, text):
        self.workspace.set_text(self.path(name), dedent(text))

    def y(self, name="main.py"):
        """The hint on `y`, on which a request for hints and a report must agree."""
        hints = self.workspace.hints(self.path(name), 1, 100)
        report = self.workspace.report(self.path(name))
        assert (tuple(hints), report.diagnostics) == (report.hints, ())
        return shapes_of(report).get("y")

    def dependents(self, name):
        return self.workspace.dependents(self.path(name))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


LAYOUTS = {
    "a module": {"lib.py": RIGHT, "main.py": "import lib\ny = lib.make()"},
    "a dotted name": {"a/__init__.py": "", "a/b.py": RIGHT, "main.py": "import a.b\ny = a.b.make()"},
    "an alias": {"a/__init__.py": "", "a/b.py": RIGHT, "main.py": "import a.b as c\ny = c.make()"},
    "a submodule": {"a/__init__.py": "", "a/b.py": RIGHT, "main.py": "from a import b\ny = b.make()"},
    "a package before a module": {"lib.py": WRONG, "lib/__init__.py": RIGHT, "main.py": CALL},
    "a module before a bare folder": {"lib/notes.py": WRONG, "site/lib.py": RIGHT, "main.py": CALL},
    "the project before what is installed": {"lib.py": RIGHT, "site/lib.py": WRONG, "main.py": CALL},
    "beside a script": {"lib.py": WRONG, "tools/lib.py": RIGHT, "tools/main.py": CALL},
    "not beside a package's module": {"lib.py": RIGHT, "a/__init__.py": "", "a/lib.py": WRONG, "a/main.py": CALL},
    "beside a script in a package": {"a/__init__.py": "", "a/lib.py": RIGHT, "a/main.py": CALL},
    "first beside a script that is surely run": {
        "site/lib.py": WRONG,
        "a/__init__.py": "",
        "a/lib.py": RIGHT,
        "a/main.py": CALL + GUARD,
    },
    "not beside a module that is run with -m": {
        "site/lib.py": RIGHT,
        "a/__init__.py": "",
        "a/lib.py": WRONG,
        "a/main.py": "import a.lib\n" + CALL + GUARD,
    },
    "a package named like a standard one": {"code/__init__.py": "", "code/lib.py": RIGHT, "main.py": IN_CODE},
    "a module named like a standard one": {"profile.py": RIGHT, "main.py": "import profile\ny = profile.make()"},
    "a package in a folder of another name": {"odd/__init__.py": "", "odd/lib.py": RIGHT, "main.py": RENAMED},
    "relative": {"lib.py": WRONG, "a/lib.py": RIGHT, "a/main.py": "from .lib import make\ny = make()"},
    "relative, to a module": {"a/lib.py": RIGHT, "a/main.py": "from . import lib\ny = lib.make()"},
    "relative, upwards": {"a/lib.py": RIGHT, "a/b/lib.py": WRONG, "a/b/main.py": "from ..lib import make\ny = make()"},
    "a star": {"lib.py": RIGHT, "main.py": "from lib import *\ny = make()"},
    "the later of two stars": {"a.py": WRONG, "b.py": RIGHT, "main.py": "from a import *\nfrom b import *\ny = make()"},
    "a star and __all__": {
        "a.py": RIGHT,
        "b.py": WRONG + "other = 1\n__all__ = ['other']",
        "main.py": "from a import *\nfrom b import *\ny = make()",
    },
    "a star after a definition": {"a.py": RIGHT, "lib.py": WRONG + "from a import *", "main.py": CALL},
    "a definition after a star": {"a.py": WRONG, "lib.py": "from a import *\n" + RIGHT, "main.py": CALL},
    "a re-export": {"lib/__init__.py": "from .inner import make", "lib/inner.py": RIGHT, "main.py": CALL},
    "a re-export by a star": {"lib/__init__.py": "from .inner import *", "lib/inner.py": RIGHT, "main.py": CALL},
    "a re-export named as its module": {
        "lib/__init__.py": "from .make import make",
        "lib/make.py": RIGHT,
        "main.py": CALL,
    },
    "a package that imports its own module": {
        "a/__init__.py": "from . import b",
        "a/b.py": RIGHT,
        "main.py": "import a\ny = a.b.make()",
    },
    "TYPE_CHECKING": {
        "lib/__init__.py": """
            from typing import TYPE_CHECKING
            if TYPE_CHECKING:
                from .inner import make
            else:
                install_lazy_loader()
            """,
        "lib/inner.py": RIGHT,
        "main.py": CALL,
    },
    "a try block": {
        "a.py": RIGHT,
        "lib.py": "try:\n    from a import make\nexcept ImportError:\n    make = None",
        "main.py": CALL,
    },
    "a try block in the file itself": {
        "a.py": RIGHT,
        "main.py": "try:\n    from a import make\nexcept ImportError:\n    make = None\ndef f():\n    y = make()",
    },
    "inside a function": {"lib.py": RIGHT, "main.py": "def f():\n    from lib import make\n    y = make()"},
    "a cycle": {
        "lib.py": "import torch, main\ndef make():\n    return torch.zeros(main.SIZE)",
        "main.py": "SIZE = 3\nimport lib\ndef f():\n    y = lib.make()",
    },
    "a cycle of stars": {"lib.py": "from a import *", "a.py": "from lib import *\n" + RIGHT, "main.py": CALL},
    "a src layout": {"src/lib/__init__.py": RIGHT, "tests/main.py": CALL},
    "a namespace package": {"ns/deep/lib.py": RIGHT, "main.py": "from ns.deep import lib\ny = lib.make()"},
    "a namespace package in two places": {
        "ns/other.py": WRONG,
        "site/ns/lib.py": RIGHT,
        "main.py": "from ns import lib\ny = lib.make()",
    },
    "a file with a syntax error": {"lib.py": RIGHT + "def broken(:\n", "main.py": CALL},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_import_finds_what_python_would(project, layout):
    for name, text in LAYOUTS[layout].items():
        project.save(name, text)
    project.edit(name, text)
    assert project.y(name) == "Tensor[3]"


@pytest.mark.parametrize(
    "lib",
    ["from lib import make", "from main import make", "from lib import *", "from ..... import make", b"\0\xff", ""],
)
def test_an_import_that_leads_nowhere_is_quiet(project, lib):
    project.save("lib.py", lib)
    project.edit("main.py", CALL)
    assert project.y() is None


@pytest.mark.parametrize(
    "files",
    [
        {"site-packages/code/__init__.py": "", "site-packages/code/lib.py": WRONG, "main.py": IN_CODE},
        {"code/lib.py": WRONG, "main.py": IN_CODE},
        {"typing.py": WRONG, "main.py": CALL.replace("lib", "typing")},
        {"a/__init__.py": "", "a/lib.py": WRONG, "a/main.py": "from . import other\n" + CALL},
        {"a/__init__.py": "", "a/lib.py": WRONG + "import lib\ndef f():\n    y = lib.make()"},
    ],
)
def test_an_import_does_not_find_what_python_would_not(project, files):
    for name, text in files.items():
        project.save(name, text)
    project.edit(name, text)
    assert project.y(name) is None


@pytest.mark.parametrize(("imported", "edited"), [("link", "real"), ("real", "link")])
@pytest.mark.parametrize("linked", ["", "lib.py"], ids=["folder", "file"])
def test_two_spellings_of_a_path_are_one_file(project, imported, edited, linked):
    project.save("real/lib.py", maker(1))
    (project.root / "link" / linked).parent.mkdir(exist_ok=True)
    (project.root / "link" / linked).symlink_to(project.root / "real" / linked, target_is_directory=not linked)
    project.edit("main.py", CALL.replace("lib", f"{imported}.lib"))
    assert project.y() == "Tensor[1]"
    for size, change in enumerate([project.save, project.edit, project.edit], 2):
        change(f"{edited}/lib.py", maker(size))
        assert project.dependents(f"{edited}/lib.py") == [project.path("main.py")]
        assert project.y() == f"Tensor[{size}]"
    project.workspace.close(project.path(f"{edited}/lib.py"))
    assert project.y() == "Tensor[2]"


def test_a_link_that_is_pointed_elsewhere_is_followed_anew(project):
    project.save("one/lib.py", maker(1))
    project.edit("two/lib.py", maker(2))
    project.edit("main.py", CALL.replace("lib", "link.lib"))
    for target, shape in (("one", "Tensor[1]"), ("two", "Tensor[2]")):
        (project.root / "link").symlink_to(project.root / target, target_is_directory=True)
        project.workspace.file_changed(project.path("link"))
        assert project.y() == shape
        (project.root / "link").unlink()


def test_a_stamp_is_that_of_what_the_analysis_saw(project):
    project.save("lib.py", RIGHT)
    project.edit("main.py", CALL)
    project.y()
    read, missed = project.path("lib.py"), project.path("lib/__init__.py")
    assert {read, missed} <= project.workspace.dependencies(project.path("main.py"))
    before = [stamp(read), stamp(missed)]
    (project.root / "lib").mkdir()
    for path in (read, missed):
        Path(path).write_text(WRONG)
    assert [project.workspace.stamp(read), project.workspace.stamp(missed)] == before
    assert stamp(read) not in before


def test_a_buffer_wins_over_the_disk_until_it_is_closed(project):
    project.save("lib.py", maker(1))
    project.edit("main.py", CALL)
    assert project.y() == "Tensor[1]"
    project.edit("lib.py", maker(2))
    assert project.y() == "Tensor[2]"
    project.save("lib.py", maker(3))
    assert project.y() == "Tensor[2]"
    project.workspace.close(project.path("lib.py"))
    assert project.y() == "Tensor[3]"


def test_a_change_reaches_the_files_that_depend_on_it_and_no_others(project):
    project.save("lib.py", "from inner import make")
    project.save("inner.py", maker(1))
    project.edit("main.py", CALL)
    project.edit("other.py", maker(5) + "y = make()")
    assert (project.y(), project.y("other.py")) == ("Tensor[1]", "Tensor[5]")
    untouched = project.workspace.report(project.path("other.py"))
    project.save("inner.py", maker(2))
    assert project.dependents("inner.py") == [project.path("main.py")]
    assert project.y() == "Tensor[2]"
    assert project.workspace.report(project.path("other.py")) is untouched


@pytest.mark.parametrize("how", ["save", "edit"])
@pytest.mark.parametrize("name", ["lib.py", "lib/__init__.py", "src/lib/__init__.py", "ns/deep/lib.py"])
def test_a_file_that_appears_later_is_found(project, how, name):
    project.edit("main.py", CALL.replace("lib", "ns.deep.lib") if name.startswith("ns") else CALL)
    assert project.y() is None
    getattr(project, how)(name, RIGHT)
    assert project.dependents(name) == [project.path("main.py")]
    assert project.y() == "Tensor[3]"


def test_a_deleted_file_or_folder_is_forgotten(project):
    project.save("lib/__init__.py", maker(1))
    project.save("lib.py", maker(2))
    project.edit("main.py", CALL)
    assert project.y() == "Tensor[1]"
    for name, left in (("lib", "Tensor[2]"), ("lib.py", None)):
        (project.root / name).rename(project.root / f"{name}.old")
        project.workspace.file_changed(project.path(name))
        assert project.dependents(name) == [project.path("main.py")]
        assert project.y() == left


def test_a_folder_that_is_moved_into_place_is_found(project):
    project.save("old/deep/lib.py", RIGHT)
    project.edit("main.py", CALL.replace("lib", "ns.deep.lib"))
    assert project.y() is None
    (project.root / "old").rename(project.root / "ns")
    project.workspace.file_changed(project.path("ns"))
    assert project.dependents("ns") == [project.path("main.py")]
    assert project.y() == "Tensor[3]"


def test_a_buffer_that_was_never_saved_is_forgotten_when_it_is_closed(project):
    project.edit("lib.py", RIGHT)
    project.edit("main.py", CALL)
    assert project.y() == "Tensor[3]"
    project.workspace.close(project.path("lib.py"))
    assert project.y() is None


def test_an_import_that_an_edit_begins_to_use_is_watched(project):
    project.save("lib.py", maker(1))
    project.edit("main.py", "import lib\ndef f():\n    y = 1\n    return 0\n")
    assert project.y() is None
    project.edit("main.py", "import lib\ndef f():\n    y = lib.SAMPLE\n    return 0\n")
    project.workspace.hints(project.path("main.py"), 1, 4)
    project.save("lib.py", "import torch\nSAMPLE = torch.ones(2)")
    assert project.y() == "Tensor[2]"
