"""How many processes `check` uses, and in what order they get the files."""

import os

import pytest

from shapelens.cli import workers
from shapelens.cli.cores import usable_cores

BUG = "import torch\ntorch.zeros(2, 3) @ torch.zeros(4, 5)\n"


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("", {}, 8),
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "6400000 100000"}, 8),
        ("0::/a/b", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000"}, 3),
        (
            "2:cpu,cpuacct:/docker/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "500", "cpu,cpuacct/cpu.cfs_period_us": "1000"},
            1,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_the_default_respects_affinity_and_quota(write, tmp_path, monkeypatch, groups, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(8), raising=False)
    write("proc/self/cgroup", groups)
    for name, text in files.items():
        write(f"sys/fs/cgroup/{name}", text + "\n")
    assert usable_cores(tmp_path) == cores


@pytest.mark.parametrize("method", sorted({workers.START_METHOD, "spawn"}))
def test_workers_get_the_largest_files_first_and_change_no_output(shapelens, write, monkeypatch, method):
    for name, size in {"a.py": 1, "b.py": 30, "c.py": 20, "d.py": 40}.items():
        write(name, BUG + "\n" * size)
    begun, begin = [], workers._Worker.begin
    monkeypatch.setattr(workers._Worker, "begin", lambda *given: begun.append(given) or begin(*given))
    monkeypatch.setattr(workers, "START_METHOD", method)
    monkeypatch.setenv("PYTHONSAFEPATH", "")
    assert shapelens("check", "--no-cache", "--jobs", "1") == shapelens("check", "--jobs", "2")
    assert [os.path.basename(path) for _, path in begun] == ["d.py", "b.py", "c.py", "a.py"]
    assert len({worker for worker, _ in begun}) == 2
    assert "4 from the cache" in shapelens("check", "--verbose").err


@pytest.mark.parametrize("jobs", ["0", "many", "1.5"])
def test_a_bad_number_is_named(shapelens, capsys, jobs):
    with pytest.raises(SystemExit, match="2"):
        shapelens("check", "--jobs", jobs)
    assert f"--jobs: must be a whole number from 1 up, not '{jobs}'" in capsys.readouterr().err
