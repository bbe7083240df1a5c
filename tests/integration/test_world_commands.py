"""The commands of worlds and portals, as an operator and players use them."""

import json
import os
import pty
import re
import shlex
import subprocess

from harness import PATIENCE, ROOT, command_line
from recordings import replay
from together import write_mod
from worlds import tool, tool_json

NEAR = ("--set", "server.view_distance=2")
BOX = (-20, -2, -20, 20, 6, 20)
ARENA = {"format": 1, "origin": [100, 0, 100],
         "actors": [{"class": "base:portal", "position": [100.5, 2, 100.5],
                     "components": {"portal": {"world": "main", "size": [1, 2, 1]}}}],
         "blocks": {"size": [8, 1, 8], "layers": [["8*0"] * 8], "palette": [{"id": "base:brick"}]}}


def names(daemon):
    return [world["name"] for world in daemon.json("world", "list")]


def write_arena(lab):
    (lab.user_dir / "mods/duel/levels").mkdir(parents=True)
    write_mod(lab, "duel", files={
        "levels/arena.json": json.dumps(ARENA),
        "levels/bad.json": json.dumps({**ARENA, "actors": [{"class": "x", "position": [0] * 3}]})})


def joined(lab, daemon, name):
    bot = lab.bot(daemon, name)
    bot.wait_event("ready")
    return bot


def test_worlds_are_made_copied_exported_and_brought_back_and_all_of_it_replays(lab):
    recording, file = lab.folder / "run.vxrec", lab.folder / "a.world"
    daemon = lab.daemon(*NEAR, "--record", recording)
    untouched = daemon.ctl("hash", *BOX)
    daemon.ctl("world", "create", "A", "flat")
    daemon.ctl("--world", "a", "fill", -9, 3, -9, 9, 3, 9, "brick")
    daemon.ctl("--world", "a", "portal", "create", 5, 0, 5, 6, 1, 5, "main", "spawn")
    daemon.ctl("world", "set", "a", "mode", "survival")
    built = daemon.ctl("--world", "a", "hash", *BOX)
    assert daemon.ctl("hash", *BOX) == untouched != built

    daemon.ctl("world", "copy", "a", "b")
    daemon.ctl("world", "export", "a", file)
    assert daemon.json("world", "import", file, "c")["mode"] == "survival"
    file.write_bytes(file.read_bytes()[:-20])
    assert "a.world" in daemon.ctl("world", "import", file, "cut", status=1)
    file.unlink()
    for name in "bc":
        assert daemon.ctl("--world", name, "hash", *BOX) == built
        assert [row["place"] for row in daemon.json("--world", name, "portal", "list")] == ["spawn"]

    number = daemon.json("world", "reset", "b", "flat", "random")["set_aside"]
    assert daemon.ctl("--world", "b", "hash", *BOX) == untouched
    assert "replace" in daemon.ctl("world", "restore", number, status=1)
    daemon.ctl("world", "rename", "c", "d")
    daemon.ctl("world", "purge", daemon.json("world", "delete", "d")["set_aside"])
    daemon.ctl("world", "restore", number, "main", "replace")
    assert daemon.ctl("hash", *BOX) == built
    assert [row["name"] for row in daemon.json("world", "deleted")] == ["main"]
    daemon.ctl("world", "purge", "main")
    assert "--world a fill -9" in daemon.ctl("audit")
    daemon.stop()
    assert replay(recording)["complete"]

    daemon = lab.daemon(*NEAR)
    assert names(daemon) == ["main", "a", "b"]
    assert daemon.ctl("hash", *BOX) == built


def test_mistakes_are_named_and_leave_nothing(lab):
    write_arena(lab)
    daemon = lab.daemon(*NEAR)
    daemon.ctl("world", "create", "lobby", "void", 7)
    for line, status, expected in [
            ("world create lobby flat", 1, "there is a world lobby already"),
            ("world create a.b flat", 1, "a world's name has 1 to 32"),
            ("world create x flta", 1, "there is no terrain base:flta"),
            ("world reset lobby flta", 1, "there is no terrain base:flta"),
            ("world delete main", 1, "only reset"),
            ("world rename lobby main", 1, "already"),
            ("--world loby status", 1, "there is no world loby; the nearest is lobby"),
            ("world set lobby colour red", 2, "spawn_radius"),
            ("world set lobby spawn 1 2", 2, "three numbers"),
            ("world purge lobby", 1, "no world lobby is set aside"),
            ("world temporary x duel:none", 1, "duel:none"),
            ("world temporary x duel:bad", 1, "base:x"),
            ("portal create 0 0 0 40 1 1 lobby", 1, "at most 32"),
            ("portal create 0 0 0 1 1 1 lobby 1 2", 2, "X,Y,Z")]:
        assert expected in daemon.ctl(*line.split(), status=status), line
    assert names(daemon) == ["main", "lobby"]
    assert daemon.json("world", "info", "lobby")["seed"] == "7"


