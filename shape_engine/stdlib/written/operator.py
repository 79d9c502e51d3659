"""The parts of `operator` that are plain Python. The evaluator runs this text; nothing imports it."""


def itemgetter(*keys):
    return lambda owner: owner[keys[0]] if len(keys) == 1 else tuple([owner[key] for key in keys])


def _follow(owner, path):
    for name in path.split("."):
        owner = getattr(owner, name)
    return owner


def attrgetter(*paths):
    return lambda owner: _follow(owner, paths[0]) if len(paths) == 1 else tuple([_follow(owner, p) for p in paths])


def methodcaller(name, /, *args, **kwargs):
    return lambda owner: getattr(owner, name)(*args, **kwargs)


def neg(value):
    return -value


def not_(value):
    return not value


def truth(value):
    return bool(value)


def index(value):
    return int(value)
