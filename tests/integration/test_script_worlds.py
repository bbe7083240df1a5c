"""Mods and native modules on a server of several worlds."""

import json
import re

from harness import ROOT
from recordings import replay

# `js CODE` runs the body of an async function, and logs what comes of it.
DRIVER = """
import * as vx from "voxeld";
Object.assign(globalThis, vx, { sleep: (ms) => new Promise((done) => setTimeout(done, ms)) });
globalThis.until = async (check) => { while (!check()) await sleep(16); };
globalThis.failure = (work) => { try { work(); } catch (error) { return error.message; } };
globalThis.heard = [];
vx.registerCommand("js", { run(player, [serial, code]) {
  (0, eval)(`(async () => { ${decodeURIComponent(code)} })`)().then(
    (value) => console.log(`result ${serial} ${JSON.stringify({ value })}`),
    (error) => console.log(`result ${serial} ${JSON.stringify({ error: error.message })}`));
}});
for (const name of ["worldLoad", "worldUnload"])
  vx.on(name, ({ world }) => heard.push(`${name} ${world.name}`));
vx.registerScript("aura", class extends vx.Script {
  beginPlay() { heard.push(`begin ${worlds.current.name} ${this.actor.badge}`); }
  endPlay() { heard.push(`end ${worlds.current.name}`); }
});
vx.registerClass("pet", class extends vx.Actor {
  static properties = { friend: { type: "actor" } };
  static components = { body: {}, health: {} };
});
"""

# Written for one world. It has a field and a property called `world`.
OLD_MOD = """
import { Actor, decorate, level, on, registerBlock, registerClass, registerCommand,
         world } from "voxeld";
registerBlock("seed", { timer({ at }) { world.swapBlock(at, world.getData(at)); } });
registerBlock("weed", { randomSeconds: 0.05, random({ at }) { world.setBlock(at, "base:dirt"); } });
registerBlock("leaf", { neighbour({ at }) { world.setBlock(at, "base:air"); } });
registerClass("mole", class extends Actor {
  world = "mine";
  beginPlay() { this.world += "!"; }
  update() { world.setBlock([6, 3, 0], world.getBlock([3, 3, 0])); }
});
registerClass("globe", class extends Actor { static properties = { world: 7 }; });
decorate((chunk) => chunk.setBlock(15, 15, 15, "base:glass"), { empty: true });
registerCommand("plant", { async run(player, [crop]) {
  await world.hold([0, 0, 0], [15, 15, 15]);
  await new Promise((done) => setTimeout(done, 20));
  world.setBlock([3, 3, 0], "seed");
  world.setData([3, 3, 0], crop);
  world.startTimer([3, 3, 0], 0.1);
  world.setBlock([3, 4, 0], "leaf");
  world.setBlock([8, 3, 0], "weed");
  level.spawn("mole", [1, 5, 1]);
}});
registerCommand("moles", { run: () => level.actors("mole").map((mole) => mole.world).join() });
on("placed", ({ at }) => world.setBlock([at.x, at.y + 1, at.z], "base:glass"));
"""


def write_mod(lab, name, files):
    for path, text in {"mod.conf": f"name = {name}\nversion = 1\n", **files}.items():
        file = lab.user_dir / "mods" / name / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


def start(lab, *arguments):
    write_mod(lab, "driver", {"main.js": DRIVER})
    return lab.daemon("--set", "spawner.enabled=false", *arguments)


def js(daemon, code):
    serial = daemon.serial = getattr(daemon, "serial", 0) + 1
    daemon.ctl("js", serial, "".join(c if c.isalnum() else f"%{ord(c):02x}" for c in
                                     re.sub(r"\s+", " ", code)))
    found = daemon.wait_for(lambda: re.search(rf"result {serial} (.*)\n", daemon.log), code)
    result = json.loads(found[1])
    assert "error" not in result, result
    return result.get("value")


def join(lab, daemon, name="ann"):
    bot = lab.bot(daemon, name, "--timeout", 20)
    js(daemon, f"await until(() => globalThis.{name} = players.find('{name}'))")
    return bot


def create(daemon, name, options=""):
    js(daemon, f"""globalThis.{name} = await worlds.create('{name}',
            {{terrain: 'base:flat', {options}}});
                   globalThis.held = await {name}.hold([0, 0, 0], [15, 15, 15]);""")


