"""Files of settings give what the real readers give, and a bad one costs only its own sizes."""

import os

import pytest

from tests.options.running import agree, diagnostics, hints, inferred, opened

YAML = """
base: &base {width: 8, depth: 2}
model:
  <<: *base
  depth: 0x3   # overrides
  sizes: [4, 5]
  bias: no
  rate: 1e-3
  name: ~
"""
SHOW = """
m = cfg["model"]
show(m["width"], m["depth"], *m["sizes"], 1 + m["bias"], 1 + isinstance(m["rate"], str), m.get("name") or 9)
"""
FILES = {
    "conf/a.yaml": YAML,
    "conf/a.json": '{"model": {"width": 8, "depth": 3, "sizes": [4, 5], "bias": false, "rate": 1e-3, "name": null}}',
    "conf/a.toml": "[model]\nwidth = 8\ndepth = 3\nsizes = [4, 5]\nbias = false\nrate = 1e-3\n",
}
IMPORTS = "import argparse, json, os, tomllib, yaml\nfrom pathlib import Path\n"
READERS = [
    "with open('conf/a.yaml', encoding='utf-8') as file:\n    cfg = yaml.safe_load(file)",
    "cfg = yaml.load(open(os.path.join(os.path.dirname(__file__), 'conf', 'a.yaml')).read(), Loader=yaml.FullLoader)",
    "cfg = yaml.safe_load((Path(__file__).resolve().parents[0] / 'conf' / 'a.json').with_suffix('.yaml').read_text())",
    "path = Path('conf/a.json')\ncfg = json.load(path.open()) if path.is_file() and path.suffix == '.json' else None",
    "cfg = json.loads(Path('conf', 'a.json').read_bytes())",
    "cfg = {'model': vars(json.load(open('conf/a.json'), object_hook=lambda d: argparse.Namespace(**d)).model)}",
    "with open(f'{Path(\"conf\")}/a.toml', 'rb') as file:\n    cfg = tomllib.load(file)",
]


@pytest.mark.parametrize("reader", READERS, ids=range(len(READERS)))
def test_the_real_reader_agrees(tmp_path, reader):
    agree(tmp_path, IMPORTS + reader + SHOW, FILES)


def test_a_file_fills_a_parser_or_a_dataclass(tmp_path):
    script = """
    import argparse, dataclasses, yaml
    @dataclasses.dataclass
    class Config:
        width: int = 1
        depth: int = 1
        heads: int = 5
    parser = argparse.ArgumentParser()
    parser.add_argument("--config", default="conf/a.yaml")
    parser.add_argument("--width", type=int, default=1)
    parser.add_argument("--depth", type=int, default=1)
    known, rest = parser.parse_known_args()
    base = yaml.safe_load(open(known.config))["base"]
    parser.set_defaults(**base)
    args, config = parser.parse_args(), Config(**base)
    show(args.width, args.depth, config.width, config.depth, config.heads)
    """
    agree(tmp_path, script, FILES, "--depth 7")


READ = "import json, yaml\ncfg = {}(open('c.{}'))\nshow(2, cfg['width'])\nshow(3, 4)\n"
BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
MERGES = "a0: &a0 {k: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
BAD = {
    "malformed": "{width: [8",
    "binary": bytes(range(256)),
    "empty": "",
    "huge": '{"width": 8, "rest": "' + "x" * (1 << 20) + '"}',
    "deep": '{"width": ' + "[" * 200_000 + "]" * 200_000 + "}",
    "long number": '{"width": ' + "9" * 5000 + "}",
    "code": "width: !!python/object/apply:os.getpid []",
    "circular": "width: &a [*a]",
    "two documents": "width: 8\n---\nwidth: 9",
    "missing": None,
}


@pytest.mark.parametrize(("reader", "suffix"), [("yaml.safe_load", "yaml"), ("json.load", "json")])
@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_costs_only_its_sizes(tmp_path, name, reader, suffix):
    files = {} if BAD[name] is None else {f"c.{suffix}": BAD[name]}
    assert inferred(tmp_path, READ.format(reader, suffix), files) == [(2, "?"), (3, 4)]
    assert diagnostics(tmp_path, READ.format(reader, suffix), files) == ()


