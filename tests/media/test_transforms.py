"""torchvision's transforms of both generations, on each kind of image."""

import pytest

from tests.support.media import lines, misses

PRELUDE = """
    import numpy as np
    import torch
    from PIL import Image
    import {module} as T
    import {module}.functional as F
    rgb, gray = Image.new("RGB", (50, 30)), Image.new("L", (31, 47))
    planes, one, batch = torch.rand(3, 30, 50), torch.rand(1, 47, 31), torch.rand(2, 3, 30, 50)
    array = np.zeros((30, 50, 3), dtype=np.uint8)
"""
IMAGES = {"rgb": "np.array({})", "gray": "np.array({})", "planes": "{}", "one": "{}", "batch": "{}"}
GEOMETRY = """
    T.Resize(20)
    T.Resize((20, 9))
    T.Resize([64], max_size=70)
    T.CenterCrop(64)
    T.CenterCrop((7, 9))
    T.RandomCrop(24)
    T.RandomCrop(36, padding=4)
    T.RandomCrop(40)
    T.RandomCrop((40, 60), pad_if_needed=True)
    T.RandomResizedCrop((12, 14))
    T.Pad(2)
    T.Pad((1, 2))
    T.Pad([1, 2, 3, 4])
    T.Grayscale()
    T.RandomHorizontalFlip()
    T.RandomRotation(10)
    T.RandomAffine(5, scale=(0.5, 1))
    T.ColorJitter(0.1, 0.1)
    T.GaussianBlur(3)
    T.RandomApply([T.RandomVerticalFlip()])
    T.RandomChoice([T.Resize((8, 8)), T.CenterCrop(8)])
    T.Compose([T.Resize(40), T.CenterCrop(32), T.Lambda(lambda image: image)])
    ~T.RandomRotation(10, expand=True)
    ~T.RandomApply([T.CenterCrop(8)])
    ~T.RandomOrder([T.Pad(1), T.CenterCrop(8)])
    ~T.Grayscale(3)
"""
SHARED = """
    T.ToTensor()(rgb)
    T.ToTensor()(gray)
    T.Compose([T.ToTensor])(gray)
    T.ToTensor()(array)
    T.ToTensor()(array[:, :, 0].astype(np.float64))
    T.ToTensor()(rgb.convert("I"))
    T.ToTensor()(rgb.convert("1"))
    T.PILToTensor()(rgb)
    T.ConvertImageDtype(torch.float16)(T.PILToTensor()(gray))
    np.array(T.ToPILImage()(planes))
    np.array(T.ToPILImage()(one))
    np.array(T.ToPILImage()(array))
    T.ToPILImage()(batch)
    T.ToPILImage()(planes.permute(1, 2, 0))
    T.Normalize((0.5,), (0.5,))(planes)
    T.Normalize([0.5] * 3, [0.5] * 3)(batch)
    T.Normalize([0.5] * 3, [0.5] * 3)(one)
    T.Normalize([0.5] * 3, [0.5] * 3)(torch.rand(4, 5, 5))
    T.Normalize([0.5], [0.5])(rgb)
    T.Normalize([0.5], [0.5])(T.PILToTensor()(gray))
    torch.stack(T.FiveCrop(10)(planes))
    torch.stack([F.to_tensor(crop) for crop in T.TenCrop((10, 12))(rgb)])
    torch.nn.Sequential(T.CenterCrop(10), T.Normalize([0.0], [1.0]))(batch)
    F.resize(planes, [11, 13])
    F.crop(planes, 25, 2, 10, 12)
    F.crop(planes, *T.RandomCrop.get_params(planes, (6, 7)))
    F.resized_crop(planes, 0, 0, 10, 20, [5])
    F.center_crop(batch, 9)
    F.pad(planes, [1, 2, 3])
    F.hflip(F.adjust_gamma(planes, 2))
    F.rgb_to_grayscale(batch)
    torch.zeros(F.get_dimensions(gray))
    torch.zeros(F.get_image_size(rgb))
"""
ONLY_V1 = """
    T.ToTensor()(planes)
    T.Resize(8)(array)
    T.Compose([T.ToTensor(), T.Resize((4, 6))])(array)
"""
ONLY_V2 = """
    T.ToTensor()(planes)
    T.Resize(8)(array)
    T.Compose([T.ToImage(), T.ToDtype(torch.float32, scale=True)])(gray)
    T.ToImage()(array)
    T.ToImage()(torch.rand(4, 5))
    T.RGB()(one)
    T.Resize((4, 6))(planes, 3)[0]
    T.Compose([T.Resize((4, 6)), T.ToImage()])(rgb, gray)[1]
    T.CenterCrop(5)({"image": planes, "name": "a"})["image"]
    ~T.CenterCrop(5)(planes, one)[1]
    T.MixUp(num_classes=7)(batch, torch.tensor([1, 2]))[1]
    torch.zeros(F.get_size(rgb))
"""
VERSIONS = {"torchvision.transforms": ONLY_V1, "torchvision.transforms.v2": ONLY_V2}


@pytest.mark.parametrize("module", VERSIONS)
@pytest.mark.parametrize("image", IMAGES)
def test_geometry(among_files, module, image):
    calls = [
        "~" * line.startswith("~") + IMAGES[image].format(f"{line.lstrip('~')}({image})") for line in lines(GEOMETRY)
    ]
    assert misses(among_files, PRELUDE.format(module=module), calls) == []


@pytest.mark.parametrize("module", VERSIONS)
def test_conversions_and_functions(among_files, module):
    assert misses(among_files, PRELUDE.format(module=module), lines(SHARED) + lines(VERSIONS[module])) == []