def test_an_old_mod_works_in_two_worlds_at_the_same_coordinates(lab):
    blocks = {name: {"texture": "base:dirt"} for name in ["seed", "weed", "leaf"]}
    write_mod(lab, "old", {"main.js": OLD_MOD, "voxels.json": json.dumps({"blocks": blocks})})
    daemon = start(lab, "--record", lab.folder / "run")
    create(daemon, "other")
    daemon.ctl("plant", "base:stone")
    daemon.ctl("--world", "other", "plant", "base:sand")
    look = """[worlds.main, other].map((w) =>
        [[3, 3, 0], [6, 3, 0], [3, 4, 0], [8, 3, 0], [15, 15, 15]]
              .map((at) => w.getBlock(at)?.slice(5)).join())"""
    grown = ["stone,stone,air,dirt,glass", "sand,sand,air,dirt,glass"]
    js(daemon, f"await until(() => {look}.join() == '{','.join(grown)}')")

    daemon.ctl("reload-mod", "old")
    for name in ["main", "other"]:
        assert daemon.json("--world", name, "moles")["text"] == "mine!"
    js(daemon, """other.setBlock([8, 3, 0], 'old:weed');
                  await until(() => other.getBlock([8, 3, 0]) == 'base:dirt')""")
    assert js(daemon, """return other.level.spawn('old:globe', [1, 5, 1])
        .component('old:globe').world""") == 7

    bot = join(lab, daemon)
    assert js(daemon, "return ann.travel(other)") is True
    bot.send("expect-block 3 3 0 base:sand", "expect-world other", "place 2 0 2 stone",
             "expect-block 2 1 2 base:glass")
    bot.finish()
    assert js(daemon, "return worlds.main.getBlock([2, 1, 2])") == "base:air"
    assert "error" not in daemon.log
    daemon.stop()
    replay(lab.folder / "run")


def test_a_player_stays_one_object_and_their_scripts_follow(lab):
    daemon = start(lab)
    create(daemon, "other", "group: '', mode: 'survival'")
    join(lab, daemon)
    assert js(daemon, """
        ann.badge = 5; ann.attach('aura'); const health = ann.component('health');
        await until(() => heard.includes('begin main 5'));
        heard.length = 0;
        const off = on('travel', (event) => event.veto('No.'));
        const vetoed = await ann.travel('other');
        off();
        on('travelled', (e) =>
            heard.push([e.player === ann, e.from, e.to, e.world, worlds.current].join()));
        const arrived = await ann.travel(other, {at: [4.5, 0, 4.5]});
        await until(() => heard.length == 3);
        return [vetoed, arrived, heard.sort(), ann === players.find('ann'), ann.world === other,
                worlds.current.name, other.players()[0] === ann, worlds.main.players().length,
                ann.position.x, ann.mode(), Object.values(health).length > 0]""") == [
        False, True, ["begin other 5", "end main", "true,main,other,other,other"], True, True,
        "main", True, 0, 4.5, "survival", True]


def test_actors_and_inventories_of_two_worlds_do_not_mix(lab):
    daemon = start(lab)
    create(daemon, "other")
    join(lab, daemon)
    far, found, ride, way, hurt, shot, friend, form = js(daemon, """
        const here = level.spawn('pet', [2, 0, 2]);
        const there = globalThis.there = other.level.spawn('pet', [2, 0, 2]);
        await sleep(32);
        return [String(here.distanceTo(there)),
                [level.find(there.id)?.id, other.level.find(there.id) === there],
                here.ride(there), await here.goTo(there), failure(() => here.hurt(1, there)),
                failure(() => level.shoot('pet', [0, 1, 0], [1, 0, 0], there)),
                failure(() => here.friend = there),
                failure(() => ann.form({title: 'x', elements: [], at: there}))]""")
    assert (far, found, ride, way) == ("Infinity", [None, True], False, False)
    for message in [hurt, shot, friend, form]:
        assert "is in the world other, and not in main" in message
    assert js(daemon, """
        there.attach('inventory'); ann.give('base:dirt'); const from = ann.inventory();
        from.move(from.list().findIndex((stack) => stack?.item == 'base:dirt'), there.inventory());
        there.inventory().spill([9, 0, 9]);
        await sleep(32);
        return [level.count('base:item'), other.level.count('base:item')]""") == [0, 1]


def test_a_world_unloads_and_loads_again_for_a_fill(lab):
    daemon = start(lab)
    js(daemon, "globalThis.other = await worlds.create('other', {terrain: 'base:flat'})")
    unloaded, later, filled = js(daemon, """
        await until(() => heard.includes('worldUnload other'));
        const read = () => [world.getBlock([0, -1, 0]), level.actors(),
                            failure(() => world.setBlock([0, 0, 0], 'base:air'))];
        return [[other.loaded, other.alive, other.spawn],
                await other.run(() => sleep(20).then(read)),
                await other.fill([0, 1, 0], [1, 1, 1], 'base:stone')]""")
    assert unloaded == [False, True, None] and filled == 4
    assert later[:2] == [None, []] and "the world other is not loaded" in later[2]
    assert js(daemon, "return heard") == [
        "worldLoad main", "worldLoad other", "worldUnload other", "worldLoad other"]


def test_timers_stand_still_with_their_own_world(lab):
    daemon = start(lab)
    create(daemon, "other")
    js(daemon, "globalThis.beats = 0; other.run(() => setInterval(() => beats++, 16))")
    count = "const before = beats; await sleep(160); return beats - before"
    daemon.ctl("--world", "other", "pause")
    assert js(daemon, count) == 0
    daemon.ctl("--world", "other", "resume")
    assert js(daemon, count) >= 9


