"""Programs of several files give the `result` that they give in CPython."""

import ast
import os
import random
import subprocess
import sys
from itertools import combinations
from textwrap import dedent

import pytest

from operator_specs import load_registry
from shape_engine.cancel import CancelToken
from shape_engine.evaluate.python import PYTHON
from shape_engine.machine.observer import Observer
from shape_engine.machine.policy import Policy
from shape_engine.machine.state import Frame, Run
from shape_engine.sources.files import Files
from shape_engine.sources.loader import Loader
from shape_engine.values import DictValue, ListValue
from tests.support.engine import codes_of, report_of, shapes_of

REGISTRY = """
    import sys
    TABLE = {}
    def register(function):
        TABLE[function.__name__] = function
        return function
    def build(name):
        return TABLE[name]()
"""

PROGRAMS = {
    "repeated bindings": {
        "lib": "a = 1\nb = a + 1\na = 10\na += b\nc = 1\ndel c\ndef f(x=b): return x + a\nb = 7",
        "main": "import lib\nresult = lib.a, lib.b, lib.f(), hasattr(lib, 'c'), hasattr(lib, 'a')",
    },
    "the tables of a class, filled by deriving from it or by name": {
        "lib/__init__": "from . import more\nfrom .base import Kind, Plain",
        "lib/base": """
            class Kind:
                known = []
                def __init_subclass__(cls): cls.known.append(cls.__name__)
            class Plain:
                table = {}
        """,
        "lib/more": "from .base import Kind, Plain\nclass A(Kind): pass\nPlain.table['a'] = 1",
        "main": "import lib\nresult = lib.Kind.known, lib.Plain.table",
    },
    "an attribute hook that starts to redirect": {
        "lib": """
            class Config:
                def __init__(self): self.a, self.b, self.moved = 1, 2, False
                def __getattribute__(self, key):
                    return super().__getattribute__("b" if key == "a" and self.moved else key)
        """,
        "main": "import lib\nc = lib.Config()\nfirst = c.a, c.a\nc.moved = True\nresult = first, c.a",
    },
    "conditions": {
        "lib": """
            FAST = 3 > 2
            if not FAST:
                def f(): return 1
                only = 1
            elif __name__ == "lib":
                def f(): return 2
            else:
                def f(): return 3
            if __name__ == "__main__":
                f = None
        """,
        "main": "import lib\nresult = lib.f(), getattr(lib, 'only', 5), __name__",
    },
    "loops and mutations in their turn": {
        "lib": """
            sizes = [1]
            before = len(sizes)
            alias = sizes
            total = 0
            for i in range(3):
                alias.append(i * 2)
                total += i
            def grow(): sizes.append(9)
            grow()
            after = len(sizes)
        """,
        "main": "from lib import *\nresult = sizes, before, after, total, i",
    },
    "a global that a function assigns": {
        "lib": "n = 0\ndef bump():\n    global n\n    n += 1\nbump()\nmid = n\nbump()\nbump()",
        "main": "import lib\nfirst = lib.n\nlib.bump()\nresult = first, lib.mid, lib.n",
    },
    "a registry that other modules fill": {
        "zoo/__init__": "from .table import build, TABLE\nfrom . import small, large",
        "zoo/table": REGISTRY,
        "zoo/small": "from .table import register as add\n@add\ndef small(): return 1",
        "zoo/large": "from . import table\n@table.register\ndef large(): return 2\ntable.TABLE['alias'] = large",
        "zoo/unused": "from .table import register\n@register\ndef unused(): return 3",
        "main": "import zoo\nresult = zoo.build('large'), zoo.build('small'), list(zoo.TABLE)",
    },
    "an import that comes later": {
        "table": REGISTRY,
        "plugin": "from table import register\n@register\ndef extra(): return 4",
        "main": "from table import *\nbefore = len(TABLE)\nimport plugin\nresult = before, build('extra')",
    },
    "a registry that is an object": {
        "table": """
            class Registry:
                def __init__(self): self.items = {}
                def register(self, name):
                    def add(cls):
                        self.items[name] = cls
                        return cls
                    return add
            MODELS = Registry()
        """,
        "nets": "from table import MODELS\n@MODELS.register('a')\nclass A:\n    width = 8",
        "main": "import nets\nfrom table import MODELS\nresult = MODELS.items['a'].width",
    },
    "a registry in a class": {
        "table": """
            class Names:
                known = []
                @classmethod
                def add(cls, x): cls.known.append(x)
            Names.add(1)
        """,
        "more": "from table import Names\nNames.add(2)",
        "main": "import more\nfrom table import Names\nresult = Names.known",
    },
    "a decorator from another file": {
        "tools": """
            import functools
            def twice(function):
                @functools.wraps(function)
                def wrapper(x): return function(function(x))
                return wrapper
            def plus(n): return lambda function: lambda x: function(x) + n
        """,
        "lib": "from tools import *\n@plus(1)\n@twice\ndef f(x): return x * 3\nclass A:\n    g = staticmethod(f)",
        "main": "import lib\nresult = lib.f(2)",
    },
    "globals and sys.modules": {
        "lib": """
            import sys
            def a(): return 1
            for n in (2, 3):
                globals()[f"size{n}"] = n
            setattr(sys.modules[__name__], "late", 4)
            def pick(name): return globals()[name]
        """,
        "main": "import lib\nlib.a2 = 5\nresult = lib.size3, lib.late, lib.pick('a')(), lib.pick('a2')",
    },
    "a module's __getattr__": {
        "pack/__init__": """
            import importlib
            def __getattr__(name):
                if name == "WIDTH":
                    return importlib.import_module(".inner", __name__).WIDTH
                raise AttributeError(name)
        """,
        "pack/inner": "WIDTH = 6",
        "main": "import pack\nfrom pack import WIDTH\nresult = WIDTH, hasattr(pack, 'other')",
    },
    "a lazy package": {
        "pack/__init__": """
            import importlib, os, sys, types
            from typing import TYPE_CHECKING
            class Lazy(types.ModuleType):
                __path__ = [os.path.dirname(__file__)]
                def __getattr__(self, name):
                    files = [f[:-3] for f in os.listdir(self.__path__[0]) if f[0] != "_"]
                    if name.lower() not in files:
                        raise AttributeError(name)
                    return getattr(importlib.import_module("pack." + name.lower()), name)
            if TYPE_CHECKING:
                from .net import *
            else:
                sys.modules[__name__] = Lazy(__name__)
        """,
        "pack/net": "class Net:\n    width = 3\n__all__ = ['Net']",
        "main": "from pack import Net\nresult = Net.width",
    },
    "__all__": {
        "one": "a = b = c = 1",
        "two": "__all__ = ['a']\n__all__ += ['b']\na = b = c = 2",
        "lib": "a = 0\nfrom one import *\nfrom two import *",
        "main": "import lib\nresult = lib.a, lib.b, lib.c",
    },
    "optional imports": {
        "there": "x = 1",
        "lib": """
            HAS = False
            try:
                import not_installed_anywhere
                HAS = True
            except ImportError:
                pass
            try:
                from there import y
            except ImportError:
                y = 2
            try:
                from there import x
            except ImportError:
                x = None
            else:
                y += 1
        """,
        "main": """
            import importlib.util, lib
            from importlib.metadata import version
            found = [importlib.util.find_spec(name) is not None for name in ("there", "json", "not_there")]
            result = lib.HAS, lib.x, lib.y, found, version("Some-Package")
        """,
        "some_package-1.2.dist-info/METADATA": "Name: some-package\nVersion: 1.2",
    },
    "imports that a script and a function try": {
        "main": """
            import importlib, importlib.metadata
            try:
                import not_installed_anywhere as backend
            except ImportError:
                backend = None
            def attempt(action):
                try:
                    action("not_installed_anywhere")
                except importlib.metadata.PackageNotFoundError:
                    return 1
                except ImportError:
                    return 1
            result = backend, attempt(importlib.import_module), attempt(importlib.metadata.version)
        """,
    },
    "a branch that is not taken binds no global": {
        "lib": "import os\nif 'NOT_SET' in os.environ:\n    n = 1\nelse:\n    n = 2\ndef f():\n    global n\n    n = 3",
        "main": "import lib\nresult = lib.n",
    },
    "the environment and paths": {
        "pack/lib": "import os\nNAME = os.path.splitext(os.path.basename(__file__))[0], __name__, __package__",
        "main": """
            import os
            from pack.lib import NAME
            os.environ["SET_HERE"] = "4"
            result = NAME, os.getenv("SET_HERE"), os.environ.get("NOT_SET", 1), "NOT_SET" in os.environ
        """,
    },
    "a long chain of assignments": {
        "lib": "a0 = 0\n" + "".join(f"a{i + 1} = a{i} + 1\n" for i in range(600)),
        "main": "from lib import a600 as result\nresult = result",
    },
    "a step that reads the import which set it off": {
        "table": "NAMES = {'a': 1}",
        "more": "from table import NAMES\nNAMES.update(b=2)",
        "main": "from more import NAMES\nresult = NAMES",
    },
    "decorators that hand their argument back": {
        "tools": """
            SEEN = []
            def documented(f):
                f.__doc__ = "text"
                return f
            def listed(f):
                f.__doc__ = "text"
                SEEN.append(f)
                return f
            def marked(f):
                f.__doc__, f.width = "text", 4
                return f
        """,
        "main": """
            from tools import *
            @documented
            @listed
            @marked
            def f(): return 1
            result = f(), f.width, len(SEEN)
        """,
    },
    "what libraries build their configs with": {
        "main": """
            import contextvars, inspect, threading, types, typing
            from collections.abc import MutableMapping, Sequence
            class Table(MutableMapping):
                def __init__(self): self.held = {}
                def __getitem__(self, key): return self.held[key]
                def __setitem__(self, key, value): self.held[key] = value
                def __delitem__(self, key): del self.held[key]
                def __iter__(self): return iter(self.held)
                def __len__(self): return len(self.held)
            class shared(property):
                def __get__(self, instance, owner): return self.fget(owner)
            class Config:
                width = 3
                @shared
                def double(cls): return cls.width * 2
            class Base:
                config: Config
            class Net(Base): pass
            def f(x=5): return x
            copy = types.FunctionType(f.__code__, f.__globals__, argdefs=f.__defaults__)
            table, variable = Table(), contextvars.ContextVar("v", default=0)
            with threading.Lock():
                table.update(a=1, b=2)
                token = variable.set(table.pop("b"))
            inside = variable.get()
            variable.reset(token)
            result = (
                list(table.items()), table.get("c", 7), "a" in table, inside, variable.get(), Config.double, copy(),
                typing.get_type_hints(Net)["config"].width, inspect.get_annotations(Net), str(Net.__bases__),
                isinstance(Config(), Sequence),
            )
        """,
    },
    "a cycle of imports": {
        "a": "x = 1\nimport b\ny = b.z + 1",
        "b": "import a\nz = a.x + 1",
        "main": "import a\nresult = a.y",
    },
}


