"""Renamed blocks and items with the real daemon: what was stored follows, and nothing is lost."""

import json
import re
import shutil

from harness import ROOT, run
from test_mods import LIFT, check_fails, write_mod
from together import awaited, check_replay, evaluate, start
from together import write_mod as write_script
from worlds import tool

BOX = {"texture": "base:planks", "usable": True, "inventories": {"main": 9}}
ORE = {"texture": "base:brick", "concealed_as": "base:stone",
       "generate": [{"solidity": [0.1, None], "weight": 65535}]}
OLD = {"blocks": {"chest": BOX, "ore": ORE, "fan": {"field": LIFT}, "crate": BOX}}
NEW = {"blocks": {"box": BOX, "vein": ORE, "lift": {"field": LIFT}}}
RENAMES = {"blocks": {"old:chest": "old:trunk", "old:trunk": "box", "old:crate": "box",
                      "old:ore": "vein", "old:fan": "lift"},
           "items": {"old:gem": "jewel"}}
HOLD = "await voxeld.world.hold([0, -1, 0], [15, 15, 15]);"
FURNISH = HOLD + """
const { world } = voxeld, A = [3, 0, 0];
world.setBlock(A, "chest", 7);
world.setData(A, { owner: "ann" });
world.setText(A, 1, "Mine");
world.startTimer(A, 600);
world.inventory(A).set(4, { item: "gem", count: 9, data: { mark: 1 } });
world.setBlock([4, 0, 0], "crate");
const holder = voxeld.level.spawn("keep:holder", [8, 0, 8]);
holder.inventory().set(0, { item: "chest", count: 2 });
"""


def install(lab, name, voxels, item, **files):
    write_script(lab, name, files={"voxels.json": json.dumps(voxels)})
    write_mod(lab, name, {"items.json": {"items": {item: {}}},
                          **{f"{file}.json": content for file, content in files.items()}})


def remove(lab, *names):
    for name in names:
        path = lab.user_dir / "mods" / name
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def block(daemon, *at):
    return daemon.json("getblock", *at)["id"]


def carried(daemon, name):
    return [(slot["item"], slot["count"]) for slot in daemon.json("inventory", name)]


def visit(lab, daemon, name, *steps):
    bot = lab.bot(daemon, name, "--view-distance", 2, "--timeout", 60)
    bot.send(*steps)
    bot.finish()


def draw(lab, name):
    tool(lab.user_dir, "map", lab.folder / name, "--size", 32, "--centre", "0,-30,0", "--depth", 4)
    return (lab.folder / name).read_bytes()


def test_all_that_is_stored_follows_a_renamed_mod_through_kills_and_without_the_declaration(lab):
    install(lab, "old", OLD, "gem")
    write_mod(lab, "keep", {"mod.conf": "",
                            "classes/holder.json": {"components": {"inventory": {}}}})
    daemon = start(lab)
    awaited(daemon, "old", FURNISH)
    daemon.ctl("setblock", 1000, 5, 0, "old:fan")
    field = daemon.json("field", 1000, 7, 0)
    ore = next((x, -30, 0) for x in range(16) if block(daemon, x, -30, 0) == "old:ore")
    visit(lab, daemon, "ann", "place 0 0 3 old:crate", "remove 0 0 3", "place 0 0 3 old:chest")
    daemon.ctl("give", "ann", "old:gem", 5)
    daemon.ctl("give", "ann", "old:crate", 3)
    dropped = daemon.json("spawn", "base:item", 12, 0, 12, "item.item=old:gem")["id"]
    daemon.ctl("level", "save", lab.folder / "chest.json", 3, 0, 0, 4, 0, 0)
    daemon.stop()
    picture = draw(lab, "before.png")
    daemon = start(lab)
    daemon.ctl("setblock", 5, 0, 0, "old:chest")  # only in the journal
    daemon.kill()

    def check(daemon):
        assert daemon.json("getblock", 3, 0, 0)["orientation"] == 7
        assert [block(daemon, x, 0, 0) for x in (3, 4, 5)] == ["new:box"] * 3
        assert block(daemon, *ore) == "new:vein"
        assert daemon.json("field", 1000, 7, 0) == field
        held = daemon.json("block-data", 3, 0, 0)
        assert held["data"] == {"new": {"owner": "ann"}} and list(held["timers"]) == ["new"]
        assert "Mine" in json.dumps(held) and "new:jewel" in json.dumps(held)
        assert carried(daemon, "ann") == [("new:jewel", 5), ("new:box", 3)]
        assert daemon.json("inspect", dropped)["components"]["base:item"]["item"] == "new:jewel"
        assert awaited(daemon, "new", HOLD + 'return voxeld.level.actors("keep:holder")[0]'
                       '.inventory().get(0).item') == "new:box"
        assert [(each["before"], each["after"]) for each in daemon.json("history", 0, 0, 3)] == [
            ("base:air", "new:box"), ("new:box", "base:air"), ("base:air", "new:box")]

    remove(lab, "old")
    install(lab, "new", NEW, "jewel", renames=RENAMES)
    assert draw(lab, "after.png") == picture
    daemon = start(lab)
    check(daemon)
    daemon.ctl("setblock", 6, 0, 0, "stone")  # waits for a commit
    daemon.kill()

    remove(lab, "new/renames.json")
    daemon = start(lab, "--record", lab.folder / "run")
    check(daemon)
    visit(lab, daemon, "ann", "expect-block 3 0 0 new:box", "expect-item new:jewel 5",
          "expect-block {} {} {} base:stone".format(*ore))
    daemon.ctl("level", "load", lab.folder / "chest.json", 3, 5, 0)
    copy = daemon.json("block-data", 3, 5, 0)
    assert copy["id"] == "new:box" and copy["data"] == {"new": {"owner": "ann"}}
    assert daemon.json("rollback", "ann", "1h")["blocks"] == 1
    assert block(daemon, 0, 0, 3) == "base:air"
    check_replay(daemon, lab.folder / "run")
    tool(lab.user_dir, "check")


