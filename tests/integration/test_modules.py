"""Native modules, built outside the tree against the installed header."""

import math
import os
import re
import shutil
import signal
import subprocess

import pytest

from harness import BIN, PATIENCE, ROOT, run
from recordings import replay

_, BUILD_COMMANDS, SETTINGS = re.findall(r"```\w+\n(.*?)```",
                                         (ROOT / "docs/modding/modules.md").read_text(), re.S)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    subprocess.run(["cmake", "--install", BIN.parent, "--component", "modules", "--prefix",
                    folder / ".local"], check=True, timeout=PATIENCE)
    return folder


@pytest.fixture
def build(home, lab):
    """Builds the probe, and writes it over the very file that the daemon read."""
    def build_probe(name="probe", source=ROOT / "tests/integration/probe_module.c", **macros):
        subprocess.run(["cc", "-shared", "-fPIC", "-I", home / ".local/include", source, "-o",
                        home / "built.so", *(f"-D{key}={text}" for key, text in macros.items())],
                       check=True, timeout=PATIENCE)
        (lab.user_dir / "modules").mkdir(parents=True, exist_ok=True)
        return shutil.copyfile(home / "built.so", lab.user_dir / f"modules/{name}.so")
    return build_probe


def with_probe(lab):
    """A daemon with a player, who keeps the chunks at the origin loaded."""
    daemon = lab.daemon("--set", "modules.load=probe")
    bot = lab.bot(daemon, "ada")
    daemon.wait_for(daemon.players, "the player")
    return daemon, bot


def gauge(daemon, actor):
    return daemon.json("inspect", actor)["components"]["probe:gauge"]


def life_cycle(daemon):
    return re.findall(r"module probe: ((?:attach|begin|end|destroy) \d)", daemon.log)


def test_the_example_builds_and_runs_as_the_manual_says(lab, home):
    shutil.copy(ROOT / "config/modules/jumppad/jumppad.c", home)
    strict = 'cc() { command cc -std=c11 -Wall -Wextra -Wpedantic -Werror "$@"; }\n'
    subprocess.run(["bash", "-ec", strict + BUILD_COMMANDS], cwd=home, check=True,
                   env={**os.environ, "HOME": str(home)}, timeout=PATIENCE)
    shutil.copytree(home / ".local/share/voxeld", lab.user_dir)
    (lab.user_dir / "server.conf").write_text(SETTINGS)
    daemon = lab.daemon()
    assert daemon.json("module", "list") == [
        {"name": "jumppad", "loaded": True, "version": "1.0", "classes": ["jumppad:pad"],
         "components": ["jumppad:launcher"]}]

    lab.bot(daemon, "ada")
    ada = daemon.wait_for(lambda: [p for p in daemon.players().values() if p["grounded"]], "ada")[0]
    pad = daemon.json("spawn", "jumppad:pad", *ada["position"])["id"]
    daemon.wait_for(lambda: daemon.players()["ada"]["position"][1] > ada["position"][1] + 2,
                    "her flight")
    daemon.stop()
    launcher = lab.daemon().json("inspect", pad)["components"]["jumppad:launcher"]
    assert launcher["launches"] >= 1 and launcher["radius"] == 1.5


def test_actors_sleep_without_their_module_and_wake_unchanged(lab, build):
    build()
    daemon, _ = with_probe(lab)
    thing = daemon.json("spawn", "probe:thing", 1, 4, 1, "probe:gauge.mark=1,2.5,1e9")["id"]
    other = daemon.json("spawn", "base:trigger", 2, 4, 2)["id"]
    daemon.ctl("attach", other, "probe:gauge", "level=7")
    daemon.ctl("spawn", "probe:spark", 1, 4, 1)
    daemon.wait_steps(2)
    before = gauge(daemon, thing), gauge(daemon, other)
    assert before[0]["mark"] == [1, 2.5, 1e9] and before[1]["level"] == 7

    daemon.ctl("module", "unload", "PROBE")
    assert life_cycle(daemon)[4:] == ["end 1", "destroy 1"] * 2
    assert "probe:thing" in daemon.ctl("inspect", thing, status=1)
    assert "no class probe:thing" in daemon.ctl("spawn", "probe:thing", 1, 4, 1, status=1)
    assert "probe:gauge" in daemon.ctl("attach", "ada", "probe:gauge", status=1)
    assert "no module probe is loaded" in daemon.ctl("module", "unload", "probe", status=1)
    assert daemon.json("module", "load", "probe")["woken"] == 1
    daemon.wait_steps(2)
    assert (gauge(daemon, thing), gauge(daemon, other)) == before
    assert daemon.json("count", "probe:spark")["count"] == 0
    daemon.ctl("module", "unload", "probe")
    daemon.stop()

    daemon = lab.daemon("--set", "modules.on_demand= Probe ,spare")
    assert daemon.json("module", "list") == [{"name": "probe", "loaded": False},
                                             {"name": "spare", "loaded": False}]
    lab.bot(daemon, "ada")
    daemon.wait_for(daemon.players, "the player")
    daemon.ctl("teleport", other, 3, 4, 3)  # writes it again while its component is unknown
    daemon.ctl("module", "load", "probe")
    daemon.wait_for(lambda: gauge(daemon, thing)["build"] and gauge(daemon, other)["build"], "both")
    assert (gauge(daemon, thing), gauge(daemon, other)) == before


