"""voxel-web's API, logins, guards and limits."""

import http.client
import re
import select
import socket
import ssl
import subprocess
from pathlib import Path

import pytest

from harness import BIN, PATIENCE, ROOT, Process, run, wait_until
from stated_limits import evaluate
from test_mods import write_mod

COMMAND = "/api/v1/command"
WHOAMI = {"words": ["whoami"]}
SITE = "https://console.example"


def limit(name):
    return evaluate(f"VX_WEB_{name}")


def join(lab, daemon, name, role):
    bot = lab.bot(daemon, name)
    daemon.wait_for(lambda: name in daemon.players(), name)
    daemon.ctl("role", "assign", name, role)
    return bot


def test_a_command_answers_with_its_json_and_is_audited(daemon, web):
    token = daemon.ctl("token", "create", "panel", "admin")
    web.command(token, "setblock", 1, 50, -1, "base:brick")
    assert web.command(token, "getblock", "1", "50", "-1") == daemon.json("getblock", 1, 50, -1)
    assert re.search(r"token:panel.*setblock", daemon.ctl("audit"))
    assert token not in daemon.log + web.log

    daemon.ctl("world", "create", "other", "base:flat")
    body = {"line": 'getblock "1" 50 -1', "world": "other", "text": True}
    both = web.request("POST", COMMAND, token, body).json
    assert both["text"].strip() == daemon.ctl("--world", "other", "getblock", 1, 50, -1)
    assert "brick" not in str(both["json"])

    assert web.command(token, "getblock", status=400)["error"] == "usage"
    assert "nobody" in web.command(token, "kick", "nobody", status=422)["message"]
    as_curl = {"Content-Type": "application/x-www-form-urlencoded"}
    assert web.request("POST", COMMAND, token, WHOAMI, as_curl).status == 200


def test_a_bad_request_is_explained(web):
    token = web.token("admin")
    for body, status, words in [
        (b"", 400, "not JSON"), (b'{"words": ["\xff"]}', 400, "not JSON"),
        (b'{"words": ["a\\u0000"]}', 400, "not JSON"), (b"[" * 30000, 400, "not JSON"),
        ({}, 400, "either words or line"), ({"words": []}, 400, "first word"),
        ({"words": ["say", None]}, 400, "words[1]"), ({"word": ["who"]}, 400, "word"),
        ({"words": ["--token", token, "whoami"]}, 400, "first word"),
        ({"line": 'say "open'}, 400, "line"), ({"words": ["who"], "world": 1}, 400, "world"),
        ({"words": ["say"] * (limit("MAX_WORDS") + 1)}, 400, "at most"),
        (b" " * (limit("MAX_BODY_BYTES") + 1), 413, "at most"),
        (iter([b" " * 20000] * 3), 413, "at most"),
    ]:
        reply = web.request("POST", COMMAND, token, body)
        assert reply.status == status and words in reply.json["message"], reply.body
    longest = {"words": ["say"] * limit("MAX_WORDS"), "world": "main"}
    assert web.request("POST", COMMAND, token, longest).json["message"].startswith("say: ")
    assert web.request("GET", "/login",
                       headers={"X": "x" * limit("MAX_HEADER_BYTES")}).status == 431
    assert web.request("GET", COMMAND, token).headers["Allow"] == "POST"
    for path in ("/api/v2", "/login/../app.js", "/login/%2e%2e/app.js", "/lib/leaflet/../x.js",
                 "/login/", "//login/index.html"):
        assert web.request("GET", path, token).status == 404, path
        assert web.request("GET", path).status in (401, 404), path


