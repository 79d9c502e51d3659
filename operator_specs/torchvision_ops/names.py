"""The two generations of transforms, which share most of their names."""

from operator_specs.common.names import under

V1 = "torchvision.transforms"
V2 = f"{V1}.v2"


def classes(shared: str, newer: str = "") -> list[str]:
    return [*under(V1, shared), *under(V2, f"{shared} {newer}")]


def functions(shared: str, newer: str = "") -> list[str]:
    return [*under(f"{V1}.functional", shared), *under(f"{V2}.functional", f"{shared} {newer}")]
