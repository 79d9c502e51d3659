"""Every diagnostic code, with its default severity."""

from shape_engine.results import Severity

SEVERITIES: dict[str, Severity] = {
    # The library would raise.
    "size-mismatch": "error",
    "broadcast-mismatch": "error",
    "matmul-mismatch": "error",
    "reshape-mismatch": "error",
    "rank-mismatch": "error",
    "axis-out-of-range": "error",
    "index-out-of-range": "error",
    "unpack-mismatch": "error",
    "noncontiguous-view": "error",
    "dtype-mismatch": "error",
    "device-mismatch": "error",
    "invalid-argument": "error",
    "state-dict-mismatch": "error",
    "annotation-mismatch": "error",
    # It would raise for the sizes that the code is most likely to get.
    "default-size-mismatch": "warning",
    "coincidental-size": "warning",
    "tied-axes": "warning",
    "label-out-of-range": "warning",
    # It runs, and is almost surely wrong.
    "outer-broadcast": "warning",
    "reshape-reorders-axes": "warning",
    "reshape-changes-batch": "warning",
    "squeeze-drops-batch": "warning",
    "single-element-axis": "warning",
    "softmax-over-batch": "warning",
    "missing-keepdim": "warning",
    "precision-overflow": "warning",
    "precision-underflow": "warning",
    "precision-collision": "warning",
    "nonfinite-linalg": "warning",
    "exact-device-comparison": "warning",
    # About what the user told shapelens, and about shapelens itself.
    "malformed-annotation": "warning",
    "broken-rule": "warning",
    "internal-error": "warning",
    "stale-shape-comment": "information",
    "unused-suppression": "warning",
    "limit-reached": "information",
}
