"""A mod's author at work on a running server, by docs/modding/actors.md, mistakes included."""

import re

from harness import ROOT

FARM = re.findall(r"```js\n(.*?)```", (ROOT / "docs/modding/actors.md").read_text(), re.S)[0]
# `voxelctl js CODE` gives the value of the code, or what it threw.
EVALUATOR = """
import * as vx from "voxeld";
vx.registerCommand("js", { run(_, [code]) {
  const ada = vx.players.find("ada"), [hen] = vx.level.actors("hen");
  try { return eval(code); } catch (error) { return `threw ${error.message}`; }
} });
"""


def write_farm(lab, more=""):
    mod = lab.user_dir / "mods/farm"
    mod.mkdir(parents=True, exist_ok=True)
    (mod / "mod.conf").write_text("version = 1\n")
    (mod / "main.js").write_text(FARM + EVALUATOR + more)
    return mod


def components(daemon, actor):
    return daemon.json("inspect", actor)["components"]


def test_the_example_is_seen_heard_edited_and_reloaded(lab):
    write_farm(lab)
    daemon = lab.daemon()
    ada = lab.bot(daemon, "ada")
    ada.wait_event("ready")
    hen = daemon.json("spawn", "farm:hen", 2.5, 0, 0.5)["id"]
    ada.send("use farm:hen")
    ada.wait_event("sound", id="base:walker_alert", actor=hen, pitch=2)
    ada.wait_event("animation", actor=hen, state="hurt")
    egg = ada.wait_event("actor_enter", **{"class": "farm:egg"})["actor"]
    assert components(daemon, egg) == {"farm:egg": {"mother": hen}}
    assert daemon.ctl("js", "hen.playAnimation('fall'); hen.animation") == "fall"
    daemon.ctl("js", "vx.world.playSound('base:hum', [1, 2, 3], {volume: 0.5, spatial: false})")
    ada.wait_event("sound", id="base:hum", spatial=False, volume=0.5)

    daemon.ctl("set", hen, "farm:healing.rate", 50)
    assert "use 0 to 100" in daemon.ctl("set", hen, "farm:healing.rate", 101, status=1)
    daemon.ctl("js", "hen.enable('healing', false); hen.hurt(15)")
    daemon.wait_steps(3)
    assert components(daemon, hen)["base:health"]["health"] == 5
    daemon.ctl("js", "hen.enable('healing', true)")
    daemon.wait_for(lambda: components(daemon, hen)["base:health"]["health"] == 20, "healing")
    daemon.ctl("js", "hen.detach('healing')")
    assert "farm:healing" not in components(daemon, hen)

    # The fill is under way when its own version of the mod goes.
    write_farm(lab, "vx.on('stop', () => vx.world.fill([8, 1, 8], [47, 20, 47], 'base:brick'));")
    daemon.ctl("reload-mod", "farm")
    write_farm(lab, """Hen.prototype.onReload = () => { throw new Error("ruffled"); };""")
    daemon.ctl("reload-mod", "farm", status=1)
    daemon.wait_log(r"onReload of farm:hen: Error: ruffled.*main\.js:\d+")
    write_farm(lab, "")
    daemon.ctl("reload-mod", "farm")
    assert daemon.ctl("js", "hen.laid") == "1"
    for corner in ((8, 1, 8), (47, 20, 47)):
        daemon.wait_for(lambda at=corner: daemon.ctl("getblock", *at) == "base:brick", "the fill")
    ada.finish()


def test_mistakes_are_named_and_protection_can_be_asked_for(lab):
    mod = write_farm(lab, "vx.registerScript('bag', class extends Script "
                          "{ static properties = { items: [] }; });")
    daemon = lab.daemon("--set", "protection.spawn_radius=2")
    lab.bot(daemon, "ada").wait_event("ready")
    daemon.ctl("area", "create", "home", 10, 0, 0, 12, 2, 2, "ada")
    daemon.ctl("area", "create", "hall", 20, 0, 0, 22, 2, 2)
    for asked, expected in (("", "true,false,true,true"), (", ada", "true,false,false,true")):
        code = f"[2, 3, 10, 22].map(x => vx.world.isProtected([x, 0, 0]{asked})).join()"
        assert daemon.ctl("js", code) == expected

    for code, words in [
            ("ada.hud('a', 'b', {color: '#f00'})", '"color" is not an option; use anchor or'),
            ("ada.playSound('base:hum', {volme: 1})", '"volme" is not an option'),
            ("vx.world.ray([0, 1, 0], [1, 0, 0], 5, {actor: true})", '"actor" is not an option'),
            ("vx.storage.set('a', {seen: new Set([1])})", "cannot hold a Map, a Set"),
            ("vx.storage.set('a', [ada])", "cannot hold an actor"),
            ("ada.attach('bag').items = new Map([[1, 2]])", "cannot hold a Map"),
            ("ada.component('bag').items = [NaN]", "finite")]:
        assert re.match(f"threw .*{words}", daemon.ctl("js", code))
    assert daemon.ctl("js", "vx.storage.set('a', [{}, [], new Date(0)]); console.log(ada, "
                            "{m: new Map([[1, 2]])}); JSON.stringify(vx.storage.get('a'))"
                      ) == '[{},[],"1970-01-01T00:00:00.000Z"]'
    daemon.wait_log(r'mod farm: <base:player \d+ ada> \{"m":\[\[1,2\]\]\}')

    for source, words in [
            ("vx.registerCommand('wipe', {permision: 'edit', run() {}});", '"permision" is not'),
            ("vx.registerPermission('wipe', {rol: 'player'});", '"rol" is not'),
            ("vx.decorate(() => {}, {emty: true});", '"emty" is not'),
            ("registerScript('s', class extends Script { static properties = {hp: 1, HP: 2}; });",
             "hp and HP differ only in letter case"),
            ("import './util';", "must end in .js or .json$")]:
        write_farm(lab, source)
        assert re.search(words, daemon.ctl("reload-mod", "farm", status=1))
    write_farm(lab)
    (mod / "classes").mkdir()
    (mod / "classes/cow.json").write_text('{"components": {"farm:healing": {}}}')
    assert re.search("cow.json:1: .*use registerClass", daemon.ctl("reload-mod", "farm", status=1))
    (mod / "classes/cow.json").unlink()
    (mod / "main.js").rename(mod / "index.js")
    assert "runs no code" not in daemon.log
    daemon.ctl("reload-mod", "farm")
    daemon.wait_log("mod farm runs no code: it has index.js, but no main.js")


def test_undoing_a_destruction_keeps_the_data_of_a_missing_mod(lab):
    mod = write_farm(lab)
    daemon = lab.daemon()
    walker = daemon.json("spawn", "base:critter", 2.5, 0, 0.5)["id"]
    daemon.ctl("attach", walker, "farm:healing", "rate=7")
    daemon.stop()
    away = mod.rename(lab.folder / "away")
    daemon = lab.daemon()
    for words in (["destroy", walker], ["undo"], ["redo"], ["undo"]):
        daemon.ctl(*words)
    away.rename(mod)
    daemon.ctl("reload-mod", "farm")
    assert components(daemon, walker)["farm:healing"] == {"rate": 7}
