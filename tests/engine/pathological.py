"""Programs that would keep a careless interpreter busy for ever, each with the limit that it should name, if any."""

from textwrap import indent

BEFORE = "import torch\nfrom torch import nn\n\n\ndef before():\n    first = torch.zeros(2, 3)\n\n\n"
AFTER = "\n\n\ndef after():\n    last = torch.zeros(4, 5)\n"


def function(*lines, parameters="x, n, c"):
    return f"def f({parameters}):\n" + indent("\n".join(lines), "    ") + "\n    return x\n"


def repeated(template, count):
    return "\n".join(template.format(i=i, j=i + 1) for i in range(count))


def nested(header, depth, body):
    return "\n".join(" " * i + header.format(i=i) for i in range(depth)) + "\n" + " " * depth + body


def call_tree(depth, body="g{j}(g{j}(x + 1) * 2)"):
    return repeated("def g{i}(x):\n    return " + body, depth) + f"\ndef g{depth}(x):\n    return x.relu()\n"


def doubling(start, step, count=60, last="pass"):
    return function(f"v = {start}", *[f"v = {step}"] * count, last)


LAYER = """class M{j}(nn.Module):
    def __init__(self, d):
        super().__init__()
        self.a, self.b = M{i}(d), M{i}(d)
    def forward(self, x):
        return self.b(self.a(x))"""
ONES = "x = torch.ones(n, 3)"

