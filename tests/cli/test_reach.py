"""A file in which no tensor can occur is only parsed."""

import pytest

MAKER = "import torch\ndef make(n):\n    return torch.zeros(2, 3) @ torch.zeros(n, 5)\n"
CALL = "from lib import make\nmake(4)\n"
PLAIN = """
import json, missing
from dataclasses import dataclass

@dataclass
class Options:
    names: dict[str, int]

    def dump(self):
        return json.dumps([name.split("/")[1:] for name in self.names.keys()])
"""


@pytest.fixture
def check(shapelens, write):
    """Checks the last of the files."""

    def run(files):
        for name, text in files.items():
            write(name, text)
        result = shapelens("check", "--verbose", name)
        return result.status, "1 without tensors" in result.err

    return run


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": ""},
        {"a.py": PLAIN},
        {"lib.py": PLAIN + "import a", "model.py": MAKER, "a.py": "from lib import *"},
        {"p/__init__.py": "", "p/model.py": MAKER, "p/lib.py": PLAIN, "p/a.py": "from . import lib\nimport p.lib"},
    ],
)
def test_what_is_skipped(check, files):
    assert check(files) == (0, True)


@pytest.mark.parametrize(
    "files",
    [
        {"lib.py": MAKER, "a.py": CALL},
        {"lib.py": MAKER, "a.py": "def f():\n    import lib\n    lib.make(4)"},
        {"inner.py": MAKER, "lib.py": "from inner import *", "a.py": CALL},
        {"p/__init__.py": "", "p/lib.py": MAKER, "p/a.py": "from . import lib\nlib.make(4)"},
        {"p/__init__.py": "", "p/q/lib.py": MAKER, "a.py": "import p\np.q.lib.make(4)"},
        {"p/lib.py": MAKER, "b.py": "import p as r", "a.py": "from b import r\nr.lib.make(4)"},
        {"a.py": "def f(x):\n    return x.view(2, 3).view(7)"},
        {
            "lib.py": "def make(x, n):\n    return x.view(2, 3).view(n)",
            "a.py": "import lib\ndef f(x):\n    lib.make(x, 7)",
        },
    ],
)
def test_a_bug_is_found_however_the_tensor_is_reached(check, files):
    assert check(files) == (1, False)


@pytest.mark.parametrize(
    "text",
    [
        "import einops",
        "def f(a, b):\n    return a @ b",
        "def f(a):\n    return a[:, 0]",
        "def f(a):\n    return a[None]",
        "def f(a):\n    return getattr(a, 'shape')",
        "def f(a: 'Tensor'): ...",
        "def f(input_ids): ...",
        'def f(x):\n    """\n    Args:\n        x: (B, T)\n    """',
        "class A(Base):\n    def forward(self, x): ...",
        "def f(self, x):\n    return self.act(x)",
        "import importlib\nimportlib.import_module(name)",
    ],
)
def test_any_sign_of_a_tensor_is_enough(check, text):
    assert check({"a.py": text}) == (0, False)


def test_a_syntax_error_is_still_reported(check):
    assert check({"a.py": "def f(:\n"}) == (2, False)


def test_a_skipped_file_is_analysed_once_its_import_has_a_tensor(check):
    assert check({"lib.py": "def make(n): ...", "a.py": CALL}) == (0, True)
    assert check({"lib.py": MAKER, "a.py": CALL}) == (1, False)
