"""torchvision's data sets. The stand-ins prove the layout of a sample, and not the number of samples."""

import inspect

import pytest

from operator_specs.torchvision_ops.catalog import COLLECTIONS
from tests.support.engine import report_of
from tests.support.media import lines, misses

PRELUDE = """
    import numpy as np
    import torch
    from torch.utils.data import DataLoader
    from torchvision import datasets as D, transforms as T
    plain, small = T.ToTensor(), T.Compose([T.Resize(16), T.CenterCrop(12), T.ToTensor()])
"""
SETS = """
    D.MNIST(".", transform={})
    D.FashionMNIST(".", False, {})
    D.KMNIST(root=".", train=False, transform={})
    D.EMNIST(".", "balanced", transform={})
    D.CIFAR10(".", transform={})
    D.CIFAR100(".", train=False, transform={})
    D.STL10(".", transform={})
    D.CelebA(".", transform={})
    D.FakeData(8, (3, 20, 24), 5, {})
"""
OTHERS = """
    next(iter(DataLoader(D.ImageFolder("pets", small), 2)))[0]
    ~next(iter(DataLoader(D.ImageFolder("pets", plain), 1)))[0]
    torch.zeros(len(D.ImageFolder("pets").classes))
    torch.zeros(len(D.CIFAR100(".").classes))
    torch.zeros(len(D.EMNIST(".", "balanced").classes))
    D.MNIST(".").data[:2]
    D.MNIST(".").targets[:2]
    D.MNIST(".", False).test_data[:2]
    D.MNIST(".", False).test_labels[:2]
    D.CIFAR10(".").data[:2]
    D.STL10(".").data[:2]
    np.array(D.CIFAR10(".")[0][0])
    D.CelebA(".", target_type="bbox")[0][1]
    D.MNIST(".", target_transform=lambda label: torch.zeros(10))[0][1]
    next(iter(DataLoader(D.MNIST("."), 2)))
"""


def test_batches(among_files):
    loaders = [f"DataLoader({each.format(name)}, 2)" for each in lines(SETS) for name in ("plain", "small")]
    calls = [f"next(iter({loader}))[{part}]" for loader in loaders for part in (0, 1)]
    assert misses(among_files, PRELUDE, calls + lines(OTHERS)) == []


@pytest.mark.parametrize("name", COLLECTIONS)
def test_parameters_are_in_the_order_of_the_real_class(files, name):
    from torchvision import datasets

    real = list(inspect.signature(getattr(datasets, name)).parameters.values())[1:]
    for (parameter, default), known in zip(COLLECTIONS[name].parameters.items(), real, strict=False):
        if known.kind is not known.VAR_KEYWORD:
            assert parameter == known.name
            assert default in (None, known.default)


TRAINING = """
    import torch
    from torch.utils.data import DataLoader, Subset
    from torchvision import datasets, transforms
    options = {{"num_workers": 1, "shuffle": True}} if torch.cuda.is_available() else {{}}
    data = datasets.{}("data", transform=transforms.ToTensor())
    {}
    net = torch.nn.Sequential(torch.nn.Conv2d(1, 4, 28), torch.nn.Flatten(), torch.nn.Linear(4, {}))
    for images, labels in DataLoader(data, 64, **options):
        loss = torch.nn.functional.cross_entropy(net({}), labels)
"""


def messages(name="MNIST", change="", classes=10, batch="images"):
    return [each.message for each in report_of(TRAINING.format(name, change, classes, batch)).diagnostics]


def test_a_message_names_the_data_set():
    assert messages() == []
    assert "3 channels, from CIFAR10, line 6" in messages("CIFAR10")[0]


def test_a_message_names_the_last_batch():
    assert (
        "B = 32: the last batch, with 60000 samples in batches of 64" in messages(batch="images.view(64, 1, 28, 28)")[0]
    )


def test_labels_must_fit_the_logits():
    assert "up to 9" in messages(classes=2)[0]


@pytest.mark.parametrize("change", ["data = Subset(data, range(64))", "data.targets[data.targets > 0] = 1"])
def test_code_may_pick_some_classes(change):
    assert messages(change=change, classes=2) == []


def test_a_failed_check_of_an_axis_is_reported():
    source = """
        import torch
        def embed(images, side=224):
            B, C, H, W = images.shape
            assert H == side
        embed(torch.zeros(2, 3, 32, 32))
    """
    assert "`H == side`: 32 against 224" in report_of(source).diagnostics[0].message


def test_keywords_that_are_not_known_may_hold_a_transform():
    assert messages(change='data = datasets.MNIST("data", **settings())') == []
