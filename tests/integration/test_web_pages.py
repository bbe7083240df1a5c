"""The web pages in Chromium, against a real daemon with bots. The map has its own file."""

import json
import re
import types

import pytest
from selenium.webdriver.common.keys import Keys

from browser import DESK, PHONE, browser  # noqa: F401
from harness import Process

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"
GREETER = """
import { registerCommand } from "voxeld";
registerCommand("greet", { usage: "[PLAYER]", help: "%s", run: () => "%s" });
""" % (MARKUP, MARKUP)
MODERATORS_PAGES = ["Health", "Map", "Chat", "Console", "Players", "Bans", "Invites", "Roles",
                    "Worlds", "Cluster"]
ADMINS_PAGES = ["Health", "Map", "Chat", "Log", "Console", "Players", "Bans", "Invites", "Roles",
                "Audit", "Worlds", "Mods", "Backups", "Cluster", "Tokens", "Settings"]
# Chromium logs every answer that is not a success.
REFUSED, LOGGED_OUT, FAILED = "status of 403", "status of 401", "status of 4(00|04|22)"
AWAY = "status of 503|net::ERR_"


def write_mod(lab, name, source):
    folder = lab.user_dir / "mods" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mod.conf").write_text(f"version = 1\ndescription = {MARKUP}\n")
    (folder / "main.js").write_text(source)


def start(lab, *arguments):
    return lab.daemon("--set", "server.view_distance=2", "--set", "scripts.budget_ms=2000",
                      "--set", f"server.motd={MARKUP}", *arguments)


def join(lab, daemon, name):
    bot = lab.bot(daemon, name, "--timeout", 600)
    daemon.wait_for(lambda: name in daemon.players(), f"{name} to join")
    return bot


@pytest.fixture
def page(browser, lab):  # noqa: F811
    """The browser. The test fails on any console error that it has not said it expects."""
    browser.expected = []
    browser.size(DESK)
    yield browser
    browser.driver.get("about:blank")
    browser.check_console(*browser.expected)


@pytest.fixture
def site(lab, page):
    """A server with a mod and the player bo; log_in(ROLE) opens it as ada, who has that role."""
    write_mod(lab, "greeter", GREETER)
    daemon = start(lab)
    web = lab.web(daemon)

    def log_in(role):
        join(lab, daemon, "ada").finish()
        daemon.ctl("role", "assign", "ada", role)
        page.log_in(web.link("ada"))

    return types.SimpleNamespace(daemon=daemon, web=web, bo=join(lab, daemon, "bo"), log_in=log_in)


def submit(page, verb, **fields):
    """Fills in the open dialog, and waits until it has done its work."""
    dialog = page.find("dialog")
    for label, text in fields.items():
        page.fill(label, text)
    page.press(verb)
    page.wait(lambda: dialog not in page.all("dialog"), "the dialog to close")


def card(title):
    return f"section[aria-label='{title}']"


def has_no_markup(page):
    return not page.script("return document.querySelector('main img, main b, dialog img')")


def at_login(page, text):
    page.wait_text(text, "#message")
    assert page.script("return location.pathname") == "/login"


@pytest.mark.parametrize("role, titles", [("admin", ADMINS_PAGES), ("moderator", MODERATORS_PAGES)])
def test_every_page_of_a_role_shows_text_as_text_and_fits_a_phone(page, site, role, titles):
    daemon = site.daemon
    site.bo.send(f"say {MARKUP}")
    site.bo.wait_event("chat", text=MARKUP)
    for words in (["note", "bo"], ["mute", "bo", "1h"], ["ban", "192.0.2.0/24", "1h"],
                  ["invite", "1h"]):
        daemon.ctl(*words, MARKUP + "w" * 60)
    site.log_in(role)
    assert page.texts("nav a") == titles
    audit = daemon.json("audit")

    with_markup = ["health", "chat", "log", "players/bo", "bans", "invites", "audit", "mods",
                   "settings"]
    names = [title.lower() for title in titles if title != "Map"]
    for name in [*names, "players/bo", "roles/admin"]:
        page.size(DESK)
        page.visit(name)
        assert not page.all("main > [role=alert]"), page.text()
        assert "Loading" not in page.text() and has_no_markup(page), name
        assert not re.search(r"\b(undefined|null|NaN|false)\b", page.text()) or name == "settings"
        if name == "settings":
            page.fill("Filter", "motd")
        assert (MARKUP in page.text()) == (name in with_markup), name
        page.size(PHONE)
        page.wait(lambda: page.script("""return [document.documentElement,
            ...document.querySelectorAll(".scroll")].every(
                each => each.scrollWidth <= each.clientWidth)"""), f"{name} to fit a phone")
    assert daemon.json("audit") == audit, "looking is no admin action"

    assert not page.all("nav a")
    page.press("Menu")
    page.press("Worlds")
    page.wait_text("base:flat")
    assert ("New world" in page.text()) == ("Reset" in page.text()) == (role == "admin")
    page.visit("tokens")
    assert ("may not see it" in page.text()) == (role != "admin")


