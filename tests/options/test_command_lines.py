"""argparse, click, typer and tyro give what the real packages give."""

import pytest

from tests.options.running import agree, hints, inferred

ARGPARSE = """
import argparse
common = argparse.ArgumentParser(add_help=False)
common.add_argument("-b", "--batch-size", type=int, default=4)
class Parser(argparse.ArgumentParser):
    def __init__(self):
        super().__init__(description="a", parents=[common])
        self.add_argument("--width", type=int, default="12")
parser = Parser()
group = parser.add_argument_group("model")
group.add_argument("--arch", choices=["small", "large"], default="small")
group.add_argument("--sizes", type=int, nargs="+", default=[2, 3])
group.add_argument("--extra", type=int, action="append", default=[1])
group.add_argument("--wide", action="store_true")
group.add_argument("--bias", action=argparse.BooleanOptionalAction, default=True)
group.add_argument("--pair", type=lambda text: [int(n) for n in text.split(",")], default="5,6")
group.add_argument("-v", action="count", default=0)
group.add_argument("--hidden", type=int, default=argparse.SUPPRESS)
group.add_argument("--depth", type=int)
parser.set_defaults(batch_size=7, other=9)
args = parser.parse_args()
show(args.batch_size, args.width * (2 if args.wide else 1), {"small": 1, "large": 2}[args.arch], *args.sizes)
show(*args.extra, *args.pair, args.v + 1, 1 + args.bias, getattr(args, "hidden", 3), args.depth or 8, args.other)
show(len(vars(args)), 1 + ("hidden" in args), 1 + isinstance(args, argparse.Namespace), parser.get_default("other"))
"""
COMMANDS = """
import argparse
def train(args): show(args.seed, args.width, len(args.command))
def test(args): show(args.width, args.seed)
parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int, default=1)
commands = parser.add_subparsers(dest="command", required=True)
for name, function, width in (("test", test, 5), ("train", train, 6)):
    command = commands.add_parser(name)
    command.add_argument("--width", type=int, default=width)
    command.set_defaults(run=function)
args = parser.parse_args()
args.run(args)
"""
CLICK = """
import click
@click.group()
@click.option("--scale", default=2)
@click.pass_context
def cli(context, scale):
    context.ensure_object(dict)["scale"] = scale
@cli.command()
def other(): show(1)
@cli.command("train")
@click.argument("rows", type=int, default=3)
@click.option("-w", "--layer-width", type=click.IntRange(1), default=8, show_default=True)
@click.option("--kind", "arch", type=click.Choice(["a", "bb"]), default="bb")
@click.option("--wide/--narrow", default=True)
@click.option("--fast", is_flag=True)
@click.option("--size", nargs=2, type=int, default=(4, 5))
@click.option("--more", multiple=True, type=int, default=[6])
@click.option("--big", type=bool, default=False)
@click.pass_obj
def run(obj, rows, layer_width, arch, wide, fast, size, more, big):
    click.echo("training")
    show(rows * obj["scale"], layer_width, len(arch), 1 + wide, 1 + fast, *size, *more, 1 + big)
if __name__ == "__main__":
    cli()
"""
TYPER = """
import typer
from typing import Annotated, Optional
app = typer.Typer()
@app.command()
def train(
    rows: Annotated[int, typer.Argument()] = 2,
    layer_width: int = 8,
    depth: int = typer.Option(3, "--layers", help="How many"),
    heads: Annotated[int, typer.Option("-H")] = 4,
    wide: bool = True,
    limit: Optional[int] = None,
    sizes: list[int] = [5, 6],
):
    show(rows, layer_width, depth, heads, 1 + wide, limit or 9, *sizes)
app()
"""
TYRO = """
import tyro
from dataclasses import dataclass, field
from typing import Literal
@dataclass
class Model:
    layer_width: int = 8
    sizes: tuple[int, ...] = (2, 3)
    bias: bool = True
@dataclass
class Args:
    model: Model = field(default_factory=lambda: Model(layer_width=6))
    name: str = "run"
    kind: Literal["a", "bb"] = "a"
    limit: int | None = None
    wide: bool = False
    batch: int = 0
    def __post_init__(self):
        self.batch = self.model.layer_width * 2
args = tyro.cli(Args)
show(args.batch, *args.model.sizes, 1 + args.model.bias, len(args.name), len(args.kind), args.limit or 9, 1 + args.wide)
"""
EVAL = """
import argparse, ast
def narrow(): return 2
parser = argparse.ArgumentParser()
parser.add_argument("--net", default="narrow")
parser.add_argument("--sizes", type=eval, default="[3] * 2")
parser.add_argument("--pair", type=ast.literal_eval, default="(4, 5)")
args = parser.parse_args()
show(eval(args.net)(), *args.sizes, *args.pair)
"""
RUNS = {
    "eval": (EVAL, ""),
    "argparse": (ARGPARSE, ""),
    "argparse given": (ARGPARSE, "-b 3 --width=5 --arch large --sizes 1 --extra 2 --wide --no-bias -vv --hidden 4"),
    "subcommand": (COMMANDS, "--seed 2 test --width 3"),
    "click": (CLICK, "train"),
    "click given": (CLICK, "--scale 3 train 2 -w 4 --kind a --narrow --fast --size 1 2 --more 3 --more 4 --big yes"),
    "typer": (TYPER, ""),
    "typer given": (TYPER, "7 --layer-width 2 --layers 1 -H 5 --no-wide --limit 3 --sizes 2"),
    "typer.run": ("import typer\ndef main(rows: int, width: int = 3): show(rows, width)\ntyper.run(main)", "2"),
    "tyro": (TYRO, ""),
    "tyro given": (TYRO, "--model.layer_width 2 --model.sizes 4 --model.no-bias --name ab --kind bb --limit 3 --wide"),
    "tyro function": ("import tyro\ndef main(rows: int = 2, width=3): show(rows, width)\ntyro.cli(main)", "--width 5"),
}