def test_players_are_sent_online_or_not_and_follow_a_reset_or_a_deletion(lab):
    daemon = lab.daemon(*NEAR)
    ann = joined(lab, daemon, "ann")
    daemon.ctl("world", "create", "far", "flat")
    daemon.ctl("world", "set", "far", "group", "own")
    daemon.ctl("give", "ann", "brick", 5)
    assert daemon.json("world", "send", "ann", "far", 40.5, 0, 40.5)["position"] == [40.5, 0, 40.5]
    assert daemon.json("inventory", "ann") == []
    daemon.ctl("world", "set", "far", "mode", "survival")
    assert daemon.json("mode", "ann")["mode"] == "survival"
    daemon.ctl("world", "reset", "far")
    assert daemon.players()["ann"]["world"] == "far"
    daemon.ctl("world", "delete", "far")
    assert daemon.json("inventory", "ann")[0]["count"] == 5
    daemon.ctl("world", "reset", "main")
    daemon.ctl("setblock", 2, 0, 2, "stone")
    ann.send("try command world go main", "expect-block 2 0 2 stone")
    ann.finish()
    assert ann.events("command")[0]["error"] == "refused"

    daemon.wait_for(lambda: not daemon.players(), "ann to leave")
    daemon.ctl("world", "create", "next", "flat")
    assert not daemon.json("world", "send", "ann", "next", 9.5, 0, 9.5)["online"]
    daemon.ctl("role", "assign", "ann", "builder")
    daemon.kill()
    daemon = lab.daemon(*NEAR)
    ann = lab.bot(daemon, "ann")
    ann.send("expect-world next", "command setblock ~2 ~ ~ lamp", "command world info",
             "command world go main", "expect-world main")
    ann.finish()
    assert daemon.ctl("--world", "next", "getblock", 11, 0, 9) == "base:lamp"
    assert "seed" not in ann.events("command")[1]["result"]


def test_a_portal_sends_on_only_who_steps_in_and_tells_of_a_failure_once(lab):
    daemon = lab.daemon(*NEAR)
    daemon.ctl("world", "create", "far", "flat")
    portal = daemon.json("portal", "create", 4, 0, -2, 8, 2, 2, "far", 6.5, 0, 0.5)["id"]
    daemon.ctl("--world", "far", "portal", "create", 4, 0, -2, 8, 2, 2, "main")
    assert daemon.ctl("getblock", 8, 2, 2) == "base:portal_glow"
    ann = lab.bot(daemon, "ann")
    ann.send("walk 1 0 0 20", "expect-world far", "say there")
    ann.wait_event("chat", text="there")
    daemon.wait_steps(40)
    assert daemon.players()["ann"]["world"] == "far"
    ann.send("walk 1 0 0 4", "walk -1 0 0 20", "expect-world main", "say back")
    ann.wait_event("chat", text="back")

    daemon.ctl("world", "delete", "far")
    ann.send("walk -1 0 0 6", "walk-to 6.5 0 0.5", "expect-chat far is not there", "say told")
    ann.wait_event("chat", text="told")
    daemon.wait_steps(20)
    assert ann.output.count("You cannot pass") == 1
    daemon.ctl("portal", "delete", portal)
    assert daemon.ctl("getblock", 8, 2, 2) == "base:air"
    assert daemon.json("portal", "list") == []


def test_a_temporary_world_has_its_level_and_is_gone_after_a_crash(lab):
    write_arena(lab)
    daemon = lab.daemon(*NEAR)
    joined(lab, daemon, "ann")
    made = daemon.json("world", "temporary", "match", "duel:arena")
    assert (made["terrain"], made["group"]) == ("base:void", None)
    assert daemon.json("world", "send", "ann", "match")["position"] == [104.5, 1, 104.5]
    assert len(daemon.json("--world", "match", "portal", "list")) == 1
    daemon.kill()
    daemon = lab.daemon(*NEAR)
    assert names(daemon) == ["main"] and daemon.json("world", "deleted") == []
    joined(lab, daemon, "ann")
    assert daemon.players()["ann"]["world"] == "main"


