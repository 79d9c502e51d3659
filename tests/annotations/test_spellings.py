import ast
import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shape_engine.annotations import MalformedAnnotation, read_annotation
from tests.annotations.reading import PRELUDE, FileNames, read, spell


def table(text):
    return [tuple(part.strip() for part in row.split(" => ")) for row in text.strip().splitlines()]


ALIASES = """
Image = Float[Tensor, "c h w"]
Tokens = Annotated[torch.Tensor, "B T 64"]
MaybeImage = Optional[Image]
T_ = torch.Tensor
Vector = Tensor[N]
Norm = nn.LayerNorm
SHAPE = "b d"
Loop = Union[int, List["Loop"]]
Ping = Pong
Pong = Ping
V = typing.TypeVar("V")
"""

SPELLINGS = r"""
Tensor[3, 4] => Tensor[3, 4]
torch.Tensor[B, T, D // H] => Tensor[B, T, D // H]
Tensor[(A + B) // 2, -A % 3, 2 ** N, min(A, 4)] => Tensor[(A + B) // 2, -A % 3, 2 ** N, min(A, 4)]
Tensor[*Xs, N] => Tensor[*Xs, N]
Tensor[*Xs] => Tensor[*Xs]
Tensor[Unpack[Xs], N] => Tensor[*Xs, N]
Tensor[..., 3] => Tensor[..., 3]
Tensor[()] => Tensor[]
Tensor[N] => Tensor[N]
Tensor[B, -1, _, Any, int + 1] => Tensor[B, ?, ?, ?, ?]
Tensor[Literal[3], Dim[N]] => Tensor[3, N]
Tensor[B, config.width] => Tensor[B, {config.width}]
Tensor["*Xs", "2 * D"] => Tensor[*Xs, 2 * D]
Tensor["B, T"] => Tensor[B, T]
"Tensor[B, 2 * D]" => Tensor[B, 2 * D]
"  Tensor[B,\n D]" => Tensor[B, D]
Tensor[float] => Tensor
Dim[3] => Dim[3]
Dim[A * B] => Dim[A * B]
Dim => Dim[?]
nn.Linear[3, 4] => <nn.Linear>[3, 4]
Tensor[[B, 2 * C]] => Tensor[B, 2 * C]
Tensor[[]] => Tensor[]
Tensor[[int, 3]] => Tensor[?, 3]
Tensor[S] => Tensor[*S]
Tensor[IntTuple] => Tensor
Tensor[[*S, D]] => Tensor[*S, D]
Tensor[[*Elements[S], D]] => Tensor[*S, D]
nn.Parameter[[D]] => Tensor[D]
se.Int[N] => Dim[N]
se.Shaped[Tensor, "[*R, M]"] => Tensor[*R, M]
se.Shaped[int, "N"] => Dim[N]
Float[Tensor, "b 3"] => Tensor[b, 3]
Float[Tensor, ""] => Tensor[]
Float[Tensor, "*b d"] => Tensor[*b, d]
Int[Tensor, "... d"] => Tensor[..., d]
Shaped[Tensor, "#b _ _c rows=3 n_in=n"] => Tensor[#b, ?, ?, 3, n]
Float[Tensor, "*#b in"] => Tensor[#*b, in]
Float[Tensor, "#*b"] => Tensor[#*b]
Float[Tensor, "*_"] => Tensor[...]
Float[Tensor, " n"] => Tensor[n]
Float[Tensor, "n-1 h*w d//2 min(a,b) d/2"] => Tensor[n - 1, h * w, d // 2, min(a, b), ?]
Float[Tensor, "{size} {self.d}+3"] => Tensor[{size}, {self.d} + 3]
Float[Image, "b"] => Tensor[b, c, h, w]
Float[np.ndarray, "n 3"] => ndarray[n, 3]
Float[Union[Tensor, np.ndarray], "n"] => Tensor[n] | ndarray[n]
Float[Tensor, SHAPE] => Tensor[b, d]
Float[Tensor, f"b {n}"] => Tensor[b, {n}]
Float[Array, "n"] => <Array>
Annotated[Tensor, "B T"] => Tensor[B, T]
Annotated[Tensor, "B, T"] => Tensor[B, T]
Annotated[Tensor, "(batch, words)"] => Tensor[batch, words]
Annotated[Tensor, "batch seq d_model"] => Tensor[batch, seq, d_model]
Annotated[Tensor, "The scores.", Shape("B", 768)] => Tensor[B, 768]
Annotated[Optional[Tensor], "B"] => Tensor[B] | None
Annotated[Tensor, "Whatever the caller has, in any layout."] => Tensor
Annotated[Tensor, "hidden states"] => Tensor
Annotated[Tensor, "logits"] => Tensor
Annotated[Tensor, ""] => Tensor
Annotated[int, "B"] => int
TensorType["b", 3, -1, ...] => Tensor[b, 3, ?, ...]
TensorType["t": 10, "u": -1, float, is_named] => Tensor[10, u]
TensorType["batch": ..., "c"] => Tensor[*batch, c]
TensorType[()] => Tensor[]
TensorType[float] => Tensor
TensorType[..., 3, ...] => Tensor
Tokens => Tensor[B, T, 64]
MaybeImage => Tensor[c, h, w] | None
T_[2] => Tensor[2]
Vector[3] => Tensor
Norm => <Norm>
Loop => int | many nothing
Ping => nothing
V => nothing
torch.LongTensor => Tensor
nn.Parameter => Tensor
npt.NDArray[np.float32] => ndarray
np.ndarray[Any, np.dtype[np.float32]] => ndarray
tf.Tensor[tf.float32, 1.5] => <tf.Tensor>
Tensor[3] | None | int => Tensor[3] | None | int
Union[Any, Optional[int], int] => nothing | int | None
tuple[Tensor[B], "Dim[B]"] => (Tensor[B], Dim[B])
Tuple[()] => ()
Tuple[int, ...] => many int
tuple[int, *Ts] => many nothing
collections.abc.Sequence[Tensor[3]] => many Tensor[3]
list => many nothing
torch.Size => many int
Dict[str, Tensor] => dict
Callable[[int], Tensor] => callable
Type[nn.Module] => callable
type[nn.Module] => callable
Literal["a", "b"] => str
Literal[-1, True, None] => int | bool | None
Final[float] => float
ClassVar[typing_extensions.Final[str]] => str
dataclasses.InitVar[bool] => bool
Config => <Config>
Registry[str, List[int]] => <Registry>
Any => nothing
object => nothing
"the input, as a tensor" => nothing
"""

