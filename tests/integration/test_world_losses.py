"""Nothing is lost or doubled between worlds, at a crash or while a mod is away."""

import shutil

import pytest

from test_mods import write_mod
from together import awaited, evaluate, start
from together import write_mod as write_script
from worlds import tool

CHEST = {"texture": "base:planks", "usable": True, "inventories": {"main": 9}}
AT = [2, 0, 2]
# In every step it moves a gem between Ann and the chest of her world, and she keeps travelling.
SHUTTLE = """
let trips = 0, busy = false;
globalThis.shuttle = () => on("step", () => {
  const ann = players.find("ann"), chest = ann?.world.inventory([2, 0, 2]);
  if (!chest) return;
  const own = ann.inventory(), [from, to] = ann.world.name === "main" ? [own, chest] : [chest, own];
  if (from.take("store:gem", 1)) to.add({ item: "store:gem", count: 1 });
  if (busy) return;
  busy = true;
  ann.travel(ann.world.name === "main" ? "far" : "main").then(() => {
    busy = false;
    console.log(`trip ${++trips}`);
  });
});
"""


def install(lab):
    write_script(lab, "store", SHUTTLE)
    write_mod(lab, "store", {"voxels.json": {"blocks": {"chest": CHEST}},
                             "items.json": {"items": {"gem": {}}},
                             "classes/urn.json": {"components": {"body": {}, "health": {}}}})


def furnish(daemon, world, gems):
    daemon.ctl("--world", world, "setblock", *AT, "store:chest")
    awaited(daemon, "store", f"""
        const there = voxeld.worlds.get("{world}"), hold = await there.hold([0, 0, 0], [9, 9, 9]);
        there.inventory({AT}).add({{ item: "gem", count: {gems} }});
        hold.release();""")


def chest(daemon, world):
    return daemon.json("--world", world, "block-data", *AT)


def gems_in(daemon, world):
    return awaited(daemon, "store", f"""
        const there = voxeld.worlds.get("{world}");
        await there.hold([0, 0, 0], [9, 9, 9]);
        return there.inventory({AT}).count("gem");""")


@pytest.mark.parametrize("group, trips", [("main", 3), ("own", 4)])
def test_items_are_in_a_chest_or_with_the_traveller_after_a_kill(lab, group, trips):
    install(lab)
    daemon = start(lab, "--set", "storage.commit_ms=16")
    daemon.ctl("world", "create", "far", "flat")
    daemon.ctl("world", "set", "far", "group", group)
    furnish(daemon, "main", 1)
    furnish(daemon, "far", 400)
    lab.bot(daemon, "ann").wait_event("ready")
    daemon.ctl("give", "ann", "store:gem", 99)
    evaluate(daemon, "store", "void shuttle()")
    daemon.wait_log(f"trip {trips}")
    daemon.kill()

    daemon = start(lab)
    stored = [gems_in(daemon, world) for world in ("main", "far")]
    carried = [slot["count"] for world in {"far", "far" if group == "main" else "main"}
               for slot in daemon.json("--world", world, "inventory", "ann")]
    assert sum(stored + carried) == 500 and stored[0] > 1 and stored[1] < 400


def test_a_removed_mod_loses_nothing_in_worlds_that_are_unloaded_visited_or_copied(lab):
    install(lab)
    daemon = start(lab)
    for world in ("idle", "busy"):
        daemon.ctl("world", "create", world, "flat")
        furnish(daemon, world, 7)
        daemon.ctl("--world", world, "spawn", "store:urn", 5, 0, 5, "health.health=3")
    daemon.ctl("world", "set", "busy", "group", "own")
    lab.bot(daemon, "ann").finish()
    daemon.ctl("--world", "busy", "give", "ann", "store:gem", 5)
    before = chest(daemon, "idle")
    daemon.stop()

    shutil.rmtree(lab.user_dir / "mods" / "store")
    write_mod(lab, "other", {"mod.conf": "", "voxels.json": {"blocks": {"crate": CHEST}}})
    daemon = start(lab)
    lab.bot(daemon, "ann").wait_event("ready")
    daemon.ctl("world", "send", "ann", "busy")
    daemon.ctl("--world", "busy", "setblock", 3, 0, 2, "other:crate")
    daemon.ctl("world", "copy", "busy", "copy")
    daemon.ctl("world", "export", "idle", lab.folder / "idle.world")
    daemon.ctl("world", "import", lab.folder / "idle.world", "guest")
    daemon.ctl("world", "send", "ann", "main")
    daemon.stop()

    install(lab)
    daemon = start(lab)
    for world in ("idle", "busy", "copy", "guest"):
        assert chest(daemon, world) == before
        urn, = daemon.json("--world", world, "actors", "store:urn")
        urn = daemon.json("--world", world, "inspect", urn["id"])
        assert urn["components"]["base:health"]["health"] == 3
    assert [(slot["item"], slot["count"])
            for slot in daemon.json("--world", "busy", "inventory", "ann")] == [("store:gem", 5)]
    daemon.stop()
    tool(lab.user_dir, "check")