def test_openapi_describes_the_routes_and_the_commands_of_mods(lab):
    write_mod(lab, "greet", {"mod.conf": "version = 1.0", "main.js": """
        import { registerCommand } from "voxeld";
        registerCommand("greet", {help: "Say hello", run: () => "hello"});"""})
    web = lab.web(lab.daemon())
    token = web.token("player")
    reply = web.request("GET", "/api/v1/openapi.json", token)
    schemas = reply.json["components"]["schemas"]
    commands = {schema["title"]: schema for schema in schemas["Words"]["anyOf"]}
    assert commands["greet"]["description"].startswith("Say hello")
    assert commands["area list"]["prefixItems"] == [{"const": "area"}, {"const": "list"}]
    assert set(re.findall(r'#/components/schemas/(\w+)', reply.body.decode())) == set(schemas)
    page = (ROOT / "docs/reference/http-api.md").read_text()
    assert [path for path in reply.json["paths"] if path.split("{")[0] not in page] == []
    assert "hello" in str(web.command(token, "greet"))


def test_a_link_logs_in_once_and_a_logout_ends_the_session(web):
    base, code = web.link().split("#")
    assert base == f"{web.url}/login"
    reply = web.request("POST", "/api/v1/login", body={"code": code})
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    assert reply.json["role"] == "admin" and cookie.split("=")[1].encode() not in reply.body
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    for spent in (code, web.token("admin"), "", "a\r\nb"):
        again = web.request("POST", "/api/v1/login", body={"code": spent})
        assert again.status == 401 and "Set-Cookie" not in again.headers
    browser = {"Cookie": cookie, "Origin": web.url}
    page = web.request("GET", "/", headers=browser)
    assert page.status == 200 and "default-src 'none'" in page.headers["Content-Security-Policy"]
    known = {"If-None-Match": page.headers["ETag"]}
    assert web.request("GET", "/", headers=browser | known).status == 304
    assert "Max-Age=0" in web.request("POST", "/api/v1/logout", None, {},
                                      browser).headers["Set-Cookie"]
    assert web.request("GET", "/", headers=browser | known).status == 303


def test_no_web_caller_chooses_where_links_lead_or_makes_one(web):
    for token in (None, web.token("admin")):
        for line in ("web announce https://other.example", "login"):
            assert web.request("POST", COMMAND, token, {"line": line}).status in (401, 403), line
    assert web.link().startswith(web.url)


