"""The names that one rule serves."""


def forms(names: str, inplace: bool = False) -> list[str]:
    """`torch.name` and `torch.Tensor.name` for each of some names, and `torch.Tensor.name_` if `inplace`."""
    patterns = ["torch.{}", "torch.Tensor.{}", *(["torch.Tensor.{}_"] if inplace else [])]
    return [pattern.format(name) for name in names.split() for pattern in patterns]


def under(prefix: str, names: str) -> list[str]:
    return [f"{prefix}.{name}" for name in names.split()]


def methods(names: str) -> list[str]:
    return under("torch.Tensor", names)


def functional(names: str) -> list[str]:
    return under("torch.nn.functional", names)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
