"""Makes the samples that are missing, each in KIND/VERSION. Every later build must open them.

A sample is never made again: when a format changes, raise its number here and keep the old folder.
Run `tools/dev test server_visit` first, and then this with /usr/bin/python3. The keys are made for
these samples, and guard nothing.

Two kinds are made elsewhere: a recording by `tools/dev soak replay --bots 3 --seconds 3 --sample
FILE`, and the list of interfaces by tests/integration/interfaces.py.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import zstandard

SAMPLES = Path(__file__).resolve().parent
BUILD = SAMPLES.parents[1] / "build" / "asan"
os.environ.setdefault("VX_BIN", str(BUILD / "bin"))
sys.path.append(str(SAMPLES.parent / "integration"))
from harness import Lab, run  # noqa: E402
from worlds import database  # noqa: E402

VERSIONS = {"keys": 1, "world": 2, "backup": 3, "export": 1, "level": 1, "cache": 1,
            "visit": 1}
BOX = "998 1000 998 1003 1002 1003"
MAKING = ["fill 998 1000 998 1003 1000 1003 base:brick", "setblock 1000 1001 1000 relic:amber 7",
          "spawn relic:urn 1001.5 1001 1002.25 health.health=3",
          "set ann health.health 11", "role create gardener builder", "role grant gardener watch",
          "role revoke gardener edit", "role assign ann gardener", "ban 203.0.113.0/24 spam",
          "mute mallory", "allow ann a friend", "area create plot 50 0 50 60 9 60",
          "area trust plot ann"]
QUESTIONS = [f"hash {BOX}", "getblock 1000 1001 1000", "history 1000 1001 1000", "actors relic:urn",
             "role show gardener", "bans", "mutes", "allowed", "area list", "audit 36500d",
             "recall"]
SHELF = {"format": 1, "origin": [2, 3, 4], "blocks": {
    "size": [1, 1, 1], "palette": [{"id": "relic:amber"}], "layers": [["0"]],
    "contents": [{"at": [0, 0, 0], "data": {"relic": {"age": 7}},
                  "texts": {"+x": {"text": "old"}},
                  "inventories": {"main": [{"slot": 0, "item": "base:brick", "count": 5}]}}]}}
ANNEX_QUESTIONS = ["--world annex hash -16 -16 -16 15 15 15", "--world annex block-data 2 3 4"]


def ask(daemon, lines):
    """Each line with its answer, without the lists that later releases will add to."""
    answers = {line: daemon.json(*line.split()) for line in lines}
    for answer in answers.values():
        for each in answer if isinstance(answer, list) else [answer]:
            each.pop("permissions", None)
            each.pop("loaded", None)
    return answers


def write_expected(folder, content):
    (folder / "expected.json").write_text(json.dumps(content) + "\n")


def furnish_annex(lab, daemon):
    """A second world, in which ann has left her belongings. Both worlds get the shelf."""
    shelf = lab.folder / "shelf.json"
    shelf.write_text(json.dumps(SHELF))
    for line in ("world create annex base:flat 7", "world set annex group annex",
                 f"--world annex level load {shelf}", f"level load {shelf} 998 1002 998",
                 "--world annex spawn relic:urn 5.5 0 5.5",
                 "--world annex area create yard 50 0 50 60 9 60 ann", "world send ann annex",
                 "give ann base:planks 9", "world send ann main"):
        daemon.ctl(*line.split())


def settle(lab, daemon):
    """Fills every table. Returns where ann built, and questions about what was done."""
    bot = lab.bot(daemon, "ann")
    bot.send("status")
    status = bot.wait_event("status")
    at = [math.floor(p) + 3 * up for p, up in zip(status["position"], status["up"])]
    spot = " ".join(map(str, at))
    bot.send(f"place {spot} relic:amber", "say kept for good", "wait-saved", "wait 600000")
    bot.wait_event("saved")
    bot.wait_event("hud")
    for line in MAKING:
        daemon.ctl(*line.split())
    furnish_annex(lab, daemon)
    around = " ".join(str(n + reach) for reach in (-20, 20) for n in at)
    return spot, QUESTIONS + ANNEX_QUESTIONS + [f"hash {around}", f"history {spot}"]


def keep_cache(lab, daemon, spot, folder):
    user_dir = lab.folder / "bot-ann"
    script = lab.folder / "script"
    script.write_text(f"wait-content\nexpect-block {spot} relic:amber\nwait 1000\n")
    run("voxel-bot", "--server", daemon.address, "--name", "ann", "--user-dir", user_dir, "--cache",
        "--content", "--script", script, "--timeout", 90)
    shutil.copytree(user_dir / "cache", folder / "cache")
    # The base game's files would only make it large.
    for path in (SAMPLES.parents[1] / "config" / "game" / "base").rglob("*.*"):
        for cached in (folder / "cache" / "content").iterdir():
            if cached.read_bytes() == path.read_bytes() and path.name != "glass.png":
                cached.unlink()
    shutil.copy(user_dir / "known_servers", folder)
    write_expected(folder, {"server": daemon.address, "amber": spot})


def make_all(lab, made):
    earlier_keys = SAMPLES / "keys" / "1"
    if earlier_keys.exists():
        for name, folder in (("server.key", lab.user_dir), ("bot.key", lab.folder / "bot-ann")):
            folder.mkdir()
            shutil.copy(earlier_keys / name, folder)
    daemon = lab.daemon("--mods-dir", SAMPLES / "mods", "--set", "server.view_distance=2",
                        terrain="base:planetoids")
    spot, questions = settle(lab, daemon)
    shutil.copy(lab.user_dir / "server.key", made["keys"])
    shutil.copy(lab.folder / "bot-ann" / "bot.key", made["keys"])
    write_expected(made["keys"], {"server": daemon.json("status")["key"],
                                  "ann": daemon.players()["ann"]["key"]})

    daemon.ctl("level", "save", made["level"] / "level.json", *BOX.split())
    write_expected(made["level"], ask(daemon, QUESTIONS[:2]))
    answers = ask(daemon, questions)
    daemon.ctl("backup", made["backup"] / "world.backup")
    write_expected(made["backup"], answers)
    daemon.ctl("world", "export", "annex", made["export"] / "annex.world")
    write_expected(made["export"], ask(daemon, ANNEX_QUESTIONS))
    keep_cache(lab, daemon, spot, made["cache"])

    # The kill leaves this edit in the journal alone.
    daemon.ctl("setblock", 1000, 1040, 1000, "base:lamp")
    write_expected(made["world"], answers | ask(daemon, ["getblock 1000 1040 1000"]))
    daemon.kill()
    (made["world"] / "data.mdb.zst").write_bytes(
        zstandard.compress(database(lab.user_dir).read_bytes(), 19))
    for name in ("format", "spare"):
        shutil.copy(lab.user_dir / "world" / name, made["world"])


def main():
    missing = {kind: SAMPLES / kind / str(version) for kind, version in VERSIONS.items()
               if not (SAMPLES / kind / str(version)).exists()}
    with tempfile.TemporaryDirectory() as scratch:
        made = {kind: Path(tempfile.mkdtemp(dir=scratch)) for kind in VERSIONS}
        lab = Lab(Path(scratch))
        try:
            make_all(lab, made)
        finally:
            lab.close()
        for kind, folder in missing.items():
            if kind == "visit":  # it is made on the first backup, so it comes last
                subprocess.run([BUILD / "tests" / "server_visit"], check=True,
                               env=os.environ | {"VX_KEEP_VISIT": str(made[kind] / "visit")})
            shutil.copytree(made[kind], folder)
            print("made", folder)


if __name__ == "__main__":
    main()
