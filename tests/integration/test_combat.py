"""The examples of the pages on combat, creatures and riding, on planetoids and in a replay."""

import math
import re

from harness import ROOT
from recordings import replay
from test_mods import write_mod

TOUR = """
import { level, on, players, registerCommand, world } from "voxeld";
import "./examples.js";

on("damage", ({ cause }) => console.log(`damage by ${cause}`));
on("respawn", ({ player }) => console.log(`${player.name} is back`));
on("impact", () => console.log("an impact"));
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

registerCommand("aim", { run(player) { player.look = world.field(player.eye); } });

// From the ground some way off, in each of four directions at once.
registerCommand("tour", { async run() {
  const [player] = players.all(), from = player.position;
  const arrivals = [[14, 0], [-14, 0], [0, 14], [0, -14]].map(async ([x, z]) => {
    const scout = level.spawn("base:walker", [from.x + x, from.y + 4, from.z + z],
                              { components: { controller: { ai: false } } });
    while (!scout.grounded) await sleep(50);
    return scout.goTo(player, { speed: 5 });
  });
  console.log(`arrived: ${await Promise.all(arrivals)}`);
} });
"""


def example_mod(lab):
    pages = [(ROOT / "docs/modding" / name).read_text()
             for name in ("combat.md", "creatures.md", "actors.md")]
    examples = [code for page in pages for code in re.findall(r"```js\n(.*?)```", page, re.S)]
    files = {f"example{number}.js": code for number, code in enumerate(examples)}
    imports = "".join(f'import "./{name}";' for name in files)
    write_mod(lab, "farm", {"mod.conf": "version = 1\n", "main.js": TOUR, "examples.js": imports,
                            **files})


def test_the_examples_work_on_a_planetoid_and_replay_exactly(lab):
    example_mod(lab)
    recording = lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording, "--set", "server.view_distance=3",
                        terrain="base:planetoids")
    ann = lab.bot(daemon, "ann")
    ann.send("walk 0 0 1 6", "command bed", "command aim", "command throw", "say thrown")
    daemon.wait_log("thrown")
    home = daemon.players()["ann"]["position"]

    daemon.ctl("tour")
    assert daemon.wait_log(r"arrived: \S+")[0] == "arrived: true,true,true,true"
    daemon.wait_log("an impact")

    wolf = daemon.json("spawn", "farm:wolf", home[0] + 4, home[1] + 2, home[2])["id"]
    daemon.wait_log("damage by attack")
    daemon.ctl("destroy", wolf)
    daemon.ctl("hurt", "ann", 100)
    daemon.wait_log("ann is back")
    assert math.dist(daemon.players()["ann"]["position"], home) < 3

    horse = daemon.json("spawn", "farm:horse", home[0] + 2, home[1] + 2, home[2])["id"]
    daemon.wait_for(lambda: daemon.json("inspect", horse)["grounded"], "the horse to land")
    ann.send(f"use {horse}", f"expect-property self base:rider.carrier {horse}",
             "wander 30", "say rode")
    daemon.wait_log("rode")
    daemon.stop()
    assert "Error" not in daemon.log
    assert replay(recording, "--cores", 1)["complete"]
