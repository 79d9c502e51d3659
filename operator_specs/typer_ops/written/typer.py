"""typer, on top of click. The evaluator runs this text; nothing imports it."""

from _shapelens import declarations, is_known
from click import Choice, Command, Group, Parameter, get_current_context


class Context:
    pass


class Option:
    def __init__(self, default=..., *spellings, default_factory=None, **settings):
        self.default, self.spellings = default_factory() if default_factory else default, spellings


class Argument(Option):
    pass


def _parameter(declared):
    default, spellings = declared.default if declared.has_default else ..., ()
    notes = [extra for extra in declared.extras if is_known(extra) and isinstance(extra, Option)]
    if is_known(default) and isinstance(default, Option):
        notes, default, spellings = [default], default.default, default.spellings
    elif notes and isinstance(notes[0].default, str):
        spellings = (notes[0].default, *notes[0].spellings)
    is_needed = is_known(default) and default is ...
    is_positional = isinstance(notes[0], Argument) if notes else is_needed
    settings = {"default": None if is_needed else default, "required": is_needed, "type": declared.kind}
    flag = "--" + declared.name.lower().replace("_", "-")
    if declared.choices is not None and declared.kind is str:
        settings["type"] = Choice(declared.choices)
    if declared.container == "list":
        settings.update({"nargs": -1} if is_positional else {"multiple": True})
    elif declared.container == "tuple":
        settings["nargs"] = len(default) if isinstance(default, tuple) else -1
    elif declared.kind is bool or (declared.kind is None and isinstance(default, bool)):
        settings["is_flag"], flag = True, f"{flag}/--no-{flag[2:]}"
    spellings = [declared.name, *([] if is_positional else spellings or [flag])]
    parameter = Parameter(spellings, is_positional, declared.site, settings)
    parameter.name = declared.name
    parameter.flags = [declared.name] if is_positional else parameter.flags
    return parameter


def _command(cls, name, function, context_settings=None):
    fields = declarations(function) or ()
    contexts = [field.name for field in fields if field.kind is Context]
    lists = [field.name for field in fields if field.container == "list"]
    empty = [field.name for field in fields if field.name in lists and field.default is None]

    def run(**values):
        for key in lists:
            values[key] = None if key in empty and not values[key] else list(values[key])
        return function(**values, **{key: get_current_context() for key in contexts})

    parameters = [_parameter(field) for field in fields if field.name not in contexts]
    return cls(name, function and run, parameters, context_settings=context_settings)


class Typer:
    def __init__(self, *, name=None, callback=None, **settings):
        self._name, self._callback, self._functions, self._groups = name, callback, {}, {}

    def command(self, name=None, *, context_settings=None, **settings):
        def register(function):
            self._functions[name or function.__name__.lower().replace("_", "-")] = function, context_settings
            return function

        return register

    def callback(self, **settings):
        def register(function):
            self._callback = function
            return function

        return register

    def add_typer(self, typer_instance, *, name=None, **settings):
        self._groups[name or typer_instance._name] = typer_instance

    def _group(self):
        group = _command(Group, self._name, self._callback)
        for name, (function, settings) in self._functions.items():
            group.add_command(_command(Command, name, function, settings))
        for name, inner in self._groups.items():
            group.commands.update({name: inner._group()} if name else inner._group().commands)
        return group

    def __call__(self, *args, **kwargs):
        group = self._group()
        is_alone = len(self._functions) == 1 and not self._groups and self._callback is None
        return (list(group.commands.values())[0] if is_alone else group)(*args, **kwargs)


def run(function):
    return _command(Command, function.__name__, function)()


def echo(*args, **kwargs):
    return None


def secho(*args, **kwargs):
    return None