def test_a_purge_leaves_nothing_of_a_world(lab):
    def stored():
        return tool_json(lab.user_dir, "info")["tables"]["world_data"]

    daemon = lab.daemon(*NEAR)
    daemon.ctl("world", "create", "old", "flat")
    daemon.ctl("--world", "old", "fill", 0, 2, 0, 16 * 48 - 1, 2, 16 * 24 - 1, "brick")
    daemon.ctl("world", "temporary", "match", "old")
    daemon.ctl("save")
    assert stored() > 2 * 48 * 24  # more than a step deletes
    daemon.ctl("world", "delete", "match")
    daemon.ctl("world", "purge", daemon.json("world", "delete", "old")["set_aside"])
    daemon.wait_for(lambda: stored() == 0, "the purge")
    daemon.stop()
    tool(lab.user_dir, "check")


def test_a_spectator_can_leave_by_a_portal_and_that_replays(lab):
    recording = lab.folder / "run.vxrec"
    write_arena(lab)
    daemon = lab.daemon(*NEAR, "--record", recording)
    daemon.ctl("world", "temporary", "match", "duel:arena")
    daemon.ctl("world", "set", "match", "mode", "spectator")
    daemon.ctl("portal", "create", 4, 0, -2, 8, 2, 2, "match")
    ann = lab.bot(daemon, "ann")
    ann.send("walk 1 0 0 20", "expect-world match", "expect-mode spectator", "say watching")
    ann.wait_event("chat", text="watching")
    daemon.wait_steps(20)
    daemon.ctl("teleport", "ann", 100.5, 1, 100.5)
    ann.send("expect-world main", "expect-mode creative")
    ann.finish()
    daemon.ctl("world", "delete", "match")
    daemon.wait_steps(20)
    daemon.stop()
    assert replay(recording)["complete"]


def test_the_console_takes_a_world(lab):
    ours, theirs = pty.openpty()
    daemon = subprocess.Popen(
        command_line("voxeld", "--user-dir", lab.user_dir, "--bind", "127.0.0.1", "--port", 0,
                     "--set", "world.terrain=base:flat"),
        stdin=theirs, stdout=subprocess.PIPE, text=True)
    try:
        os.write(ours, b"world create far flat\n--world far setblock 0 5 0 lamp\n"
                       b"--world=far getblock 0 5 0\ngetblock 0 5 0\nstop\n")
        assert "base:lamp\nbase:air\n" in daemon.communicate(timeout=PATIENCE)[0]
        assert daemon.returncode == 0
    finally:
        daemon.kill()
        os.close(ours)
        os.close(theirs)


def test_a_kill_leaves_each_copy_whole_or_absent(lab):
    daemon = lab.daemon(*NEAR)
    box = (0, 2, 0, 16 * 48 - 1, 2, 16 * 24 - 1)  # more chunks than a step copies
    daemon.ctl("fill", *box, "brick")
    whole = daemon.ctl("hash", *box)
    copies = [subprocess.Popen(command_line("voxelctl", "--user-dir", lab.user_dir, "world", "copy",
                                            "main", f"c{i}")) for i in range(12)]
    daemon.wait_log("made the world")
    daemon.kill()
    confirmed = {f"c{i}" for i, copy in enumerate(copies) if copy.wait() == 0}
    daemon = lab.daemon(*NEAR)
    left = set(names(daemon)) - {"main"}
    assert confirmed <= left and len(left) < len(copies)
    for name in left:
        assert daemon.ctl("--world", name, "hash", *box) == whole
    daemon.ctl("world", "copy", "main", "last")
    assert daemon.ctl("--world", "last", "hash", *box) == whole
    daemon.stop()
    tool(lab.user_dir, "check")


def test_the_manual_s_examples(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    daemon = lab.daemon(*NEAR)
    joined(lab, daemon, "ada")
    manual = (ROOT / "docs/operating/worlds.md").read_text()
    for line in re.findall(r"^voxelctl (.*)", manual, re.M):
        daemon.ctl(*shlex.split(line, comments=True))
    assert daemon.players()["ada"]["world"] == "lobby"
