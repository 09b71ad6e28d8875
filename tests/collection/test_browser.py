"""The collection's page, in a real browser."""

import base64
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from shapecode.collection import Collection
from shapecode.collection import browser as writing
from shapecode.collection.rows import Rows
from shapecode.embedders.untrained import Geometric
from small_sets import class_folders, moved, rows

MARKUP = "<img src=x onerror=alert(1)>{{7}}<!--<script>椅子"


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(offline=True), []
    for event in ("pageerror", "dialog", "requestfailed"):
        page.on(event, lambda fault: faults.append(fault))
    yield page
    assert not faults


def titles(page, within):
    return page.locator(f"{within} .tile").evaluate_all("tiles => tiles.map(one => one.title)")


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
    page.click("#map")  # the only shape that it still shows
    expect(page.locator("#picked h2")).to_have_text("mug/2.off")
    nearest, _ = rows(capsys, "search", shapes, "-k", 12, "--code", "geometric")
    expected = [row["path"] for row in nearest if row["query"].endswith("mug/2.off")]
    assert [f"{shapes}/{name}" for name in titles(page, "#neighbours")] == expected

    page.fill("#filter", "")
    page.check("#copies")
    assert titles(page, "#list") == [f"{MARKUP}.stl", "chair/0.off"]
    page.locator("#list .tile").last.press("Enter")
    page.click("#twins .tile")
    expect(page.locator("#picked h2")).to_have_text(f"{MARKUP}.stl")

    page.uncheck("#copies")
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
