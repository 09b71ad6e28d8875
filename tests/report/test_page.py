"""The report of a user's study, in a real browser."""

import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

from own_project import CLASSES, MARKUP
from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows
from shapecode.studies.unicode.translation.stages import blend
from shapecode.training.frozen import FrozenModel

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def opened(browser, own_results):
    faults, pages = [], []

    def open_page(path=own_results / "report.html", **options):
        pages.append(page := browser.new_page(offline=True, **options))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("#explorer[aria-busy=false]")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def drawn(page, viewer):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(f"#{viewer} canvas").evaluate_all("all => all.map(one => one.toDataURL())")


def far_apart(page):
    """The names and places on the map of its leftmost and its rightmost dot."""
    dots = page.evaluate("dots.map(dot => [...map.pixelOf(dot), dot.name])")
    return [(name, {"x": x, "y": y}) for x, y, name in (min(dots), max(dots))]


def test_it_opens_with_what_was_run_and_found(opened, own_results):
    page = opened()
    terms, texts = (page.locator("dl").first.locator(tag).all_inner_texts() for tag in ("dt", "dd"))
    facts = dict(zip(terms, texts, strict=True))
    assert facts["Study"].startswith("own") and facts["Data"].startswith("Your shapes (")
    assert version("shapecode") in facts["Version"] and "model.width = 4" in facts["Settings"]
    assert "on 2 cores" in facts["Time"] and facts["Made"].startswith("20")
    accuracy = read_rows(own_results / "tables/classification.csv")["ours: voxels"][0]
    first = page.locator(".finding").first.inner_text()
    assert f"classifies {accuracy}%" in first and "Published: 82.48%" in first


def test_the_first_screen_has_the_data_and_a_picture(opened):
    for page in (opened(viewport={"width": 1280, "height": 650}), opened(**PHONE)):
        assert "Your shapes (" in page.locator("#opening p").first.inner_text()
        expect(page.locator("#opening img")).to_be_in_viewport(ratio=1)
    assert "`" not in page.inner_text("body")
    folded = page.locator("figure:has(#figure-translations)")
    expect(folded.locator("img")).to_be_hidden()
    folded.locator("summary").tap()
    expect(folded.locator("img")).to_be_visible()


def test_it_needs_no_network_and_names_stay_text(opened, own_results):
    page = opened()
    names = [text[1:] for text in page.locator("#classes button").all_text_contents()]
    assert set(names) == {*CLASSES.values(), "alone"} and page.title() == "shapecode: own study"
    files = [url for url in page.requested if not url.startswith(("data:", "blob:"))]
    assert files == [page.url, (own_results / "report_shapes.js").as_uri()]
    assert page.evaluate("[...document.images].every(one => one.naturalWidth > 0)")
    assert not page.is_visible("#no-shapes")


def test_every_link_leads_somewhere_and_every_result_has_its_files(opened, own_results):
    page = opened()
    links = set(page.locator("a").evaluate_all("all => all.map(one => one.getAttribute('href'))"))
    ids = page.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    assert len(set(ids)) == len(ids) and {"classification", "table-classification"} <= set(ids)
    assert {link[1:] for link in links if link.startswith("#")} <= set(ids)
    made = [
        *own_results.glob("tables/*"),
        *own_results.glob("figures/*"),
        own_results / "settings.yaml",
    ]
    assert {own_results / link for link in links if not link.startswith(("#", "https:"))} == set(
        made
    )
    captions = page.locator("figure:has(a[href$='.csv'], a[href$='.png']) figcaption")
    assert all("Data: Your shapes" in caption for caption in captions.all_inner_texts())


def test_a_picked_shape_stays_while_the_pointer_passes_others(opened):
    page = opened()
    (picked, here), (passed, there) = far_apart(page)
    page.click("#map", position=here)
    before = drawn(page, "picked")
    page.hover("#map", position=there)
    expect(page.locator("#pointed")).to_have_text(passed)
    expect(page.locator("#picked-name")).to_have_text(picked)
    assert drawn(page, "picked") == before
    page.click("#map", position=there)
    assert [new != old for new, old in zip(drawn(page, "picked"), before, strict=True)] == [
        True
    ] * 2


def test_the_voxels_shown_are_the_shapes_own(opened, own_results):
    page, store = opened(), RasterStore(own_results / "rasters.zarr")
    name, cells = page.evaluate("""() => {
        let cells;
        voxelsPainter = (side, isFull) =>
            (cells = Array.from({length: side ** 3}, (_, at) => +!!isFull(at)));
        storedPainters(5);
        return [dots[5].id, cells];
    }""")
    np.testing.assert_array_equal(cells, store.read("voxels", store.rows_of([name])).ravel())


