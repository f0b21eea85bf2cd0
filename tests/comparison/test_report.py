import base64
import re

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.pictures import badge, decoded, photo, saved
from vqimage import load_palette

NAME = "<img src=x onerror=alert(1)> & <script>.png"
PHONE = {"width": 375, "height": 700, "deviceScaleFactor": 2, "mobile": True}


@pytest.fixture
def open_report(run, folder, browser):
    def opened(*words):
        run("compare", *words, "--colors", "4,16", "--seeds", 2, "--methods", "kmeans,lvq", "-o", "report.html")
        browser.get_log("browser")  # Drops what other pages have logged.
        browser.get((folder / "report.html").as_uri())
        return browser

    yield opened
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert not browser.get_log("browser")


@pytest.fixture
def page(open_report, folder):
    (folder / NAME).write_bytes(saved(photo(160, 240)))
    (folder / "b.png").write_bytes(saved(badge()))
    page = open_report(NAME, "b.png")
    choose(page, image=NAME)
    return page


def value(page, expression):
    return page.execute_script(f"return {expression}")


def find(page, selector):
    return page.find_element("css selector", selector)


def texts(page, selector):
    return value(page, f"[...document.querySelectorAll('{selector}')].map((node) => node.textContent)")


def choose(page, **choices):
    for name, text in choices.items():
        Select(page.find_element("name", name)).select_by_visible_text(text)


def content(address):
    return base64.b64decode(address.partition(",")[2])


def shown(page, side):
    return decoded(content(find(page, f"#{side}-pane img").get_attribute("src")))


def middle(page, side):
    """The spot of the picture that is in the middle of a pane, as shares of its width and height."""
    return value(
        page,
        f"((p) => [(p.scrollLeft + p.clientWidth / 2) / p.scrollWidth, (p.scrollTop + p.clientHeight / 2) / "
        f"p.scrollHeight])(document.getElementById('{side}-pane'))",
    )


def divider_share(page):
    line, viewer = find(page, "#divider").rect, find(page, "#viewer").rect
    return (line["x"] + line["width"] / 2 - viewer["x"]) / viewer["width"]


def test_the_page_stands_alone_and_answers_its_heading(page):
    assert value(page, "performance.getEntriesByType('resource').length") == 0
    assert find(page, "h1 + p").text.startswith("Use ")
    assert texts(page, "#measures dt") == texts(page, "#means th")[2:]
    assert len(page.find_elements("css selector", ".plot .mean")) == 3 * 2


def test_names_stay_text(page):
    assert NAME in page.title
    assert set(texts(page, "#per-image td:first-child")) == {NAME, "b.png"}
    assert len(page.find_elements("css selector", "img")) == 2


def test_a_large_image_is_shown_whole(open_report, folder):
    (folder / "wide.png").write_bytes(saved(photo(20, 1500)))
    page = open_report("wide.png")
    assert shown(page, "left").shape == shown(page, "right").shape == (20, 1500, 4)
    assert find(page, "#right-pane img").size["width"] == find(page, "#viewer").size["width"]


def test_the_slider_says_what_its_ends_show_and_follows_the_keyboard(page):
    choose(page, right="lvq")
    assert texts(page, "#slider span") == ["all lvq", "all original"]
    for key, share, side in ((Keys.HOME, 0, "right"), (Keys.END, 1, "left")):
        page.find_element("name", "split").send_keys(key)
        assert divider_share(page) == pytest.approx(share, abs=0.01)
        on_top = """const viewer = document.getElementById("viewer");
            viewer.scrollIntoView();
            const box = viewer.getBoundingClientRect();
            return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).parentElement.id"""
        assert page.execute_script(on_top) == f"{side}-pane"


def test_the_divider_can_be_dragged(page):
    ActionChains(page).drag_and_drop_by_offset(find(page, "#divider"), 60, 0).perform()
    assert divider_share(page) == pytest.approx(0.75, abs=0.02)
    assert page.find_element("name", "split").get_attribute("value") == "75"


def test_zooming_keeps_the_place_on_both_sides(page):
    choose(page, zoom="8×")
    drag = ActionChains(page).move_to_element_with_offset(find(page, "#viewer"), 80, 0)
    drag.click_and_hold().move_by_offset(-150, -60).release().perform()
    place = middle(page, "left")
    assert place == pytest.approx([0.5 + 150 / 1920, 0.5 + 60 / 1280], abs=0.01)
    for change in ({"zoom": "4×"}, {"right": "lvq"}, {"zoom": "8×"}):
        choose(page, **change)
        assert middle(page, "left") == middle(page, "right") == pytest.approx(place, abs=0.01)


