"""A bad evening, looked after without stopping the server."""

import json
import stat

from harness import Process, run

WALL = [(3, y, z) for y in range(2) for z in range(-1, 2)]
BOX = (3, 0, -1, 3, 1, 1)


def test_a_wreck_is_banned_rolled_back_and_backed_up_while_others_play(lab):
    daemon = lab.daemon("--set", "server.view_distance=3")
    assert stat.S_IMODE((lab.user_dir / "control.sock").stat().st_mode) == 0o660
    ada = lab.bot(daemon, "ada")
    ada.send(*(f"place {x} {y} {z} brick" for x, y, z in WALL), "wait-saved", "say built")
    ada.wait_event("chat", text="built")
    built = daemon.ctl("hash", *BOX)
    daemon.ctl("role", "assign", "ada", "moderator")

    vandal = lab.bot(daemon, "vandal")
    vandal.send(*(f"remove {x} {y} {z}" for x, y, z in WALL), "place 3 0 0 dirt", "say gone")
    ada.wait_event("chat", text="gone")
    assert daemon.ctl("hash", *BOX) != built
    assert [change["who"] for change in daemon.json("history", 3, 1, 0)] == ["vandal", "ada"]
    ada.send("say /ban vandal 7d wrecking", "say /rollback vandal 1h")
    vandal.wait_log("you are banned until .*: wrecking")
    ada.wait_event("chat", text=f"restored {len(WALL)} blocks")
    assert daemon.ctl("hash", *BOX) == built

    daemon.ctl("area", "create", "wall", *BOX, "ada")
    crowd = lab.start(Process, "voxel-bot", "--server", daemon.address, "--count", 12, "--scenario",
                      "build", "--seconds", 4, "--json", "--user-dir", lab.folder / "crowd")
    daemon.wait_for(lambda: len(daemon.players()) == 13, "the crowd")
    (lab.user_dir / "server.conf").write_text("server.motd = Under new management\n")
    assert daemon.json("reload")["changed"] == ["server.motd"]
    backups = 0
    while crowd.running or not backups:
        daemon.ctl("backup", lab.folder / "evening.backup")
        backups += 1
    crowd.wait()
    report = json.loads(crowd.output)
    assert report["connected"] == 12 and report["edits_accepted"] > 0
    ada.finish()

    elsewhere = lab.folder / "elsewhere"
    run("voxel-world", "--user-dir", elsewhere, "restore", lab.folder / "evening.backup")
    copy = lab.daemon(user_dir=elsewhere)
    assert copy.ctl("hash", *BOX) == built
    assert copy.json("status")["key"] == daemon.json("status")["key"]
    assert "ada: rollback vandal 1h (done)" in copy.ctl("audit")
    lab.bot(copy, "vandal").wait_log("you are banned")


def test_a_bot_comes_in_by_invite(lab):
    daemon = lab.daemon("--set", "server.allow_list=true")
    lab.bot(daemon, "cy").wait_log("allow list")
    lab.bot(daemon, "cy", "--invite", daemon.ctl("invite").upper()).finish()
    lab.bot(daemon, "cy").finish()
