"""Takes a world from its creation to a stop with one fault of the disk, and audits what is left."""

import re
import signal

from faulty_disk import FOR_EVER, FaultyDisk, How
from harness import ROOT, Daemon, Lab, run, wait_until
from worlds import tool

# How the disk fails, and for how many calls.
FAULTS = {"passing": (How.REFUSE, 1), "lasting": (How.REFUSE, FOR_EVER),
          "short": (How.CUT_SHORT, 2), "late": (How.FAIL_LATE, 1), "kill": (How.KILL, 1)}
OPTIONS = ["--threads", 2, "--seed", 1, "--set", "world.terrain=base:flat",
           "--set", "spawner.enabled=false", "--set", "server.view_distance=2"]
BANNED = "203.0.113.0/24"
EARLIER_BACKUP = (ROOT / "tests/samples/backup/1/world.backup").read_bytes()


class Trial:
    def __init__(self, library, folder, fault, call):
        self.lab = Lab(folder)
        self.disk = FaultyDisk(library, folder / "disk")
        self.lab.user_dir = self.disk.folder / "server"
        self.backup = self.disk.folder / "world.backup"
        self.backup.write_bytes(EARLIER_BACKUP)
        self.fault, self.call = fault, call
        self.blocks = []  # reported saved
        self.done = set()  # the commands that reported success
        self.key = None

    @property
    def struck(self):
        return self.disk.plan.calls >= self.call

    def is_hopeless(self, daemon):
        return not daemon.running or (self.fault == "lasting" and "cannot save" in daemon.log)

    def command(self, *words):
        result = run("voxelctl", "--user-dir", self.lab.user_dir, *words, status=None,
                     env=self.disk.env)
        assert result.returncode == 0 or self.struck, result.stderr
        if result.returncode == 0:
            self.done.add(words[0])
        return result.returncode == 0

    def build(self, daemon):
        bot = self.lab.bot(daemon, "ann", "--timeout", 90)
        spots = [(-1, 3, 0), (1, 3, 0)]
        for x, y, z in spots:
            bot.send(f"place {x} {y} {z} base:brick", "wait-saved")
        wait_until(lambda: bot.events("saved", request=len(spots)) or not bot.running
                   or self.is_hopeless(daemon), "the edits to be saved")
        assert bot.running or self.is_hopeless(daemon), bot.log
        bot.kill()
        self.blocks += spots[:max((event["request"] for event in bot.events("saved")), default=0)]

    def serve(self):
        how, count = FAULTS[self.fault]
        self.disk.fail(how, self.call, count)
        daemon = self.lab.start(Daemon, self.lab.user_dir, *OPTIONS, env=self.disk.env)
        wait_until(lambda: not daemon.running or "listening on" in daemon.log, "the start")
        if "listening on" in daemon.log:
            self.key = (self.lab.user_dir / "server.key").read_bytes()
            self.build(daemon.ready())
            if self.command("setblock", 40, 3, 0, "base:brick"):
                self.blocks.append((40, 3, 0))
            self.command("ban", BANNED)
            self.command("backup", self.backup)
            self.command("spawn", "base:trigger", 0, 9, 0)
            if not self.command("stop"):
                daemon.signal(signal.SIGTERM)
        status = daemon.wait(status=None)
        if status == 1:
            assert self.fault == "lasting" or not self.key, f"it did not recover:\n{daemon.log}"
            assert re.search("No space left|Input/output error", daemon.log), daemon.log
        elif status:
            assert (self.fault, status) == ("kill", -signal.SIGKILL), daemon.log

    def audit(self):
        user_dir = self.lab.user_dir
        for path in self.disk.folder.rglob("*"):
            unfinished = self.fault == "kill" and re.search(r"\.tmp$|/scratch/", str(path))
            may_be_empty = unfinished or "lock" in path.name or not path.is_file()
            assert may_be_empty or path.stat().st_size, f"{path} is empty"
        if "backup" in self.done or self.backup.read_bytes() != EARLIER_BACKUP:
            tool(user_dir, "check", self.backup)
        result = run("voxel-world", "--user-dir", user_dir, "check", status=None)
        assert result.returncode == 0 or (not self.key and "there is no world" in result.stderr), (
            result.stdout + result.stderr)

        daemon = self.lab.start(Daemon, user_dir, *OPTIONS).ready()
        assert self.key in (None, (user_dir / "server.key").read_bytes())
        for at in self.blocks:
            assert daemon.ctl("getblock", *at) == "base:brick"
        assert "ban" not in self.done or BANNED in daemon.ctl("bans")
        assert "spawn" not in self.done or daemon.json("count", "base:trigger")["count"] == 1
        assert not list((user_dir / "world").glob("*.tmp"))


def survives(library, folder, fault, call):
    """Fails the call of that number. Returns False if the run ends before it has made so many."""
    trial = Trial(library, folder, fault, call)
    try:
        trial.serve()
        trial.audit()
    finally:
        trial.lab.close()
    return trial.struck