def test_other_worlds_follow_and_so_do_those_that_are_exported_or_imported(lab):
    def places(daemon, world):
        return [daemon.json("--world", world, "getblock", *at)["id"] for at in ((3, 0, 0), ore)]

    install(lab, "old", OLD, "gem")
    daemon = start(lab)
    daemon.ctl("world", "create", "mine", "base:flat", 1)
    daemon.ctl("--world", "mine", "setblock", 3, 0, 0, "old:chest")
    ore = next((x, -30, 0) for x in range(16)
               if daemon.ctl("--world", "mine", "getblock", x, -30, 0).startswith("old:ore"))
    daemon.ctl("world", "export", "mine", lab.folder / "before.world")
    daemon.stop()

    remove(lab, "old")
    install(lab, "new", NEW, "jewel", renames=RENAMES)
    daemon = start(lab)
    daemon.ctl("world", "export", "mine", lab.folder / "after.world")
    daemon.ctl("world", "import", lab.folder / "before.world", "earlier")
    assert places(daemon, "mine") == places(daemon, "earlier") == ["new:box", "new:vein"]
    daemon.stop()

    remove(lab, "new/renames.json")
    shutil.rmtree(lab.user_dir / "world")  # a server that has never heard of the renames
    daemon = start(lab)
    daemon.ctl("world", "import", lab.folder / "after.world", "guest")
    assert places(daemon, "guest") == ["new:box", "new:vein"]


def test_old_names_still_work_and_merge_with_a_name_that_is_in_use(lab):
    install(lab, "gems", {"blocks": {"ruby": {}, "garnet": {}}}, "shard")
    write_mod(lab, "gems", {"items.json": {"items": {"shard": {}, "chip": {}}}})
    write_script(lab, "user", """
        voxeld.registerBlock("gems:ruby", { placed: () => heard.push("placed") });
        voxeld.registerItem("gems:shard", { use: () => { heard.push("used"); } });""")
    write_mod(lab, "user", {
        "mod.conf": "depends = gems",
        "voxels.json": {"blocks": {"seam": {"concealed_as": "gems:ruby", "drops": ["gems:shard"]}},
                        "changes": {"gems:ruby": {"hardness": 0}}},
        "items.json": {"items": {"gems:shard": {"stack": 7}, "kit": {"places": "gems:ruby"}}},
        "recipes.json": {"recipes": {"r": {"needs": ["gems:shard"], "makes": "gems:ruby"}}}})
    daemon = start(lab)
    daemon.ctl("fill", 0, 5, 0, 3, 5, 0, "gems:ruby")
    daemon.ctl("fill", 4, 5, 0, 5, 5, 0, "gems:garnet")
    visit(lab, daemon, "ann")
    daemon.ctl("give", "ann", "gems:shard", 2)
    daemon.ctl("give", "ann", "gems:chip", 3)
    daemon.stop()

    install(lab, "gems", {"blocks": {"garnet": {}}}, "chip",
            renames={"blocks": {"ruby": "garnet"}, "items": {"shard": "chip"}})
    daemon = start(lab)
    assert daemon.json("replace", 0, 5, 0, 9, 5, 0, "gems:ruby", "stone")["changed"] == 6
    daemon.ctl("give", "ann", "shard", 10)
    assert carried(daemon, "ann") == [("gems:chip", 7), ("gems:chip", 7), ("gems:chip", 1)]
    daemon.ctl("take", "ann", "gems:shard", 1)
    visit(lab, daemon, "ann", "expect-item gems:chip 14", "use-item", "craft gems:garnet",
          "expect-item gems:garnet 1", "place 3 0 0 gems:garnet")
    assert evaluate(daemon, "user", "heard") == ["used", "placed"]
    assert evaluate(daemon, "user", 'voxeld.world.blockType("gems:ruby").id') == "gems:garnet"


