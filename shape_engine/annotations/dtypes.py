"""Sets of dtypes, named as torch names them."""

FLOAT8 = frozenset({"float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"})
FLOAT = FLOAT8 | {"float16", "bfloat16", "float32", "float64"}
COMPLEX = frozenset({"complex32", "complex64", "complex128"})
SIGNED = frozenset({"int8", "int16", "int32", "int64"})
UNSIGNED = frozenset({"uint8", "uint16", "uint32", "uint64"})
BOOL = frozenset({"bool"})
ALL = FLOAT | COMPLEX | SIGNED | UNSIGNED | BOOL

_BY_NAME = {
    "builtins.float": FLOAT,
    "builtins.int": SIGNED | UNSIGNED,
    "builtins.bool": BOOL,
    "builtins.complex": COMPLEX,
    **{f"torch.{name}": frozenset({name}) for name in ALL},
    "torch.half": frozenset({"float16"}),
    "torch.float": frozenset({"float32"}),
    "torch.double": frozenset({"float64"}),
    "torch.short": frozenset({"int16"}),
    "torch.int": frozenset({"int32"}),
    "torch.long": frozenset({"int64"}),
    "torch.cfloat": frozenset({"complex64"}),
    "torch.cdouble": frozenset({"complex128"}),
}


def dtypes_named(qualified: str | None) -> frozenset[str] | None:
    """What `torch.long` or `builtins.float` allows, or None if the name is not that of a dtype."""
    return _BY_NAME.get(qualified or "")
