"""Kills a daemon at chosen moments while bots build, and audits its world after each kill."""

import json
import random
import re
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

from harness import SANITIZER_REPORT, Daemon, Lab, Process, run
from worlds import tool

TOTAL = 1000  # of the items in ledger.js
BLOCKS = ["base:brick", "base:glass", "base:stone"]
# One layer above the head, so that no block hides another; it lies in four chunks.
ROOF = [(x, z) for x in range(-3, 4) for z in range(-3, 4)]
SPOTS = {"ann": ROOF[0::2], "bob": ROOF[1::2]}
# The share of each in a long run. A long build outlasts the writing of whole chunks.
MOMENTS = {"creation": 10, "start": 15, "building": 33, "long_building": 2, "save": 10,
           "backup": 15, "stop": 15}


def edit(name, number):
    """A bot's edit of that number, as a spot and a block. Laps place and remove in turn."""
    lap, place = divmod(number, len(SPOTS[name]))
    return SPOTS[name][place], None if lap % 2 else BLOCKS[lap // 2 % len(BLOCKS)]


def step(name, number):
    (x, z), block = edit(name, number)
    return f"place {x} 3 {z} {block}" if block else f"remove {x} 3 {z}"


def roof_after(edits):
    latest = dict(edit(name, number) for name, count in edits.items() for number in range(count))
    return {spot: block for spot, block in latest.items() if block}


class Victim:
    """One world, through many lives of its daemon."""

    def __init__(self, folder, seed):
        self.chance = random.Random(seed)
        self.lab = Lab(folder)
        self.backup = folder / "backups" / "world.backup"
        self.backup.parent.mkdir(parents=True)
        mod = folder / "mods" / "ledger"
        mod.mkdir(parents=True)
        (mod / "mod.conf").write_text("name = ledger\nversion = 1.0\n")
        shutil.copy(Path(__file__).with_name("ledger.js"), mod / "main.js")
        self.arguments = ["--mods-dir", mod.parent, "--seed", 1, "--threads", 2]
        for setting in ("world.terrain=base:flat", "spawner.enabled=false", "server.degrade=false",
                        "server.view_distance=2", "players.edits_per_second=100"):
            self.arguments += ["--set", setting]
        # The seconds over which the kills in each moment are spread. See live().
        self.windows = {"creation": 0.1, "start": 0.1, "building": 0.5, "long_building": 3,
                        "save": 0.1, "backup": 0.15, "stop": 0.04}
        self.counts: Counter[str] = Counter()
        self.lost_spans, self.unreported_spans = [], []  # seconds, for kills while building
        self.kept = dict.fromkeys(SPOTS, 0)  # each bot's edits, as the latest audit found them
        self.saved = dict(self.kept)  # those that must never be lost
        self.bots = {}
        self.killed_building_at = None

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for process in self.lab.processes:
            process.close()
            print(f"---- {process.log_path}\n{process.log[-2000:]}")

    def start(self):
        return self.lab.start(Daemon, self.lab.user_dir, "--set", "server.cores=3", *self.arguments)

    def end_life(self):
        while self.lab.processes:
            process = self.lab.processes.pop()
            process.close()
            assert not SANITIZER_REPORT.search(process.log), process.log
        self.bots = {}

    def audit(self):
        """Starts the daemon and the bots, and compares the world with all that was promised."""
        daemon = self.start().ready()
        self.bots = {name: self.lab.bot(daemon, name, "--timeout", 90) for name in SPOTS}
        for bot in self.bots.values():
            bot.wait_event("ready")
        found = daemon.wait_for(lambda: json.loads(daemon.ctl("tally", *SPOTS)), "the tally")
        self.kept = found["edits"]
        assert all(self.kept[name] >= self.saved[name] for name in SPOTS), (
            f"{self.saved} edits were reported saved, but {self.kept} are there")
        assert {(x, z): block for x, z, block in found["roof"]} == roof_after(self.kept)
        assert (found["total"], found["chests"]) == (TOTAL, 1), f"items came or went: {found}"
        self.saved = dict(self.kept)
        if self.killed_building_at:
            self.lost_spans.append(self.killed_building_at - found["lastKeptMove"] / 1000)
        self.killed_building_at = None
        return daemon

    def build(self):
        daemon = self.audit()
        for name, bot in self.bots.items():
            bot.send(*(step(name, self.kept[name] + i) for i in range(600)), "wait 600000")
        for bot in self.bots.values():
            bot.wait_event("saved")
        self.pause("building")
        return daemon

    def pause(self, moment, least=0):
        """This waits for nothing: it chooses the random moment."""
        time.sleep(least + self.chance.uniform(0, self.windows[moment]))

    def kill(self, daemon, moment, after=0):
        """Returns the time of the kill."""
        self.pause(moment, after)
        daemon.signal(signal.SIGKILL)
        return time.time()

    def note_reports(self):
        for name, bot in self.bots.items():
            assert not bot.events("refused")
            reported = max(event["request"] for event in bot.events("saved"))
            self.saved[name] = self.kept[name] + reported
            self.counts["edits_reported_saved"] += reported

    def check_world(self, may_be_absent=False):
        result = run("voxel-world", "--user-dir", self.lab.user_dir, "check", status=None)
        assert result.returncode == 0 or (may_be_absent and "there is no world" in result.stderr), (
            result.stdout + result.stderr)

    def kill_in_creation(self):
        if self.saved["ann"]:
            self.finish()
        shutil.rmtree(self.lab.user_dir, ignore_errors=True)
        self.backup.unlink(missing_ok=True)
        for name in SPOTS:
            shutil.rmtree(self.lab.folder / f"bot-{name}", ignore_errors=True)
        self.saved = dict.fromkeys(SPOTS, 0)
        return self.kill_in_start("creation")

    def kill_in_start(self, moment="start"):
        daemon = self.start()
        self.kill(daemon, moment)
        daemon.wait(-signal.SIGKILL)
        self.check_world(may_be_absent=not self.saved["ann"])
        return "listening on" not in daemon.log

    def kill_in_building(self, moment="building", after=0):
        daemon = self.build()
        killed_at = self.kill(daemon, moment, after)
        daemon.wait(-signal.SIGKILL)
        self.check_world()
        self.note_reports()
        if not after:  # a long build outruns the limit on a mod's log
            self.killed_building_at = killed_at
            oldest = re.search(rf"edit {self.saved['ann'] + 1} at (\d+)", daemon.log)
            self.unreported_spans.append(killed_at - int(oldest[1]) / 1000 if oldest else 0)
        return True

    def kill_in_long_building(self):
        return self.kill_in_building("long_building", after=4)

    def kill_in_command(self, moment, *words):
        daemon = self.build()
        command = self.lab.start(Process, "voxelctl", "--user-dir", self.lab.user_dir, *words)
        self.kill(daemon, moment)
        daemon.wait(-signal.SIGKILL)
        interrupted = command.wait(status=None) != 0
        self.check_world()
        self.note_reports()
        return interrupted

    def kill_in_save(self):
        return self.kill_in_command("save", "save")

    def kill_in_backup(self):
        def files():
            return {path: path.read_bytes() for path in self.backup.parent.iterdir()}

        before = files()
        interrupted = self.kill_in_command("backup", "backup", self.backup)
        if interrupted:
            assert files() == before
        else:
            assert list(files()) == [self.backup] and files() != before
            tool(self.lab.user_dir, "check", self.backup)
            self.counts["backups_checked"] += 1
        return interrupted

    def kill_in_stop(self):
        daemon = self.build()
        daemon.signal(signal.SIGTERM)
        self.kill(daemon, "stop")
        status = daemon.wait(status=None)
        assert status in (0, -signal.SIGKILL), daemon.log
        self.check_world()
        self.note_reports()
        return status != 0

    def live(self, moment):
        """Runs one life, and says whether the kill fell within that moment.

        A moment's window widens after a hit and narrows after a miss, until one kill in five is
        too late. So the kills reach the moment's very end on any machine.
        """
        hit = getattr(self, f"kill_in_{moment}")()
        if "building" not in moment:
            self.windows[moment] *= 1.04 if hit else 0.85
        self.counts[f"kills_in_{moment}" if hit else "kills_too_late"] += 1
        self.end_life()
        return hit

    def finish(self):
        """Audits the world a last time, and then what its latest backup holds."""
        self.audit().stop()
        self.end_life()
        assert not list(self.lab.user_dir.glob("world/*.tmp"))
        if self.backup.exists():
            tool(self.lab.user_dir, "restore", self.backup, "--force")
            self.saved = dict.fromkeys(SPOTS, 0)
            self.audit().stop()
            self.end_life()
            self.counts["backups_restored"] += 1
