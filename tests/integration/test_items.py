"""Items with the real daemon: their files, their way to the disk, and their commands."""

import json
import re
import shutil
from collections import Counter

from harness import ROOT, run, wait_until
from recordings import replay

PAGE = (ROOT / "docs/modding/items.md").read_text()
ITEMS, RECIPES = re.findall(r"```json\n(.*?)```", PAGE, re.S)[:2]
SCRIPT = re.findall(r"```js\n(.*?)```", PAGE, re.S)[0]

# Moves a stone among a player, an actor and the mod's storage in every step.
SHUFFLER = """
import { level, on, players, registerCommand, storage } from "voxeld";
const crate = () => level.actors("crate")[0];
let turn = 0;
on("step", () => {
  const own = players.all()[0]?.inventory(), box = crate()?.inventory();
  if (!own || !box || !storage.get("on")) return;
  const kept = storage.get("kept") ?? 0;
  turn++;
  if (turn % 3 == 0) own.move(0, box, { count: 1 });
  else if (turn % 3 == 1 && box.take("base:stone")) storage.set("kept", kept + 1);
  else if (turn % 3 == 2 && kept > 4 && own.add("base:stone")) storage.set("kept", kept - 1);
});
registerCommand("shuffle", { run: (_, [state]) => storage.set("on", state == "on") });
registerCommand("elsewhere", {
  run: () => crate() ? crate().inventory().count() + (storage.get("kept") ?? 0) : "unloaded" });
registerCommand("stock", { run: () => crate().inventory().add({ item: "base:dirt", count: 150 }) });
"""


def write_mod(lab, name, files):
    mod = lab.user_dir / "mods" / name
    for path, text in {"mod.conf": "version = 1\n", **files}.items():
        (mod / path).parent.mkdir(parents=True, exist_ok=True)
        (mod / path).write_text(text)
    return mod


def write_example(lab):
    mod = write_mod(lab, "smith", {"items.json": ITEMS, "recipes.json": RECIPES, "main.js": SCRIPT})
    (mod / "textures").mkdir()
    for icon in re.findall(r'"icon": "(\w+)"', ITEMS):
        shutil.copy(ROOT / "config/game/base/textures/stone.png", mod / f"textures/{icon}.png")
    return mod


def write_shuffler(lab):
    write_mod(lab, "store", {"main.js": SHUFFLER,
                             "classes/crate.json": '{"components": {"inventory": {"size": 2}}}'})


def carried(daemon, name):
    totals: Counter[str] = Counter()
    for row in daemon.json("inventory", name):
        totals[row["item"]] += row["count"]
    return totals


def play(lab, daemon, name, *steps, options=()):
    bot = lab.bot(daemon, name, *options)
    bot.send(*steps)
    bot.finish()
    wait_until(lambda: name not in daemon.players(), "the bot to leave")
    return bot


def test_the_manuals_mod_plays_and_replays(lab):
    write_mod(lab, "smith", {"locale/de.json": '{"Iron pickaxe": "Eisenhacke"}'})
    write_example(lab)
    daemon = lab.daemon("--record", lab.folder / "run.vxrec", "--set", "players.mode=survival")
    play(lab, daemon, "ann", "expect-mode survival", "try command sell", "expect-item coin 0")
    daemon.ctl("give", "ann", "planks", 2)
    daemon.ctl("give", "ann", "iron", 3)
    daemon.ctl("give", "ann", "smith:iron", 5)
    ann = play(lab, daemon, "ann", "craft stick 2", "expect-item stick 8",
               *[f"move-item main iron craft {slot} 1" for slot in (0, 1, 2)],
               "move-item main stick craft 4 1", "move-item main stick craft 7 2",
               "craft iron_pick", "expect-item stick 1 craft", "move-item main iron_pick main 30",
               "hold iron_pick", "command sell", "expect-item coin 1", "try craft iron_pick",
               "expect-refusal lacks the ingredients", options=("--language", "de"))
    slots = ann.events("inventory", name="main")[-1]["slots"]
    assert "Eisenhacke" in [slot["name"] for slot in slots]
    assert carried(daemon, "ann") == {"smith:iron_pick": 1, "smith:stick": 6, "smith:coin": 1}
    assert daemon.json("take", "ann", "stick")["count"] == 6
    daemon.ctl("mode", "ann", "spectator")
    play(lab, daemon, "ann", "expect-mode spectator", "expect-item stick 0 craft")
    daemon.stop()
    assert replay(lab.folder / "run.vxrec")["complete"]