def test_a_link_works_once_and_logging_out_ends_the_session(page, site):
    page.expected.append(LOGGED_OUT)
    link = site.web.link()
    page.log_in(link)
    assert "vxt_" not in page.driver.current_url + page.script("return document.cookie")
    page.press("Log out")
    at_login(page, "logged out")
    assert not site.daemon.json("token", "list")
    page.driver.get(link)
    at_login(page, "has been used")
    page.driver.get(f"{site.web.url}/#/players")
    page.wait_text("There is no password")
    assert not page.all("#message")


@pytest.mark.parametrize("words, told", [("ban ada", "has ended"),
                                         ("role assign ada moderator", "role has changed")])
def test_a_ban_or_demotion_leads_to_the_login_page(page, site, words, told):
    page.expected.append(LOGGED_OUT)
    site.log_in("admin")
    page.visit("chat")  # which does not poll
    site.daemon.ctl("say", "the stream is open")
    page.wait_text("the stream is open")
    site.daemon.ctl(*words.split())
    at_login(page, told)


def test_a_moderator_stops_a_raid(page, site, lab):
    daemon = site.daemon
    site.log_in("moderator")
    page.visit("players")
    raider = join(lab, daemon, "raider")
    page.press("Known players")
    submit(page, "Change")
    page.wait_text("Set by ada")
    assert daemon.json("admit")["admit"] == "known"

    page.press("Kick", row="bo")
    page.driver.switch_to.active_element.send_keys(Keys.ESCAPE)
    page.press("Mute", row="raider")
    submit(page, "Mute", Reason="2 much spam")
    assert [mute["reason"] for mute in daemon.json("mutes")] == ["2 much spam"]
    assert "bo" in daemon.players()

    page.press("raider", card("Online"))
    page.press("Warn")
    submit(page, "Warn", Text=MARKUP)
    page.press("Add note")
    submit(page, "Add note", Text="came with others")
    page.wait_text("came with others")
    page.press("Delete", row="came with others")
    submit(page, "Delete")
    assert [note["text"] for note in daemon.json("notes", "raider")] == [MARKUP]
    page.press("Give")
    submit(page, "Give", Item="base:stone", Count="7")
    page.press("Take", row="base:stone")
    submit(page, "Take", Count="3")
    assert [stack["count"] for stack in daemon.json("inventory", "raider")] == [4]
    assert not {"Change role", "Erase data"} & set(page.texts("main button"))

    page.press("Ban")
    submit(page, "Ban", Reason="raid", Duration="For ever")
    raider.finish(status=None)
    page.wait_text("By ada, for ever: raid")
    page.visit("bans")
    page.press("Unban", row="raider")
    submit(page, "Unban")
    page.wait_text("Nobody is banned")

    page.visit("players")
    page.press("Kick", row="bo")
    submit(page, "Kick")
    page.wait_text("Nobody is online")
    page.fill("Find anyone", "raid")
    page.wait(lambda: page.texts(card("Seen lately") + " a") == ["raider"])

    page.visit("invites")
    page.press("Invite…")
    submit(page, "Invite", Note="for cy")
    code = page.find("dialog .secret").text
    page.press("Done")
    lab.bot(daemon, "cy", "--invite", code).finish()
    assert [entry["name"] for entry in daemon.json("allowed")] == ["cy"]
    lab.bot(daemon, "dan", "--invite", code).finish(status=1)


def test_a_ban_can_cover_the_address_and_a_refusal_stays_in_the_dialog(page, site, lab):
    page.expected.append(REFUSED)
    join(lab, site.daemon, "boss").finish()
    site.daemon.ctl("role", "assign", "boss", "admin")
    site.log_in("moderator")
    page.visit("players/boss")
    page.press("Ban")
    page.press("Ban", "dialog")
    page.wait_text("boss", "dialog [role=alert]")
    page.press("Cancel")
    assert not site.daemon.json("bans")

    page.log_in(site.web.link())
    page.visit("players/bo")
    page.press("Ban")
    page.control("Ban their address too").click()
    submit(page, "Ban")
    assert any("127.0.0.1" in ban["target"] for ban in site.daemon.json("bans"))


