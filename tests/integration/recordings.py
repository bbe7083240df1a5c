"""A run in which as much as possible depends on timing, to be recorded and replayed."""

import json

from harness import run

MOD = """
import { decorate, on, registerCommand, storage } from "voxeld";
const add = (key, n) => storage.set(key, (storage.get(key) ?? 0) + n);
on("placed", ({ player }) => {
  player.storage.set("luck", Math.sin(Math.random() * Date.now()));
  add("placed", STEP);
});
on("chat", ({ text }) => add("said", text.length));
setInterval(() => add("wander", Math.pow(1.1, Math.random())), 250);
decorate(chunk => {
  if (Math.random() < 0.05) chunk.setBlock(1, 1, 1, "base:glass");
});
// Where these two are stopped shows in what they have stored.
registerCommand("spin", { run() {
  for (let i = 0; ; i++) if (i % 9999 == 0) storage.set("spun", i);
} });
registerCommand("hoard", { run() {
  for (const all = []; ; all.push("x".repeat(20000) + all.length, new Array(9000).fill(0)))
    storage.set("hoarded", all.length);
} });
"""

SETTINGS = ["--set", "spawner.enabled=true", "--set", "server.degrade=true",
            "--set", "server.view_distance=3", "--set", "server.cores=3",
            "--set", "scripts.memory_mib=2", "--set", "scripts.max_failures=1000"]


def write_mod(lab, step):
    mod = lab.user_dir / "mods" / "luck"
    mod.mkdir(parents=True, exist_ok=True)
    (mod / "mod.conf").write_text("name = luck\nversion = 1.0\n")
    (mod / "main.js").write_text(f"const STEP = {step};{MOD}")


def record_a_busy_run(lab, recording, *options, bots=4, seconds=3):
    """Returns the daemon, which still runs, and a box of blocks that it has changed."""
    write_mod(lab, 1)
    daemon = lab.daemon(*SETTINGS, *options, "--record", recording,
                        terrain="base:planetoids", seed=None)
    ann = lab.bot(daemon, "ann")
    ann.send("say hello there", "wander 60", "wait 600000")
    ann.wait_event("chat")
    x, y, z = (round(metres) for metres in daemon.players()["ann"]["position"])
    box = (x - 12, y - 12, z - 12, x + 12, y + 12, z + 12)

    def build():
        run("voxel-bot", "--server", daemon.address, "--user-dir", lab.folder / "swarm",
            "--count", bots, "--scenario", "build", "--seconds", seconds / 2, status=None)

    build()
    daemon.ctl("spin", status=1)
    daemon.ctl("hoard", status=1)
    write_mod(lab, 1000)
    daemon.ctl("reload-mod", "luck")
    lab.user_dir.joinpath("server.conf").write_text("[server]\nallow_list = true\n")
    daemon.ctl("reload")
    guest = lab.bot(daemon, "bob", "--invite", daemon.json("invite")["code"])
    guest.wait_event("ready")
    lab.user_dir.joinpath("server.conf").write_text("[spawner]\nmax_per_player = 30\n")
    daemon.ctl("reload")
    daemon.ctl("spawn", "base:walker", x, y, z)
    daemon.ctl("fill", x + 5, y + 5, z + 5, x + 8, y + 8, z + 8, "base:brick")
    daemon.ctl("level", "save", lab.folder / "level.json", x + 4, y + 4, z + 4, x + 9, y + 9, z + 9)
    daemon.ctl("level", "load", lab.folder / "level.json", x - 10, y + 4, z + 4)
    (lab.folder / "level.json").unlink()
    daemon.ctl("backup", lab.folder / "backup")
    build()
    daemon.ctl("kick", "bob")
    return daemon, box


def replay(recording, *options, status=0):
    return json.loads(run("voxel-world", "--json", "replay", recording, *options,
                          status=status).stdout)
