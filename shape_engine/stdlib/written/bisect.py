"""`bisect`. The evaluator runs this text; nothing imports it."""


def _search(a, lo, hi, is_before):
    hi = len(a) if hi is None else hi
    while lo < hi:
        middle = (lo + hi) // 2
        lo, hi = (middle + 1, hi) if is_before(a[middle]) else (lo, middle)
    return lo


def bisect_left(a, x, lo=0, hi=None, *, key=None):
    return _search(a, lo, hi, lambda item: (key(item) if key else item) < x)


def bisect_right(a, x, lo=0, hi=None, *, key=None):
    return _search(a, lo, hi, lambda item: not x < (key(item) if key else item))


def bisect(a, x, lo=0, hi=None, *, key=None):
    return bisect_right(a, x, lo, hi, key=key)


def insort(a, x, lo=0, hi=None, *, key=None):
    a.insert(bisect_right(a, key(x) if key else x, lo, hi, key=key), x)