def test_a_new_build_takes_over_and_a_bad_one_changes_nothing(lab, build, home):
    library = build()
    daemon, _ = with_probe(lab)
    thing = daemon.json("spawn", "probe:thing", 1, 4, 1, "probe:gauge.level=3")["id"]
    daemon.wait_steps(2)

    def refused(words):
        assert words in daemon.ctl("module", "load", "probe", status=1)

    for macros, words in [
        ({"API_VERSION": 2}, "built for module API 2.0, and this server has 1."),
        ({"API_REVISION": 99}, "built for module API 1.99"),
        ({"NAME": '"other"'}, 'it calls itself "other"'),
        ({"ON_BEGIN": "void absent(void); absent()"}, "undefined symbol: absent"),
        ({"COMPONENTS": r'"{\"probe:gauge\": {\"levle\": 1}}"'}, "the nearest is level"),
        ({"EXTRA_PROPERTY": '{"far", VX_MODULE_INT, 9999, 4}'}, "property far: it lies outside"),
        ({"EXTRA_PROPERTY": '{"odd", VX_MODULE_DOUBLE, 0, 4}'}, "not of the declared type"),
        ({"EXTRA_PROPERTY": '{"low", VX_MODULE_INT, 0, 4, .min=1, .max=2}'}, "its default"),
    ]:
        build(BUILD=2, **macros)
        refused(words)
    library.write_bytes(library.read_bytes()[:5000])
    refused("cut short")
    library.write_text("not a library")
    refused("not a shared library")
    (home / "plain.c").write_text("int plain;")
    build(source=home / "plain.c")
    refused("no VX_MODULE()")
    library.unlink()
    refused(str(library))
    assert life_cycle(daemon) == ["attach 1", "begin 1"]

    build(BUILD=2)
    assert daemon.json("module", "load", "probe") == {"name": "probe", "version": "2", "woken": 0}
    daemon.wait_for(lambda: gauge(daemon, thing)["build"] == 2, "the new code")
    assert life_cycle(daemon)[2:] == ["end 1", "destroy 1", "attach 2", "begin 2"]
    assert gauge(daemon, thing)["level"] == 3 and gauge(daemon, thing)["label"] == "new"
    assert "no class probe:spark" in daemon.ctl("spawn", "probe:spark", 1, 4, 1, status=1)


def test_a_property_can_be_for_its_owner_alone(lab, build):
    build(EXTRA_PROPERTY='{"secret", VX_MODULE_FLOAT, offsetof(gauge, level), sizeof(float), '
                         'VX_MODULE_REPLICATED | VX_MODULE_OWNER_ONLY}')
    daemon, ada = with_probe(lab)
    daemon.ctl("attach", "ada", "probe:gauge", "secret=7", "label=open")
    ada.send("expect-property self probe:gauge.secret 7")
    bob = lab.bot(daemon, "bob")
    bob.send("expect-property ada probe:gauge.label open")
    bob.finish()
    ada.finish()
    assert ada.events("property", name="probe:gauge.secret")
    assert not bob.events("property", name="probe:gauge.secret")


def test_only_named_modules_load(lab, build):
    build()
    daemon = lab.daemon()
    for name in ("probe", "../modules/probe"):
        assert "server.conf names no module" in daemon.ctl("module", "load", name, status=1)
    daemon.stop()

    build(API_VERSION=0)
    build("base")
    for setting, words in [("probe", "module API 0.0"), ("missing", "missing.so"),
                           ("probe.so", "without folder or .so"), ("base", "a mod has that name")]:
        assert words in run("voxeld", "--user-dir", lab.user_dir, "--bind", "127.0.0.1", "--port",
                            0, "--set", f"modules.load={setting}", status=2).stderr


