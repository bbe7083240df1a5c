"""What a world keeps across stops, kills and a failing disk."""

import random
import resource

from harness import run

BOX = (-48, -48, -48, 47, 47, 47)


def test_a_restart_keeps_terrain_edits_and_tick_whatever_the_new_options(lab):
    daemon = lab.daemon(terrain="base:planetoids", seed=5)
    daemon.ctl("setblock", 1, 2, 3, "base:stair", 9)
    before = daemon.ctl("hash", *BOX)
    unexplored = (5000, 0, 0, 5150, 150, 150)
    tick = daemon.json("status")["tick"]
    daemon.ctl("stop")

    again = lab.daemon(terrain=None, seed=6)
    assert again.ctl("hash", *BOX) == before
    assert again.json("status")["tick"] >= tick
    twin = lab.daemon("--threads", 1, terrain="base:planetoids", seed=5, user_dir=lab.folder / "b")
    assert again.ctl("hash", *unexplored) == twin.ctl("hash", *unexplored)
    other = lab.daemon(terrain="base:planetoids", seed=6, user_dir=lab.folder / "c")
    assert again.ctl("hash", *unexplored) != other.ctl("hash", *unexplored)


def test_every_acknowledged_setblock_survives_sigkill(lab):
    chance = random.Random(2)
    expected = {}
    for round_number in range(4):
        daemon = lab.daemon()
        for _ in range(6):
            at = tuple(chance.randrange(-40, 40) for _ in range(3))
            expected[at] = chance.choice(["base:glass", "base:brick", "base:lamp"])
            daemon.ctl("setblock", *at, expected[at])
        if round_number == 1:
            daemon.ctl("save")
        daemon.kill()
    assert "no voxeld is running" in daemon.ctl("status", status=1)
    daemon = lab.daemon()
    assert {at: daemon.ctl("getblock", *at) for at in expected} == expected


def test_a_failing_disk_is_reported_and_pending_edits_commit_when_it_recovers(lab, daemon):
    def limit_files(size):
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    daemon.ctl("save")
    limit_files(8192)  # room for the log, but for none of the database's data pages
    assert "not on the disk yet" in daemon.ctl("setblock", 1, 5, 1, "base:brick", status=1)
    assert "not on the disk yet" in daemon.ctl("save", status=1)
    assert daemon.json("status")["storage"] == "failing"
    limit_files(resource.RLIM_INFINITY)
    daemon.wait_for(lambda: daemon.json("status")["storage"] == "ok", "the disk to recover")
    daemon.ctl("save")
    daemon.kill()
    assert lab.daemon().ctl("getblock", 1, 5, 1) == "base:brick"


def test_a_stop_that_cannot_save_fails(daemon):
    daemon.ctl("save")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (8192, 8192))
    daemon.ctl("setblock", 1, 5, 1, "base:brick", status=1)
    assert daemon.ctl("stop", status=1)
    daemon.wait(1)


def test_an_emptied_database_is_an_error_and_not_a_new_world(lab, daemon):
    daemon.stop()
    database = lab.user_dir / "world" / "data.mdb"
    assert database.stat().st_size
    database.write_bytes(b"")
    failed = run("voxeld", "--user-dir", lab.user_dir, "--bind", "127.0.0.1", "--port", 0, status=1)
    assert "restore" in failed.stderr
    assert database.stat().st_size == 0


def test_blocks_of_a_removed_mod_come_back_with_it(lab):
    mod = lab.user_dir / "mods" / "gems"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("name = gems\nversion = 1.0.0\n")
    (mod / "voxels.json").write_text('{"format": 1, "blocks": {"ruby": {}}}')
    daemon = lab.daemon()
    daemon.ctl("setblock", 1, 5, 1, "gems:ruby", 3)
    daemon.stop()

    mod.rename(lab.folder / "aside")
    daemon = lab.daemon()
    daemon.ctl("setblock", 2, 5, 1, "base:brick")
    daemon.stop()

    (lab.folder / "aside").rename(mod)
    block = lab.daemon().json("getblock", 1, 5, 1)
    assert (block["id"], block["orientation"]) == ("gems:ruby", 3)