def test_chat_log_and_console_are_live_and_work_by_keyboard(page, site, lab):
    page.expected.append(FAILED)
    site.log_in("admin")
    page.visit("chat")
    site.bo.send(f"say {MARKUP}")
    page.wait_text(f"bo {MARKUP}")
    page.fill("Say to everyone, as the server", "be \"nice\"" + Keys.ENTER)
    site.bo.wait_event("chat", text='be "nice"')
    page.wait_text('be "nice"')
    assert page.text().count(MARKUP) == 1 and has_no_markup(page)

    page.visit("log")
    page.fill("Filter", "late")
    join(lab, site.daemon, "late")
    page.wait_text("late", ".lines")
    assert all("late" in line for line in page.texts(".lines > div"))

    page.visit("console")
    line = page.driver.switch_to.active_element
    for typed, offered in ("role o", "role of PLAYER"), ("b", "bo"):
        line.send_keys(typed)
        page.wait(lambda: page.texts("[role=option][aria-disabled=false] code") == [offered])
        line.send_keys(Keys.TAB)
    assert line.get_property("value") == "role of bo "
    line.send_keys(Keys.ENTER)
    page.wait_text("player", ".lines pre")
    line.send_keys("gree")
    page.wait_text(MARKUP, "[role=listbox]")
    line.send_keys("t", Keys.ENTER)
    page.wait_text(MARKUP, ".lines pre")
    line.send_keys("nonsense", Keys.ENTER)
    page.wait_text("nonsense", ".lines pre.bad")
    line.send_keys(Keys.UP, Keys.UP)
    assert line.get_property("value") == "greet" and has_no_markup(page)


def test_an_admin_looks_after_roles_worlds_and_tokens(page, site):
    daemon = site.daemon
    site.log_in("admin")
    page.visit("roles")
    page.press("New role…")
    submit(page, "Create", Name="referee")
    page.press("referee")
    page.press("Grant", row="Start, stop, pause")
    submit(page, "Grant")
    page.press("Add…")
    submit(page, "Add", Player="bo")
    assert "game" in daemon.json("role", "of", "bo")["permissions"]

    page.visit("worlds")
    page.press("New world…")
    submit(page, "Create", Name="arena", Terrain="base:void")
    page.press("Edit", row="arena")
    page.control("Locked against building").click()
    submit(page, "Save", Name="pit", Mode="survival")
    pit = daemon.json("world", "info", "pit")
    assert pit["locked"] and pit["mode"] == "survival"
    page.press("Delete", row="pit")
    submit(page, "Delete")
    page.press("Restore", row="pit")
    submit(page, "Restore", Name="back")
    assert {world["name"] for world in daemon.json("world", "list")} == {"main", "back"}

    page.visit("tokens")
    page.press("New token…")
    submit(page, "Create", Name="bridge", Role="moderator")
    token = page.find("dialog .secret").text
    page.press("Done")
    assert site.web.command(token, "whoami")["role"] == "moderator"
    page.press("Revoke", row="bridge")
    submit(page, "Revoke")
    site.web.command(token, "whoami", status=401)

    page.visit("audit")
    page.fill("Filter", "world delete")
    page.wait(lambda: len(page.all("tbody tr")) == 1)
    assert "ada" in page.text("tbody")


def test_an_admin_looks_after_mods_backups_settings_and_data(page, site, lab):
    page.expected.append(FAILED)
    daemon = site.daemon
    site.log_in("admin")
    page.visit("mods")
    write_mod(lab, "greeter", f"throw new Error('{MARKUP}');")
    page.press("Reload", row="greeter")
    page.wait_text(MARKUP, "main .notice")
    assert has_no_markup(page)
    # It takes the name of a built-in command, which the pages must still reach.
    write_mod(lab, "greeter", GREETER.replace('"greet"', '"backups"'))
    page.press("Reload", row="greeter")
    page.wait_text("greeter is reloaded", "#toasts")
    page.wait(lambda: not page.all("main .notice"))
    page.driver.refresh()

    page.press("Backups")
    page.press("Back up now…")
    submit(page, "Back up")
    [backup] = (lab.user_dir / "backups").iterdir()
    page.wait_text(backup.name)

    page.visit("settings")
    (lab.user_dir / "server.conf").write_text("[server]\nmax_players = 77\n")
    page.press("Reload server.conf")
    page.wait_text("Changed: server.max_players")
    page.fill("Filter", "server.max_players")
    page.wait(lambda: re.search(r"77.*server\.conf", page.text("tbody"), re.S))

    site.bo.finish()
    page.visit("players/bo")
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                {"behavior": "allow", "downloadPath": str(lab.folder)})
    page.press("Export data")
    exported = lab.folder / "bo.json"
    page.wait(lambda: exported.exists() and exported.stat().st_size)
    assert json.loads(exported.read_text()).keys() == daemon.json("player", "export", "bo").keys()
    page.press("Erase data")
    submit(page, "Erase")
    assert [player["name"] for player in daemon.json("seen")] == ["ada"]