def test_other_sites_and_other_names_are_refused(daemon, web):
    browser, body = web.log_in(), {"words": ["ban", "bo"]}
    rebound = f"other.example:{web.port}"
    for headers, status in [
        ({"Origin": "https://other.example"}, 403), ({"Origin": "null"}, 403),
        ({"Origin": f"http://127.0.0.1:{web.port + 1}"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Host": rebound, "Origin": f"http://{rebound}"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403), ({"Host": ""}, 403),
    ]:
        reply = web.request("POST", COMMAND, None, body, browser | headers)
        assert reply.status == status, headers
        assert "Access-Control-Allow-Origin" not in reply.headers
    cookie = {"Cookie": browser["Cookie"]}
    assert web.request("POST", COMMAND, None, body, cookie).status == 403
    assert daemon.json("bans") == []
    assert web.request("GET", "/login", headers={"Host": rebound}).status == 403
    for path, kind, status in [("/", "document", 200), ("/", "iframe", 403),
                               ("/app.js", "script", 403), ("/api/v1/session", "document", 403)]:
        elsewhere = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": kind}
        assert web.request("GET", path, headers=cookie | elsewhere).status == status, (path, kind)
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert web.request("POST", COMMAND, None, body, browser | tunnel).status == 200
    assert len(daemon.json("bans")) == 1


def test_events_resume_where_a_client_left_off(daemon, web):
    token = web.token("moderator")
    stream = web.events(token, "?kinds=chat")
    assert stream.next() == ("ready", {})
    daemon.ctl("say", "<b>één</b> data: x")
    assert stream.next()[1]["text"] == "<b>één</b> data: x"
    stream.close()
    for text in ("two", "three"):
        daemon.ctl("say", text)
    for query, headers in ((f"&after={stream.last_id}", {}),
                           ("&after=1-1", {"Last-Event-ID": stream.last_id})):
        resumed = web.events(token, "?kinds=chat" + query, headers)
        seen = resumed.until("message", text="three")
        assert [data.get("text", name) for name, data in seen] == ["ready", "two", "three"]
        resumed.close()
    for lost in ("nonsense", "x-y"):
        web.events(token, headers={"Last-Event-ID": lost}).until("missed")
    assert web.request("GET", "/api/v1/events?kinds=chta", token).status == 400


def test_a_demotion_and_a_ban_take_effect_at_once(lab, daemon, web):
    join(lab, daemon, "ada", "moderator")
    browser = web.log_in("ada")
    stream = web.events(headers=browser)
    assert web.request("POST", COMMAND, None, {"words": ["players"]}, browser).status == 200
    daemon.ctl("role", "assign", "ada", "player")
    assert web.request("POST", COMMAND, None, {"words": ["players"]}, browser).status == 403
    daemon.ctl("ban", "ada")
    assert web.request("GET", "/api/v1/session", headers=browser).status == 401
    stream.until("ended")
    assert stream.next() is None


def test_it_says_when_the_daemon_is_away_and_recovers(lab, daemon, web):
    token, browser = web.token("admin"), web.log_in()
    stream = web.events(token, "?kinds=chat")
    daemon.stop()
    stream.until("away")
    failure = web.command(token, "status", status=503)
    assert failure["error"] == "away" and str(lab.user_dir) not in failure["message"]
    page = web.request("GET", "/", headers=browser)
    assert page.status == 503 and b"away" in page.body
    web.wait_log("the daemon is away")
    web.daemon = lab.daemon()
    stream.until("ready")
    stream.until("missed")
    web.daemon.ctl("say", "back")
    stream.until("message", text="back")
    assert web.request("GET", "/", headers=browser).status == 200
    web.wait_log("(?s)away.*the daemon is there")
    assert web.link().startswith(web.url)
    web.stop()  # with the stream open


def test_slow_clients_hold_up_nobody_and_are_closed(web):
    token = web.token("admin")
    stream = web.events(token, "?kinds=chat")
    stream.until("ready")
    slow = []
    for _ in range(limit("MAX_HTTP_CONNECTIONS") + 20):
        slow.append(socket.create_connection(("127.0.0.1", web.port), PATIENCE))
        slow[-1].send(b"GET /login HTTP/1.1\r\nX: ")
    web.command(token, "whoami")

    def last_is_closed():
        if select.select([slow[-1]], [], [], 0.2)[0]:
            return True
        slow[-1].send(b"x")  # never silent for long
    wait_until(last_is_closed, "the deadline of a request")
    for each in slow:
        each.close()
    web.command(token, "say", "still here")
    stream.until("message", text="still here")


def test_streams_are_limited_and_a_closed_one_frees_its_place(web):
    token = web.token("player")
    streams = [web.events(token) for _ in range(limit("MAX_STREAMS_PER_CALLER") + 1)]
    assert [stream.response.status for stream in streams[-2:]] == [200, 429]
    assert web.events(web.token("player")).response.status == 200
    streams[0].close()
    wait_until(lambda: web.events(token).response.status == 200, "a free place")


def test_behind_a_proxy_the_site_has_its_name_and_each_client_its_rate(lab, daemon):
    web = lab.web(daemon, "--proxy", "127.0.0.1", "--url", SITE.upper() + ":443/")
    base, code = web.link().split("#")
    assert base == f"{SITE}/login"
    proxied = {"Host": "console.example", "Origin": SITE}
    cookie = web.request("POST", "/api/v1/login", None, {"code": code},
                         proxied).headers["Set-Cookie"]
    assert cookie.startswith("__Host-") and "; Secure" in cookie
    browser = proxied | {"Cookie": cookie.split(";")[0]}
    assert web.request("POST", COMMAND, None, WHOAMI, browser).status == 200
    plain = {"Origin": "http://console.example"}
    assert web.request("POST", COMMAND, None, WHOAMI, browser | plain).status == 403

    with socket.create_connection(("127.0.0.1", web.port), PATIENCE) as eager:
        answers = b""
        for sent in range(0, 20 * limit("REQUEST_BURST"), 100):
            eager.sendall(b"".join(b"HEAD /api/v1/session HTTP/1.1\r\nHost: localhost\r\n"
                                   b"X-Forwarded-For: 192.0.2.%d, 198.51.100.1\r\n\r\n" % claimed
                                   for claimed in range(100)))
            answers = b""
            while answers.count(b"\r\n\r\n") < 100:
                answers += (piece := eager.recv(1 << 16))
                assert piece
            if b" 429 " in answers:
                break
    assert b"Retry-After" in answers and sent >= limit("REQUEST_BURST") - 100
    assert web.request("GET", "/login", headers={"X-Forwarded-For": "198.51.100.2"}).status == 200


def test_it_serves_tls_of_its_own(lab, daemon):
    cert, key = lab.folder / "cert.pem", lab.folder / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert],
                   check=True, capture_output=True)
    web = lab.web(daemon, "--cert", cert, "--key", key, "--url", SITE)
    with pytest.raises((OSError, http.client.HTTPException)):
        web.request("GET", "/login")
    web.connect = lambda: http.client.HTTPSConnection(
        "127.0.0.1", web.port, timeout=PATIENCE, context=ssl.create_default_context(cafile=cert))
    token = web.token("admin")
    assert "max-age" in web.request("GET", "/", token).headers["Strict-Transport-Security"]
    stream = web.events(token)
    web.command(token, "say", "sealed")
    stream.until("message", text="sealed")
    assert "PEM" in run("voxel-web", "--user-dir", lab.user_dir, "--port", 0, "--cert", key,
                        "--key", cert, "--url", SITE, status=2).stderr


