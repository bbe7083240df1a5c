"""Whatever a mod does, the real daemon lives on its default settings, and the run replays."""

import pytest
from harness import run
from recordings import replay
from test_metrics import port_of, samples

HANGS = {
    "async": "async function w() { for (;;); } for (;;) w();",
    "built-in": "const a = []; a[4e9] = 1; a.indexOf(1);",
    "memory": "for (const all = [];;) all.push(new ArrayBuffer(9e6));",
}


def write_mod(lab, source, name="demo"):
    mod = lab.user_dir / "mods" / name
    mod.mkdir(parents=True, exist_ok=True)
    (mod / "mod.conf").write_text(f"name = {name}\nversion = 1.0\n")
    (mod / "main.js").write_text(f"import * as vx from 'voxeld';\n{source}")


def describe(daemon, name="demo"):
    return next(mod for mod in daemon.json("mods") if mod["name"] == name)


@pytest.mark.parametrize("hang", HANGS)
def test_a_hang_at_the_end_does_not_keep_the_daemon_from_stopping(lab, hang):
    write_mod(lab, f"vx.on('stop', () => {{ {HANGS[hang]} }});")
    daemon = lab.daemon()
    daemon.stop()
    assert "mod demo: in the event stop: it is o" in daemon.log


def test_a_hang_while_loading_fails_the_check_and_the_reload_and_holds_up_no_step(lab):
    write_mod(lab, "vx.registerCommand('ask', {run: () => 'old'});")
    daemon = lab.daemon()
    write_mod(lab, HANGS["built-in"])
    before = daemon.json("status")["tick"]
    assert "over its time budget of 2000 ms" in daemon.ctl("reload-mod", "demo", status=1)
    assert daemon.json("status")["tick"] - before > 60
    assert daemon.ctl("ask") == "old"
    check = run("voxeld", "--user-dir", lab.user_dir, "--check-config", status=None)
    assert check.returncode and "over its time budget" in check.stderr


def test_a_player_who_hangs_a_mod_costs_the_others_only_a_restart(lab):
    write_mod(lab, f"vx.registerCommand('hang', {{run() {{ {HANGS['built-in']} }}}});"
                   "vx.registerCommand('ask', {run: () => 'here'});")
    daemon = lab.daemon()
    for count in range(1, 5):
        lab.bot(daemon, f"bot{count}").send("say /hang", "wait 600000")
        daemon.wait_for(lambda: describe(daemon)["restarts"] == count, "a restart")  # noqa: B023
    assert daemon.ctl("ask") == "here"


def test_stops_restarts_and_throttling_replay_and_are_named(lab):
    # Where each is stopped, and which steps it sits out, show in what it has stored.
    write_mod(lab, """
        const add = (key, n) => vx.storage.set(key, (vx.storage.get(key) ?? 0) + n);
        vx.on('step', () => add('steps', Math.random()));
        vx.registerCommand('hang', {run() {
          const a = new Array(3e5).fill(0);
          for (;;) new Promise(() => { for (;;) { a.indexOf(1); add('rounds', 1); } });
        }});""")
    write_mod(lab, """
        let rounds = 1e4;
        vx.registerCommand('more', {run() { rounds *= 1.4; }});
        vx.on('step', e => {
          for (let i = 0; i < rounds; i++);
          vx.storage.set('sum', (vx.storage.get('sum') ?? 0) * 0.9 + e.seconds);
        });""", "heavy")
    recording = lab.folder / "recording"
    # The same loop can take twice as long on a shared core, and then overruns.
    daemon = lab.daemon("--record", recording, "--set", "metrics.enabled=true",
                        "--set", "metrics.port=0", "--set", "scripts.max_failures=10000")
    for count in (1, 2):
        daemon.ctl("hang", status=1)
        daemon.wait_for(lambda: describe(daemon)["restarts"] == count, "a restart")  # noqa: B023

    def take_more():
        before, tick = describe(daemon, "heavy")["time_us"], daemon.json("status")["tick"]
        daemon.wait_steps(5)
        spent = describe(daemon, "heavy")["time_us"] - before
        if spent / (daemon.json("status")["tick"] - tick) < 11000:
            daemon.ctl("more")
        return describe(daemon, "heavy")["throttled"]

    daemon.wait_for(take_more, "throttling")
    daemon.wait_steps(20)
    assert "mod heavy runs less often" in daemon.log
    assert "heavy" in daemon.json("status")["mods_throttled"]
    assert samples(port_of(daemon))['voxeld_mod_throttled{mod="heavy"}'] == 1
    daemon.stop()
    replay(recording)
