"""What hover and warnings say about numerical accuracy. Each text states the limit of its remedy."""

WIDER = "A wider dtype, up to float64, often helps, but not always"

OVERFLOW = "{op} reaches about {}, but {} ends at {}, so the result is infinite. " + WIDER
CONSTANT_OVERFLOW = (
    "{op} uses {}, but {} ends at {}, so the result is infinite. Take the limit from torch.finfo. " + WIDER
)
FACTOR_OVERFLOW = "{op} scales by {}, but {} ends at {}, so all but tiny values become infinite. " + WIDER
CONSTANT_REJECTED = "{op} cannot convert {} to {}, which ends at {}"
UNDERFLOW = "{op} gives at most {}, which rounds to zero in {}, whose smallest number is {}. " + WIDER
CONSTANT_UNDERFLOW = "{op} uses {}, which rounds to zero in {}, whose smallest number is {}. " + WIDER
MARGIN_LOST = "{op} uses {}, which rounds to 1 in {}, where the smallest margin below 1 is {}. " + WIDER
COLLISION = "{op} holds values up to {} steps from 0 in {}, which tells only {} steps apart. " + WIDER
NONFINITE_LINALG = (
    "{op} gets a tensor that holds inf or NaN, for which torch.linalg guarantees nothing: it may return anything, "
    "raise or crash. Check the input with torch.isfinite. Finite input may still be ill-conditioned"
)
EXACT_COMPARISON = (
    "{op} compares floats computed on {} and on {} exactly, but devices round differently. "
    "torch.testing.assert_close often helps, but no tolerance suits every computation"
)

_ACCUMULATION = (
    "Some GPUs truncate the accumulation of a {dtype} matmul, which loses accuracy and may overflow. "
    "`torch.backends.cuda.matmul.allow_{flag}_reduced_precision_reduction = False` turns that off, "
    "though the result is still rounded to {dtype}. Computing in float64 often helps, but not always."
)
MATMUL_NOTES = {
    dtype: _ACCUMULATION.format(dtype=dtype, flag=flag) for dtype, flag in (("float16", "fp16"), ("bfloat16", "bf16"))
}
SOLVER_NOTE = (
    "In {dtype}, solvers and decompositions may be inaccurate or fail on ill-conditioned input, and results differ "
    "between devices. Computing in float64 often helps, but not always."
)
