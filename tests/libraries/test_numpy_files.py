"""NumPy's loaders, against NumPy, on generated files."""

import numpy as np
import pytest

from tests.support.engine import codes_of, report_of, shapes_of
from tests.support.library_run import assert_exact, compared

IMPORTS = "import numpy as np, torch\n"


@pytest.fixture
def folder(tmp_path):
    np.save(tmp_path / "x.npy", np.ones((700, 20, 30), np.float32))
    np.save(tmp_path / "mask.npy", np.ones((3, 2), bool).T)
    np.savez_compressed(tmp_path / "both.npz", x=np.ones((5, 3)), y=np.ones(5, np.uint8))
    np.ones(12, np.uint16).tofile(tmp_path / "tokens.bin")
    (tmp_path / "table.csv").write_text("a,b,c\n# note\n1,2,3\n\n4,5,6 # six\n")
    (tmp_path / "column.txt").write_text("1\n2\n3\n")
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        'a = np.load("x.npy", mmap_mode="r")',
        'a = np.load("mask.npy")',
        'data = np.load("both.npz"); a, b = data["x"], data["y"]',
        'with np.load("both.npz") as data:\n    a = data["x"]',
        'a = np.loadtxt("table.csv", delimiter=",", dtype=np.float32, skiprows=1)',
        'a = np.loadtxt("table.csv", delimiter=",", skiprows=1, usecols=(0, 2), max_rows=1)',
        'a = np.loadtxt("table.csv", delimiter=",", skiprows=1, unpack=True)',
        'a = np.genfromtxt("table.csv", delimiter=",")',
        'a = np.genfromtxt("table.csv", delimiter=",", skip_header=1, usecols=1)',
        'a, b = np.loadtxt("column.txt", int), np.loadtxt("column.txt", ndmin=2)',
        'a = np.memmap("tokens.bin", dtype=np.uint16, mode="r", shape=(3, 4))',
        'a = np.fromfile("tokens.bin", "<u2", 5)',
    ],
)
def test_loaders(line, folder):
    assert_exact(IMPORTS + line, folder)


def test_raw_data_has_one_axis(folder):
    labels = compared(IMPORTS + 'a = np.memmap("tokens.bin", dtype=np.uint16, mode="r")', folder)
    assert [(label.axes, label.dtype) for label in labels.values()] == [(("length",), "uint16")]


def test_a_file_that_the_script_writes_is_not_read(folder):
    labels = compared(IMPORTS + 'np.save("x", np.ones(2))\na = np.load("x.npy")', folder)
    assert all(label is None or label.axes == ("...",) for label in labels.values())


@pytest.mark.parametrize("content", [b"", b"\x93NUMPY", b"\x93NUMPY\x01\x00\x04\x00[1] ", b"PK\x03\x04", b"\x80\x04."])
def test_a_malformed_file_costs_only_its_sizes(content, tmp_path):
    (tmp_path / "x.npy").write_bytes(content)
    report = report_of(IMPORTS + 'a = np.load("x.npy").reshape(4, 2)\nb = np.ones(3)', tmp_path / "s.py")
    assert (shapes_of(report)["b"], codes_of(report)) == ("ndarray[3]", [])
