"""A broken decorator's missed turns, through a crash and in a replay."""

from recordings import replay

SCRIPT = """import * as vx from "voxeld";
vx.decorate(chunk => {
  %s
  for (const at of chunk.find("base:grass"))
    if (chunk.random() < 0.5) chunk.setBlock(at.x, at.y, at.z, "base:brick");
});"""
BOX = (-32, -16, -32, 31, 15, 31)


def write_mod(user_dir, mistake=""):
    folder = user_dir / "mods/paving"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mod.conf").write_text("version = 1.0\n")
    (folder / "main.js").write_text(SCRIPT % mistake)


def build(daemon):
    daemon.ctl("fill", 0, -1, 0, 20, -1, 3, "air")
    daemon.ctl("fill", 0, -1, 4, 20, -1, 7, "planks")


def test_a_late_turn_gives_the_world_that_a_timely_one_would_have(lab):
    write_mod(lab.folder / "timely")
    timely = lab.daemon(user_dir=lab.folder / "timely")
    build(timely)
    expected = timely.ctl("hash", *BOX)
    timely.stop()

    write_mod(lab.user_dir, "throw new Error('oops');")
    daemon = lab.daemon()
    lab.bot(daemon, "ada")
    daemon.wait_log("mod paving is switched off")
    daemon.ctl("hash", *BOX)
    build(daemon)
    daemon.kill()

    recording = lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording)
    lab.bot(daemon, "ada")
    daemon.wait_for(daemon.players, "ada")
    bare = daemon.ctl("hash", *BOX)
    assert bare != expected
    write_mod(lab.user_dir)
    daemon.ctl("reload-mod", "paving")
    daemon.wait_for(lambda: daemon.ctl("hash", *BOX) == expected, "the late turns")
    daemon.ctl("rollback", "mod:paving", "1h", *BOX)
    assert daemon.ctl("hash", *BOX) == bare
    daemon.stop()
    assert replay(recording)["complete"]
