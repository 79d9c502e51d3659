"""The classes of `inspect`. The evaluator runs this text; nothing imports it."""


class _empty:
    pass


class Parameter:
    empty = _empty
    POSITIONAL_ONLY = 0
    POSITIONAL_OR_KEYWORD = 1
    VAR_POSITIONAL = 2
    KEYWORD_ONLY = 3
    VAR_KEYWORD = 4

    def __init__(self, name, kind, *, default=_empty, annotation=_empty):
        self.name, self.kind, self.default, self.annotation = name, kind, default, annotation

    def replace(self, **changes):
        return Parameter(**{**vars(self), **changes})


class Signature:
    empty = _empty

    def __init__(self, parameters=(), return_annotation=_empty):
        self.parameters = {parameter.name: parameter for parameter in parameters}
        self.return_annotation = return_annotation

    def replace(self, *, parameters=None, return_annotation=_empty):
        return Signature(self.parameters.values() if parameters is None else parameters, return_annotation)

    def bind(self, /, *args, **kwargs):
        bound = self.bind_partial(*args, **kwargs)
        for name, parameter in self.parameters.items():
            if name not in bound.arguments and parameter.default is _empty and parameter.kind not in (2, 4):
                raise TypeError(f"missing a required argument: {name!r}")
        return bound

    def bind_partial(self, /, *args, **kwargs):
        arguments = {}
        for name, parameter in self.parameters.items():
            if parameter.kind == 2:
                if args:
                    arguments[name], args = args, ()
            elif parameter.kind == 4:
                if kwargs:
                    arguments[name], kwargs = kwargs, {}
            elif args and parameter.kind < 2:
                arguments[name], args = args[0], args[1:]
            elif name in kwargs:
                arguments[name] = kwargs.pop(name)
        if args or kwargs:
            raise TypeError("too many arguments")
        return BoundArguments(self, arguments)


class BoundArguments:
    def __init__(self, signature, arguments):
        self.signature, self.arguments = signature, arguments

    def apply_defaults(self):
        filled = {}
        for name, parameter in self.signature.parameters.items():
            default = () if parameter.kind == 2 else {} if parameter.kind == 4 else parameter.default
            if name in self.arguments or default is not _empty:
                filled[name] = self.arguments.get(name, default)
        self.arguments = filled

    def _split(self):
        args, kwargs, is_named = [], {}, False
        for name, parameter in self.signature.parameters.items():
            is_named = is_named or parameter.kind > 2 or name not in self.arguments
            if name not in self.arguments:
                continue
            value = self.arguments[name]
            if is_named:
                kwargs.update(value if parameter.kind == 4 else {name: value})
            else:
                args.extend(value if parameter.kind == 2 else [value])
        return tuple(args), kwargs

    @property
    def args(self):
        return self._split()[0]

    @property
    def kwargs(self):
        return self._split()[1]


def unwrap(function):
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    return function
