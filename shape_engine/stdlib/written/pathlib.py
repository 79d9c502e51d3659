"""`pathlib`, for a program that builds the paths of its files. The evaluator runs this text; nothing imports it."""

from os import PathLike, sep
from os.path import basename, dirname, exists, expanduser, isabs, isdir, isfile, join, realpath, splitext

from _shapelens import is_known, unknown


def _tidy(text):
    if not is_known(text):
        return text
    return sep * text.startswith(sep) + sep.join([part for part in text.split(sep) if part not in ("", ".")]) or "."


class PurePath(PathLike):
    def __init__(self, *parts):
        self._text = _tidy(join("", *parts))

    def __fspath__(self):
        return self._text

    def __str__(self):
        return self._text

    def __eq__(self, other):
        return isinstance(other, PurePath) and self._text == other._text

    def __truediv__(self, other):
        return type(self)(self, other)

    def __rtruediv__(self, other):
        return type(self)(other, self)

    def joinpath(self, *parts):
        return type(self)(self, *parts)

    def as_posix(self):
        return self._text.replace(sep, "/")

    def is_absolute(self):
        return isabs(self._text)

    @property
    def name(self):
        return "" if self._text == "." else basename(self._text)

    @property
    def stem(self):
        return splitext(self.name)[0]

    @property
    def suffix(self):
        return splitext(self.name)[1]

    @property
    def parent(self):
        return type(self)(dirname(self._text))

    @property
    def parents(self):
        if not is_known(self._text):
            return unknown("this path is not known")
        found, path = [], self
        while path.parent != path:
            path = path.parent
            found.append(path)
        return tuple(found)

    def with_name(self, name):
        return self.parent / name

    def with_suffix(self, suffix):
        return self.parent / (self.stem + suffix)


class Path(PurePath):
    @classmethod
    def cwd(cls):
        return cls(".")

    @classmethod
    def home(cls):
        return cls(expanduser("~"))

    def expanduser(self):
        return type(self)(expanduser(self._text))

    def absolute(self):
        return self

    def resolve(self, strict=False):
        return type(self)(realpath(self._text)) if is_known(self._text) and isabs(self._text) else self

    def exists(self):
        return exists(self._text)

    def is_file(self):
        return isfile(self._text)

    def is_dir(self):
        return isdir(self._text)

    def mkdir(self, *args, **kwargs):
        return None

    def open(self, mode="r", *args, **kwargs):
        return open(self._text, mode)

    def read_text(self, *args, **kwargs):
        return open(self._text).read()

    def read_bytes(self):
        return open(self._text, "rb").read()

    def write_text(self, data, *args, **kwargs):
        return open(self._text, "w").write(data)

    def write_bytes(self, data):
        return open(self._text, "wb").write(data)
