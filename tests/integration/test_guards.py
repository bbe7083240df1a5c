"""Mods that protect something, and what happens when they break."""

from harness import run
from recordings import replay
from test_metrics import get, port_of, samples
from test_mods import write_mod

METRICS = ("--set", "metrics.enabled=true", "--set", "metrics.port=0")
KEEPER = """import * as vx from "voxeld";
let count = 0;
vx.on("remove", (event) => event.veto("mine"));
vx.on("stop", () => count = -100);
vx.registerCommand("visits", {run: () => ++count});
vx.registerCommand("spin", {run() { for (;;); }});"""


def keeper(lab, source=KEEPER):
    write_mod(lab, "keeper", {"mod.conf": "version = 1", "main.js": source})


def expect_refusal(bot, words):
    bot.send("try remove 2 -1 2", f"expect-refusal {words}")
    bot.finish()


def test_a_guard_that_does_not_load_after_a_crash_refuses_and_is_reported(lab):
    keeper(lab)
    daemon = lab.daemon()
    daemon.ctl("save")
    daemon.kill()
    keeper(lab, "syntax error")
    daemon = lab.daemon(*METRICS)
    port = port_of(daemon)
    expect_refusal(lab.bot(daemon, "ann"), "is switched off")
    assert "mod keeper is switched off, so players are refused what it guards: remove" in daemon.log
    assert "keeper" in daemon.json("status")["guard_error"]
    assert get(port, "/healthz")[0] == 503 and samples(port)["voxeld_guards_failed"] == 1
    keeper(lab)
    daemon.ctl("reload-mod", "keeper")
    assert get(port, "/healthz")[0] == 200
    expect_refusal(lab.bot(daemon, "ann"), "mine")
    daemon.stop()

    (lab.user_dir / "mods/keeper/mod.conf").unlink()
    assert "has lost its mod.conf" in run("voxeld", "--user-dir", lab.user_dir, "--bind",
                                          "127.0.0.1", "--port", 0, status=2).stderr


def test_failed_reloads_and_a_players_overruns_cost_nothing_and_replay(lab):
    keeper(lab)
    recording = lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording)
    eve = lab.bot(daemon, "eve")
    eve.send(*["say /spin"] * 8, "expect-chat too long on your requests")
    eve.finish()
    for visits, (mistake, words) in enumerate([("throw new Error('oops');", "oops"),
                                               ("for (;;);", "time budget")], 1):
        keeper(lab, KEEPER + f"vx.on('start', () => {{ vx.storage.set('k', 1); {mistake} }});")
        assert words in daemon.ctl("reload-mod", "keeper", status=1)
        assert daemon.ctl("visits") == str(visits)
    expect_refusal(lab.bot(daemon, "ann"), "mine")
    keeper(lab)
    daemon.ctl("reload-mod", "keeper")
    assert daemon.ctl("visits") == "1"
    daemon.stop()
    assert replay(recording)["complete"]


def test_a_start_that_fails_after_waiting_fails_the_reload_and_the_old_script_returns(lab):
    keeper(lab)
    recording = lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording)
    for wait, mistake, words in [
            ("new Promise(r => setTimeout(r, 100))", "throw new Error('oops')", "oops"),
            ("vx.world.hold([900, 0, 0], [900, 0, 0])", "for (;;);", "time budget"),
            ("new Promise(r => setTimeout(r))", "new Array(4e9).join('')", "time budget")]:
        keeper(lab, f"""import * as vx from "voxeld";
                        vx.on("start", async () => {{ await {wait}; {mistake} }});""")
        error = daemon.ctl("reload-mod", "keeper", status=1)
        assert words in error and "previous script is started again" in error
        assert daemon.ctl("visits") == "1"
        expect_refusal(lab.bot(daemon, "ann"), "mine")
        assert daemon.json("status")["guards_failed"] == 0
    keeper(lab, KEEPER + """vx.on("start", async () => {
                              await new Promise(r => setTimeout(r, 100)); count = 40; });""")
    daemon.ctl("reload-mod", "keeper")
    assert daemon.ctl("visits") == "41"
    daemon.stop()
    assert replay(recording)["complete"]