@pytest.mark.parametrize("arguments, words", [
    ("--bind 0.0.0.0", "TLS is needed"), ("--bind *", "TLS is needed"), ("--bind x", "--bind"),
    ("--proxy 127.0.0.1", "need --url"), ("--proxy 0.0.0.0", "proxy's address"),
    (f"--url {SITE}", "needs --cert"), ("--url http://console.example", "https://"),
    (f"--url {SITE}/path", "no path"), ("--cert a", "both"), ("--cert a.pem --key b", "a.pem"),
])
def test_unsafe_or_wrong_options_stop_the_start(lab, arguments, words):
    assert words in run("voxel-web", "--user-dir", lab.user_dir, "--port", 0, *arguments.split(),
                        status=2, cwd=lab.folder).stderr


@pytest.mark.parametrize("port_is_taken", [False, True])
def test_a_developer_s_run_prints_a_link_and_ends_with_the_daemon(lab, monkeypatch, port_is_taken):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("VX_WEB_PORT", str(taken.getsockname()[1] if port_is_taken else 0))
        both = lab.start(Process, ROOT / "tools/web/run-both", BIN, "--bind", "127.0.0.1", "--port",
                         0, *(["--user-dir", lab.user_dir] if port_is_taken else []))
        port, code = both.wait_log(r"console: http://127\.0\.0\.1:(\d+)/login#(\w+)\n").groups()
    connection = http.client.HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)
    connection.request("POST", "/api/v1/login", f'{{"code": "{code}"}}',
                       {"Content-Type": "application/json"})
    assert connection.getresponse().status == 200

    def child_of(pid):
        return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())
    program = Path(f"/proc/{child_of(child_of(both.process.pid))}/exe")
    assert program.resolve() == BIN / "voxel-web"
    both.process.terminate()
    both.wait()
    wait_until(lambda: not program.exists(), "the end of voxel-web")
