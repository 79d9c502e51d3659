"""`check` and `show` run a script or a notebook as its own scenario."""

import json

from tests.scenario.test_real_sizes import HEAD, MODEL

SCRIPT = f"""{HEAD}import json
from model import Net

def main():
    side = json.load(open("sizes.json"))["side"]
    Net()(torch.zeros(2, 1, side, side))

if __name__ == "__main__":
    main()
"""


def test_a_cached_check_sees_each_file_that_the_run_read(shapelens, write):
    write("model.py", MODEL)
    write("train.py", SCRIPT)
    statuses = []
    for name, text in [
        ("sizes.json", '{"side": 28}'),
        ("sizes.json", '{"side": 300}'),
        ("model.py", MODEL.replace("26", "298")),
    ]:
        write(name, text)
        statuses.append(shapelens("check", "train.py").status)
    assert statuses == [0, 1, 0]


def test_a_notebook_has_real_sizes(shapelens, write):
    cells = [{"cell_type": "code", "source": text} for text in (MODEL, "Net()(torch.zeros(8, 1, 28, 28))")]
    write("a.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    assert "maps: Tensor[8, width, 26, 26]" in shapelens("show", "a.ipynb").out
