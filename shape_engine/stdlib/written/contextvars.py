"""`contextvars`, for a program with one context. The evaluator runs this text; nothing imports it."""


class ContextVar:
    def __init__(self, name, **options):
        self.name = name
        self._default = tuple(options.values())
        self._held = ()

    def get(self, *default):
        found = self._held + default + self._default
        if not found:
            raise LookupError(self.name)
        return found[0]

    def set(self, value):
        token = Token(self._held)
        self._held = (value,)
        return token

    def reset(self, token):
        self._held = token._held


class Token:
    def __init__(self, held):
        self._held = held
