"""`HfArgumentParser`, on top of argparse. The evaluator runs this text; nothing imports it."""

from argparse import ArgumentParser

from _shapelens import declarations, is_known, option, unknown


def _truth(text):
    return text.lower() in ("yes", "true", "t", "y", "1")


def _settings(field):
    settings = {
        "_declared_at": field.site,
        "default": field.default if field.has_default else unknown("it is required"),
    }
    if field.kind is bool:
        return {**settings, "type": _truth, "nargs": "?", "const": True}
    kind = field.kind if field.kind is int or field.kind is float else None
    return {**settings, "type": kind, **({} if field.container is None else {"nargs": "+"})}


class HfArgumentParser(ArgumentParser):
    """The options of a class that is no dataclass in source, such as `TrainingArguments`, are not known."""

    def __init__(self, dataclass_types=(), **options):
        super().__init__(**options)
        self.dataclass_types = dataclass_types if isinstance(dataclass_types, (list, tuple)) else [dataclass_types]
        for cls in self.dataclass_types:
            for field in self._fields(cls) or ():
                flags = dict.fromkeys(("--" + field.name, "--" + field.name.replace("_", "-")))
                self.add_argument(*flags, **_settings(field))

    def _fields(self, cls):
        return declarations(cls) if is_known(cls) else None

    def _made(self, cls, found):
        if self._fields(cls) is None:
            return unknown("these options are not followed")
        return cls(**{each.name: option(getattr(found, each.name), each.name, each.site) for each in self._fields(cls)})

    def parse_args_into_dataclasses(self, args=None, return_remaining_strings=False, **options):
        found, others = self.parse_known_args(args)
        made = [self._made(cls, found) for cls in self.dataclass_types]
        return (*made, others) if return_remaining_strings else tuple(made)
