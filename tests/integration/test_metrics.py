"""/metrics, /healthz and profile."""

import http.client
import re
import resource
import socket
import subprocess

import pytest

from harness import ROOT
from relay import Relay

SPINNER = """import { on } from "voxeld";
on("step", () => { let sum = 0; for (let i = 0; i < 20000; i++) sum += i; });"""


def port_of(daemon):
    return int(re.findall(r"metrics at http://127\.0\.0\.1:(\d+)/metrics", daemon.log)[-1])


def get(port, path, method="GET"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def samples(port):
    lines = get(port, "/metrics")[1].splitlines()
    return {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"}


@pytest.fixture
def watched(lab):
    mod = lab.user_dir / "mods/spinner"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1\n")
    (mod / "main.js").write_text(SPINNER)
    return lab.daemon("--set", "metrics.enabled=true", "--set", "metrics.port=0")


def test_metrics_follow_the_game_and_satisfy_promtool(lab, watched):
    port = port_of(watched)
    ada = lab.bot(watched, "ada")
    ada.send("place 2 0 0 stone", "wait-saved", "say built")
    ada.wait_event("chat")
    lab.bot(watched, "ada", identity="stranger").wait_log("belongs to")
    seen = samples(port)
    assert seen["voxeld_players"] == 1
    assert seen['voxeld_refusals_total{what="login",cause="name_taken"}'] == 1
    assert seen['voxeld_step_seconds_bucket{le="+Inf"}'] == seen["voxeld_step_seconds_count"] > 0
    phases = sum(value for name, value in seen.items() if name.startswith("voxeld_phase"))
    assert phases == pytest.approx(seen["voxeld_step_seconds_sum"], rel=0.05)
    for name in ("commit_delay_seconds_count", "sent_bytes_total", "chunks_loaded",
                 'mod_seconds_total{mod="spinner"}'):
        assert seen[f"voxeld_{name}"] > 0

    page = get(port, "/metrics")[1]
    subprocess.run(["promtool", "check", "metrics"], input=page, text=True, check=True)
    manual = (ROOT / "docs/reference/metrics.md").read_text()
    for name in re.findall(r"# TYPE (\w+)", page):
        assert f"`{name}`" in manual
    assert get(port, "/metrics", "POST")[0] == 405
    assert get(port, "/")[0] == 404


@pytest.mark.parametrize("loss", [0, 0.2])
def test_the_loss_ratio_is_the_share_that_was_sent_again(lab, watched, loss):
    with Relay(watched.port, delay=0.01, jitter=0, loss=loss) as relay:
        ada = lab.bot(relay, "ada", "--view-distance", 2)
        ada.wait_event("ready")
        for number in range(150):
            watched.ctl("say", number)
            watched.wait_steps(2)
        ratio = samples(port_of(watched))["voxeld_loss_ratio"]
        ada.kill()
    print(ratio)
    assert ratio == pytest.approx(1 - (1 - loss) ** 2, abs=0.15)  # the message or its answer


def test_healthz_fails_while_the_world_cannot_be_saved(watched):
    port = port_of(watched)
    assert get(port, "/healthz") == (200, "ok\n")
    soft, hard = resource.prlimit(watched.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(watched.process.pid, resource.RLIMIT_FSIZE, (8192, hard))
    watched.ctl("setblock", 0, 9, 0, "stone", status=1)
    assert get(port, "/healthz") == (503, "the world cannot be saved\n")
    resource.prlimit(watched.process.pid, resource.RLIMIT_FSIZE, (soft, hard))
    watched.wait_for(lambda: get(port, "/healthz")[0] == 200, "health")


def test_metrics_are_off_by_default_and_follow_reloads(lab, daemon):
    config = lab.user_dir / "server.conf"
    assert "metrics at" not in daemon.log
    config.write_text("[metrics]\nenabled = true\nport = 0\n")
    daemon.ctl("reload")
    port = port_of(daemon)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        config.write_text(f"server.motd = new\n[metrics]\nenabled = true\n"
                          f"port = {taken.getsockname()[1]}\n")
        assert "Address already in use; nothing was changed" in daemon.ctl("reload", status=1)
    assert daemon.json("status")["motd"] != "new"
    assert get(port, "/healthz")[0] == 200
    config.write_text("# the defaults")
    daemon.ctl("reload")
    with pytest.raises(ConnectionRefusedError):
        get(port, "/healthz")


def test_profile_names_the_phase_the_mod_and_the_class(lab, watched):
    lab.bot(watched, "ada").wait_event("ready")
    watched.ctl("spawn", "base:walker", 9, 0, 9)
    report = watched.json("profile", 0.5)
    assert report["steps"] > 0 and report["step_ms"]["worst"] >= report["step_ms"]["median"] > 0
    assert 0 < report["mods"]["spinner"] <= report["phases"]["scripts"]
    assert report["classes"]["base:walker"] > 0
    assert "spinner" in watched.ctl("profile", 0.1)
