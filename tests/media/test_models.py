"""torchvision's models are read from source."""

from pathlib import Path

import pytest

from tests.support.engine import report_of, shapes_of

BACKBONE = """
    import torch
    from torchvision import models

    class Encoder(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.trunk = torch.nn.Sequential(*list(models.resnet18({}).children())[:-1])

        def forward(self, images):
            B, C, H, W = images.shape
            pooled = self.trunk(images)
            return pooled
"""


@pytest.fixture
def site(files):
    import torchvision

    return [str(Path(torchvision.__file__).parents[1])]


def test_a_backbone_takes_the_older_keyword_for_its_weights(site):
    shapes = shapes_of(report_of(BACKBONE.format("pretrained=True"), search_paths=site))
    assert shapes["pooled"] == "Tensor[B, 512, 1, 1]"


def test_a_backbone_that_cannot_be_built_is_not_taken_to_be_empty(site):
    assert shapes_of(report_of(BACKBONE.format("no_such_option=1"), search_paths=site))["pooled"] == "Tensor[...]"


@pytest.mark.parametrize("builder", ["models.resnet18", "models.__dict__['resnet18']", "getattr(models, 'resnet18')"])
def test_a_program_follows_a_pretrained_model(site, builder):
    source = f"import torch\nfrom torchvision import models\ny = {builder}(pretrained=True)(torch.rand(2, 3, 64, 64))"
    assert shapes_of(report_of(source, search_paths=site))["y"] == "Tensor[2, 1000]"
