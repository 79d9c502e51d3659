"""The settings of a checkpoint, from a local folder or the local cache, and the sizes that stand in for them."""

import json
import os

from operator_specs.common.dtypes import is_integral
from operator_specs.common.marks import Mark, marked
from operator_specs.transformers_ops.names import WRITTEN
from shape_engine.rules import (
    Context,
    DictValue,
    Expr,
    Guess,
    ListValue,
    Opaque,
    Registry,
    Size,
    Tensor,
    Value,
    Variadic,
    hub_cache,
)

specs = Registry()
_HOME = f"{WRITTEN}.checkpoints"
_MAX_NESTING = 8
_LONGEST_REVISION = 100


def _folder_of(ctx: Context, name: str, options: dict[object, Value]) -> str | None:
    if ctx.find_file(name) is not None:
        return name
    cache, revision = options.get("cache_dir"), options.get("revision") or "main"
    root = hub_cache() if cache is None else ctx.path_text(cache)
    if root is None or not isinstance(revision, str):
        return None
    repository = os.path.join(root, "--".join(("models", *name.split("/"))))
    commit = ctx.read_file(os.path.join(repository, "refs", revision), _LONGEST_REVISION)
    return os.path.join(repository, "snapshots", commit.decode(errors="replace").strip() if commit else revision)


def _converted(ctx: Context, value: object, key: str, origin: str, depth: int = 0) -> Value:
    if depth > _MAX_NESTING:
        return ctx.unknown(f"{origin} nests too deeply here")
    if isinstance(value, dict):
        return DictValue({name: _converted(ctx, item, name, origin, depth + 1) for name, item in value.items()})
    if isinstance(value, list):
        return ListValue([_converted(ctx, item, "", origin, depth + 1) for item in value])
    if type(value) is int and value > 1 and key.isidentifier() and not key.endswith(("_id", "_index")):
        return ctx.sourced(value, origin, name=key if origin == "`config.json`" else None)
    return value


@specs.rule(f"{_HOME}.settings")
def settings(ctx: Context, checkpoint: Value, file: str, options: Value) -> Value:
    """What a JSON file of the checkpoint holds, or None."""
    name, given = ctx.path_text(checkpoint), options.cells if isinstance(options, DictValue) else {}
    subfolder = given.get("subfolder") or ""
    if not name or ctx.setting(f"folder {name}") or not isinstance(subfolder, str):
        return None
    folder = _folder_of(ctx, name, given)
    path = folder and (folder if folder.endswith(".json") else os.path.join(folder, subfolder, file))
    try:
        found = json.loads(ctx.read_file(path) or b"")
    except (RecursionError, ValueError):
        return None
    if not isinstance(found, dict):
        return None
    found.pop("label2id", None)
    if isinstance(labels := found.get("id2label"), dict) and not all(key.isdecimal() for key in labels):
        return None
    return _converted(ctx, found, "", f"`{file}`")


@specs.rule(f"{_HOME}.overwrite")
def overwrite(ctx: Context, folder: Value) -> None:
    """The program writes a checkpoint, so that the one that is there now is not what it will read."""
    ctx.change_setting(f"folder {ctx.path_text(folder)}", True)


@specs.rule(f"{_HOME}.named_size")
def named_size(ctx: Context, checkpoint: Value, field: str, file: str = "config.json") -> Size:
    """The same one each time that a checkpoint is loaded."""
    name = ctx.path_text(checkpoint)
    key = f"size {name or id(checkpoint)} {field}"
    if not isinstance(size := ctx.setting(key), Size):
        whose = "this checkpoint" if name is None else f"`{name}`"
        size = ctx.fresh(f"the `{file}` of {whose} is in no local folder or cache", name=field.rpartition(".")[2])
        ctx.change_setting(key, size)
    return size


@specs.rule(f"{_HOME}.one_or_more")
def one_or_more(ctx: Context, batch: Tensor) -> Tensor:
    return marked(batch, Mark.MAY_BE_ONE_SAMPLE)


def _is_named_as_tokens(ctx: Context, x: Tensor) -> bool:
    inputs = [dim.input for dim in x.shape if isinstance(dim, Variadic)]
    inputs += [s.position[0] for dim in ctx.shape(x) if isinstance(dim, Expr) for s in dim.symbols if s.position]
    return any(name and ("ids" in name or "token" in name) for name in inputs) and ctx.guess(Guess.INPUT_NAMES)


@specs.rule(f"{_HOME}.token_axes")
def token_axes(ctx: Context, ids: Tensor, is_text: bool, takes_any_rank: bool) -> Value:
    """The batch and the length, or None. A few architectures, most of them decoders, take other ranks too.

    Unless the call says that it `is_text`, the input may be an image or a sound.
    """
    rank = ctx.rank(ids)
    if not (is_text or _is_named_as_tokens(ctx, ids) if ids.dtype is None else is_integral(ids.dtype)):
        return None
    if rank == 2 or (rank is None and len(ids.shape) <= 3 and ctx.guess(Guess.USUAL_RANK)):
        return ctx.dims(ids, 2)
    if rank is not None and ids.dtype is not None and not takes_any_rank:
        ctx.warn("default-size-mismatch", "{op} gets token ids of {}, where most models take [batch, length]", ids)
    return None


@specs.rule(f"{_HOME}.kind_of")
def kind_of(ctx: Context, value: Value) -> str | None:
    """`none`, `str`, `sequence` or `other`, without a branch. None if it is not known."""
    if isinstance(value, Opaque):
        return value.type if value.declared and value.type in ("str", "sequence") else None
    if value is None:
        return "none"
    return "str" if isinstance(value, str) else "sequence" if isinstance(value, ListValue | tuple) else "other"


@specs.rule(f"{_HOME}.is_whole_program")
def is_whole_program(ctx: Context) -> bool:
    return ctx.counts_costs