def test_the_hosts_functions_act_and_refuse_bad_values(lab, build):
    build()
    daemon, bot = with_probe(lab)
    daemon.ctl("field", 1, 7, 1)
    thing = daemon.json("spawn", "probe:thing", 1, 4, 1, "probe:gauge.level=2")["id"]
    daemon.ctl("set", thing, "probe:gauge.exercise", "true")
    daemon.wait_log("exercised")
    results = re.findall(r"module probe: \w+\(.*?\): (.*)", daemon.log)
    expected = ["ok"] * 9 + [
        "not inside the world", "not a vector of length 60", "the damage is NaN",
        "the step of its spawn", "is not here", "only players", "has no body", "the radius is",
        "needs 6 bytes", "use 0 to 10", "not loaded", "the orientation is 24"]
    assert len(results) == len(expected)
    assert all(words in result for words, result in zip(expected, results)), results
    assert "read 15 base:stone 1 1" in daemon.log
    assert "base:health" not in daemon.json("inspect", thing)["components"]
    _, child = daemon.json("actors", "probe:thing")
    assert child["position"] == [4, 9, 4] and gauge(daemon, child["id"])["label"] == "child"
    assert "base:trigger" in daemon.json("inspect", child["id"])["components"]

    ada = daemon.players()["ada"]
    walker = daemon.json("spawn", "base:critter", *ada["position"], "controller.ai=false")["id"]
    daemon.ctl("attach", walker, "probe:gauge")
    bot.send(f"use {walker}")
    daemon.wait_for(lambda: gauge(daemon, walker)["user"] == ada["actor"], "the use")

    daemon.ctl("set", thing, "probe:gauge.spoil", "true")
    daemon.wait_steps(3)
    assert gauge(daemon, thing)["level"] == 2
    assert daemon.log.count("such values are put back") == 1


def test_a_module_hears_events_and_refuses_actions(lab, build):
    mod = lab.user_dir / "mods/demo"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1\n")
    (mod / "main.js").write_text("""
        import { on } from "voxeld";
        on("chat", ({ text }) => console.log(`the mod hears ${text}`));
        on("damage", ({ cause, damage }) => console.log(`the mod hears ${damage} by ${cause}`));
        on("placed", ({ id }) => console.log(`the mod hears ${id}`));""")
    build(HIT_DAMAGE=7)
    daemon, ada = with_probe(lab)
    eve = lab.bot(daemon, "eve")
    eve.wait_log("not.* here")
    feet = daemon.players()["ada"]["position"]
    at = f"{math.floor(feet[0])} {math.floor(feet[1]) + 3} {math.floor(feet[2])}"
    target = daemon.json("spawn", "base:critter", *feet, "controller.ai=false")["id"]

    def health():
        return daemon.json("inspect", target)["components"]["base:health"]["health"]

    def perform(*steps):
        mark = f"mark {len(daemon.log)}"
        ada.send("\n".join([*steps, f"say {mark}"]))
        daemon.wait_log(f"the mod hears {mark}")

    daemon.ctl("set", target, "health.max_health", 50)
    daemon.ctl("set", target, "health.health", 50)
    perform(f"place {at} base:stone", f"try remove {at}",
            "expect-refusal the module probe does not allow that", "try say rude",
            f"hit {target}")
    for line in ["login by nobody: ada", "join by ada", f"placed by ada: base:stone at {at}",
                 "chat by ada: rude", "the mod hears base:stone", "damage by : hit",
                 "the mod hears 7 by hit"]:
        assert line in daemon.log
    assert "the mod hears rude" not in daemon.log and list(daemon.players()) == ["ada"]
    assert daemon.ctl("getblock", *at.split()) == "base:stone" and health() == 43
    assert daemon.json("history", 1, 9, 1)[0]["who"] == "ada"

    build(HIT_DAMAGE="NAN")
    daemon.ctl("module", "load", "probe")
    perform(f"try hit {target}", "expect-refusal the module probe failed to check it")
    assert health() == 43 and "the damage is NaN" in daemon.log

    # What follows the description of a module of revision 0 is never read.
    build(HIT_DAMAGE=7, API_REVISION=0)
    daemon.ctl("module", "load", "probe")
    perform(f"remove {at}")
    assert daemon.ctl("getblock", *at.split()) == "base:air"

    daemon.ctl("spawn", "probe:thing", 1, 4, 1, "probe:gauge.exercise=true")
    daemon.wait_log("the mod hears 5 by module")


def test_mods_use_a_modules_components_and_are_checked_with_them(lab, build):
    mod = lab.user_dir / "mods/demo"
    (mod / "classes").mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1\n")
    (mod / "classes/meter.json").write_text('{"components": {"probe:gauge": {"level": 4}}}')
    (mod / "main.js").write_text("""
        import { level, registerCommand } from "voxeld";
        registerCommand("measure", {
          run: () => `${level.spawn("meter", [1, 4, 1]).component("probe:gauge").level}` });""")
    check = ["voxeld", "--user-dir", lab.user_dir, "--set", "modules.load=probe", "--check-config"]
    build(API_VERSION=2)
    assert "module API 2.0" in run(*check, status=2).stderr
    build()
    run(*check)

    daemon, _ = with_probe(lab)
    daemon.ctl("reload-mod", "demo")
    assert daemon.ctl("measure") == "4"
    shutil.copytree(mod, mod.with_name("probe"))
    assert "both called probe" in daemon.ctl("reload-mod", "probe", status=1)