def write(folder, files):
    for name, text in files.items():
        path = folder / (name if "." in name else f"{name}.py")
        path.parent.mkdir(exist_ok=True)
        path.write_text(dedent(text) + "\n")


def real_result(folder):
    code = (folder / "main.py").read_text() + "\nprint(repr(result))"
    done = subprocess.run([sys.executable, "-SBc", code], cwd=folder, capture_output=True, text=True, check=False)
    assert not done.stderr
    return ast.literal_eval(done.stdout)


def evaluated(folder):
    files = Files()
    main = files.module(str(folder / "main.py"))
    run = Run(PYTHON, Policy(), Observer(), load_registry(), Loader(files, main, (), ()), main, CancelToken())
    Frame(run, run.scope_of(main), main.source.tree.body[0]).execute(main.source.tree.body)
    return plain(run.scope_of(main).cells["result"]), run


def plain(value):
    if isinstance(value, ListValue):
        return [plain(item) for item in value.items]
    if isinstance(value, DictValue):
        return dict(plain(value.pairs()))
    return tuple(map(plain, value)) if isinstance(value, tuple) else value


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_what_it_gives_in_python(name, tmp_path):
    write(tmp_path, PROGRAMS[name])
    assert evaluated(tmp_path)[0] == real_result(tmp_path)


