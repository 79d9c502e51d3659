"""The diagram of one call. Each block is laid out on a grid of its own, which the page stretches as blocks unfold."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import graphlay

from shapelens.summary import rows

if TYPE_CHECKING:
    from shapelens.summary.data import Json

ENTRY, EXIT = "entry", "exit"
"""Where tensors cross a block's border."""
MAX_CELLS = 3_000
"""In one block, for the edges that pass a row. Past that they are drawn without going round the nodes."""
_CELL = {"size": {"width": 40, "height": 20}}
_OPTIONS = {"direction": "topbottom", "effort": "fast", "routing": {"style": "diagonal"}}
Node = int | str
Cell = tuple[float, int]


def diagram_of(call: Json) -> Json:
    """The nodes by id. A block has a `grid`: the cell of each node inside it, and the cells that each edge passes."""
    layers = {layer["id"]: layer for layer in (call, *call["layers"])}
    parents: dict[int, int | None] = {each["id"]: each["parent"] for each in (*call["layers"], *call["operations"])}
    parents[call["id"]] = None
    nodes = {each["id"]: _operation(each) for each in call["operations"]}
    for number, layer in layers.items():
        parent = layers.get(layer.get("parent"))
        nodes[number] = _layer(layer, rows.short_name(layer, parent) if parent else layer["class"])
    inside: defaultdict[int | None, list[int]] = defaultdict(list)
    for number in sorted(parents):
        inside[parents[number]].append(number)
    links: defaultdict[int | None, dict[tuple[Node, Node], dict[str, None]]] = defaultdict(dict)
    for edge in call["edges"]:
        for block, ends in _crossings(_ancestry(edge["from"], parents), _ancestry(edge["to"], parents)):
            links[block].setdefault(ends, {})[rows.shapes_text([edge["shape"]])] = None
    top: Json = {}
    for block, members in inside.items():
        (top if block is None else nodes[block])["grid"] = _grid(members, links[block])
    return {"nodes": nodes, "top": top, "model": call["id"]}


def _operation(operation: Json) -> Json:
    return {"name": operation["name"], "isPort": operation["parent"] is None, **_link(operation)}


def _link(node: Json) -> Json:
    """Only an editor's places have a location."""
    return {"location": location} if (location := node["place"].get("location")) else {}


def _layer(layer: Json, name: str) -> Json:
    counts = {"Parameters": "parameters", "Trainable": "trainable", "FLOPs": "flops", "Activations": "activations"}
    details = [
        ("Name", layer["name"]),
        ("Class", layer["class"]),
        ("Input", rows.shapes_text(layer["inputs"], 8)),
        ("Output", rows.shapes_text(layer["outputs"], 8)),
        *((label, rows.count_text(layer, key)) for label, key in counts.items()),
        ("Source", rows.place_text(layer["place"])),
    ]
    size = rows.count_text(layer, "parameters", is_exact=False)
    words = {"name": name, "kind": layer["class"], "size": "" if size == "0" else size, "details": details}
    return words | {"key": layer["name"], **_link(layer)}


def _ancestry(node: int | None, parents: dict[int, int | None]) -> list[int | None]:
    """From the whole diagram down to the node."""
    return [None] if node is None else [*_ancestry(parents[node], parents), node]


def _crossings(source: list[int | None], target: list[int | None]) -> list[tuple[int | None, tuple[Node, Node]]]:
    """An edge leaves some blocks, joins two nodes of one, and enters others."""
    shared = next((depth for depth, (a, b) in enumerate(zip(source, target, strict=False)) if a != b), None)
    if shared is None:
        return []
    found: list[tuple[int | None, tuple[Node, Node]]] = [
        (source[shared - 1], (source[shared] or 0, target[shared] or 0))
    ]
    found += [(block, (node or 0, EXIT)) for block, node in pairwise(source[shared:])]
    return found + [(block, (ENTRY, node or 0)) for block, node in pairwise(target[shared:])]


def _grid(members: list[int], links: dict[tuple[Node, Node], dict[str, None]]) -> Json:
    ends = {end for link in links for end in link}
    order: list[Node] = [*[ENTRY] * (ENTRY in ends), *members, *[EXIT] * (EXIT in ends)]
    index = {node: position for position, node in enumerate(order)}
    forward = {link: shapes for link, shapes in links.items() if index[link[0]] < index[link[1]]}
    cells, routes = _arrange(len(order), tuple((index[a], index[b]) for a, b in forward), ENTRY in ends, EXIT in ends)
    edges = [
        {"from": a, "to": b, "shape": ", ".join(list(shapes)[:2]), "through": route}
        for ((a, b), shapes), route in zip(forward.items(), routes, strict=True)
    ]
    return {"cells": [[node, *cell] for node, cell in zip(order, cells, strict=True)], "edges": edges}


@cache
def _arrange(
    count: int, edges: tuple[tuple[int, int], ...], has_entry: bool, has_exit: bool
) -> tuple[list[Cell], list[list[Cell]]]:
    """The nodes are in the order in which they run. One that the input does not reach follows the one before it."""
    levels = [0] * count
    before: defaultdict[int, list[int]] = defaultdict(list)
    for source, target in edges:
        before[target].append(source)
    is_used = {source for source, _ in edges}
    for node in range(1, count):
        idle = int(has_entry) if node in is_used else levels[node - 1] + 1
        levels[node] = max((levels[source] + 1 for source in before[node]), default=idle)
    if has_exit:
        levels[-1] = max(levels[:-1]) + 1
    paths = []
    lanes: defaultdict[int, list[int]] = defaultdict(list)  # The edges from one node share their way down.
    for source, target in edges:
        lane, length = lanes[source], levels[target] - levels[source] - 1
        while len(lane) < length and len(levels) < count + MAX_CELLS:
            lane.append(len(levels))
            levels.append(levels[source] + len(lane))
        paths.append([source, *lane[:length], target])
    steps = list({(a, b): None for path in paths for a, b in pairwise(path) if levels[b] == levels[a] + 1})
    # Parts that are not connected would be put side by side. An unseen edge keeps them in one column.
    entered = {b for _, b in steps}
    last_on = {level: node for node, level in enumerate(levels)}
    steps += [(last_on[level - 1], node) for node, level in enumerate(levels) if level and node not in entered]
    graph = {"nodes": [_CELL] * len(levels), "edges": [{"source": a, "target": b, "weight": 1} for a, b in steps]}
    placed = graphlay.layout(graph, options=_OPTIONS).nodes
    cells = [(round(node["center"]["x"]), level) for node, level in zip(placed, levels, strict=True)]
    return cells[:count], [[cells[node] for node in path[1:-1]] for path in paths]
