"""A model's saved state: `state_dict`, `load_state_dict`, and the files that a program writes and reads back."""

from collections.abc import Sequence

from operator_specs.common.names import under
from operator_specs.nn.members import MODULE, Member, dotted, persists, tree_of
from operator_specs.nn.tree import NOT_LISTED, require_walk
from shape_engine.rules import (
    Choice,
    Context,
    DictValue,
    Instance,
    ListValue,
    Record,
    Registry,
    Tensor,
    Value,
    alternatives,
    flattened,
)

specs = Registry()

RENAMED = "renames its state"
"""The attribute of a module whose saved keys may not be the names of its members."""
_OWN_FORMAT = ("_load_from_state_dict", "_save_to_state_dict", "get_extra_state")
_FILLED_IN = "num_batches_tracked"
_SHOWN_KEYS = 3
_CODE = "state-dict-mismatch"
_NOT_KNOWN = "what a file holds is not known. Annotate the variable to give it a shape"


@specs.rule(*under(MODULE, "_register_load_state_dict_pre_hook register_load_state_dict_pre_hook"))
@specs.rule(*under(MODULE, "register_load_state_dict_post_hook register_state_dict_pre_hook"))
@specs.rule(*under(MODULE, "_register_state_dict_hook register_state_dict_post_hook"))
def add_state_hook(ctx: Context, self: Instance, /, *args: Value, **kwargs: Value) -> Value:
    ctx.set(self, **{RENAMED: True})
    return ctx.unknown("this has no shape")


def _has_own_format(ctx: Context, module: Member, is_inner: bool) -> bool:
    methods = (*_OWN_FORMAT, "state_dict") if is_inner else _OWN_FORMAT
    return any(
        RENAMED in option.cells or any(ctx.may_override(option, method) for method in methods)
        for option in alternatives(module.value)
        if isinstance(option, Instance)
    )


def saved_state(ctx: Context, model: Instance) -> dict[str, Value] | None:
    """None if its keys are not all known."""
    state: dict[str, Value] = {}
    for module, inside in tree_of(ctx, model, "", None):
        if _has_own_format(ctx, module, is_inner=module.value is not model):
            return None
        for member in sorted(inside, key=lambda member: member.kind != "parameter"):
            is_buffer = member.kind == "buffer" and isinstance(module.value, Instance)
            is_saved = persists(module.value, member) if is_buffer else member.kind == "parameter"  # type: ignore[arg-type]
            if member.kind == "unknown" or not isinstance(is_saved, bool):
                return None
            if is_saved:
                state[dotted(module.name, member.name)] = member.value
    return state


@specs.rule(f"{MODULE}.state_dict")
def state_dict(ctx: Context, self: Instance, *, prefix: str = "", keep_vars: bool = False) -> Value:
    require_walk(ctx, self)
    if (state := saved_state(ctx, self)) is None:
        return ctx.unknown(NOT_LISTED)
    return {prefix + key: x.replace() if isinstance(x, Tensor) and not keep_vars else x for key, x in state.items()}


@specs.rule(f"{MODULE}.load_state_dict")
def load_state_dict(ctx: Context, self: Value, state_dict: Value, strict: Value = True, assign: Value = False) -> Value:
    given = _entries(state_dict)
    is_listed = given is not None and isinstance(self, Instance) and ctx.lists_members and not self.generic
    own = saved_state(ctx, self) if is_listed and isinstance(self, Instance) else None
    # A parametrization takes the keys of its older form too.
    if own is None or given is None or any("parametrizations." in key for key in own):
        return ctx.unknown("it is not known which keys these weights have")
    missing = [key for key in own if key not in given]
    unexpected = [key for key in given if key not in own]
    needed = [key for key in missing if not key.endswith(_FILLED_IN)]
    if strict is True and (needed or unexpected):
        ctx.fail(_CODE, "{op} gets weights {}", _difference(needed, unexpected))
    for key in (key for key in own if key in given):
        _require_fit(ctx, key, given[key], own[key])
    if needed != missing:
        return ctx.unknown("it depends on the version of these weights which keys they lack")
    return Record(missing_keys=missing, unexpected_keys=unexpected)


def _entries(state: Value) -> dict[str, Value] | None:
    if not isinstance(state, DictValue) or state.others or state.lookup or state.origin:
        return None
    if not all(isinstance(key, str) and not isinstance(value, Choice) for key, value in state.cells.items()):
        return None
    return {str(key): value for key, value in state.cells.items()}


def _require_fit(ctx: Context, key: str, given: Value, own: Value) -> None:
    if not (isinstance(given, Tensor) and isinstance(own, Tensor)) or None in (ctx.rank(given), ctx.rank(own)):
        return
    saved, wanted = ctx.dims(given), ctx.dims(own)
    message = "{op} gets {} for `{}`, which is {} in the model"
    if len(saved) != len(wanted) and (len(saved), len(wanted)) != (1, 0):
        ctx.fail(_CODE, message, saved, key, wanted)
    for actual, expected in zip(saved, wanted, strict=False):
        if ctx.same(actual, expected) is False:
            ctx.require_equal(actual, expected, _CODE, message, saved, key, wanted)


def _listed(keys: Sequence[str]) -> str:
    shown = ", ".join(f"`{key}`" for key in keys[:_SHOWN_KEYS])
    return shown if len(keys) <= _SHOWN_KEYS else f"{shown} and {len(keys) - _SHOWN_KEYS} more"


def _difference(missing: Sequence[str], unexpected: Sequence[str]) -> str:
    for longer, shorter, side in ((unexpected, missing, "weights'"), (missing, unexpected, "model's")):
        prefix = longer[0].removesuffix(shorter[0]) if longer and shorter else ""
        if prefix.endswith(".") and all(prefix + key in longer for key in shorter):
            return f"under other keys: only the {side} start with `{prefix}`"
    parts = [f"lack {_listed(missing)}"] if missing else []
    parts += [f"have {_listed(unexpected)}, which the model has not"] if unexpected else []
    return "that " + ", and ".join(parts)


def stored(ctx: Context, value: Value, depth: int = 3) -> Value:
    """What comes back from a file that the value was written to. It may be loaded on any device."""
    if isinstance(value, Tensor):
        return Tensor(value.shape, value.dtype, kind=value.kind)
    if depth and (entries := _entries(value)) is not None:
        return DictValue({key: stored(ctx, item, depth - 1) for key, item in entries.items()})
    if depth and isinstance(value, ListValue) and value.kind == "list" and tuple(flattened(value.items)) == value.items:
        return ListValue([stored(ctx, item, depth - 1) for item in value.items])
    return value if value is None or isinstance(value, int | float | str) else ctx.unknown(_NOT_KNOWN)


def remember_file(ctx: Context, path: Value, value: Value) -> None:
    if (text := ctx.path_text(path)) is not None:
        ctx.write_file(text)
        ctx.change_setting(f"file {text}", stored(ctx, value))


def written_to(ctx: Context, path: Value) -> Value:
    """None unless this run has written the file, or may have."""
    found = ctx.setting(f"file {ctx.path_text(path)}")
    return found and stored(ctx, found)


@specs.rule("torch.save")
def save(ctx: Context, obj: Value, f: Value, *args: Value, **options: Value) -> None:
    remember_file(ctx, f, obj)


@specs.rule("torch.load")
def load(ctx: Context, f: Value, *args: Value, **options: Value) -> Value:
    return written_to(ctx, f) or ctx.unknown(_NOT_KNOWN)
