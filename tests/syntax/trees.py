"""Comparisons of trees, and the sample model that the tests edit."""

import ast
from pathlib import Path

MODEL = (Path(__file__).parent / "model.txt").read_text(encoding="utf-8")
GRAMMAR = (Path(__file__).parent / "grammar.txt").read_text(encoding="utf-8")


def dump(node, positions=True):
    """One line per node, so that a failed comparison is quick to show. Type parameters are in it on 3.11 too."""
    lines, pending = [], [node]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            lines.append(f"{len(node)} items")
            pending += reversed(node)
        elif isinstance(node, ast.AST):
            place = [getattr(node, name) for name in node._attributes] if positions else ""
            lines.append(f"{type(node).__name__} {place}")
            pending += [getattr(node, name, None) for name in reversed(node._fields)]
            if "type_params" not in node._fields and hasattr(node, "type_params"):
                pending.append(node.type_params)
        else:
            lines.append(repr(node))
    return lines


def outcome(source):
    return dump(source.tree), source.errors, source.limits, source.lines


def functions(tree):
    return {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}


def depth(tree):
    """The most nodes on a path from one of a module's statements to a leaf."""
    level, count = tree.body, 0
    while level:
        level, count = [child for node in level for child in ast.iter_child_nodes(node)], count + 1
    return count