def test_a_split_takes_data_only_if_asked_and_a_rename_can_be_turned_round(lab):
    install(lab, "old", {"blocks": {"a": {}, "b": {}}}, "gem")
    daemon = start(lab)
    awaited(daemon, "old", HOLD + """for (const [x, type] of [[3, "a"], [4, "b"]]) {
        voxeld.world.setBlock([x, 0, 0], type); voxeld.world.setData([x, 0, 0], x); }""")
    daemon.stop()
    install(lab, "old", {}, "gem")
    install(lab, "new", {"blocks": {"a": {}, "b": {}}}, "jewel",
            renames={"blocks": {"old:a": "a", "old:b": {"to": "b", "take_data": True}}})
    daemon = start(lab)
    assert [daemon.json("block-data", x, 0, 0)["data"] for x in (3, 4)] == [{"old": 3}, {"new": 4}]
    daemon.ctl("setblock", 5, 0, 0, "old:a")
    daemon.stop()

    remove(lab, "new")
    install(lab, "old", {"blocks": {"a": {}}}, "gem", renames={"blocks": {"new:a": "a"}})
    daemon = start(lab)
    assert "old:a is defined again, so it no longer stands for new:a" in daemon.log
    assert [block(daemon, x, 0, 0) for x in (3, 4, 5)] == ["old:a", "new:b", "old:a"]


def test_a_reload_takes_only_renames_of_names_that_the_server_has_not_met(lab):
    install(lab, "gems", {"blocks": {"ruby": {}}}, "shard")
    daemon = start(lab)
    daemon.ctl("setblock", 3, 0, 0, "gems:ruby")
    for voxels, item, renames, words in [
            ("garnet", "shard", {"blocks": {"ruby": "garnet"}}, "gems:ruby to gems:garnet"),
            ("ruby", "chip", {"items": {"shard": "chip"}}, "gems:shard to gems:chip")]:
        install(lab, "gems", {"blocks": {voxels: {}}}, item, renames=renames)
        assert f"renaming {words} needs a restart" in daemon.ctl("reload-mod", "gems", status=1)
        assert evaluate(daemon, "gems", 'voxeld.world.blockType("ruby").id') == "gems:ruby"
        assert "no block type" in daemon.ctl("setblock", 4, 0, 0, "gems:garnet", status=1)

    install(lab, "gems", {"blocks": {"ruby": {}}}, "shard", renames={"blocks": {"red": "ruby"}})
    daemon.ctl("reload-mod", "gems")
    remove(lab, "gems/renames.json")
    daemon.ctl("reload-mod", "gems")
    daemon.ctl("setblock", 4, 0, 0, "gems:red")
    assert block(daemon, 4, 0, 0) == "gems:ruby"
    install(lab, "gems", {"blocks": {"ruby": {}, "red": {}}}, "shard")
    assert "defining it again needs a restart" in daemon.ctl("reload-mod", "gems", status=1)


def test_mistakes_are_refused_with_file_and_line(lab):
    write_mod(lab, "a", {"mod.conf": "", "renames.json": {"items": {"x:taken": "base:stone"}}})
    write_mod(lab, "b", {"mod.conf": "", "voxels.json": {"blocks": {"ruby": {}}},
                         "items.json": {"items": {"gem": {}}}})
    chain = {f"n{n}": f"n{n + 1}" for n in range(64)} | {"n64": "ruby"}
    for section, entries, words in [
            ("blocks", {"p": "q", "q": "p"}, "form a cycle: b:q leads back to b:p"),
            ("items", {"p": "p"}, "form a cycle"),
            ("blocks", {"ruby": "base:stone"}, "b:ruby is still defined in its mod's voxels.json"),
            ("items", {"gem": "ruby"}, "b:gem is still defined in its mod's items.json"),
            ("blocks", {"air": "ruby", "x:taken": "ruby"}, "a/renames.json:1 already"),
            ("blocks", {"p": "rubby"}, "no loaded mod defines the block b:rubby"),
            ("items", {"p": "c:gem"}, "no loaded mod defines the item c:gem"),
            ("blocks", {"p": "gem"}, "a block can only become a block"),
            ("blocks", {"p": "base:air"}, "to air"),
            ("blocks", {"base:damaged": "ruby"}, "the server's own"),
            ("blocks", {"p": None}, "give the new identifier"),
            ("blocks", chain, "over 64 renames"),
            ("items", {f"n{n}": "gem" for n in range(16384)}, "at most 16384 renames")]:
        write_mod(lab, "b", {"renames.json": f'{{"{section}":\n{json.dumps(entries)}}}'})
        error = check_fails(lab)
        assert "b/renames.json:2" in error and words in error


def test_the_example_of_the_manual_loads_as_an_editor_may_save_it(lab):
    page = (ROOT / "docs/modding/blocks.md").read_text().partition("## Renaming")[2]
    example = re.findall(r"```json\n(.*?)```", page, re.S)[0].replace("\n", "\r\n")
    write_mod(lab, "gems", {"mod.conf": "", "renames.json": example.encode("utf-16"),
                            "voxels.json": {"blocks": {"ruby": {}, "kiln": {}}},
                            "items.json": {"items": {"shard": {}}}})
    run("voxeld", "--user-dir", lab.user_dir, "--check-config")
