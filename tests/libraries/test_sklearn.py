"""scikit-learn, against the real package."""

import pytest
from sklearn import datasets

from tests.support.engine import codes_of, report_of
from tests.support.library_run import assert_exact, compared

IMPORTS = """import numpy as np, torch
from sklearn import datasets, decomposition, model_selection, preprocessing, utils
from sklearn.model_selection import train_test_split
"""
IRIS = IMPORTS + "X, y = datasets.load_iris(return_X_y=True)\n"
DATA = [
    *[f"load_{name}(return_X_y=True)" for name in ("iris", "wine", "breast_cancer", "digits", "diabetes", "linnerud")],
    "make_classification(50, n_features=7, n_classes=3, n_informative=3)",
    "make_regression(n_samples=30, n_features=1)",
    "make_regression(30, 4, n_targets=2)",
    "make_moons(noise=0.1)",
    "make_circles((20, 30))",
    "make_blobs(40, 5, centers=4)",
    "make_blobs([10, 20], centers=[[0, 0, 0], [1, 1, 1]])",
    "make_gaussian_quantiles(n_features=4)",
    "make_multilabel_classification(n_classes=3)",
    "make_swiss_roll(12)",
    "make_friedman1(n_features=6)",
    "make_friedman2()",
]
LINES = [
    "digits = datasets.load_digits(); a, b, c = digits.images, digits['data'], np.zeros(len(digits.target_names))",
    "iris = datasets.load_iris(as_frame=True); a, b = iris.data.values, iris.target.to_numpy()",
    "a, b, c, d = train_test_split(X, y)",
    "a, b, c, d = train_test_split(torch.tensor(X), torch.tensor(y), test_size=0.33, stratify=y)",
    "a, b = train_test_split(X, train_size=0.71)",
    "a, b = train_test_split(X, train_size=40, test_size=0.1)",
    "a, b = train_test_split(list(range(9)), test_size=2); c = np.array(a)",
    "a, b = utils.shuffle(X, y, random_state=0)",
    "s = preprocessing.StandardScaler().fit(X); a = s.transform(X[:7]); b = s.inverse_transform(a)",
    "a = preprocessing.MinMaxScaler(feature_range=(-1, 1)).fit_transform(y.reshape(-1, 1))",
    "a = preprocessing.RobustScaler().fit_transform(X.astype('float32'))",
    "a = preprocessing.StandardScaler().fit_transform(torch.ones(5, 2))",
    "e = preprocessing.LabelEncoder(); a = e.fit_transform(y); b = np.zeros(len(e.classes_))",
    "a = preprocessing.OneHotEncoder(sparse_output=False).fit_transform(y.reshape(-1, 1))",
    "a = preprocessing.OneHotEncoder().fit_transform(y.reshape(-1, 1)).toarray()",
    "a = preprocessing.OrdinalEncoder().fit_transform(X)",
    "a = preprocessing.normalize(X)",
    "p = decomposition.PCA(2); a = p.fit_transform(X); b = p.inverse_transform(a)",
    "a = utils.class_weight.compute_class_weight('balanced', classes=np.unique(y), y=y)",
]
SLIPS = [
    ("train_test_split(X, y[:100])", "size-mismatch"),
    ("a, b = train_test_split(X, y)", "unpack-mismatch"),
    ("preprocessing.StandardScaler().fit_transform(y)", "rank-mismatch"),
    ("preprocessing.StandardScaler().fit(X).transform(X[:, :2])", "size-mismatch"),
    ("preprocessing.MinMaxScaler().fit(X).inverse_transform(X[:, :1])", "broadcast-mismatch"),
    ("torch.nn.Linear(4, 3)(torch.from_numpy(X))", "dtype-mismatch"),
    ("torch.nn.functional.cross_entropy(torch.ones(150, 2), torch.tensor(y))", "label-out-of-range"),
]


@pytest.mark.parametrize("call", DATA)
def test_data(call, tmp_path):
    assert_exact(f"{IMPORTS}X, y = datasets.{call}", tmp_path)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_bundled_data_as_a_table(name, tmp_path):
    names = [str(feature) for feature in getattr(datasets, f"load_{name}")().feature_names]
    source = f"""
import pandas as pd
bunch = datasets.load_{name}()
table = pd.DataFrame(bunch.data, columns=bunch.feature_names)
table["label"] = bunch.target
a, b = table.drop("label", axis=1).values, table.drop(columns={names}).values
c = datasets.load_{name}(as_frame=True).frame.drop(columns="target").values
"""
    assert_exact(IMPORTS + source, tmp_path)


@pytest.mark.parametrize("line", LINES)
def test_splits_and_transformers(line, tmp_path):
    assert_exact(IRIS + line, tmp_path)


def test_what_depends_on_data_is_not_a_number(tmp_path):
    source = """
for fit, held in model_selection.KFold(4).split(X):
    a = X[fit]
b = preprocessing.OneHotEncoder(sparse_output=False).fit_transform(y[:60].reshape(-1, 1))
c = torch.nn.functional.cross_entropy(torch.ones(100, 2), torch.tensor(y[:100]))
"""
    axes = [label.axes for label in compared(IRIS + source, tmp_path).values()]
    assert axes[-3:] == [("n_train", "4"), ("60", "?"), ()]


@pytest.mark.parametrize(("line", "code"), SLIPS)
def test_slips(line, code):
    assert codes_of(report_of(IRIS + line)) == [code]
    with pytest.raises((ValueError, RuntimeError, IndexError)):
        exec(IRIS + line, {})
