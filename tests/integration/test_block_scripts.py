"""Blocks that hold and do things, with the real daemon: bots, level files, crashes and damage."""

import json
import re
import struct

from harness import ROOT
from test_damage import damage_record
from together import awaited, check_replay, evaluate, start, write_mod
from worlds import tool, tool_json

VOXELS = json.dumps({"blocks": {
    "chest": {"usable": True, "inventories": {"main": 27}}, "seed": {}, "corn": {}}})
SOURCE = """
const { registerBlock, world } = voxeld;
const A = [3, 0, 0];
const hold = () => world.hold([0, -1, 0], [15, 15, 15]);
function furnish() {
  world.setBlock(A, "chest");
  world.setData(A, { owner: "~ann", when: new Date(5), ratio: 0.1 });
  world.setText(A, 1, "Grüße\\nfrom Ann", { colour: "#f80" });
  world.startTimer(A, 600);
  world.inventory(A).set(4, { item: "base:stone", count: 9, data: { mark: 1 } });
}
"""


def furnished(lab, source="", *arguments):
    write_mod(lab, "demo", SOURCE + source, files={"voxels.json": VOXELS})
    daemon = start(lab, *arguments)
    awaited(daemon, "demo", "await hold(); furnish();")
    return daemon


def contents(daemon, *at):
    """All but the place and the timer, which must be running."""
    found = daemon.json("block-data", *at)
    assert 400 < found.pop("timers")["demo"] <= 600
    del found["position"]
    return found


def test_the_example_of_the_manual_works_for_a_bot(lab):
    page = (ROOT / "docs/modding/block-scripts.md").read_text()
    voxels, script = re.findall(r"```js(?:on)?\n(.*?)```", page, re.S)
    write_mod(lab, "farm", files={"voxels.json": voxels, "main.js": script})
    daemon = start(lab, "--record", lab.folder / "run")
    bot = lab.bot(daemon, "ann", "--timeout", 60)
    bot.send("place 3 0 0 farm:bin", "expect-text 3 0 0 ann", "use-block 3 0 0", "expect-form Bin",
             "try use-block 3 0 0 +x", "expect-refusal turned away",
             "place 3 0 2 stone", "place 3 1 2 farm:sprout", "remove 3 0 2",
             "expect-block 3 1 2 air", "say ready", "expect-item base:dirt 2",
             "move-item main base:dirt bin", "expect-item base:dirt 0", "remove 3 0 0",
             "expect-no-text 3 0 0")
    bot.wait_event("chat", text="ready")
    daemon.ctl("give", "ann", "base:dirt", 2)
    bot.finish()
    assert bot.events("block_text", at=[3, 0, 0], side=2, colour="#ffcc66", text="ann")
    assert daemon.json("actors", "base:item")
    check_replay(daemon, lab.folder / "run")


def test_ticks_and_chains_are_replayed_exactly(lab):
    daemon = furnished(lab, """
        registerBlock("seed", {
          randomSeconds: 0.5,
          random: ({ at }) => world.swapBlock(at, "corn"),
        });
        registerBlock("corn", {
          neighbour: ({ at }) => world.startTimer(at, Math.random() / 10),
          timer({ at }) { world.setData(at, heard.push(at)); world.swapBlock(at, "seed"); },
        });""", "--record", lab.folder / "run")
    daemon.ctl("fill", 5, 2, 5, 20, 3, 12, "demo:seed")
    daemon.wait_for(lambda: evaluate(daemon, "demo", "heard.length") > 100, "timers")
    daemon.ctl("reload-mod", "demo")
    awaited(daemon, "demo", "await hold();")
    daemon.wait_for(lambda: evaluate(daemon, "demo", "heard.length") > 100, "more timers")
    check_replay(daemon, lab.folder / "run")


