"""Hydra's composition of a config. The evaluator runs this text; nothing imports it."""

import sys
from contextlib import nullcontext
from os.path import basename, dirname, isabs, join, normpath

from _shapelens import calling_file, is_known, rejected, unknown
from hydra import _header
from omegaconf import _read
from omegaconf.base import _given, _merged, _nested, _Open, _plain, _wrapped


class ConfigStore:
    _nodes = {}
    _folders = []
    """Those that `initialize` was given."""

    @staticmethod
    def instance():
        return ConfigStore()

    def store(self, name, node, group=None, package=None, provider=None):
        ConfigStore._nodes[_joined("/", group or "", name.removesuffix(".yaml"))] = (node, package or "")


def _joined(separator, *parts):
    return separator.join([part for part in parts if part])


def _within(parent, package):
    """A package that is written relative to another."""
    whole = _joined(".", parent, "" if package == "_here_" else package)
    return whole.rpartition("_global_")[2].lstrip(".")


class _Composition:
    def __init__(self, folder):
        self.folder = folder
        self.choices = {}
        """The option that overrides each group's own."""
        self.room = 100
        """How many more configs may be read."""
        self.reading = []
        """Those whose defaults lists are being followed."""

    def source(self, path):
        """The content of a config and the package that it asks for, which is None if there is no such config."""
        path = normpath(path).removesuffix(".yaml")
        file = join(self.folder, path if path.endswith(".yml") else path + ".yaml")
        package = _header(file)
        if package is None and path in ConfigStore._nodes:
            node, package = ConfigStore._nodes[path]
            return _plain(node), package
        content = _read(open(file))
        return {} if is_known(content) and content is None else content, package

    def parts(self, path, package, is_placed=False, is_optional=False, more=()):
        """The packages and the contents that a config stands for, in the order of their merging."""
        self.room -= 1
        if self.room < 0 or not is_known(path) or path in self.reading or len(self.reading) > 6:
            return [(package, unknown("this defaults list is not understood"))]
        content, asked = self.source(path)
        if asked is None and is_optional:
            return []
        group = dirname(path)
        if asked and not is_placed:
            asked = asked.replace("_group_", group.replace("/", ".")).replace("_name_", basename(path))
            package = _within("", asked)
        is_table = is_known(content) and isinstance(content, dict)
        defaults = content.pop("defaults", []) if is_table else []
        if not is_known(defaults) or not isinstance(defaults, list) or not all([is_known(d) for d in defaults]):
            return [(package, unknown("this defaults list is not understood"))]
        entries = [*defaults, *([] if "_self_" in defaults else ["_self_"]), *more]
        pairs = [list(entry.items())[0] if isinstance(entry, dict) and entry else (entry, _Open) for entry in entries]
        for key, choice in pairs:
            if str(key).startswith("override "):
                self.choices.setdefault(self.place_of(key.split()[-1], group, package)[2], choice)
        found = []
        self.reading.append(path)
        # An override further down the list decides a group further up.
        for key, choice in reversed(pairs):
            if key == "_self_":
                found = [(package, content), *found]
            elif not str(key).startswith("override "):
                found = self.entry(str(key), choice, group, package) + found
        self.reading.pop()
        return found

    def place_of(self, key, group, package):
        """The path that an entry names, the package that it is given, and its name in an override."""
        name, _, placed = key.partition("@")
        path = name[1:] if name.startswith("/") else _joined("/", group, name)
        inside = _within(package, placed or name.lstrip("/").replace("/", "."))
        return path, inside, path if inside == path.replace("/", ".") else f"{path}@{inside or '_global_'}"

    def entry(self, key, choice, group, package):
        is_optional, key = key.startswith("optional "), key.split()[-1]
        path, inside, name = self.place_of(key, group, package)
        if path.partition("/")[0] == "hydra":
            return []
        if choice is _Open:
            own = inside if "@" in key else _within(package, dirname(key).lstrip("/").replace("/", "."))
            return self.parts(path, own, "@" in key, is_optional)
        choice = self.choices.setdefault(name, choice)
        if not is_known(choice) or choice == "???":
            return [(inside, unknown(f"the config leaves the choice of `{name}` to the command line"))]
        found = []
        for each in choice if isinstance(choice, list) else [] if choice is None else [choice]:
            each = str(each)
            if "${" in each:
                for other, chosen in self.choices.items():
                    each = each.replace("${" + other + "}", str(chosen))
            found += self.parts(f"{path}/{each}", inside, "@" in key, is_optional and "${" not in each)
        return found

    def is_group(self, key):
        name = key.partition("@")[0]
        is_stored = any([path.startswith(name + "/") for path in ConfigStore._nodes])
        return is_stored or ("." not in name and _header(join(self.folder, name)) is not None)