def test_worlds_are_copied_exported_reset_and_deleted(lab):
    daemon = start(lab)
    create(daemon, "other")
    assert js(daemon, """
        other.setBlock([1, 1, 1], 'base:sand');
        const at = async (w) =>
            { await w.hold([1, 1, 1], [1, 1, 1]); return w.getBlock([1, 1, 1]); };
        const copy = await other.copy('twin', {group: 'twins'});
        await other.export('kept');
        const back = await worlds.import('kept', 'back');
        const filling =
            other.fill([0, 0, 0], [250, 250, 250], 'base:stone').catch((e) => e.message);
        const same = await other.reset() === other;
        back.configure({mode: 'spectator'});
        const seen = [await at(copy), await at(back), await at(other), same, copy.group, back.mode];
        await copy.delete();
        return [...seen, typeof await filling, copy.alive, worlds.list()]""") == [
        "base:sand", "base:sand", "base:air", True, "twins", "spectator", "string", False,
        ["main", "back", "other"]]
    for code, words in [("other.export('../out')", "name"), ("worlds.create('other')", "already"),
                        ("worlds.main.delete()", "main"),
                        ("other.configure({mod: 1})", "not an option"),
                        ("worlds.createTemporary({from: 'othr'})", "the nearest is other"),
                        ("worlds.createTemporary({from: world})", "must be a World")]:
        said = js(daemon, f"try {{ await {code}; }} catch (e) {{ return e.message; }}")
        assert words in said, code


def test_a_reset_of_main_leaves_mods_running(lab):
    daemon = start(lab)
    join(lab, daemon)
    assert js(daemon, """
        await world.hold([0, 0, 0], [1, 1, 1]);
        world.setBlock([1, 1, 1], 'base:sand');
        await worlds.main.reset();
        await world.hold([0, 0, 0], [1, 1, 1]);
        return [world.getBlock([1, 1, 1]), ann.alive, ann.world === worlds.main, heard]""") == [
        "base:air", True, True, ["worldLoad main", "worldUnload main", "worldLoad main"]]


def test_temporary_worlds_end_when_forgotten_or_with_their_mod(lab):
    write_mod(lab, "host", {"main.js": """import { provide, worlds } from "voxeld";
        provide({ make: (options) => worlds.createTemporary(options),
                  where: () => worlds.current });"""})
    daemon = start(lab)
    assert js(daemon, """
        const host = mods.use('host');
        const brief = await host.make({from: worlds.main, emptySeconds: 1});
        globalThis.arena = await host.make({terrain: 'base:void'});
        await until(() => !brief.alive);
        return [arena.temporary, arena.group,
                arena.run(host.where) === arena]""") == [True, "", True]
    daemon.ctl("reload-mod", "host")
    assert js(daemon, "return arena.loaded") is True
    daemon.ctl("unload-mod", "host")
    assert js(daemon, "return worlds.list()") == ["main"]


def test_the_example_of_the_manual_takes_a_bot_to_an_arena_and_back(lab):
    script, = re.findall(r"```js\n(.*?)```", (ROOT / "docs/modding/worlds.md").read_text(), re.S)
    ring = {"format": 1, "origin": [0, 0, 0], "actors": [], "blocks": {
        "size": [3, 1, 3], "layers": [["3*0"] * 3], "palette": [{"id": "base:stone"}]}}
    write_mod(lab, "duel", {"main.js": script, "levels/ring.json": json.dumps(ring)})
    daemon = start(lab)
    bot = join(lab, daemon)
    bot.send("command duel", "expect-chat Fight!", "expect-chat Welcome to lobby.")
    bot.finish()
    assert "worldLoad duel-" in js(daemon, "return heard.join()")
    js(daemon, "await until(() => worlds.list().join() == 'main,lobby')")
    assert "error" not in daemon.log


def test_a_player_is_sent_on_joining_and_a_form_keeps_its_world(lab):
    daemon = start(lab)
    create(daemon, "other")
    js(daemon, "on('join', ({player}) => player.travel(other))")
    join(lab, daemon)
    assert js(daemon, """
        await until(() => ann.world === other);
        const closed = other.run(() =>
            ann.form({title: 'x', elements: []}).then(() => worlds.current));
        await ann.travel(worlds.main);
        return closed""") == "other"


def test_an_errand_ends_with_its_world_and_a_restart_finds_every_world(lab):
    write_mod(lab, "frail", {"main.js": """import { on, registerCommand } from "voxeld";
        on("worldLoad", ({ world }) => console.log("sees", world.name));
        registerCommand("burst", { run: () => void new ArrayBuffer(1e9) });"""})
    daemon = start(lab)
    create(daemon, "other")
    daemon.ctl("--world", "other", "burst", status=None)
    daemon.wait_for(lambda: daemon.log.count("sees other") == daemon.log.count("sees main") == 2,
                    "the restart")
    assert js(daemon, """
        const pet = other.level.spawn('pet', [1, 0, 1]);
        await sleep(32);
        const errand = pet.goTo([14, 0, 14], {speed: 0.5});
        await other.delete();
        return [await errand, pet.alive]""") == [False, False]