@pytest.mark.parametrize("name", RUNS)
def test_the_real_package_agrees(tmp_path, name):
    script, argv = RUNS[name]
    agree(tmp_path, script, argv=argv)


@pytest.mark.parametrize(("script", "shape"), [(COMMANDS, (1, 6, 5)), (CLICK, (6, 8, 2, 2, 1, 4, 5, 6, 1))])
def test_with_no_subcommand_the_program_trains(tmp_path, script, shape):
    assert inferred(tmp_path, script) == [shape]


@pytest.mark.parametrize(
    ("script", "argv", "words"),
    [
        (ARGPARSE, "--width many", "invalid int value: 'many'"),
        (ARGPARSE, "--arch huge", "invalid choice: 'huge'"),
        (ARGPARSE, "--colour", "unrecognized arguments: --colour"),
        (CLICK, "train --colour", "--colour"),
        (TYPER, "--layers many", "invalid int value"),
        (TYRO, "--colour", "--colour"),
    ],
    ids=range(6),
)
def test_arguments_that_the_program_would_reject_are_refused(tmp_path, script, argv, words):
    assert words in inferred(tmp_path, script, argv=argv.split())


@pytest.mark.parametrize(
    "script",
    [
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('--n-units', type=int, default=8)\n"
        "main(p.parse_args().n_units)",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('--n-units', type=int, required=True)\n"
        "main(p.parse_args().n_units)",
        "import click\n@click.command()\n@click.option('--n-units', default=8)\ndef f(n_units): main(n_units)\nf()",
        "import typer\ndef f(n_units: int = 8): main(n_units)\ntyper.run(f)",
        "import tyro, dataclasses\n@dataclasses.dataclass\nclass A:\n  n_units: int = 8\nmain(tyro.cli(A).n_units)",
    ],
    ids=["argparse", "required", "click", "typer", "tyro"],
)
def test_a_size_is_named_after_its_option(tmp_path, script):
    main = "def main(*a):\n    x = nn.Linear(3, 2 * a[0])(torch.zeros(5, 3))\n"
    assert hints(tmp_path, main + script)["x"] == "Tensor[5, 2 * n_units]"


def test_a_default_that_a_branch_may_change_is_not_known(tmp_path):
    script = """
    import argparse, random
    parser = argparse.ArgumentParser()
    parser.add_argument("--width", type=int, default=8)
    if random.random() < 0.5:
        parser.set_defaults(width=4)
    show(2, parser.parse_args().width)
    """
    assert inferred(tmp_path, script) == [(2, "?")]


def test_code_that_is_not_found_may_have_added_options(tmp_path):
    script = """
    import argparse, elsewhere
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", type=int, default=2)
    elsewhere.add_options(parser)
    args = parser.parse_args()
    show(args.rows, getattr(args, "width", 3))
    """
    assert inferred(tmp_path, script) == [(2, "?")]