def test_health_draws_graphs_and_counts_down(page, site):
    site.log_in("admin")
    page.wait_text("Players 1", card("Players online"))
    page.wait_text("greeter", card("Cost by mod, per step"))
    assert re.search(r"Mean \d+\.\d\d ms", page.text(card("Step time")))
    assert page.script("""const canvas = document.querySelector(".graph canvas");
        return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
            .some((value, at, all) => value === 0x17 && all[at + 1] === 0xa5)"""), "no green line"
    page.press("Restart…")
    submit(page, "Restart", Countdown="1 hour", Reason=MARKUP)
    page.wait_text(MARKUP, "main .notice")
    assert site.daemon.json("countdown")["action"] == "restart"
    page.press("Call it off")
    page.wait(lambda: "Restart in" not in page.text())
    assert site.daemon.json("countdown")["action"] is None


def test_a_page_says_that_the_server_is_away_and_recovers(page, site, lab):
    page.expected.append(AWAY)
    site.log_in("moderator")
    page.visit("chat")
    site.daemon.stop()
    page.wait_text("The server is away", "#away")
    daemon = start(lab)
    page.wait_text("may be missing")
    assert not page.all("#away")
    daemon.ctl("say", "back again")
    page.wait_text("back again")

    site.web.stop()
    page.wait_text("The server is away", "#away")
    daemon.ctl("say", "said meanwhile")
    lab.web(daemon, "--port", site.web.port)
    page.wait_text("said meanwhile")
    assert page.text().count("back again") == 1


def test_a_hidden_tab_asks_nothing_and_then_catches_up(page, site, lab):
    site.log_in("moderator")
    page.visit("players")
    # A headless browser hides no tab. Timers are sped up, so that any poll would come soon.
    page.script("""
        const { fetch, setTimeout } = window;
        Object.assign(window, {asked: 0, ticks: 0, concealed: false});
        window.fetch = (...given) => (window.asked++, fetch(...given));
        window.setTimeout = (run, ms) => setTimeout(run, ms >= 15000 ? 100 : ms);
        setInterval(() => window.ticks++, 100);
        Object.defineProperty(document, "hidden", {get: () => window.concealed});""")

    def hide(hidden):
        return page.script("""window.concealed = arguments[0];
            document.dispatchEvent(new Event("visibilitychange"));
            window.ticks = 0;
            return window.asked""", hidden)

    hide(False)
    page.wait(lambda: page.script("return asked") > 12, "polls")
    asked = hide(True)
    join(lab, site.daemon, "cy")
    page.wait(lambda: page.script("return ticks") > 10)
    assert page.script("return asked") == asked and "cy" not in page.texts("main a")
    hide(False)
    page.wait(lambda: "cy" in page.texts(card("Online") + " a"))


def test_long_lists_are_paged_sorted_and_filtered(page, lab):
    daemon = start(lab, "--set", "network.connections_per_address=100")
    web = lab.web(daemon)
    lab.start(Process, "voxel-bot", "--server", daemon.address, "--count", 60, "--seconds", 600,
              "--view-distance", 1, "--user-dir", lab.folder / "swarm")
    daemon.wait_for(lambda: len(daemon.players()) == 60, "the swarm")
    names = sorted(daemon.players(), key=lambda name: int(name.split("-")[-1]))
    page.log_in(web.link())
    page.visit("players")
    online = card("Online")
    page.press("Name", online)
    assert page.texts(f"{online} a") == names[:50]
    page.press("Next", online)
    assert page.texts(f"{online} a") == names[50:] and "51–60 of 60" in page.text(online)
    page.fill("Filter", names[42].upper(), online)
    assert page.texts(f"{online} a") == [names[42]]

    page.script("document.querySelector(arguments[0]).focus()", f"{online} tbody button")
    daemon.ctl("kick", names[0])
    page.wait_text("59 players", online)
    assert page.driver.switch_to.active_element.text == "Kick", "a refresh keeps the focus"


def test_the_cluster_page_lists_servers_and_sends_a_player(page, cluster, lab):
    north, south = cluster.member("north"), cluster.member("south")
    north.wait_for(lambda: len(north.json("cluster", "list")) == 2, "both servers")
    join(lab, north, "bo")
    page.log_in(lab.web(north).link())
    page.visit("cluster")
    assert re.search(r"north\s+this one\s+up.*south\s+up", page.text("tbody"), re.S)
    page.press("Send a player", row="south")
    submit(page, "Send", Player="bo")
    assert "bo" in south.players()