PROGRAMS = {
    "tower of powers": (function("x = torch.zeros(9 ** 9 ** 9 ** 9)"), "bits"),
    "huge shift": (function("x = torch.zeros(1 << 10 ** 12)"), "bits"),
    "squared integer": (doubling("3", "v * v", last="x = torch.zeros(v)"), "bits"),
    "huge list": (function("x = torch.stack([torch.ones(3)] * 10 ** 12)"), None),
    "huge string": (function("s = 'ab' * 10 ** 12", "t = f'{1:>{10 ** 12}}' + '%9999999999d' % 1"), None),
    "huge range": (function("x = torch.tensor([i for i in range(10 ** 12)])", "t = sum(range(10 ** 12))"), None),
    "huge rank": (function("x = torch.ones(*[1] * 10 ** 9)", "x = x.view((1,) * 10 ** 9)"), None),
    "huge split": (function("x = torch.ones(10 ** 12).split(1)", "y = list(torch.ones(10 ** 12))"), None),
    "huge builtins": (function("a = pow(9, 10 ** 12)", "b = round(1, -10 ** 9)", "d = 9.0 ** 9 ** 9"), "bits"),
    "while True": (function(ONES, "while True:", "    x = torch.cat([x, x])"), None),
    "endless counter": (function("i = 0", "while i >= 0:", "    i += 1"), None),
    "endless generator": ("def g():\n    while True:\n        yield 1\n" + function("x = list(g())"), None),
    "list that grows as it is read": (function("v = [1]", "for i in v:", "    v.append(i)"), None),
    "endless recursion": (function(ONES, "x = f(x[None], n + 1, c)"), None),
    "mutual recursion": (
        "def g(x):\n    return f(x, 1, 2) + f(x, 2, 1)\n" + function(ONES, "x = g(x) + g(x)"),
        None,
    ),
    "endless constructor": ("class A(nn.Module):\n    def __init__(self):\n        self.a = [A(), A(), A()]", None),
    "endless property": ("class A:\n    @property\n    def p(self):\n        return self.p + self.p", None),
    "endless __getattr__": ("class A:\n    def __getattr__(self, k):\n        return self.a + self.b", None),
    "cyclic bases": ("class A(B): pass\nclass B(A): pass\n" + function("x = A().forward(x)"), None),
    "cyclic list": (function("v = [torch.ones(1)]", "v.append(v)", "x = torch.tensor(v) if v == [v] else v"), None),
    "cyclic layer": (function("s = nn.Sequential()", "s.append(s)", "s.append(s)", ONES, "x = s.half()(x)"), None),
    "200 independent ifs": (function(ONES, repeated("if c.f{i}:\n    x = torch.cat([x, x[:{j}]])", 200)), None),
    "200 ifs on sizes": (function(ONES, repeated("if x.shape[0] > c.n{i}:\n    x = x[::2]", 200)), None),
    "200 early returns": (function(ONES, repeated("if c.f{i}:\n    return x.repeat({j}, 1)", 200)), None),
    "200 ifs that append": (function("v = []", repeated("if c.f{i}:\n    v.append(torch.ones({j}))", 200)), None),
    "long elif chain": (function("if c: pass", repeated("elif n == {i}:\n    x = torch.ones({j})", 150)), None),
    "too long an elif chain": (function("if c: pass", repeated("elif n == {i}:\n    x = x + 1", 3000)), "limit"),
    "nested ifs": (function(ONES, nested("if c.f{i}:", 90, "x = x.T")), None),
    "nested short loops": (function(ONES, nested("for i{i} in range(8):", 15, "x = x + 1")), "steps"),
    "nested open loops": (function(ONES, nested("for i{i} in range(n):", 18, "x = torch.cat([x, x])")), "steps"),
    "nested comprehensions": (function("x = " + "[" * 14 + "torch.ones(1)" + " for _ in range(8)]" * 14), "steps"),
    "loops of slow operators": (
        function(
            "x = torch.ones(n, 4, c, c)",
            nested("for i{i} in range(8):", 9, "x = torch.einsum('abcd,abcd->abcd', x, x).flatten(2).view(x.shape)"),
        ),
        "steps",
    ),
    "many slow functions": (
        repeated("def g{i}(x):\n" + indent(nested("for _ in range(8):", 9, "x = torch.ones(3) + 1"), " "), 50),
        "steps",
    ),
    "exponential call tree": (call_tree(40) + function(ONES, "x = g0(x)"), "steps"),
    "exponential layers": ("M0 = nn.LayerNorm\n" + repeated(LAYER, 40), "steps"),
    "deep calls": (call_tree(80, "g{j}(x)") + function(ONES, "x = g0(x)"), "call depth"),
    "deep inheritance": ("class A0(nn.Module): pass\n" + repeated("class A{j}(A{i}): pass", 1500) + "\nA1500()", None),
    "long chain of globals": (
        "v0 = 1\n" + repeated("v{j} = v{i} + v{i} - 1", 3000) + "\n" + function("x = v3000"),
        None,
    ),
    "doubling tuple": (doubling("(torch.ones(1),)", "(v, v)", last="x = v if c else (v, v)"), None),
    "doubling argument": ("def g(v):\n    return v\n" + doubling("[torch.ones(1)]", "[v, v]", last="x = g(v)"), None),
    "doubling key": (doubling("(1,)", "(v, v)", last="x = {v: 1}, v == (v, v), str(v), torch.tensor(v)"), None),
    "doubling sequence": (doubling("(1,)", "v + v", last="x = torch.ones(v)"), None),
    "doubling by stars": (doubling("[1]", "[*v, *v]"), None),
    "doubling in place": (function("v = [1]", *["v.extend(v)", "v += v"] * 30), None),
    "doubling string": (doubling("'ab'", "v.replace('a', v).join([v, v, v])"), None),
    "doubling size": (doubling("n", "v // c + v % (c + 1)", last="x = torch.ones(v)"), "operations"),
    "deep size": (doubling("n", "(v * c + 2 * n * c) // (n + 1)", last="x = torch.ones(v)"), None),
    "slow top level": (repeated(nested("for _ in range(8):", 9, "x = torch.ones(3) + 1"), 50), "steps"),
    "functions just within the limit": (
        repeated("def g{i}(x):\n" + indent(nested("for _ in range(8):", 4, "x = torch.ones(3) + 1"), " "), 50),
        "steps",
    ),
    "doubling nested list": (doubling("[1]", "[v, v]", last="x = torch.tensor(v if c else [v, v]), v == v[:]"), None),
    "doubling dict": (doubling("{}", "{1: v, 2: v}", last="x = nn.ModuleDict(v if c else {1: v}), f(v, v, v)"), None),
    "doubling extremum": (doubling("n", "max(v + c, 2 * v) - min(v, c)", last="x = torch.ones(v)[:n]"), None),
    "doubling chain of layers": (doubling("nn.ReLU()", "nn.Sequential(v, v)", last=f"{ONES}; x = v(x)"), "steps"),
    "doubling rank": (doubling("torch.ones(n)", "v.reshape(*v.shape, *[1] * v.dim())"), None),
    "growing polynomial": (doubling("n", "v * (v + c)", last="x = torch.ones(v)"), None),
    "conditional stores": (
        function("v = [0] * n", "for i, w in enumerate([1] * 40):", "    if c[i]:", "        v[i] = w", "x = [*v]"),
        None,
    ),
    "conditional removals": (function("v = [x, n, c]", repeated("if c.f{i}:\n    v.remove(c.g{i})", 60)), None),
    "doubling runs": (doubling("[x] * n", "[*v, *v] * n", last="x = len(v), torch.tensor(v)"), None),
    "backtracking pattern": (
        function("import re", "v = re.match('(a*)*b', 'a' * 99), re.search('a*' * 30 + 'b', 'a' * 99)"),
        None,
    ),
    "huge results of the host": (
        function(
            "import itertools, json, math",
            "v = math.factorial(10 ** 9), 'a'.center(10 ** 12), '{:9999999999}'.format(1)",
            "v = list(itertools.permutations(range(8))), json.dumps([1], indent=10 ** 12), (1).to_bytes(10 ** 12)",
        ),
        None,
    ),
    "endless iterators": (
        function("from itertools import count, cycle", "v = sum(count()), list(cycle([1])), -1 in count()"),
        None,
    ),
    "generator that reads itself": (function("v = (i for i in range(3) for j in v)", "x = list(v)"), None),
    "recursive generator": ("def g():\n    yield from g()\n    yield from g()\n" + function("x = list(g())"), None),
    "nested handlers": (function(nested("with c.suppress():", 18, "x = c.g(c.g(x))")), None),
    "sizes joined from each other": (
        function(
            "a, b = n + 2, n + 3",
            repeated("if c.p{i}:\n    a, b = b, a", 60),
            "for _ in c:\n    a = b",
            "x = torch.ones(a) + torch.ones(b)",
        ),
        None,
    ),
    "long function": (function(ONES, repeated("v{i} = x + {i}", 2000)), None),
    "many errors": (function(repeated("v{i} = torch.ones(2) + torch.ones(3)", 2000)), None),
    "many parameters": (function("pass", parameters="x, " + repeated("p{i}: torch.Tensor,", 3000)), None),
    "chained sums": (function("x = x" + " + x" * 50_000), "limit"),
    "chained methods": (function("x = x" + ".relu()" * 50_000), "limit"),
    "20,000 brackets": (function("x = " + "(" * 20_000 + "x" + ")" * 20_000), "brackets"),
}


def surrounded(program):
    return BEFORE + program + AFTER
