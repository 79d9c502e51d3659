"""PIL, OpenCV, albumentations, torchaudio, and torchvision's files."""

import random

import pytest

from operator_specs.common.image_files import parse_header
from tests.support.engine import report_of, shapes_of
from tests.support.media import lines, misses

PIL = """
    Image.open("color.png")
    Image.open("gray.png")
    Image.open("clear.png")
    Image.open("photo.jpg").convert("L")
    Image.new("F", (3, 5))
    image.resize((8, 6))
    image.resize((8, 6, 3))
    image.crop((1, 2, 11, 9))
    image.crop((0.6, 2.2, 11.0, 9.7))
    image.crop((at := random.randint(0, 9), at, at + 8, at + 6))
    image.rotate(90)
    image.rotate(90, expand=True)
    ~image.rotate(30, expand=True)
    image.transpose(Image.FLIP_LEFT_RIGHT)
    image.transpose(Image.Transpose.ROTATE_90)
    image.split()[2]
    image.getchannel(0)
    image.copy().filter(ImageFilter.BLUR)
    Image.merge("RGB", image.split())
    Image.fromarray(np.zeros((4, 7, 3), np.uint8)).convert("RGBA")
    Image.fromarray(np.zeros((3, 8, 9), np.uint8))
    np.zeros(image.size)
    np.zeros((image.height, image.width))
    ImageOps.grayscale(ImageOps.mirror(image))
    ImageOps.expand(image, (1, 2))
    ImageOps.crop(image, 3)
    ImageOps.fit(image, (9, 4))
    ImageEnhance.Contrast(image).enhance(2)
    ~(copy := image.copy(), copy.thumbnail((10, 10)))[0]
"""
OPENCV = """
    cv2.imread("gray.png")
    cv2.imread("photo.jpg", 0)
    cv2.imread("clear.png", cv2.IMREAD_GRAYSCALE)
    ~cv2.imread("clear.png", cv2.IMREAD_UNCHANGED)
    cv2.resize(image, (8, 6))
    cv2.resize(image[:, :, :1], (8, 6), interpolation=cv2.INTER_AREA)
    cv2.resize(image, None, fx=0.25, fy=0.5)
    cv2.resize(image, (8, 6, 3))
    cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb)
    cv2.cvtColor(image[:, :, 0], cv2.COLOR_GRAY2BGRA)
    cv2.cvtColor(image[:, :, 0], cv2.COLOR_BGR2GRAY)
    cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    cv2.GaussianBlur(cv2.flip(image, 1), (3, 3), 0)
    cv2.Sobel(image, cv2.CV_32F, 1, 0)
    cv2.Canny(image, 1, 2)
    cv2.threshold(image, 1, 255, cv2.THRESH_BINARY)[1]
    cv2.copyMakeBorder(image, 1, 2, 3, 4, cv2.BORDER_CONSTANT)
    cv2.warpAffine(image, np.eye(2, 3), (9, 4))
    cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE)
    cv2.rotate(image, cv2.ROTATE_180)
    cv2.merge(cv2.split(image)[:2])
    cv2.rectangle(image, (0, 0), (2, 2), 1)
"""
ALBUMENTATIONS = """
    A.Resize(8, 6)
    A.RandomCrop(height=8, width=6)
    A.CenterCrop(40, 6)
    A.CenterCrop(40, 6, pad_if_needed=True)
    A.RandomResizedCrop(size=(8, 6))
    A.Crop(1, 2, 11, 9)
    A.PadIfNeeded(40, 40)
    A.PadIfNeeded(None, None, 16, 16)
    A.LongestMaxSize(33)
    A.SmallestMaxSize(max_size=33)
    A.Transpose(p=1)
    A.Compose([A.HorizontalFlip(), A.Rotate(10), A.Affine(scale=2), A.OneOf([A.Blur(), A.GaussNoise()])])
    A.Compose([A.Resize(8, 8), A.RandomRotate90(), A.Normalize(), ToTensorV2()])
    ~A.Resize(8, 6, p=0.5)
    ~A.Compose([A.RandomRotate90(), A.Rotate(crop_border=True)])
"""
AUDIO = """
    torchaudio.transforms.Spectrogram()(sound)
    T.Spectrogram(255, 100, pad=7, power=None, onesided=False)(sound[0])
    T.Spectrogram(512, hop_length=100, center=False)(sound[None])
    T.Spectrogram(4096, center=False)(sound)
    T.MelSpectrogram(8000, n_fft=256, hop_length=80, n_mels=20)(sound)
    T.MelScale(20, n_stft=129)(T.Spectrogram(256)(sound))
    T.MelScale(20)(T.Spectrogram(256)(sound))
    T.MFCC(n_mfcc=13, melkwargs={"n_mels": 23, "hop_length": 160})(sound)
    T.MFCC(melkwargs={"n_mels": 23})
    T.MFCC().dct_mat
    T.Resample(8000, 3000)(sound)
    T.Resample(44100, 16000)(sound)
    T.Resample(44100, 16000).kernel
    torchaudio.functional.resample(sound, 8000, 8000)
    torch.nn.Sequential(T.Vol(2), T.MelSpectrogram(n_mels=9), T.AmplitudeToDB(), T.TimeMasking(2))(sound)
"""
GRIDS = """
    make_grid(torch.rand(11, 1, 5, 6), nrow=4)
    make_grid(torch.rand(3, 3, 5, 6), padding=0)
    make_grid(torch.rand(1, 5, 6))
    make_grid([torch.rand(3, 5, 6)] * 9)
    draw_bounding_boxes(torch.zeros(1, 9, 8, dtype=torch.uint8), torch.tensor([[1, 1, 4, 4]]))
    save_image(torch.rand(2, 5, 6, 3), "saved.png")
"""


