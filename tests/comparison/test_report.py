import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.pictures import badge, photo, saved

NAME = "<img src=x onerror=alert(1)> & <script>.png"


@pytest.fixture
def page(run, folder, browser):
    (folder / NAME).write_bytes(saved(photo()))
    (folder / "b.png").write_bytes(saved(badge()))
    run("compare", NAME, "b.png", "--colors", "4,16", "--seeds", 2, "-o", "report.html")
    browser.get_log("browser")  # Drops what other pages have logged.
    browser.get((folder / "report.html").as_uri())
    yield browser
    assert not browser.get_log("browser")


def value(page, expression):
    return page.execute_script(f"return {expression}")


def test_the_page_stands_alone_and_names_stay_text(page):
    assert value(page, "performance.getEntriesByType('resource').length") == 0
    assert NAME in page.title
    assert Select(page.find_element("id", "image")).first_selected_option.text == NAME
    assert [len(page.find_elements("css selector", part)) for part in ("img", "tbody tr", "circle")] == [2, 6, 12]


def test_the_controls_work(page):
    Select(page.find_element("id", "result")).select_by_visible_text("lvq, 16 colours")
    assert len(page.find_elements("css selector", "#swatches span")) == 16
    Select(page.find_element("id", "zoom")).select_by_value("2")
    WebDriverWait(page, 30).until(lambda _: page.find_element("id", "after").size["width"] == 480)
    page.find_element("id", "split").send_keys(Keys.HOME)
    assert "480px" in value(page, "byId('before').style.clipPath")
    page.find_element("id", "errors").click()
    assert value(page, "new Set(byId('error-map').getContext('2d').getImageData(0, 0, 240, 160).data).size") > 20


def test_the_page_fits_a_phone(page):
    phone = {"width": 375, "height": 700, "deviceScaleFactor": 2, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    width = value(page, "document.documentElement.scrollWidth")
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width == 375
