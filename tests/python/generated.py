"""Random programs of numbers, containers, loops, exceptions and generators, which always run to their end."""

from textwrap import indent

HIDDEN = ("p", "q")
"""Two bools that the evaluator is not told."""
ERRORS = ("KeyError", "IndexError", "ValueError", "ZeroDivisionError", "LookupError", "Exception")


class Writer:
    def __init__(self, random, hides):
        self.random = random
        self.hides = hides
        self.functions = []
        self.generators = []

    def pick(self, *templates, depth=2):
        """One of the templates, with a number for each N, a list for each L, a test for each T, and so on."""
        makers = {"N": self.number, "L": self.sequence, "T": self.test, "G": self.iterable}
        parts = self.random.choice(templates).split("$")
        return parts[0] + "".join(makers[part[0]](depth - 1) + part[1:] for part in parts[1:])

    def number(self, depth):
        if depth <= 0:
            return self.pick("a", "b", "c", str(self.random.randrange(-2, 6)))
        calls = [f"{name}($N, $N)" for name in self.functions]
        return self.pick(
            *("($N + $N)", "($N - $N)", "($N * $N % 7)", "($N // $N)", "len($L)", "sum($G)", "$L[$N]", "d[$N]"),
            *("d.get($N, $N)", "($N if $T else $N)", "max($G, default=0)", "int($T)", "next(iter($G), 9)", "a", "b"),
            *("len(set($G))", "len(f'{$N:3}{$N}')", "abs($N)", "next(it, 8)", *calls),
            depth=depth,
        )

    def sequence(self, depth):
        if depth <= 0:
            return self.pick("xs", "[a, b]", "[1, 2, 3]")
        return self.pick("list($G)", "sorted($G)", "$L[1:]", "($L + $L)[:4]", "[$N for a in $G if $T]", depth=depth)

    def iterable(self, depth):
        if depth <= 0:
            return self.pick("xs[:]", "range(3)", "(c, 4)", *[f"{name}(a, 2)" for name in self.generators])
        return self.pick(
            *("$L[:]", "($N for b in $G)", "map(abs, $G)", "reversed($L[:])", "filter(None, $G)", "list(d)"),
            *("(i * j for i, j in zip($G, $G))", "(i + j for i, j in enumerate($G))", "islice($G, 2)"),
            depth=depth,
        )

    def test(self, depth):
        if self.hides and self.random.random() < 0.4:
            return self.random.choice(HIDDEN)
        if depth <= 0:
            return self.pick("a < b", "c % 2 == 0", "a in d", "b != 1")
        return self.pick("$N < $N", "($T and $T)", "($T or $T)", "(not $T)", "$N in $G", "any($G)", depth=depth).join(
            "()"
        )

    def block(self, depth, leaves):
        count = self.random.randint(1, 3)
        return indent("\n".join(self.statement(depth, leaves) for _ in range(count)), "    ")

    def statement(self, depth, leaves):
        error = self.random.choice(ERRORS)
        kind = self.random.choice(("if", "for", "try", "finally", "with", "while", "", "", "") if depth else ("",))

        def block(*more):
            return self.block(depth - 1, (*leaves, *more))

        if kind == "if":
            return f"if {self.test(1)}:\n{block()}\nelse:\n{block()}"
        if kind == "for":
            return f"for c in {self.iterable(1)}:\n{block('break', 'continue')}\nelse:\n{block()}"
        if kind == "while":
            return f"n{depth} = 0\nwhile n{depth} < 2:\n    n{depth} += 1\n{block('break', 'continue')}"
        if kind == "try":
            return f"try:\n{block()}\nexcept {error}:\n{block()}\nelse:\n{block()}"
        if kind == "finally":
            return f"try:\n{block()}\nfinally:\n    a += 1"
        if kind == "with":
            return f"with suppress({error}):\n{block()}"
        exits = [f"if $T:\n    {leave}" for leave in (*leaves, f"raise {error}")]
        return self.pick(
            *("a = $N", "b = $N", "c += $N", "a, b = b, $N", "xs.append($N)", "d[$N % 4] = $N", "xs = $L[:4]", *exits),
            *[leave for leave in leaves if leave.startswith("yield")] * 3,
        )

    def function(self, name, leave, last):
        start = "    c, xs, d = 1, [a, 2], {1: b}\n    it = iter((5, 6, 7))"
        return f"def {name}(a, b):\n{start}\n{self.block(2, (leave,))}\n{self.block(2, (leave,))}\n    {last}\n"


def program(random, hides):
    writer = Writer(random, hides)
    parts = ["from contextlib import suppress\nfrom itertools import islice\n"]
    parts.append(writer.function("g", "yield $N", "yield a"))
    writer.generators.append("g")
    parts.append(writer.function("f", "return $N", "return a + c"))
    writer.functions.append("f")
    parts.append(writer.function("h", "return [$N]", "return [a, b, c, len(xs), len(d)]"))
    calls = [f"{call}({random.randrange(4)}, {random.randrange(4)})" for call in "fhh"] + ["list(g(1, 2))"]
    for index, call in enumerate(calls):
        parts.append(f"try:\n    r{index} = {call}\nexcept Exception as e:\n    r{index} = type(e).__name__\n")
    return "\n".join(parts)