def test_two_learners_lie_side_by_side_and_scroll_together_by_keyboard(page):
    choose(page, left="kmeans", right="lvq", zoom="8×")
    page.find_element("name", "beside").send_keys(Keys.SPACE)
    left, right = (find(page, f"#{side}-pane") for side in ("left", "right"))
    assert left.rect["x"] + left.rect["width"] <= right.rect["x"]
    assert [title.split()[0] for title in texts(page, ".card h3")] == ["kmeans", "lvq"]
    right.send_keys(Keys.END)
    WebDriverWait(page, 30).until(
        lambda _: middle(page, "left") == middle(page, "right") and middle(page, "left")[1] > 0.7
    )


def test_every_control_is_reached_by_tab(page):
    page.find_element("name", "image").send_keys("")
    reached = []
    for _ in range(14):
        reached.append(value(page, "(({name, id, textContent}) => name || id || textContent)(document.activeElement)"))
        ActionChains(page).send_keys(Keys.TAB).perform()
    wanted = "image colors left right zoom beside errors left-pane right-pane split".split()  # noqa: SIM905
    assert reached[:13] == [*wanted, "Save the PNG", "Save the palette", "Copy the hex codes"]


def test_the_error_map_has_a_scale(page):
    page.find_element("name", "errors").click()
    levels = "new Set(document.querySelector('#right-pane canvas').getContext('2d').getImageData(0, 0, 240, 160).data)"
    WebDriverWait(page, 30).until(lambda _: value(page, f"{levels}.size") > 20)
    assert find(page, "#error-scale .ticks").text.split() == ["0", "12", "24", "36", "48+"]


def test_the_pictured_seed_has_its_own_figures_and_can_be_saved(page, folder):
    choose(page, right="lvq", colors="16")
    file = content(find(page, ".save-picture").get_attribute("href"))
    assert re.match(r"lvq at 16 colours, seed \d", find(page, ".card h3").text)
    assert f"bytes {len(file):,}" in texts(page, ".card .figures span")
    assert np.array_equal(decoded(file), shown(page, "right"))
    (folder / "saved.gpl").write_bytes(content(find(page, ".save-palette").get_attribute("href")))
    assert load_palette("saved.gpl").hex == texts(page, ".swatches code")


def test_hex_codes_can_be_copied(page):
    page.execute_script("navigator.clipboard.writeText = async (text) => (window.copied = text)")
    find(page, ".card button").send_keys(Keys.ENTER)
    assert value(page, "window.copied").split(",") == texts(page, ".swatches code")


@pytest.mark.parametrize("cached", [True, False])
def test_after_back_the_menus_and_the_picture_agree(page, cached):
    choose(page, image="b.png", colors="16", right="lvq", zoom="2×")
    before = shown(page, "right")
    if not cached:
        page.execute_script("window.onunload = () => {}")  # Which keeps a page out of the back/forward cache.
    page.get("about:blank")
    page.back()
    menus = [Select(page.find_element("name", name)) for name in ("image", "colors", "right", "zoom")]
    assert [menu.first_selected_option.text for menu in menus] == ["b.png", "16", "lvq", "2×"]
    assert np.array_equal(shown(page, "right"), before)
    assert find(page, "#right-pane img").size["width"] == 2 * before.shape[1]


@pytest.mark.parametrize(
    "state", ["", "#beside=on&zoom=8&left=kmeans&errors=on", "#image=99&colors=x&left=<b>&split=y"]
)
def test_the_page_fits_a_phone(page, state):
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    page.get(page.current_url.partition("#")[0] + state)
    assert value(page, "document.documentElement.scrollWidth") == PHONE["width"]
    assert re.fullmatch("#[0-9a-f]{6,8}", find(page, ".swatches code").text)


def test_with_a_mask_the_classes_are_shown(open_report, folder):
    (folder / "a.png").write_bytes(saved(photo()))
    (folder / "mask.png").write_bytes(saved((photo()[..., 1] > 100).astype(np.uint8) * 7))
    page = open_report("a.png", "--labels", "mask.png")
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    assert value(page, "document.documentElement.scrollWidth") == PHONE["width"]
    assert texts(page, "#recall th")[2:4] == ["recall of 0", "recall of 7"]
    assert texts(page, "#recall td:first-child")[-1].startswith("baseline")
    assert len(page.find_elements("css selector", ".class-maps img")) == 2 * (1 + 3)
    assert {text.split("class ")[1] for text in texts(page, ".swatches li")} == {"0", "7"}


def test_a_finger_drags_the_divider(page):
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    page.execute_script("arguments[0].scrollIntoView()", find(page, "#viewer"))
    box = value(page, "document.getElementById('divider').getBoundingClientRect()")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for kind, places in (("touchStart", [x]), ("touchMove", [x - 30]), ("touchMove", [x - 60]), ("touchEnd", [])):
        touch = {"type": kind, "touchPoints": [{"x": place, "y": y} for place in places]}
        page.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
    WebDriverWait(page, 30).until(lambda _: divider_share(page) == pytest.approx(0.25, abs=0.02))
