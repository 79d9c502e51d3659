"""The diagram of `shapelens summary`, in a real browser."""

import subprocess

from tests.scenario.models import RESNET


def test_a_block_unfolds_and_nothing_overlaps(browser, installed_server, tmp_path):
    (tmp_path / "m.py").write_text("import torch.nn.functional as F\nfrom torch import nn\n" + RESNET)
    command = [installed_server, "summary", "m.py:ResNet", "--input", "2,3,32,32", "--format", "html", "--depth", "1"]
    html = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    (tmp_path / "m.html").write_bytes(html)
    page, complaints = browser.new_page(), []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((tmp_path / "m.html").as_uri())
    assert page.locator("g.closed").count() == 2
    page.locator("g.closed").last.click()
    assert page.locator("g.closed").count() == 5
    page.get_by_text("Unfold all").click()
    assert (page.locator("g.closed").count(), page.locator("path.edge.skip").count()) == (0, 4)
    boxes = page.locator("g:not(.open) > rect").evaluate_all("all => all.map(r => r.getBoundingClientRect().toJSON())")
    for index, a in enumerate(boxes):
        for b in boxes[:index]:
            assert (
                a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
            )
    assert complaints == []
