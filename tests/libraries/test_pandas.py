"""pandas, against the real package, on generated files."""

import contextlib

import pandas as pd
import pytest
import torch

from operator_specs.pandas_ops.selection import MEMBERS
from tests.support.engine import codes_of, report_of, shapes_of
from tests.support.library_run import assert_exact, compared

IMPORTS = "import numpy as np, pandas as pd, torch\n"
READ = IMPORTS + 'df = pd.read_csv("flats.csv")\n'
FLATS = "id,area,rooms,town,lift,age,rent\n" + "".join(
    f"{i},{30.5 + i},{i % 3 + 1},{'ab'[i % 2]}ton,{i % 2 == 0},{i if i != 4 else ''},{400 + 10 * i}\n"
    for i in range(10)
)
EXACT = [
    'df[["area", "rooms"]].values', 'df["rent"].to_numpy()', "df.rooms.values", 'df[["rent"]].to_numpy("float32")',
    'df.drop(columns=["town", "lift"]).values', 'df.drop("town", axis=1).to_numpy()', "df.iloc[:, :3].values",
    "df.iloc[2:7, -1].values", "df.iloc[3, 1:3].values", "df.iloc[:, [0, 2]].values",
    'df.loc[:, "area":"rooms"].values', 'df.loc[:, ["age", "rent"]].values', "df[:4].values",
    "df[df.columns[:3]].values", "df.head(3).values",
    'df[[c for c in df.columns if c not in ("town", "lift")]].values', 'df[df.columns.drop("town")].values',
    "np.array(df.iloc[:, :2])", "torch.tensor(df.rent.values)", "torch.tensor(df.rooms.tolist())", "np.zeros(df.shape)",
    "torch.tensor(df.area.tolist())", "torch.tensor([df.iloc[0, 1]])", "np.log1p(df.rent).values", "df.T.values",
    "df.sample(frac=0.75).reset_index(drop=True).values", "df.fillna(0).age.values", 'df.set_index("id").values',
    '((x := df[["area", "rent"]]) - x.mean()).values', "(df.rent / df.area).values", "(1 - df.rooms).values",
    "(df.rent > 420).astype(int).values", "pd.get_dummies(df).values", "pd.get_dummies(df.rooms, dtype=float).values",
    'pd.get_dummies(df, columns=["rooms"], drop_first=True).values', "np.zeros(df.town.nunique())",
    "pd.concat([df, df]).values", "pd.concat([df, df.rent], axis=1).values", "pd.factorize(df.town)[0]",
    'df.rename(columns={"rent": "y"}).y.values', "df.assign(z=df.rent).values", 'df.pop("rent").values',
    'pd.DataFrame(np.ones((4, 2)), columns=["a", "b"]).a.values', 'pd.DataFrame({"a": [1, 2], "b": np.ones(2)}).values',
    "df.rent.apply(lambda v: v / 2).values", 'df.town.astype("category").cat.codes.values',
    'torch.tensor(df.iloc[2]["rent"])', 'df.iloc[2][["area", "rent"]].values', "pd.to_numeric(df.age).values",
    "pd.Series([1.5, 2]).values", 'df[["id", "rent"]].dropna().values', 'df.town.map({"aton": 0, "bton": 1}).values',
]  # fmt: skip
CHANGES = [
    'df["z"] = df.rent * 2', 'df["rent"] = df.rent / 2', 'del df["town"]', 'df.drop(columns="town", inplace=True)',
    'df.insert(0, "z", 1)', 'df.columns = list("abcdefg")', 'df.loc[:, "z"] = 1', 'other = df; other.pop("id")',
    'for name in ["area", "rent"]:\n    df[name] = df[name] - df[name].mean()',
]  # fmt: skip
DATA_DEPENDENT = [
    "df.dropna().values", "df[df.rent > 420].values", 'df.loc[df.lift, "rent"].values', "df.loc[2:4].values",
    'df.select_dtypes("number").values', "df.reset_index().values", "pd.get_dummies(df[:1]).values",
    "np.asarray(df.rent[:5] + df.rent[3:])", 'df.query("rooms > 1").values', "df.drop([0, 1]).values",
]  # fmt: skip
FILES = [
    ("a,b\r\n1,2.5\r\n\r\n  \r\n3,4", ""), ("\ufeffa,b\n1,2\n", ', usecols=["a"]'), ("a;b\n1;2\n", ""),
    ("a;b\n1,5;2\n", ', sep=";", decimal=","'), ("1,2\n3,4\n", ", header=None"), ("1,2\n3,4\n", ', names=["a", "b"]'),
    ("title\na,b\n1,2\n", ", skiprows=1"), ("x,y\na,b\n1,2\n", ", header=1"), (",a,a\n0,1,2\n", ", index_col=0"),
    ("a,b\n0,1,2\n1,3,4\n", ""), ('a,b\n"x\n\ny, z",2\n', ""), ("a,b\n1\n2,NA\n,\n", ""),
    ("a\tb\n1\t2\n", r', sep="\t"'),
    (" a  b\n1 2\n", r', sep=r"\s+"'), ("a,b\n1,2\n3,x\n", ", nrows=1"), ("a,b\n1,2\n", ", dtype=np.float32"),
    ("a,b\n1e3,-.5\n", ""), ("a\n1_0\n", ""), ("a,b\n", ""), ("a\n" + "9" * 30, ""), ("a,b\n1, 2\n", ""),
]  # fmt: skip


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "flats.csv").write_text(FLATS)
    return tmp_path


