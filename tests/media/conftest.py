"""The real packages, and small stand-ins for the files that they read."""

import pickle
import struct
import wave

import numpy as np
import pytest
from PIL import Image

from tests.support.media import import_real_packages


def write_images(folder):
    for name, mode in {"color.png": "RGB", "gray.png": "L", "clear.png": "RGBA", "photo.jpg": "RGB"}.items():
        Image.new(mode, (50, 30)).save(folder / name)
    for index in range(6):
        (folder / "pets" / "abc"[index % 3]).mkdir(parents=True, exist_ok=True)
        Image.new("L", (40 + index, 36)).save(folder / "pets" / "abc"[index % 3] / f"{index}.png")


def write_digits(folder, prefixes):
    folder.mkdir(parents=True)
    for prefix in prefixes:
        (folder / f"{prefix}-images-idx3-ubyte").write_bytes(struct.pack(">4I", 2051, 4, 28, 28) + bytes(4 * 784))
        (folder / f"{prefix}-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 2049, 4) + bytes(4))


def write_cifar(folder, batches, meta, key, classes):
    folder.mkdir()
    for name in batches:
        (folder / name).write_bytes(pickle.dumps({"data": np.zeros((4, 3072), np.uint8), "labels": [0] * 4}))
    (folder / meta).write_bytes(pickle.dumps({key: list(map(str, range(classes)))}))


def write_stl(folder):
    folder.mkdir()
    (folder / "train_X.bin").write_bytes(bytes(4 * 3 * 96 * 96))
    (folder / "train_y.bin").write_bytes(bytes([1] * 4))


def write_celeba(folder):
    (folder / "img_align_celeba").mkdir(parents=True)
    tables = {"list_attr_celeba": 40, "list_bbox_celeba": 4, "list_landmarks_align_celeba": 10}
    names = [f"{index}.jpg" for index in range(4)]
    for name in names:
        Image.new("RGB", (178, 218)).save(folder / "img_align_celeba" / name)
    for table, columns in (tables | {"list_eval_partition": 1, "identity_CelebA": 1}).items():
        rows = [name + " 0" * columns for name in names]
        (folder / f"{table}.txt").write_text("\n".join(["4", "column " * columns] * (table in tables) + rows))


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    import_real_packages()
    folder = tmp_path_factory.mktemp("media")
    write_images(folder)
    for name in ("MNIST", "FashionMNIST", "KMNIST"):
        write_digits(folder / name / "raw", ("train", "t10k"))
    write_digits(folder / "EMNIST" / "raw", ("emnist-balanced-train",))
    batches = [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"]
    write_cifar(folder / "cifar-10-batches-py", batches, "batches.meta", "label_names", 10)
    write_cifar(folder / "cifar-100-python", ["train", "test"], "meta", "fine_label_names", 100)
    write_stl(folder / "stl10_binary")
    write_celeba(folder / "celeba")
    with wave.open(str(folder / "sound.wav"), "wb") as sound:
        sound.setparams((2, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(4 * 3000))
    return folder


@pytest.fixture
def among_files(files, monkeypatch):
    """The stand-ins do not have the checksums of the true files."""
    monkeypatch.chdir(files)
    for module in ("cifar", "stl10", "celeba"):
        monkeypatch.setattr(f"torchvision.datasets.{module}.check_integrity", lambda *args: True)
    return files
