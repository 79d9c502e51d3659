"""The plain classes of `contextlib`. The evaluator runs this text; nothing imports it."""


class nullcontext:
    def __init__(self, enter_result=None):
        self.enter_result = enter_result

    def __enter__(self):
        return self.enter_result

    def __exit__(self, *details):
        return None


class closing(nullcontext):
    def __exit__(self, *details):
        self.enter_result.close()


class ExitStack:
    def __init__(self):
        self._exits = []

    def __enter__(self):
        return self

    def enter_context(self, manager):
        entered = manager.__enter__()
        self._exits.append(manager.__exit__)
        return entered

    def callback(self, function, /, *args, **kwargs):
        self._exits.append(lambda *details: function(*args, **kwargs) and None)
        return function

    def close(self):
        self.__exit__(None, None, None)

    def __exit__(self, *details):
        exits, self._exits, is_stopped = self._exits, [], False
        for leave in reversed(exits):
            if leave(*details) and details[1] is not None:
                details, is_stopped = (None, None, None), True
        return is_stopped