def test_a_replay_takes_modules_only_from_the_folder_that_is_named(lab, build):
    folder, recording = build().parent, lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording, "--set", "modules.load=probe",
                        "--set", f"modules.dir={folder}")
    daemon.ctl("attach", daemon.json("spawn", "base:walker", 0, 1, 0)["id"], "probe:gauge")
    daemon.ctl("module", "load", "probe")
    daemon.wait_steps(40)
    daemon.stop()
    assert "--modules-dir" in replay(recording, status=1)["message"]
    assert replay(recording, "--modules-dir", folder)["complete"]


def test_a_crash_happens_again_in_the_replay(lab, build, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(lab.folder))
    folder, recording = build(ON_BEGIN="abort()").parent, lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording, "--set", "modules.load=probe", cwd=lab.folder)
    lab.bot(daemon, "ada").wait_event("ready")
    daemon.ctl("spawn", "probe:thing", 2, 1, 2, status=1)
    daemon.wait(-signal.SIGABRT)
    said = run("voxel-world", "replay", recording, "--modules-dir", folder, status=1,
               cwd=lab.folder).stderr
    assert re.search(r"the server crashed after step \d+ \(Aborted\)", said)
    assert not list(lab.folder.glob("voxel-world-*"))


def test_a_modules_edits_are_its_own_or_those_of_the_player_who_set_it_off(lab, build):
    build()
    daemon, _ = with_probe(lab)

    def latest():
        return [change["who"] for change in daemon.json("history", 1, 5, 1)][:1]

    daemon.ctl("spawn", "probe:thing", 1, 4, 1, "probe:gauge.exercise=true")
    daemon.wait_for(lambda: latest() == ["mod:probe"], "the module's edit")
    assert daemon.json("rollback", "mod:probe", "1h")["blocks"] == 1

    bo = lab.bot(daemon, "bo")
    player = daemon.wait_for(lambda: daemon.players().get("bo"), "bo")
    daemon.ctl("role", "assign", "bo", "builder")
    x, y, z = player["position"]
    bo.send(f"say /spawn probe:thing {x + 1} {y} {z} probe:gauge.exercise=true")
    daemon.wait_for(lambda: latest() == ["bo"], "bo's edit")


def test_a_backup_brings_a_module_back_from_wherever_it_was(lab, build):
    shared = build().parent.rename(lab.folder / "shared")
    daemon = lab.daemon("--set", "modules.load=probe", "--set", f"modules.dir={shared}")
    daemon.ctl("backup", lab.folder / "backup")
    shutil.rmtree(shared)
    run("voxel-world", "--user-dir", lab.folder / "other", "restore", lab.folder / "backup")
    assert lab.daemon(user_dir=lab.folder / "other").json("module", "list") == daemon.json(
        "module", "list")


def test_a_mods_reload_runs_each_callback_of_a_module_once_and_can_still_fail(lab, build):
    marks = lab.folder / "marks"
    build(ON_ATTACH=f'(void)system("echo attached >>{marks}")')
    daemon, _ = with_probe(lab)
    mod = lab.user_dir / "mods/user"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1")
    source = """import * as vx from "voxeld";
                vx.registerCommand("ask", {run: () => "%s"});
                vx.on("start", () => { vx.level.spawn("base:trigger", [0, 1, 0], {components: {
                  "probe:gauge": {}}}); });
                vx.on("start", () => { %s });"""
    (mod / "main.js").write_text(source % ("old", ""))
    daemon.ctl("reload-mod", "user")
    assert marks.read_text() == "attached\n"
    # The trial ends at the module's callback, so this start passes it.
    (mod / "main.js").write_text(source % ("new", "for (;;);"))
    assert "time budget" in daemon.ctl("reload-mod", "user", status=1)
    assert daemon.ctl("ask") == "old"


def test_a_module_sends_a_player_and_works_in_the_world_of_each_callback(lab, build):
    build(HIT_DAMAGE=7)
    daemon, bot = with_probe(lab)
    daemon.ctl("world", "create", "other", "base:flat")
    bot.send("say go nowhere", "say go other")
    daemon.wait_log("now in other, from main to other")
    assert "there is no world nowhere" in daemon.log

    bot.send("expect-world other", "place 3 0 0 stone", "expect-block 1 9 1 base:stone")
    daemon.wait_log("placed by ada")
    daemon.ctl("--world", "other", "spawn", "probe:thing", 1, 4, 1, "probe:gauge.exercise=true")
    daemon.wait_log("exercised")
    for at in [(1, 9, 1), (1, 5, 1)]:
        assert daemon.ctl("--world", "other", "getblock", *at) == "base:stone"
        assert daemon.ctl("getblock", *at) == "base:air"
