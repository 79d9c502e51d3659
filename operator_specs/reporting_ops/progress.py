"""A progress bar of rich yields what it wraps."""

from shape_engine.rules import Context, Instance, Registry, Value

specs = Registry()

_PROGRESS = "rich.progress.Progress"
specs.declare_class(_PROGRESS)


@specs.rule("rich.progress.track")
def track(ctx: Context, sequence: Value, *args: Value, **options: Value) -> Value:
    return ctx.call("builtins.iter", sequence)


@specs.rule(f"{_PROGRESS}.track")
def own_track(ctx: Context, self: Instance, sequence: Value, *args: Value, **options: Value) -> Value:
    return track(ctx, sequence)


@specs.rule(f"{_PROGRESS}.__enter__")
def enter(ctx: Context, self: Instance) -> Value:
    return self


@specs.rule(f"{_PROGRESS}.__init__", f"{_PROGRESS}.__exit__")
def display(ctx: Context, self: Instance, *args: Value, **options: Value) -> None:
    """These only draw."""