@pytest.mark.parametrize("expression", EXACT)
def test_selections(expression, folder):
    assert_exact(f"{READ}a = {expression}", folder)


@pytest.mark.parametrize("change", CHANGES)
def test_changes_in_place(change, folder):
    assert_exact(f"{READ}{change}\na, b = df.values, np.array(df.iloc[:, -1])", folder)


@pytest.mark.parametrize("expression", DATA_DEPENDENT)
def test_what_depends_on_data_is_not_a_number(expression, folder):
    (label,) = compared(f"{READ}a = {expression}", folder).values()
    assert label is None or not all(map(str.isdecimal, label.axes))


@pytest.mark.parametrize(("text", "options"), FILES)
def test_files(text, options, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert_exact(f'{IMPORTS}a = pd.read_csv("t.csv"{options}).values', tmp_path)


@pytest.mark.parametrize("content", [None, b"", b"a,b\n1,2\n1,2,3\n", b'a,b\n"1,2\n', b"\xff\xfe\x00", b"a\0b\n"])
def test_a_file_that_cannot_be_read_costs_only_its_sizes(content, tmp_path):
    if content is not None:
        (tmp_path / "flats.csv").write_bytes(content)
    report = report_of(f'{READ}a = df[["area", "rent"]].values\nb = df.drop(columns="id").values', tmp_path / "s.py")
    assert (shapes_of(report), codes_of(report)) == ({"a": "ndarray[rows, 2]", "b": "ndarray[rows, columns - 1]"}, [])


def test_a_cell_of_a_missing_file_has_no_axes_unless_the_script_filled_it(tmp_path):
    source = """
df["ids"] = df.text.apply(str.split)
row = df.iloc[0]
a, b = torch.tensor(row["rent"]), torch.tensor(row["ids"])
"""
    shapes = shapes_of(report_of(READ + source, tmp_path / "s.py"))
    assert (shapes["a"], shapes.get("b", "Tensor[...]")) == ("Tensor[]", "Tensor[...]")


def test_a_large_file_gives_its_columns(tmp_path):
    (tmp_path / "flats.csv").write_text("a,b,c\n" + "1.25,2.25,3.25\n" * 80_000)
    assert shapes_of(report_of(f"{READ}a = df.values", tmp_path / "s.py")) == {"a": "ndarray[rows, 3]"}


def test_a_file_that_the_script_writes_is_not_read(folder):
    source = f'{IMPORTS}pd.DataFrame(np.ones((2, 2))).to_csv("flats.csv")\na = pd.read_csv("flats.csv").values'
    assert [label.axes for label in compared(source, folder).values()] == [("rows", "columns")]


def test_the_message_names_the_file(folder):
    line = "torch.nn.Linear(6, 1)(torch.tensor(df.values, dtype=torch.float32))"
    (diagnostic,) = report_of(READ + line, folder / "s.py").diagnostics
    assert "7 columns, from `flats.csv`" in diagnostic.message


def test_a_column_is_no_array(folder):
    assert codes_of(report_of(READ + "torch.from_numpy(df.rent)", folder / "s.py")) == ["invalid-argument"]
    with pytest.raises(TypeError):
        torch.from_numpy(pd.Series([1]))


@pytest.mark.parametrize(
    ("made", "codes"),
    [
        ("torch.from_numpy(x.values)", ["dtype-mismatch"]),
        ('torch.tensor(x.to_numpy()[:5]).to("cpu")', ["dtype-mismatch"]),
        ("torch.from_numpy(train_test_split(StandardScaler().fit_transform(x))[0])", ["dtype-mismatch"]),
        ("torch.tensor(x.values).float()", []),
        ("torch.Tensor(x.values)", []),
        ("torch.tensor(x.values).to([torch.float32, torch.float][np.random.poisson() % 2])", []),
        ('torch.from_numpy(x.astype("float32").values)', []),
    ],
)
def test_doubles_reach_a_layer_even_if_the_file_is_missing(made, codes, tmp_path):
    source = f"""{READ}
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
x = df[["area", "rent"]]
torch.nn.Linear(2, 1)({made})
"""
    assert codes_of(report_of(source, tmp_path / "s.py")) == codes
    (tmp_path / "flats.csv").write_text(FLATS)
    with contextlib.chdir(tmp_path), pytest.raises(RuntimeError) if codes else contextlib.nullcontext():
        exec(source, {})


def test_labels_that_start_at_one(folder):
    line = "torch.nn.functional.cross_entropy(torch.ones(10, 3), torch.tensor(df.rooms.values{}))"
    assert codes_of(report_of(READ + line.format(""), folder / "s.py")) == ["label-out-of-range"]
    assert codes_of(report_of(READ + line.format(" - 1"), folder / "s.py")) == []


def test_no_member_is_taken_for_a_column():
    assert {name for name in dir(pd.DataFrame) if not name.startswith("_")} <= MEMBERS
