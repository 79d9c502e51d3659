"""The store on disk that the cache is kept in."""

import os
import random
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from shapelens.cache import SHARDS, Store, default_folder

VALUE = {"é": [1, None, "\udc80"]}


def entries(store):
    return [path for path in Path(store.folder).glob("*/*") if path.is_file()]


def noise(seed, size):
    return random.Random(seed).randbytes(size).hex()


def test_a_value_comes_back_under_its_key_alone(tmp_path):
    Store(tmp_path).put(["a", {"x": 1, "y": 2}], VALUE)
    assert Store(tmp_path).get(["a", {"y": 2, "x": 1}]) == VALUE
    assert Store(tmp_path).get(["a", {"y": 2}]) is None


def test_damage_to_any_byte_is_a_miss_and_is_mended(tmp_path):
    store = Store(tmp_path)
    store.put("other", "other")
    [other] = entries(store)
    store.put("key", VALUE)
    [file] = set(entries(store)) - {other}
    data = file.read_bytes()
    flipped = (data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :] for at in range(len(data)))
    cut = (data[:at] for at in range(len(data)))
    for damaged in (*flipped, *cut, other.read_bytes(), zlib.compress(b"[" * 100_000), zlib.compress(b"\xff")):
        file.write_bytes(damaged)
        assert store.get("key") is None
    store.put("key", VALUE)
    assert store.get("key") == VALUE


def test_the_size_is_bounded_and_what_is_in_use_stays(tmp_path):
    limit = SHARDS * 3 * 4096
    store = Store(tmp_path, limit)
    store.put("in use", VALUE)
    [kept] = entries(store)
    foreign, draft = kept.with_name("notes.txt"), kept.with_name(f"{kept.name}.{'0' * 16}.tmp")
    for file in (foreign, draft):
        file.write_text("...")
    for number in range(2000):
        store.put(number, noise(number, 3000))
        for file in kept.parent.iterdir():  # The clock of a file system may be too coarse to order them.
            os.utime(file, (0, file.stat().st_mtime - 10))
        assert store.get("in use") == VALUE
    store.put("too large", noise(0, limit // SHARDS))
    assert limit / 2 < sum(file.stat().st_size for file in entries(store)) <= limit
    assert (store.get("too large"), foreign.exists(), draft.exists()) == (None, True, False)


def test_a_reader_never_sees_half_a_write(tmp_path):
    values = [noise(seed, 50_000) for seed in range(4)]

    def use(value):
        store = Store(tmp_path)
        return {store.put("key", value) or store.get("key") for _ in range(20)}

    with ThreadPoolExecutor(len(values)) as pool:
        seen = set().union(*pool.map(use, values))
    may_miss = {None} if sys.platform == "win32" else set()  # It does not open a file that is being replaced.
    assert set() < seen - may_miss <= set(values)
    assert len(entries(Store(tmp_path))) == 1


def test_a_folder_that_cannot_be_written_is_still_read(tmp_path, monkeypatch):
    store = Store(tmp_path)
    store.put("old", VALUE)

    def refuse(*arguments, **options):  # Permissions do not stop root.
        raise PermissionError

    for name in ("utime", "replace", "makedirs"):
        monkeypatch.setattr(os, name, refuse)
    store.put("new", VALUE)
    assert (store.get("old"), store.get("new")) == (VALUE, None)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have a folder of their own")
def test_the_default_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    for value, folder in (("/fast", "/fast"), ("relative", "/home/ada/.cache"), ("", "/home/ada/.cache")):
        monkeypatch.setenv("XDG_CACHE_HOME", value)
        assert default_folder() == f"{folder}/shapelens"