MALFORMED = """
Tensor[B, D / 2] => write `//` for `/`
Tensor[B, 1.5] => `1.5` is not a size
Tensor[B, -3] => cannot be negative
Tensor[*A, D, ...] => only one
Tensor[*3] => needs the name
Tensor["B T"] => separated by commas
Tensor[B, [T]] => `[T]` is not a size
"Tensor[B, " => not a valid Python expression
Dim[A, B] => one size
Optional[Dim[1.0]] => `1.0` is not a size
Float[Tensor] => an array type and a shape
Float[Tensor, 3] => as a string
Float[Tensor, "b, t"] => not commas
Float[Tensor, "*a *b"] => only one
Float[Tensor, "b#"] => goes before
Float[Tensor, "##b"] => repeats
Float[Tensor, "*4"] => plain name
Float[Tensor, "a + b"] => `+` is not an axis
Bool[Image, "b"] => none of the dtypes
TensorType["b", 1.5] => not an axis
"""


@pytest.mark.parametrize(("annotation", "expected"), table(SPELLINGS))
def test_spelling(annotation, expected):
    assert spell(read(annotation, ALIASES)) == expected


@pytest.mark.parametrize(("annotation", "message"), table(MALFORMED))
def test_malformed(annotation, message):
    with pytest.raises(MalformedAnnotation) as raised:
        read(annotation, ALIASES)
    assert message in str(raised.value)


def test_stubs_need_no_imports():
    assert spell(read("tuple[Tensor[M, N], Dim[M]]", prelude="")) == "(Tensor[M, N], Dim[M])"


def test_dtypes():
    assert read("torch.FloatTensor").dtypes is None
    assert read("Shaped[Tensor, 'n']").dtypes is None
    assert read("Float32[Image, 'n']", ALIASES).dtypes == {"float32"}
    assert read("TensorType[3, torch.long]").dtypes == {"int64"}


def test_dtype_classes_agree_with_jaxtyping():
    import jaxtyping

    from shape_engine.annotations.dtypes import ALL

    classes = ["Float", "Int", "UInt", "Integer", "Real", "Num", "Inexact", "Complex", "Bool", "BFloat16", "Float8e5m2"]
    common = ALL - {"complex32", "float8_e8m0fnu"}
    for name in classes:
        assert read(f"jaxtyping.{name}[Tensor, 'n']").dtypes & common == set(getattr(jaxtyping, name).dtypes) & common


def test_sizes_from_a_string_have_its_position():
    size = read("Float[Tensor,\n 'n+1']").shape[0].size
    assert {(node.lineno, node.col_offset) for node in (size, size.left)} == {(2, 1)}


def test_aliases_that_double_at_each_step_are_cut_short():
    aliases = "A0 = int\n" + "".join(f"A{n + 1} = tuple[A{n}, A{n}]\n" for n in range(60))
    assert 1 < spell(read("A60", aliases)).count("(") < 2_000


@pytest.mark.parametrize(
    "size", ["+".join("a" * 50_000), "(" * 20_000, "-" * 900 + "a"], ids=["sum", "brackets", "minus"]
)
def test_huge_shape_strings_are_malformed(size):
    with pytest.raises(MalformedAnnotation):
        read(f"Float[Tensor, {size!r}]")


WORDS = (
    st.lists(st.sampled_from([*"ab_#*?=+-/(){}[], 13.\0'\n", "...", "min", "//", "é", "Tensor"])).map("".join).map(repr)
)
HEADS = (
    "Tensor Dim Float se.Shaped Annotated TensorType tuple List Union Optional Literal Final Unpack Elements Image C"
)
LEAVES = st.sampled_from([*HEADS.split(), "B", "S", "3", "-1", "...", "()", "[]", "None", "1.5", "int", "Loop", "f(x)"])
ANNOTATIONS = st.recursive(
    LEAVES | WORDS,
    lambda inner: (
        st.builds(
            "{}[{}]".format, st.sampled_from(HEADS.split()), st.lists(inner, min_size=1, max_size=3).map(", ".join)
        )
        | st.builds("({} {} {})".format, inner, st.sampled_from("|+/*"), inner)
        | st.builds("Tensor[[*{}, {}]]".format, inner, inner)
        | st.builds("{}[Tensor, {}]".format, st.sampled_from(["Float", "Annotated", "se.Shaped"]), WORDS)
        | inner.map(repr)
    ),
    max_leaves=6,
)
NAMES = FileNames(PRELUDE + ALIASES)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(ANNOTATIONS)
def test_any_annotation_is_read_or_malformed_and_left_unchanged(annotation):
    node = ast.parse(annotation, mode="eval").body
    before = ast.dump(node, include_attributes=True)
    with contextlib.suppress(MalformedAnnotation):
        assert spell(read_annotation(node, NAMES))
    assert ast.dump(node, include_attributes=True) == before
