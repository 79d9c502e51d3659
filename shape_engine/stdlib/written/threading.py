"""`threading`, for a program with one thread. The evaluator runs this text; nothing imports it."""


class local:
    pass


class Lock:
    def acquire(self, blocking=True, timeout=-1):
        return True

    def release(self):
        return None

    def __enter__(self):
        return True

    def __exit__(self, kind, error, traceback):
        return None


class RLock(Lock):
    pass
