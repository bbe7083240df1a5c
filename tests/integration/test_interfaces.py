"""What a release offered, every later one offers."""

import re

from harness import ROOT, run
from interfaces import names

SAMPLES = ROOT / "tests" / "samples" / "interfaces"
RELEASED = {name for file in SAMPLES.glob("*/names.txt") for name in file.read_text().splitlines()}
FIRST = set((SAMPLES / "1" / "names.txt").read_text().splitlines())


def first_words(kind, lines):
    return {line.split()[1] for line in lines if line.startswith(f"{kind} ")}


def test_no_released_name_is_gone_and_none_is_taken_from_mods(daemon):
    today = names(daemon)
    assert RELEASED - today == set()
    source = (ROOT / "server/command/registry.c").read_text()
    reserved = re.findall(r'"(.*?)"', re.findall(r"reserved\[\] = {(.*?)}", source, re.S)[0])
    assert set(reserved) == first_words("command", FIRST) | {"server"}
    # Only the first release's permissions are stored under names that a mod could have chosen.
    added = first_words("permission", today) - first_words("permission", FIRST)
    assert [name for name in added if not name.startswith("server.")] == []


def test_every_built_in_command_is_there_as_server_name(lab):
    daemon = lab.daemon()
    listed = daemon.json("help")
    assert daemon.json("help", "server") == listed
    for row in listed:
        assert daemon.json("help", "server", *row["name"].split()) == row
    assert "no command was given" in daemon.ctl("server", status=2)
    assert 'nearest is "server status"' in daemon.ctl("server", "stats", status=2)

    daemon.ctl("SERVER", "setblock", 1, 5, 1, "base:stone")
    level, backup = lab.folder / "box.json", lab.folder / "live.vxb"
    daemon.ctl("server", "level", "save", level, 1, 5, 1, 1, 5, 1)
    daemon.ctl("server", "level", "load", level, 2, 5, 2)
    assert daemon.ctl("server", "getblock", 2, 5, 2) == "base:stone"
    assert daemon.json("server", "backup", backup)["bytes"] == backup.stat().st_size

    bot = lab.bot(daemon, "ada")
    bot.send("command server whoami\nexpect-chat has the role player\ntry command server save\n"
             "expect-refusal permission\nsay /server whoami\nexpect-chat has the role player\n"
             "say done")
    daemon.wait_log("ada.* done")

    daemon.ctl("server", "stop")
    assert daemon.process.wait() == 0
    run("voxelctl", "--user-dir", lab.user_dir, "server", "backup", lab.folder / "stopped.vxb")
    assert (lab.folder / "stopped.vxb").stat().st_size