def _composed(folder, name, overrides):
    if not is_known(folder) or not is_known(overrides) or not all([is_known(word) for word in overrides]):
        return unknown("it is not known which config this is")
    composition, more, changes = _Composition(folder), [], []
    for word in overrides:
        key, _, text = word.partition("=")
        bare = key.lstrip("+~")
        if not composition.is_group(bare):
            changes.append((key, bare, text))
        elif key.startswith("+"):
            more.append({bare: _read(text)})
        else:
            composition.choices[bare] = None if key.startswith("~") else _read(text)
    content = {}
    if name is not None:
        for package, part in composition.parts(name, dirname(name).replace("/", "."), more=more):
            content = _merged(content, _nested(package, part))
    if not is_known(content) or not isinstance(content, dict):
        return unknown("this config is not understood", content)
    content.pop("hydra", None)
    for key, bare, text in changes:
        if bare.partition(".")[0].partition("/")[0] != "hydra":
            content = _changed(content, key, bare, text)
    return _wrapped(content, None)


def _changed(content, key, bare, text):
    table = content
    *path, last = bare.split(".")
    for part in path:
        table = table.get(part, {_Open: None} if _Open in table else {}) if isinstance(table, dict) else table
    if is_known(table) and isinstance(table, dict):
        if key.startswith("~"):
            table.pop(last, None)
            return content
        if key == bare and last not in table and _Open not in table:
            return rejected(f"the config has no `{key}`; to add it, write `+{key}={text}`")
    return _merged(content, _nested(bare, _given(bare, text)))


def _folder(file, config_path):
    return normpath(config_path if isabs(config_path) else join(dirname(file), config_path))


def main(config_path=".", config_name=None, version_base=None, strict=None):
    if is_known(config_path) and config_path and config_path.endswith((".yaml", ".yml")):
        config_path, config_name = dirname(config_path), basename(config_path)  # As before Hydra 1.0.

    def decorate(task):
        def run(cfg_passthrough=None):
            if cfg_passthrough is not None:
                return task(cfg_passthrough)
            settings, overrides = {"--config-path": config_path or ".", "--config-name": config_name}, []
            words = [part for word in sys.argv[1:] for part in (word.split("=", 1) if word[:1] == "-" else [word])]
            while words:
                word = words.pop(0)
                flag = {"-cp": "--config-path", "-cn": "--config-name"}.get(word, word)
                if flag in settings and words:
                    settings[flag] = words.pop(0)
                elif word[:1] != "-":
                    overrides.append(word)
            task(_composed(_folder(file, settings["--config-path"]), settings["--config-name"], overrides))

        run.__wrapped__ = task
        return run

    file = calling_file()
    return decorate


def initialize(config_path=".", job_name=None, caller_stack_depth=1, version_base=None):
    ConfigStore._folders.append(_folder(calling_file(), config_path or "."))
    return nullcontext()


def initialize_config_dir(config_dir, job_name=None, version_base=None):
    ConfigStore._folders.append(config_dir)
    return nullcontext()


def compose(config_name=None, overrides=(), return_hydra_config=False, strict=None):
    if not ConfigStore._folders:
        return unknown("it is not known where the configs are")
    return _composed(ConfigStore._folders[-1], config_name, list(overrides or ()))
