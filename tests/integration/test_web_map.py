"""The map's pages in Chromium, against a real daemon with bots."""

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from browser import DESK, PHONE, browser  # noqa: F401
from test_map import PUBLIC, is_brick

# The colour of the tile in the middle of the map, where "Go to" puts a block.
MIDDLE = """const frame = document.querySelector(".map").getBoundingClientRect();
    const x = frame.left + frame.width / 2, y = frame.top + frame.height / 2;
    for (const tile of document.querySelectorAll(".leaflet-tile-loaded")) {
        const box = tile.getBoundingClientRect(), scale = tile.width / box.width;
        if (x >= box.left && x < box.right && y >= box.top && y < box.bottom)
            return [...tile.getContext("2d").getImageData(
                (x - box.left) * scale, (y - box.top) * scale, 1, 1).data].slice(0, 3);
    }
    return [0, 0, 0];"""
CORNERS = ("X1", "Y1", "Z1", "X2", "Y2", "Z2")


@pytest.fixture
def page(browser, lab):  # noqa: F811
    browser.expected = []
    browser.size(DESK)
    yield browser
    browser.driver.get("about:blank")
    browser.check_console(*browser.expected)


def open_map(lab, page, role, *arguments):
    daemon = lab.daemon("--set", "server.view_distance=2", "--set", "protection.spawn_radius=0",
                        *arguments)
    lab.bot(daemon, "ada").finish()
    daemon.ctl("role", "assign", "ada", role)
    web = lab.web(daemon)
    page.log_in(web.link("ada"))
    page.visit("map")
    page.find(".map[aria-busy=false]")
    return daemon, web


def enter(page, label, text):
    page.control(label).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.ENTER)


def wait_middle(page, brick):
    page.wait(lambda: max(colour := page.script(MIDDLE)) > 0 and is_brick(colour) == brick,
              f"brick to be {brick}")


def selected(page):
    return [int(page.control(label).get_property("value")) for label in CORNERS]


def test_an_admin_follows_edits_players_and_areas_in_any_world_and_at_any_depth(lab, page):
    daemon, _ = open_map(lab, page, "admin")
    bo = lab.bot(daemon, "bo", "--timeout", 600)
    page.wait_text("bo", ".leaflet-tooltip.player")
    enter(page, "Go to", "10 3 10")
    wait_middle(page, False)
    daemon.ctl("fill", 9, 2, 9, 11, 4, 11, "base:brick")
    wait_middle(page, True)
    page.fill("Show", "A cut")
    enter(page, "Cut at", "1")
    wait_middle(page, False)
    enter(page, "Go to", "10 3 10")
    page.fill("Look from", "−x")
    page.wait_text("→ +z   ↓ −y", ".compass")
    wait_middle(page, True)
    page.find(".map").send_keys(Keys.ARROW_UP)
    wait_middle(page, False)
    enter(page, "Go to", "nobody")
    page.wait_text("Give a player", "#toasts")
    bo.finish()
    page.wait(lambda: not page.all(".leaflet-tooltip.player"), "bo to go")

    daemon.ctl("world", "create", "arena", "base:flat")
    daemon.ctl("--world", "arena", "fill", -8, 0, -8, 8, 0, 8, "base:brick")
    daemon.ctl("--world", "arena", "area", "create", "ring", -8, 0, -8, 8, 9, 8, "ada")
    page.visit("map/main")
    page.fill("World", "arena")
    page.wait_text("ring (ada)", ".leaflet-tooltip.area")
    wait_middle(page, True)


def test_the_map_goes_on_after_a_restart(lab, page):
    daemon, web = open_map(lab, page, "moderator")
    page.expected = ["status of 503|net::ERR_"]
    daemon.stop()
    page.find("#away")
    web.daemon = daemon = lab.daemon()
    daemon.ctl("fill", -8, 0, -8, 8, 0, 8, "base:brick")
    wait_middle(page, True)


def test_a_moderator_selects_a_box_previews_a_rollback_and_runs_it(lab, page):
    daemon, _ = open_map(lab, page, "moderator")
    for name, x in (("bo", 2), ("cy", -2)):
        bot = lab.bot(daemon, name)
        bot.send(f"place {x} 0 2 base:brick", f"place {x} 1 2 base:brick", "wait-saved")
        bot.finish()
    enter(page, "Go to", "2 1 2")
    wait_middle(page, True)
    page.press("Select a box")
    ActionChains(page.driver).move_to_element_with_offset(page.find(".map"), -40, -40) \
        .click_and_hold().move_by_offset(80, 80).release().perform()
    x1, y1, z1, x2, y2, z2 = selected(page)
    assert (x1, z1, x2, z2) == (-8, -8, 12, 12) and y1 < 0 < y2
    page.wait_text("4 changes.")
    assert "cy" in page.text("tbody") and "base:brick" in page.text("tbody")
    page.fill("Changed by", "bo (2)")
    page.press("Preview rollback")
    page.wait_text("2 blocks would go back")
    assert daemon.json("getblock", 2, 1, 2)["id"] == "base:brick"
    page.press("Roll back…")
    page.press("Roll back")
    page.wait_text("Rolled back 2 blocks")
    wait_middle(page, False)
    assert daemon.json("getblock", -2, 1, 2)["id"] == "base:brick"
    page.press("Undo")
    wait_middle(page, True)

    for label, value in zip(CORNERS, (-1, 1, 5, -3, 1, 0)):
        page.fill(label, str(value))
    page.wait_text("1 change.")
    page.press("Preview rollback")
    page.press("Roll back…")
    page.press("Roll back")
    page.wait_text("Rolled back 1 block,")
    assert [daemon.json("getblock", -2, y, 2)["id"] for y in (0, 1)] == ["base:brick", "base:air"]


def test_a_finger_selects_a_box_on_a_phone(lab, page):
    page.size(PHONE)
    open_map(lab, page, "moderator")
    enter(page, "Go to", "0 0 0")
    page.press("Select a box")
    x, y = page.script("""const box = document.querySelector(".map").getBoundingClientRect();
                          return [box.left + box.width / 2, box.top + box.height / 2]""")
    for kind, offsets in (("Start", [0]), ("Move", [20]), ("Move", [40]), ("End", [])):
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {
            "type": f"touch{kind}", "touchPoints": [{"x": x + by, "y": y + by} for by in offsets]})
    page.wait_text("0 changes.")
    x1, _, z1, x2, _, z2 = selected(page)
    assert (x1, z1, x2, z2) == (0, 0, 10, 10)
    assert page.script("return document.documentElement.scrollWidth") <= PHONE[0]


def test_the_public_page_needs_no_login_and_shows_no_player(lab, page):
    daemon = lab.daemon(*PUBLIC)
    daemon.ctl("fill", -8, 9, -8, 8, 9, 8, "base:brick")
    lab.bot(daemon, "bo").wait_event("ready")
    page.driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
    page.driver.get(f"{lab.web(daemon).url}/map")
    wait_middle(page, True)
    for _ in range(3):
        page.wait(lambda: not page.all(".leaflet-zoom-anim"))
        page.find(".leaflet-control-zoom-out").click()
    page.find(".map[aria-busy=false]")
    assert page.texts("#side option, .state") in ([], ["+y"]) and not page.all(".leaflet-tooltip")