def test_a_level_carries_what_blocks_hold_and_names_its_mistakes(lab):
    daemon = furnished(lab)
    evaluate(daemon, "demo", 'world.setData([4, -1, 0], [1e20, "\\ud800"])')
    level = lab.folder / "level.json"
    daemon.ctl("level", "save", level, 2, -1, 0, 4, 0, 0)
    before = contents(daemon, 3, 0, 0)
    assert before["inventories"] == {
        "main": [{"slot": 4, "item": "base:stone", "count": 9, "data": {"mark": 1}}]}
    for _ in range(2):
        daemon.ctl("level", "load", level, 8, 4, 8)
        assert contents(daemon, 9, 5, 8) == before
    read = evaluate(daemon, "demo", """[world.getData([9, 5, 8]).when.getTime(),
        world.getData([9, 5, 8]).owner, world.getData([10, 4, 8])]""")
    assert read == [5, "~ann", [1e20, "\ud800"]]

    saved = json.loads(level.read_text())
    twice = [{"item": "stone"}, {"item": "stone", "slot": 0}]
    mistakes: list[tuple[dict, str]] = [
        ({"at": [3, 0, 0]}, "outside the box"), ({"at": [2, 0, 0]}, "the same block"),
        ({"text": {}}, "texts"), ({"texts": {"up": "a"}}, "+x"),
        ({"texts": {"+x": "\a"}}, "control character"), ({"timers": {"demo": -1}}, "timers.demo"),
        ({"data": {"demo": "x" * 16384}}, "the limit is 16384"),
        ({"inventories": {"main": [{"item": "stoen"}]}}, "base:stone"),
        ({"inventories": {"main": twice}}, "slot 0 is taken")]
    for entry, words in mistakes:
        blocks = {**saved["blocks"],
                  "contents": [*saved["blocks"]["contents"], {"at": [0, 0, 0], **entry}]}
        level.write_text(json.dumps({**saved, "blocks": blocks}))
        message = daemon.ctl("level", "load", level, 8, 9, 8, status=1)
        assert "level.json:1: blocks.contents[2]" in message and words in message
    assert daemon.ctl("block-data", 9, 10, 8) == "base:air holds nothing"


def test_a_crash_leaves_chests_the_ground_and_storage_in_step(lab):
    """Each step moves a stone to storage or back, or breaks the chest and picks up what fell."""
    daemon = furnished(lab, """
        const lying = () => level.actors("base:item");
        const total = () => lying().reduce((sum, each) => sum + each.component("base:item").count,
                                           world.inventory(A).count() + (storage.get("n") ?? 0));
        function shuffle() {
          const stored = storage.get("n") ?? 0, luck = Math.random();
          if (luck < 0.1) { world.setBlock(A, "base:air"); world.setBlock(A, "chest"); }
          else if (luck < 0.5 && world.inventory(A).take("base:stone"))
            storage.set("n", stored + 1);
          else if (stored && world.inventory(A).add("base:stone")) storage.set("n", stored - 1);
          else if (lying().length) {
            storage.set("n", stored + lying()[0].component("base:item").count);
            lying()[0].destroy();
          }
        }""")
    daemon.ctl("save")
    for _ in range(4):
        evaluate(daemon, "demo", "setInterval(shuffle, 16)")
        daemon.wait_steps(25)
        daemon.kill()
        daemon = start(lab)
        assert awaited(daemon, "demo", """await world.hold([-16, -16, -16], [15, 15, 15]);
            await new Promise((next) => setTimeout(next, 32)); return total();""") == 9


def test_backup_check_and_repair_know_the_table(lab):
    daemon = furnished(lab)
    before = contents(daemon, 3, 0, 0)
    daemon.ctl("backup", lab.folder / "backup")
    daemon.stop()
    assert tool_json(lab.user_dir, "info")["tables"]["block_data"] == 4
    tool(lab.user_dir, "check")

    damage_record(lab.user_dir, struct.pack(">3I2HB", *[1 << 31] * 3, 0, 3, 4) + b"main")
    name = 'the inventory "main" of block 3 0 0'
    assert name in tool(lab.user_dir, "check", status=1)
    daemon = start(lab)
    outcome = awaited(daemon, "demo", "await hold(); world.inventory(A);")
    assert outcome == f"threw {name} is damaged"
    assert contents(daemon, 3, 0, 0)["damaged"] == [f"{name} is damaged"]
    daemon.stop()
    assert name in tool(lab.user_dir, "repair")
    daemon = start(lab)
    assert contents(daemon, 3, 0, 0) == {key: before[key] for key in before if key != "inventories"}
    daemon.stop()

    tool(lab.user_dir, "restore", lab.folder / "backup", "--force")
    assert contents(start(lab), 3, 0, 0) == before
