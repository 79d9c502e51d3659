"""The folders that a Python installation imports from, found by reading files and running none."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shapelens.config import absolute
from shapelens.layout import Layout, literal, read_text

_LAYOUTS = (
    "lib/python{}/site-packages",
    "lib64/python{}/site-packages",
    "local/lib/python{}/dist-packages",
    "lib/python3/dist-packages",
    "Lib/site-packages",
)
_VERSION = re.compile(r"python(3)\.?(\d+t?)(?:\.dll)?")
_EDITABLE_FINDER = re.compile(r"import (__editable___\w+_finder)\b")
_EDITABLE_MAPPING = re.compile(r"^MAPPING\b[^=\n]*= *(\{.*\})", re.MULTILINE)


def version_in(name: str) -> str | None:
    """`3.12` for `python3.12` and for `python312.dll`."""
    found = _VERSION.fullmatch(name)
    return f"{found[1]}.{found[2]}" if found else None


def installed_in(prefix: Path, version: str | None = None) -> Layout:
    """Has no folder unless `prefix` is that of an environment."""
    lines = (line.partition("=") for line in read_text(prefix / "pyvenv.cfg").splitlines())
    settings = {key.strip(): value.strip() for key, _, value in lines}
    sites = _site_packages(prefix, version)
    if not settings:
        is_installation = sites or _newest(prefix, "lib/python3*/os.py")  # and not a folder of shims, as pyenv's is
        sites = [*_user_site(prefix, version), *sites] if is_installation else []
    elif settings.get("include-system-site-packages", "").lower() == "true":
        sites += _user_site(prefix, version)
        if settings.get("home"):
            home = absolute(settings["home"], prefix)
            sites += _site_packages(home.parent if home.name == "bin" else home, version)
    return Layout.of(entry for site in sites for entry in (("", site), *_added_by_pth_files(site)))


def _site_packages(prefix: Path, version: str | None) -> list[Path]:
    found: dict[str, Path] = {}
    for layout in _LAYOUTS:
        if site := _newest(prefix, layout.format(version or "3*")):
            found.setdefault(os.path.realpath(site), site)
    return list(found.values())


def _newest(folder: Path, pattern: str) -> Path | None:
    with suppress(OSError):
        return max(folder.glob(pattern), key=lambda path: (len(str(path)), str(path)), default=None)
    return None


def _user_site(prefix: Path, version: str | None) -> list[Path]:
    """Where `pip install --user` puts packages for this installation, on any system."""
    library = _newest(prefix, "lib/python3.*") or _newest(prefix, "python3*.dll")
    version = version or (version_in(library.name) if library else None)
    if not version or os.environ.get("PYTHONNOUSERSITE"):
        return []
    home = Path(os.path.expanduser("~"))
    bases = [home / ".local", home / "Library/Python" / version, Path(os.environ.get("APPDATA", home), "Python")]
    if chosen := os.environ.get("PYTHONUSERBASE"):
        bases = [Path(os.path.abspath(chosen))]
    libraries = (f"lib/python{version}", "lib/python", f"Python{version.replace('.', '')}")
    return [site for base in bases for name in libraries if os.path.isdir(site := base / name / "site-packages")]


def _added_by_pth_files(site: Path) -> Iterator[tuple[str, Path]]:
    for file in sorted(site.glob("*.pth")):
        for line in read_text(file).splitlines():
            if finder := _EDITABLE_FINDER.match(line):
                yield from _editable_packages(site / f"{finder[1]}.py")
            elif line.strip() and not line.startswith(("#", "import ", "import\t")):
                yield "", absolute(line.rstrip(), site)


def _editable_packages(finder: Path) -> list[tuple[str, Path]]:
    """setuptools records an editable install as a dict from each package to its folder."""
    mapping = _EDITABLE_MAPPING.search(read_text(finder))
    return [(name, Path(folder)) for name, folder in literal(mapping[1]).items()] if mapping else []