def test_a_key_of_a_large_registry_parses_only_the_module_that_holds_it(tmp_path):
    family = "from .table import register\n@register\ndef net{0}(): return {0}"
    files = {f"zoo/family{i}": family.format(i) for i in range(40)}
    files["zoo/__init__"] = "from .table import *\n" + "".join(f"from . import family{i}\n" for i in range(40))
    files["main"] = "import zoo\nresult = zoo.build('net17'), 'net3' in zoo.TABLE, 'net99' in zoo.TABLE"
    write(tmp_path, files | {"zoo/table": REGISTRY})
    result, run = evaluated(tmp_path)
    assert result == real_result(tmp_path)
    names = {os.path.basename(module.path) for module in run.modules if module}
    assert {name for name in names if "family" in name} == {"family3.py", "family17.py"}


@pytest.mark.parametrize(
    ("a", "b"), list(combinations(("2.6", "2.6.0", "2.13.0", "2.6.0.dev3", "2.6.0rc1", "2.6.post1"), 2))
)
def test_versions_compare_as_they_do_in_packaging(a, b, tmp_path):
    code = f"from packaging.version import parse\na, b = parse({a!r}), parse({b!r})\nresult = a < b, a == b, a.minor"
    write(tmp_path, {"main": code})
    exec(code, real := {})
    assert evaluated(tmp_path)[0] == real["result"]