def test_a_missing_mods_stacks_are_kept_and_can_be_moved(lab):
    mod = write_example(lab)
    write_mod(lab, "gift", {"main.js": """import { on } from "voxeld";
        const pick = {item: "smith:iron_pick", wear: 7, data: [1]};
        on("join", e => console.log("holding", e.player.heldSlot()));
        on("chat", e => e.player.inventory().add(pick));"""})
    daemon = lab.daemon()
    play(lab, daemon, "ann", "say hello", "expect-item iron_pick 1", "hold 5")
    daemon.stop()
    mod.rename(lab.folder / "away")
    daemon = lab.daemon()
    assert "its mod is missing" in daemon.ctl("inventory", "ann")
    assert "there is no item" in daemon.ctl("give", "ann", "smith:iron_pick", status=1)
    ann = lab.bot(daemon, "ann")
    ann.send("move-item main 0 craft 3")
    ann.wait_event("accepted")
    assert "holding 5" in daemon.log
    (lab.folder / "away").rename(mod)
    daemon.ctl("reload-mod", "smith")
    daemon.ctl("give", "ann", "planks")
    ann.send("expect-item planks 1", "craft stick", "expect-item iron_pick 1 craft")
    ann.finish()
    assert daemon.json("inventory", "ann")[-1] == {
        "inventory": "craft", "slot": 3, "item": "smith:iron_pick", "count": 1, "wear": 7,
        "data": [1]}


def test_a_mistake_stops_the_check_and_a_reload_changes_nothing(lab):
    mod = write_example(lab)
    daemon = lab.daemon()
    play(lab, daemon, "ann")
    (mod / "recipes.json").write_text(RECIPES.replace('"S": "stick"', '"S": "stik"'))
    checked = run("voxeld", "--user-dir", lab.user_dir, "--check-config", status=2)
    for complaint in (daemon.ctl("reload-mod", "smith", status=1), checked.stderr):
        assert re.search(r"recipes.json:\d+: recipes.iron_pick.key.S: .*nearest is smith:stick",
                         complaint)
    (mod / "recipes.json").write_text(RECIPES)
    (mod / "textures/iron.png").unlink()
    assert "item smith:iron: texture" in daemon.ctl("reload-mod", "smith", status=1)
    assert daemon.json("give", "ann", "iron") == {"player": "ann", "item": "smith:iron", "count": 1}


def test_a_kill_at_any_moment_keeps_the_total(lab):
    write_shuffler(lab)
    seen = set()
    for visit in range(4):
        daemon = lab.daemon("--set", "server.view_distance=2")
        daemon.ctl("shuffle", "off")
        lab.bot(daemon, "ann").wait_event("ready")
        if visit == 0:
            daemon.ctl("spawn", "store:crate", 2, 0, 2)
            daemon.ctl("give", "ann", "stone", 90)
        wait_until(lambda: daemon.ctl("elsewhere") != "unloaded", "the crate")
        elsewhere = int(daemon.ctl("elsewhere"))
        assert carried(daemon, "ann")["base:stone"] + elsewhere == 90
        seen.add(elsewhere)
        daemon.ctl("shuffle", "on")
        daemon.ctl("save")
        daemon.wait_steps(10 + visit)
        daemon.kill()
    assert len(seen) > 1


def test_a_destroyed_actor_drops_its_items_and_undo_does_not_double_them(lab):
    write_shuffler(lab)
    daemon = lab.daemon("--set", "players.mode=survival")
    ann = lab.bot(daemon, "ann")
    ann.wait_event("ready")
    x, y, z = daemon.players()["ann"]["position"]
    crate = daemon.json("spawn", "store:crate", x, y + 0.5, z)["id"]
    daemon.ctl("stock")
    daemon.ctl("destroy", crate)
    wait_until(lambda: daemon.ctl("count", "base:item") != "0" or carried(daemon, "ann"), "a drop")
    daemon.ctl("undo")
    assert daemon.ctl("elsewhere") == "0"
    assert "are lost" not in daemon.log


def test_gifts_to_a_player_who_comes_and_goes_all_arrive(lab, daemon):
    play(lab, daemon, "ann")
    given = 0
    for _ in range(4):
        bot = lab.bot(daemon, "ann")
        bot.process.stdin.close()
        bot.process.stdin = None
        while bot.running and given < 3000:
            given += json.loads(daemon.ctl("--json", "give", "ann", "stone"))["count"]
        bot.wait()
    assert carried(daemon, "ann")["base:stone"] == given
    assert daemon.json("take-all", "ann")["count"] == given
    assert daemon.ctl("inventory", "ann") == "ann has nothing"