@pytest.mark.parametrize(
    "text",
    [BOMB + "width: 8", MERGES + "width: 8", "\ufeffwidth: 8\r\n", "width: 8".encode("utf-16"), b"# caf\xe9\nwidth: 8"],
    ids=["aliases", "merges", "windows", "utf-16", "cp1252"],
)
def test_the_rest_of_an_odd_file_is_read(tmp_path, text):
    assert inferred(tmp_path, READ.format("yaml.safe_load", "yaml"), {"c.yaml": text}) == [(2, 8), (3, 4)]


def test_of_a_vocabulary_the_length_is_kept(tmp_path):
    table = "{" + ", ".join(f'"w{n}": {n}' for n in range(3000)) + "}"
    agree(tmp_path, "import json\nshow(2, len(json.load(open('v.json'))))", {"v.json": table})


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
@pytest.mark.parametrize("kind", ["link", "pipe", "folder"])
def test_only_regular_files_of_the_project_are_read(tmp_path, kind):
    (tmp_path / "outside.yaml").write_text("width: 8")
    (project := tmp_path / "project").mkdir()
    make = {"link": lambda path: path.symlink_to(tmp_path / "outside.yaml"), "pipe": os.mkfifo, "folder": os.mkdir}
    make[kind](project / "c.yaml")
    assert inferred(project, READ.format("yaml.safe_load", "yaml")) == [(2, "?"), (3, 4)]
    assert inferred(project, "import yaml\nshow(2, yaml.safe_load(open('../outside.yaml'))['width'])") == [(2, "?")]


def test_a_file_that_the_program_writes_is_not_read(tmp_path):
    script = "import json\njson.dump({'width': 5}, open('c.json', 'w'))\n" + READ.format("json.load", "json")
    assert inferred(tmp_path, script, {"c.json": '{"width": 8}'}) == [(2, "?"), (3, 4)]


def test_hints_follow_a_file_that_appears_and_changes(tmp_path):
    workspace, path = opened(tmp_path, "import yaml\nx = torch.zeros(*yaml.safe_load(open('c.yaml'))['sizes'])")
    workspace.report(path)
    for text, label in (("sizes: [2]", "Tensor[sizes[0]]"), ("sizes: [2, 3]", "Tensor[sizes[0], sizes[1]]")):
        (tmp_path / "c.yaml").write_text(text)
        assert workspace.dependents(str(tmp_path / "c.yaml")) == [path]
        workspace.file_changed(str(tmp_path / "c.yaml"))
        assert [hint.label.text for hint in workspace.report(path).hints if hint.name == "x"] == [label]


def test_one_name_never_stands_for_two_sizes(tmp_path):
    script = """
    import yaml
    cfg = yaml.safe_load(open("c.yaml"))
    x = torch.zeros(cfg["encoder"]["width"], cfg["decoder"]["width"], cfg["decoder"]["heads"])
    """
    files = {"c.yaml": "encoder: {width: 8}\ndecoder: {width: 4, heads: 2}"}
    assert hints(tmp_path, script, files) == {"x": "Tensor[encoder.width, decoder.width, heads]"}


def test_settings_outlive_their_logging(tmp_path):
    script = """
    import json, pprint, wandb, yaml
    from rich.progress import track
    cfg = yaml.safe_load(open("conf/a.yaml"))["base"]
    json.dump(cfg, open("used.json", "w"))
    pprint.pprint(cfg)
    wandb.init(config=cfg)
    for rows in track([3]):
        show(rows, cfg["width"], 1 if wandb.config.wide else 2)
    """
    assert inferred(tmp_path, script, FILES) == [(3, 8, "?")]


@pytest.mark.parametrize(
    ("files", "why"),
    [({}, "`c.yaml` was not found in the project"), ({"c.yaml": "a: 1\nb: ]"}, "it is malformed on line 2")],
)
def test_hover_says_which_file_was_not_read(tmp_path, files, why):
    workspace, path = opened(tmp_path, "import yaml\nx = torch.zeros(2, yaml.safe_load(open('c.yaml'))['a'])", files)
    workspace.report(path)
    hover = workspace.hover(path, 5, 0)
    assert hover.label.text == "Tensor[2, a]"
    assert why in hover.sizes[-1].message