def test_a_program_finds_the_operators_that_have_rules(tmp_path):
    code = "import torch.nn.functional as F, torch\nresult = 'silu' in dir(F), hasattr(torch, 'compiler'), bool(F.relu)"
    write(tmp_path, {"main": code})
    assert evaluated(tmp_path)[0] == (True, True, True)


def random_module(chance):
    lines = ["a, b, c = 1, 2, 3", "p = [0]", "q = [5]", "g = 0"]
    lines += ["def push(x):\n    p.append(x)\n    return len(p)", "def bump():\n    global g\n    g += a"]
    for _ in range(12):
        x, y, z = chance.choices("abc", k=3)
        one, other = chance.choices("pq", k=2)
        simple = [
            f"{x} = {y} + {z}", f"{x} += 1", f"{x}, {y} = {y}, {z}", f"{one}.append({x})", f"{x} = len({one})",
            f"{one} = {other}", f"{one} = [{x}]", f"{x} = push({y})", "bump()", f"{x} = g", f"{one}[0] = {x}",
            f"{one} += [{y}]", f"{one} = {other} + [1]",
        ]  # fmt: skip
        first, second = chance.choices(simple, k=2)
        branch = f"if {y} % 2:\n    {first}\nelse:\n    {second}"
        lines.append(chance.choice([first, first, first, branch, f"for _ in range(2):\n    {first}"]))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(60))
def test_globals_are_the_same_in_whatever_order_they_are_read(seed, tmp_path):
    chance = random.Random(seed)
    text, names = random_module(chance), chance.sample("abcpqg", k=chance.randint(1, 6))
    write(tmp_path, {"lib": text, "main": f"import lib\nresult = [{', '.join(f'lib.{name}' for name in names)}]"})
    exec(text, real := {})
    assert evaluated(tmp_path)[0] == [real[name] for name in names], text


def test_a_view_runs_a_bare_wrapper_and_sees_through_one_that_wraps(tmp_path):
    tools = """
        import functools
        def flat(function):
            return lambda n: function(n).flatten()
        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return unknown_runner(function, args, kwargs)
            return wrapper
    """
    write(tmp_path, {"tools": tools})
    source = """
        import torch
        from tools import flat, logged
        from not_installed import traced
        SIZES = []
        for n in range(3):
            SIZES.append(n + 2)
        @flat
        def one(n): return torch.zeros(n, 2)
        @traced
        @logged
        def two(n): return torch.zeros(n, 2)
        def use():
            a = one(SIZES[2])
            b = two(len(SIZES))
    """
    report = report_of(source, tmp_path / "model.py")
    assert (shapes_of(report)["a"], shapes_of(report)["b"], codes_of(report)) == ("Tensor[8]", "Tensor[3, 2]", [])
