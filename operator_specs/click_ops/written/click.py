"""click, on top of argparse. The evaluator runs this text; nothing imports it."""

import sys
from argparse import ArgumentParser

from _shapelens import call_site, is_known, rejected
from _shapelens import option as named


def _truth(text):
    return text.lower() in ("1", "true", "t", "yes", "y", "on")


class Parameter:
    def __init__(self, spellings, is_positional, site, settings):
        flags = [part.strip() for spelling in spellings for part in spelling.split("/")[:1] if part[:1] == "-"]
        names = [spelling for spelling in spellings if spelling[:1] != "-"]
        longest = [flag for flag in flags if flag[:2] == "--"] or flags
        self.name = names[0] if names else longest[0].lstrip("-")
        self.name = self.name.replace("-", "_") if names and flags else self.name.replace("-", "_").lower()
        self.flags = [self.name] if is_positional else flags
        self.negations = [spelling.partition("/")[2].strip() for spelling in spellings if "/" in spelling]
        self.is_positional, self.site, self.settings = is_positional, site, settings

    def declare(self, parser):
        settings = self.settings
        default, kind, count = settings.get("default"), settings.get("type"), settings.get("nargs", 1)
        default = default() if is_known(default) and callable(default) else default
        given = {"_declared_at": self.site} if self.is_positional else {"_declared_at": self.site, "dest": self.name}
        if "flag_value" in settings:
            given.update(action="store_const", const=settings["flag_value"])
            if default:
                given.update(default=settings["flag_value"])
            return parser.add_argument(*self.flags, **given)
        if settings.get("is_flag") or self.negations:
            for negation in self.negations:
                parser.add_argument(negation, action="store_const", const=False, default=bool(default), **given)
            is_set = bool(self.negations) or not default
            return parser.add_argument(*self.flags, action="store_const", const=is_set, default=bool(default), **given)
        if settings.get("count"):
            return parser.add_argument(*self.flags, action="count", default=default or 0, **given)
        if isinstance(kind, tuple):
            kind, count = kind[0], len(kind)
        if kind is None and is_known(default) and default is not None:
            sample = default[0] if isinstance(default, (tuple, list)) and default else default
            kind = type(sample) if isinstance(sample, (int, float)) else None
        if isinstance(kind, Choice):
            kind, given["choices"] = None, kind.choices if kind.case_sensitive else None
        if settings.get("multiple"):
            given["action"] = "append"
        elif count != 1 or (self.is_positional and (default is not None or settings.get("required") is False)):
            given["nargs"] = "*" if count < 0 else count if count > 1 else "?"
        is_needed = default is None and bool(settings.get("required") or settings.get("prompt"))
        if is_needed and not self.is_positional:
            given["required"] = True
        self.default = default
        default = None if settings.get("multiple") else default
        parser.add_argument(*self.flags, type=_truth if kind is bool else kind, default=default, **given)

    def value(self, context, found):
        settings, value = self.settings, getattr(found, self.name)
        if settings.get("multiple") and value is None:
            value = named(self.default or (), self.name, self.site)
        if is_known(value) and isinstance(value, list):
            value = tuple(value)
        return settings["callback"](context, self, value) if settings.get("callback") else value


class Choice:
    def __init__(self, choices, case_sensitive=True):
        self.choices, self.case_sensitive = choices, case_sensitive


def IntRange(*args, **kwargs):
    return int


def FloatRange(*args, **kwargs):
    return float


def Tuple(types):
    return tuple(types)


def Path(*args, path_type=None, **kwargs):
    return path_type or str


class Context:
    _stack = []

    def __init__(self, command, parent=None, obj=None):
        self.command, self.parent, self.params, self.args = command, parent, {}, []
        self.obj = parent.obj if parent is not None else obj
        self.invoked_subcommand, self.resilient_parsing = None, False

    def ensure_object(self, object_type):
        if self.obj is None:
            self.obj = object_type()
        return self.obj

    def invoke(self, callback, /, *args, **kwargs):
        return callback._run([], self, None, kwargs) if isinstance(callback, Command) else callback(*args, **kwargs)


def get_current_context(silent=False):
    return Context._stack[-1] if Context._stack else None


class Command:
    def __init__(self, name, callback=None, params=None, context_settings=None, **settings):
        self.name, self.callback, self.params, self.commands = name, callback, params or [], {}
        self._allows_others = bool((context_settings or {}).get("allow_extra_args"))

    def __call__(self, args=None, *more, obj=None, **settings):
        return self._run(sys.argv[1:] if args is None else list(args), None, obj, {})

    def main(self, args=None, *more, **settings):
        return self(args, **settings)

    def _run(self, words, parent, obj, fixed):
        context, parser = Context(self, parent, obj), ArgumentParser(allow_abbrev=False)
        for parameter in self.params:
            parameter.declare(parser)
        at = ([index for index, word in enumerate(words) if word in self.commands] or [len(words)])[0]
        found, context.args = parser.parse_known_args(words[:at])
        if not is_known(found) or (context.args and not self._allows_others):
            return rejected(f"`{self.name}` does not take {' '.join(words[:at])}")
        Context._stack.append(context)
        for parameter in self.params:
            if parameter.settings.get("expose_value", True):
                context.params[parameter.name] = parameter.value(context, found)
        if self.commands:
            usual = [name for name in ("train", "fit", *self.commands) if name in self.commands]
            context.invoked_subcommand = (words[at:] or usual)[0]
        result = self.callback and self.callback(**{**context.params, **fixed})
        if self.commands:
            return self.commands[context.invoked_subcommand]._run(words[at + 1 :], context, None, {})
        return result


class Group(Command):
    def __init__(self, name=None, callback=None, params=None, **settings):
        super().__init__(name, callback, params, **settings)

    def add_command(self, cmd, name=None):
        self.commands[name or cmd.name] = cmd

    def command(self, name=None, **settings):
        return _maker(Command, name, settings, self)

    def group(self, name=None, **settings):
        return _maker(Group, name, settings, self)


def _maker(cls, name, settings, parent=None):
    def make(function):
        own = name if isinstance(name, str) else function.__name__.lower().replace("_", "-")
        made = cls(own, function, getattr(function, "_click_params", [])[::-1], **settings)
        if parent is not None:
            parent.add_command(made)
        return made

    return make if name is None or isinstance(name, str) else make(name)


def command(name=None, cls=None, **settings):
    return _maker(Command, name, settings)


def group(name=None, cls=None, **settings):
    return _maker(Group, name, settings)


def _adding(parameter):
    def add(function):
        if isinstance(function, Command):
            function.params.append(parameter)
        else:
            function._click_params = [*getattr(function, "_click_params", []), parameter]
        return function

    return add


def option(*spellings, **settings):
    return _adding(Parameter(spellings, False, call_site(), settings))


def argument(*spellings, **settings):
    return _adding(Parameter(spellings, True, call_site(), settings))


def _passing(function, first):
    def wrapper(*args, **kwargs):
        return function(first(), *args, **kwargs)

    wrapper.__name__, wrapper._click_params = function.__name__, getattr(function, "_click_params", [])
    return wrapper


def pass_context(function):
    return _passing(function, get_current_context)


def pass_obj(function):
    return _passing(function, lambda: get_current_context().obj)


def echo(*args, **kwargs):
    return None


def secho(*args, **kwargs):
    return None
