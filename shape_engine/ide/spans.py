"""From syntax nodes to positions."""

from __future__ import annotations

from shape_engine.places import Place, quotable, span_of

__all__ = ["excerpt", "span_of"]


def excerpt(place: Place, limit: int = 60) -> str:
    text = " ".join(place.module.source.segment(place.node).split())
    return quotable(text if len(text) <= limit else text[: limit - 1] + "…")