def test_pil(among_files):
    prelude = """
        import random, numpy as np
        from PIL import Image, ImageEnhance, ImageFilter, ImageOps
        with Image.open("color.png") as opened: image = opened.convert("RGB")
    """
    calls = ["~" * line.startswith("~") + f"np.array({line.lstrip('~')})" for line in lines(PIL)]
    assert misses(among_files, prelude, calls) == []


def test_opencv(among_files):
    assert misses(among_files, "import cv2, numpy as np\nimage = cv2.imread('color.png')", lines(OPENCV)) == []


@pytest.mark.parametrize("part", ["image", "mask"])
def test_albumentations(among_files, part):
    prelude = """
        import albumentations as A, numpy as np
        from albumentations.pytorch import ToTensorV2
        data = dict(image=np.zeros((30, 50, 3), np.uint8), mask=np.zeros((30, 50), np.uint8))
    """
    assert misses(among_files, prelude, [f"{line}(**data)[{part!r}]" for line in lines(ALBUMENTATIONS)]) == []


def test_torchaudio(among_files):
    prelude = "import torch, torchaudio, torchaudio.transforms as T\nsound = torch.rand(2, 3000)"
    assert misses(among_files, prelude, lines(AUDIO)) == []


def test_grids(among_files):
    prelude = "import torch\nfrom torchvision.utils import draw_bounding_boxes, make_grid, save_image"
    assert misses(among_files, prelude, lines(GRIDS)) == []


def test_readers_that_end_in_compiled_decoders(files):
    """These are held against what was written to the files, since the decoders need another build of torch."""
    source = """
        import torchaudio
        from torchvision.io import ImageReadMode, read_image
        sound, rate = torchaudio.load("sound.wav")
        part, _ = torchaudio.load("sound.wav", 2900, 500, channels_first=False)
        lost, _ = torchaudio.load("color.png")
        clear = read_image("clear.png")
        missing = read_image("missing.png", ImageReadMode.RGB)
    """
    assert shapes_of(report_of(source, files / "script.py")) == {
        "sound": "Tensor[2, 3000]",
        "part": "Tensor[100, 2]",
        "lost": "Tensor[channels, samples]",
        "clear": "Tensor[4, 30, 50]",
        "missing": "Tensor[3, H, W]",
    }


@pytest.mark.parametrize("name", ["color.png", "photo.jpg"])
def test_a_damaged_header_costs_only_the_size(files, name):
    data, draw = (files / name).read_bytes(), random.Random(0)
    assert {(header := parse_header(data[:length])) and header[:2] for length in range(len(data))} == {None, (30, 50)}
    for _ in range(300):
        position = draw.randrange(min(len(data), 200))
        header = parse_header(data[:position] + draw.randbytes(1) + data[position + 1 :])
        assert header is None or min(header[:2]) > 0
