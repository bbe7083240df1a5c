"""Every route and every command of voxel-web, with no login and with each role."""

import re

import pytest

from harness import ROOT

ROLES = ["player", "builder", "moderator", "admin"]
BAD_TOKENS = [None, "vxt_" + "0" * 48, "--world"]
PAGES = ROOT / "config/web"
# The lowest role that each route serves, and a request that it should serve.
ROUTES = {
    "/api/v1/command": ("player", "POST", "", {"words": ["whoami"]}),
    "/api/v1/events": ("player", "GET", "", None),
    "/api/v1/openapi.json": ("player", "GET", "", None),
    "/api/v1/session": ("player", "GET", "", None),
    "/api/v1/login": (None, "POST", "", {"code": "vxt_0"}),
    "/api/v1/map": ("moderator", "GET", "", None),
    "/api/v1/map/": ("moderator", "GET", "main/y/outside/0/0/0.png", None),
    "/": ("player", "GET", "app.js", None),
    "/api/v1/logout": ("player", "POST", "", {}),
}


def reaches(role, lowest):
    return role in ROLES and lowest in ROLES and ROLES.index(role) >= ROLES.index(lowest)


def status_of(web, *request):
    connection = web.send(*request)
    status = connection.getresponse().status
    connection.close()
    return status


def test_every_route_with_no_login_and_with_each_role(web):
    table = re.findall(r'\{"(?:GET|POST)", "([^"]+)"', (ROOT / "tools/web/routes.c").read_text())
    assert set(table) == set(ROUTES)
    for role, token in [(None, bad) for bad in BAD_TOKENS] + [(r, web.token(r)) for r in ROLES]:
        for path, (lowest, method, rest, body) in ROUTES.items():
            status = status_of(web, method, path + rest, token, body)
            assert status in ([200] if reaches(role, lowest) else [401, 403]), (role, path)


def test_no_file_but_the_login_page_is_served_without_a_login(web):
    names = [str(path.relative_to(PAGES)) for path in PAGES.rglob("*") if path.is_file()]
    names += ["lib/leaflet/leaflet.js", "lib/dygraphs/dygraph.js"]
    token = web.token("player")
    for name in names:
        served = name.endswith((".html", ".js", ".css", ".svg", ".png"))
        assert status_of(web, "GET", f"/{name}", token) == (200 if served else 404), name
        for bad in BAD_TOKENS[:2]:
            expected = 200 if name.startswith("login/") else 401
            assert status_of(web, "GET", f"/{name}", bad) == expected, name
    for page in ("/", "/map"):
        reply = web.request("GET", page)
        assert (reply.status, reply.headers["Location"]) == (303, "/login")
    assert web.request("GET", "/login").body == (PAGES / "login/index.html").read_bytes()


def test_no_command_runs_without_a_login(daemon, web):
    for command in daemon.json("help"):
        for bad in BAD_TOKENS[:2]:
            reply = web.request("POST", "/api/v1/command", bad, {"line": command["name"]})
            assert reply.status in (401, 429), command["name"]


@pytest.mark.parametrize("role", ROLES)
def test_every_command_follows_the_role(daemon, web, role):
    """Commands get more words than most take, so that few of those that are allowed do anything."""
    token = web.token(role)
    held = {"anyone", *web.command(token, "whoami")["permissions"]}
    documented = re.findall(r"^\| `([a-z.]+)` \| `(\w+)`",
                            (ROOT / "docs/reference/permissions.md").read_text(), re.M)
    assert all((name in held) == reaches(role, lowest) for name, lowest in documented)
    schemas = web.request("GET", "/api/v1/openapi.json", token).json["components"]["schemas"]
    described = {schema["title"] for schema in schemas["Words"]["anyOf"]}
    commands = daemon.json("help")
    assert len(commands) > 150
    wrong = []
    for command in commands:
        name = command["name"]
        allowed = command["permission"] in held and "FILE" not in command["usage"]
        reply = web.request("POST", "/api/v1/command", token, {"words": name.split() + ["?"] * 20})
        expected = (200, 400, 422) if allowed else (403,)
        if reply.status not in expected or (name in described) != allowed:
            wrong.append((name, allowed, name in described, reply.status, reply.body))
    assert not wrong
    assert daemon.running


def test_no_web_caller_names_a_file(lab, daemon, web):
    token, target = web.token("admin"), lab.folder / "wanted"
    for words in (["backup", target], ["level", "save", target], ["level", "save", "wanted"],
                  ["level", "load", "wanted"], ["world", "export", "main", target]):
        web.command(token, *map(str, words), status=403)
    assert not list(lab.folder.rglob("wanted*"))
