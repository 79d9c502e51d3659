"""OmegaConf and Hydra give what the real packages give."""

import pytest

from tests.options.running import agree, inferred

OMEGACONF = """
from dataclasses import dataclass, field
from omegaconf import DictConfig, OmegaConf, open_dict
@dataclass
class Head:
    classes: int = 10
    width: int = 1
@dataclass
class Schema:
    head: Head = field(default_factory=Head)
    rows: int = 2
OmegaConf.register_new_resolver("times", lambda a, b: a * b, replace=True)
cfg = OmegaConf.merge(OmegaConf.load("base.yaml"), OmegaConf.load("more.yaml"), OmegaConf.from_cli())
OmegaConf.update(cfg, "model.depth", 6)
with open_dict(cfg):
    cfg.extra = {"rows": "${model.depth}"}
model = cfg.model
show(model.width, model["inner"], model.wide, *model.sizes, len(model.sizes), cfg.extra.rows, len(cfg.name), model.last)
show(model.get("absent", 3), getattr(model, "absent", 4), 1 + ("later" in model), 1 + isinstance(model.rate, float))
show(1 + isinstance(model, dict), 1 + isinstance(model, DictConfig), OmegaConf.select(model, "sizes[1]"), len(model))
(lambda width, depth, **rest: show(width, depth))(**OmegaConf.to_container(cfg, resolve=True)["model"])
show(*nn.functional.adaptive_avg_pool2d(torch.zeros(1, 9, 9), output_size=model.sizes[:2]).shape)
typed = OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(Schema), OmegaConf.create("head: {width: 7}")))
show(typed.rows, typed.head.classes, typed.head.width, 1 + isinstance(typed.head, Head), 1)
"""
BASE = """
data: {features: 3}
name: run_${model.width}_${oc.env:NO_SUCH_VARIABLE,x}
model:
  width: 8
  inner: ${.width}
  wide: ${times:${data.features},2}
  sizes: [1, 2, 3]
  last: ${model.sizes.1}
  rate: 1e-3
  later: ???
"""


@pytest.mark.parametrize("argv", ["", "model.width=12 data.features=2 model.sizes=[2,2]"])
def test_omegaconf_agrees(tmp_path, argv):
    files = {"base.yaml": BASE, "more.yaml": "model: {width: 4, sizes: [5, '${data.features}']}"}
    agree(tmp_path, OMEGACONF, files, argv)


HYDRA = """
import hydra
from dataclasses import dataclass
from hydra.core.config_store import ConfigStore
from hydra.utils import instantiate
@dataclass
class Loop:
    rows: int = 2
ConfigStore.instance().store(group="loop", name="short", node=Loop)
@hydra.main(version_base="1.3", config_path="conf", config_name="train")
def main(cfg):
    body = instantiate(cfg.model.body, bias=False)
    make_head = instantiate(cfg.head)
    show(cfg.loop.rows, cfg.data.features, cfg.model.norm.groups, cfg.seed, cfg.get("extra", 1), cfg.probe.features)
    show(*body.weight.shape, *make_head(body.out_features).weight.shape, len(instantiate(cfg.model.stack)))
if __name__ == "__main__":
    main()
"""
CONFIGS = {
    "conf/train.yaml": """
        defaults:
          - common
          - _self_
          - data: small
          - data@probe: large
          - model: mlp
          - loop: short
          - optional local: absent
          - experiment: null
        seed: 3
        data: {features: 99}
        head: {_target_: torch.nn.Linear, _partial_: true, out_features: "${data.classes}"}
        hydra: {output_subdir: null, run: {dir: .}}
        """,
    "conf/common.yaml": "seed: 1",
    "conf/data/small.yaml": "features: 4\nclasses: 5",
    "conf/data/large.yaml": "defaults: [small]\nfeatures: 16",
    "conf/model/mlp.yaml": """
        defaults:
          - norm: group
        body: {_target_: torch.nn.Linear, in_features: "${data.features}", out_features: 8}
        stack:
          _target_: torch.nn.Sequential
          _args_: [{_target_: torch.nn.ReLU}, {_target_: torch.nn.modules.linear.Identity}]
        """,
    "conf/model/norm/group.yaml": "groups: 2",
    "conf/model/norm/layer.yaml": "groups: 1",
    "conf/experiment/big.yaml": """
        # @package _global_
        defaults:
          - override /data: large
          - override /model/norm: layer
        model: {body: {out_features: 32}}
        """,
    "conf/tuning/long.yaml": "\n# @package loop\nrows: 9",
    "conf/tuning/late.yaml": "# A comment ends the header.\n# @package loop\nrows: 9",
}


@pytest.mark.parametrize(
    "argv",
    [
        "",
        "data=large seed=7 +extra=6",
        "experiment=big",
        "experiment=big data=small +tuning=long",
        "data@probe=small +tuning=late",
    ],
)
def test_hydra_agrees(tmp_path, argv):
    agree(tmp_path, HYDRA, CONFIGS, argv)


def test_hydra_composes_without_a_main_function(tmp_path):
    script = """
    from hydra import compose, initialize
    with initialize(version_base=None, config_path="conf"):
        cfg = compose("data/large", overrides=["data.classes=2"])
    show(cfg.data.features, cfg.data.classes)
    """
    agree(tmp_path, script, CONFIGS)


def test_an_override_of_nothing_is_refused(tmp_path):
    assert "+sed=1" in inferred(tmp_path, HYDRA, CONFIGS, ["sed=1"])


SMALL = """
import hydra
@hydra.main(config_path=".", config_name="train")
def main(cfg):
    show(cfg.rows, cfg.data.features, cfg.data.get("classes", 2), cfg.data.kept)
main()
"""


@pytest.mark.parametrize("text", [None, "features: [", "defaults: [broken]\nfeatures: ${data.features}"])
def test_a_bad_config_of_a_group_costs_only_its_sizes(tmp_path, text):
    files = {"train.yaml": "defaults: [{data: broken}, _self_]\nrows: 3\ndata: {kept: 5}"}
    assert inferred(tmp_path, SMALL, files | ({"data/broken.yaml": text} if text else {})) == [(3, "?", "?", 5)]


def test_interpolations_cannot_make_much_work(tmp_path):
    text = "rows: 3\na0: x\n" + "".join(f"a{n + 1}: ${{a{n}}}${{a{n}}}\n" for n in range(40))
    script = "from omegaconf import OmegaConf\ncfg = OmegaConf.load('c.yaml')\nshow(len(cfg.a40), cfg.rows)"
    assert inferred(tmp_path, script, {"c.yaml": text}) == [("?", 3)]