def test_a_shape_is_found_by_name_or_class_with_the_keyboard_alone(opened):
    page = opened()
    page.focus("#find")
    page.keyboard.type("LAMP.off\n")
    expect(page.locator("#picked-name")).to_contain_text("alone/lamp.off")
    page.fill("#find", "汽车")
    assert page.locator("#found option").count() == 14
    page.keyboard.press("Tab")
    for key in ("Home", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#picked-name")).to_contain_text(f"{CLASSES['car']}/1{MARKUP}")
    page.fill("#find", "")
    page.locator("#classes button", has_text="alone").press("Enter")
    expect(page.locator("#count")).to_have_text("2 of 30 shapes")
    page.keyboard.press("Enter")
    (name, leftmost), _ = far_apart(page)
    page.click("#map", position=leftmost)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#picked-name")).not_to_have_text(name)


def test_any_two_shapes_blend_as_the_model_decodes_them(opened, own_results):
    page, model = opened(), FrozenModel(own_results / "model/model.safetensors", "cpu")
    stored = read_codes(own_results / "variants/refined/codes.h5")
    codes = dict(zip(stored.ids, stored.means["voxels"], strict=True))
    before, ends = drawn(page, "blend"), ["alone/lamp.off", f"{CLASSES['car']}/3{MARKUP}.off"]
    page.select_option("#from", label=ends[0])
    page.select_option("#found", label=ends[1])
    page.click("#blend-to")
    page.fill("#share", "75")
    assert drawn(page, "blend")[0] != before[0]
    straight, code = (
        blend(model, codes[ends[0]][None], codes[ends[1]][None], 0.75, settle)[0]
        for settle in (False, True)
    )
    shown = page.evaluate("[...codeBetween(shapes, state.from, state.to, state.share / 100)]")
    means = model.model.means_of(torch.from_numpy(np.stack([straight, code]))).numpy()
    assert np.linalg.norm(shown - means[1]) < 0.35 * np.linalg.norm(means[0] - means[1])
    points, logits = page.evaluate(
        """code => ["cloud", "cells"].map(name =>
            [...decode(shapes.decoders[name], Float32Array.from(code))])""",
        means[1].tolist(),
    )
    np.testing.assert_allclose(points, model.decode("points", code[None]).ravel(), atol=0.01)
    truth = model.model.decoders["voxels"](model.model.means_of(torch.from_numpy(code[None])))
    np.testing.assert_allclose(
        logits, truth.detach().ravel(), atol=0.05 * truth.std().item() + 0.05
    )


def test_after_back_the_controls_and_the_picture_agree(opened, own_results):
    page = opened()
    page.select_option("#from", index=3)
    page.fill("#share", "20")
    chosen, picture = page.input_value("#from"), drawn(page, "blend")
    page.wait_for_function("history.state?.share === 20")
    with page.expect_popup() as beside:  # a file does not replace the page
        page.click("a[href='figures/tsne.png']")
    page.goto(beside.value.url)
    page.go_back()
    page.wait_for_selector("#explorer[aria-busy=false]")
    assert (page.input_value("#from"), page.input_value("#share")) == (chosen, "20")
    assert drawn(page, "blend") == picture


def test_a_viewer_turns_and_resets_and_leaves_the_wheel_to_the_page(opened):
    page = opened()
    canvas, home = page.locator("#picked canvas").first, drawn(page, "picked")
    for move in (
        lambda: canvas.drag_to(
            canvas, source_position={"x": 20, "y": 20}, target_position={"x": 90, "y": 40}
        ),
        lambda: canvas.press("ArrowLeft"),
        lambda: page.click("#picked [value=closer]"),
    ):
        move()
        assert not set(drawn(page, "picked")) & set(home)
        page.click("#picked [value=reset]")
        assert drawn(page, "picked") == home
    for viewer in ("#map", "#picked canvas", "#blend canvas"):
        page.locator(viewer).first.hover()
        top = page.evaluate("scrollY")
        page.mouse.wheel(0, 50)
        page.wait_for_function(f"scrollY >= {top + 49}")
    assert drawn(page, "picked") == home


def test_on_a_phone_it_fits_and_takes_taps(opened):
    page = opened(**PHONE)
    assert page.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [360, 360]
    for name, place in far_apart(page):
        page.tap("#map", position=place)
        expect(page.locator("#picked-name")).to_have_text(name)


def test_passed_on_alone_it_shows_pictures_and_says_what_it_lacks(opened, own_results, tmp_path):
    page = opened(Path(shutil.copy(own_results / "report.html", tmp_path)))
    assert page.is_visible("#no-shapes") and page.is_visible("#picked-picture")
    assert not page.is_visible("#blend") and not page.is_visible("#picked")
