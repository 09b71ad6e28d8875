"""Both pages in Firefox. Playwright drives only its own build of that, so this uses Mozilla's."""

import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from small_sets import class_folders, rows


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox")):
        pytest.skip("needs firefox on the PATH")
    log = tmp_path_factory.mktemp("firefox") / "log"
    with socket.create_server(("127.0.0.1", 0)) as free:  # two workers may each start one
        port = free.getsockname()[1]
    driver = Marionette(port=port, bin=program, app="fxdesktop", headless=True, gecko_log=str(log))
    driver.start_session()
    driver.timeout.implicit = 30
    yield driver
    driver.cleanup()


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def until(firefox, condition):
    Wait(firefox, 30).until(lambda _: firefox.execute_script(f"return {condition}", sandbox=None))


def blend(firefox):
    return firefox.execute_async_script(
        """requestAnimationFrame(() => requestAnimationFrame(() =>
            arguments[0](document.querySelector("#blend canvas").toDataURL())))"""
    )


def test_the_report_blends_from_its_file_of_shapes_and_survives_back(firefox, own_results):
    firefox.navigate((own_results / "report.html").as_uri())
    find(firefox, "#explorer[aria-busy=false]")
    assert not find(firefox, "#no-shapes").is_displayed()
    before = blend(firefox)
    find(firefox, "#from option:nth-child(4)").click()
    chosen, picture = find(firefox, "#from").get_property("value"), blend(firefox)
    assert picture != before
    until(firefox, f"history.state?.from == {chosen}")
    firefox.navigate((own_results / "figures/tsne.png").as_uri())
    firefox.go_back()
    find(firefox, "#explorer[aria-busy=false]")
    assert (find(firefox, "#from").get_property("value"), blend(firefox)) == (chosen, picture)


def test_the_collections_page_filters_and_picks_and_survives_back(firefox, tmp_path, capsys):
    shutil.copy(class_folders(shapes := tmp_path / "shapes", range(2))[0], shapes / "copy.off")
    rows(capsys, "browse", shapes, "-o", html := tmp_path / "page.html", "--code", "geometric")
    firefox.navigate(html.as_uri())
    find(firefox, "#list .tile[title='mug/1.off']").click()
    find(firefox, "#copies").click()
    until(firefox, "document.querySelectorAll('#list .tile').length == 2")
    firefox.refresh()
    assert find(firefox, "#copies").is_selected()
    assert find(firefox, "#picked h2").text == "mug/1.off"
    firefox.go_back()
    until(firefox, "document.querySelectorAll('#list .tile').length == 7")
    assert not find(firefox, "#copies").is_selected()
