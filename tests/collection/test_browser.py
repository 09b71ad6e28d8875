"""The collection's page, in a real browser."""

import base64
import csv
import io
import json
import math
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from shapecode.collection import Collection
from shapecode.collection import browser as writing
from shapecode.collection.rows import Rows
from shapecode.embedders.untrained import Geometric
from small_sets import class_folders, moved, rows

MARKUP = '="<img src=x onerror=alert(1)>{{7}}<!--<script>椅子'


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(offline=True), []
    for event in ("pageerror", "dialog", "requestfailed"):
        page.on(event, lambda fault: faults.append(fault))
    yield page
    assert not faults


def titles(page, within):
    return page.locator(f"{within} .tile").evaluate_all("tiles => tiles.map(one => one.title)")


def click_dot(page, name):
    data, box = json.loads(page.text_content("#shapes")), page.locator("#map").bounding_box()
    x, y = data["places"][data["names"].index(name)] * (
        np.array([box["width"], box["height"]]) - 20
    )
    page.click("#map", position={"x": x + 10, "y": y + 10})


def test_filter_groups_duplicates_and_neighbours(tmp_path, page, capsys):
    paths = class_folders(shapes := tmp_path / "private", range(4))
    moved(paths[4]).export(shapes / f"{MARKUP}.stl", "stl")
    rows(capsys, "browse", shapes, "-o", html := tmp_path / "page.html", "--code", "geometric")
    assert "private" not in html.read_text(encoding="utf-8")
    page.goto(html.as_uri())
    assert len(titles(page, "#list")) == 13
    page.wait_for_function("[...document.images].every(one => one.naturalWidth == 128)")

    page.fill("#filter", "MUG 2")
    assert titles(page, "#list") == ["mug/2.off"]
    click_dot(page, "chair/1.off")  # a grey one
    expect(page.locator("#picked h2")).to_have_text("chair/1.off")
    click_dot(page, "mug/2.off")
    expect(page.locator("#picked h2")).to_have_text("mug/2.off")
    nearest, _ = rows(capsys, "search", shapes, "-k", 12, "--code", "geometric")
    expected = [row["path"] for row in nearest if row["query"].endswith("mug/2.off")]
    assert [f"{shapes}/{name}" for name in titles(page, "#neighbours")] == expected

    page.fill("#filter", "")
    page.check("#copies")
    assert titles(page, "#list") == [f"{MARKUP}.stl", "chair/0.off"]
    page.locator("#list .tile").last.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator("#picked h2")).to_have_text(f"{MARKUP}.stl")
    assert f"{math.ceil(paths[4].stat().st_size / 1000)} kB" in page.text_content("#twins")
    first, second = (
        np.array(
            Image.open(io.BytesIO(base64.b64decode(one.get_attribute("src").split(",")[1]))), int
        )
        for one in page.locator("#twins img").all()
    )
    assert np.abs(first - second).mean() < 8 < first.std() / 4  # they are drawn in one pose
    with page.expect_download() as saved:
        page.click("#save")
    table = list(csv.DictReader(saved.value.path().read_text("utf-8").splitlines()))
    assert [(row["path"], row["duplicate_set"]) for row in table] == [
        (f"'{MARKUP}.stl", "1"),
        ("chair/0.off", "1"),
    ]
    for _ in range(3):
        page.go_back()
    expect(page.locator("#copies")).not_to_be_checked()
    assert len(titles(page, "#list")) == 13

    page.locator("#list .tile").first.focus()
    for key in ("ArrowRight", "Enter", "Escape", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#picked h2")).to_have_text(titles(page, "#list")[2])
    page.locator("#groups .tile").last.click()
    assert 0 < len(titles(page, "#list")) < 13
    grouped = []
    for index in range(1, page.locator("#group option").count()):
        page.select_option("#group", index=index)
        grouped.append(set(titles(page, "#list")))
    assert {f"airplane/{number}.off" for number in range(4)} in grouped
    assert sum(map(len, grouped)) == len(set().union(*grouped)) == 13
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_ten_thousand_shapes_make_only_the_tiles_in_sight(tmp_path, page, monkeypatch, capsys):
    rows(
        capsys,
        "browse",
        class_folders(tmp_path, [0])[0],
        "-o",
        html := tmp_path / "page.html",
        "--code",
        "geometric",
    )
    picture = base64.b64decode(re.search(r'"pictures":\["(.*?)"', html.read_text("utf-8"))[1])
    rng = np.random.default_rng(0)
    table = np.full(10_000, np.nan, Geometric().record_type)
    table["code"] = rng.normal(size=table["code"].shape)
    monkeypatch.setattr(
        writing, "arrange", lambda _: (rng.random((10_000, 2)), np.zeros(10_000, int))
    )
    monkeypatch.setattr(writing, "draw_thumbnails", lambda *_: [picture] * 10_000)
    Collection(Rows.of(table, [f"{n}.off" for n in range(10_000)]), Geometric()).browse(html)
    page.goto(html.as_uri())
    page.evaluate("document.getElementById('list').scrollTop = 1e9")
    page.click("#list .tile[title='9999.off']")
    expect(page.locator("#picked h2")).to_have_text("9999.off")
    assert len(titles(page, "#list")) < 100
