"""What a hint may take from the lines below it.

A later line may say what an input's axis is, as a layer says that the last one is its width. But a slip teaches things
too: without its transpose, `q @ k` works only if there are as many tokens as a head has features. Such lessons are kept
out of hints, which are true without them.
"""

from __future__ import annotations

from collections.abc import Iterator

from shape_engine.infer.views import View
from shape_engine.symbolic import Expr, Facts, Role, Shape, Symbol, lone_symbol
from shape_engine.symbolic.terms import Atom, Compound, all_terms
from shape_engine.values import Opaque, Tensor, Value, alternatives


def tensors_in(value: Value) -> Iterator[Tensor]:
    for option in alternatives(value):
        found = option.tensor if isinstance(option, Opaque) else option
        if isinstance(found, Tensor):
            yield found
        elif isinstance(found, tuple):
            for item in found:
                yield from tensors_in(item)


def _is_by_product(atom: Compound) -> bool:
    """A remainder, or what the `-1` of a reshape left. These are noise once a later line has solved them."""
    products = (monomial for monomial, _ in all_terms(atom.left) if len(monomial) > 1)
    return atom.op == "%" or any(s.role is Role.AXIS for monomial in products for a in monomial for s in a.symbols)


class Hindsight:
    def __init__(self, view: View) -> None:
        checkpoints = view.log.checkpoints
        self._given = checkpoints[0].facts.bindings if checkpoints else {}
        """What the constructor has settled."""
        self._beside: dict[Symbol, set[Shape]] = {}
        """The shapes in which a symbol is an axis, as they were first seen."""
        self._sober: dict[int, Facts] = {}
        ranks = Facts()
        ranks.rows = view.facts.rows
        values = (sighting.value for sighting in view.log.sightings if sighting.kind != "expression")
        for seen in {tensor.shape for value in values for tensor in tensors_in(value)}:
            shape = ranks.shape(seen)
            for symbol in filter(None, map(lone_symbol, shape)):
                self._beside.setdefault(symbol, set()).add(shape)

    def sober(self, facts: Facts) -> Facts:
        """The facts without the equalities that a slip may have taught."""
        if id(facts) not in self._sober:
            doubtful = {atom for atom in facts.bindings if atom not in self._given and self._is_doubtful(atom, facts)}
            self._sober[id(facts)] = facts.unbinding(doubtful) if doubtful else facts
        return self._sober[id(facts)]

    def _is_doubtful(self, atom: Atom, facts: Facts) -> bool:
        """It pins a parameter, a formula or the batch, or it makes two axes of one tensor alike."""
        if any(symbol.role is Role.UNKNOWN for symbol in atom.symbols):
            return False
        if isinstance(atom, Compound):
            return not _is_by_product(atom)
        assert isinstance(atom, Symbol)
        if atom.role is not Role.AXIS:
            return True
        size, shapes = facts.resolve(atom.expr), self._beside.get(atom, ())
        if size == 1 and atom.position is not None and atom.position[1] == 0 and any(shape[1:] for shape in shapes):
            return True
        others = (dim for shape in shapes for dim in shape if isinstance(dim, Expr) and dim is not atom.expr)
        return any(facts.resolve(other) == size for other in others)
