"""Kills a daemon while a swarm moves items about, and has the mod market.js count them."""

import json
import random
import shutil
import signal
import time
from pathlib import Path

from harness import SANITIZER_REPORT, Daemon, Lab, Process

COINS_EACH = 150  # as in goods.js
DEEDS = {"chest", "grid", "use", "drop", "pickup", "place", "dig"}
SETTINGS = ("world.terrain=base:flat", "spawner.enabled=false", "server.degrade=false",
            "server.view_distance=2", "server.cores=1", "players.mode=survival",
            "world.dropped_item_minutes=0", "scripts.budget_ms=10000")
FILES = {
    "items.json": {"items": {"coin": {}, "relic": {"stack": 1}}},
    "voxels.json": {"blocks": {"chest": {"usable": True, "inventories": {"main": 9},
                                         "hardness": 0.05}}},
    "settings.json": {"settings": {"players": {"type": "integer", "default": 1}}},
}


def write_mod(user_dir, script):
    mod = user_dir / "mods" / "market"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1\n")
    shutil.copy(Path(__file__).with_name(script), mod / "main.js")
    shutil.copy(Path(__file__).with_name("goods.js"), mod)
    for name, content in FILES.items():
        (mod / name).write_text(json.dumps(content))


class Market:
    """One world, through many lives of its daemon."""

    def __init__(self, folder, seed, bots):
        self.chance = random.Random(seed)
        self.lab = Lab(folder)
        self.bots = bots
        self.done = {}  # how often each of the deeds has happened and been saved
        write_mod(self.lab.user_dir, "market.js")

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for process in self.lab.processes:
            process.close()
            print(f"---- {process.log_path}\n{process.log[-2000:]}")

    def audit(self):
        """Starts the daemon and the bots, which are busy from their arrival. Returns the daemon."""
        settings = (*SETTINGS, f"mod.market.players={self.bots}")
        daemon = self.lab.start(Daemon, self.lab.user_dir, "--seed", 1, "--threads", 1,
                                *(word for each in settings for word in ("--set", each))).ready()
        (self.lab.folder / "bots" / "known_servers").unlink(missing_ok=True)  # each port adds one
        self.lab.start(Process, "voxel-bot", "--server", daemon.address, "--user-dir",
                       self.lab.folder / "bots", "--name", "bot", "--count", self.bots,
                       "--scenario", "items", "--join-rate", 1000, "--seconds", 600,
                       "--timeout", 90, "--seed", self.chance.randrange(1 << 30))
        found = json.loads(daemon.wait_log(r"tally (\{.*\})\n")[1])
        self.done = found.pop("done")
        wanted = {"coins": COINS_EACH * self.bots, "chests": self.bots, "relics": [self.bots] * 2}
        assert found == wanted, f"items came or went: {found}"
        return daemon

    def end_life(self):
        while self.lab.processes:
            process = self.lab.processes[-1]
            process.close()
            assert not SANITIZER_REPORT.search(process.log), process.log
            assert " error" not in process.log.lower(), process.log
            self.lab.processes.pop()

    def live(self, longest=0.2):
        daemon = self.audit()
        time.sleep(self.chance.uniform(0, longest))  # this waits for nothing: it picks the moment
        daemon.signal(signal.SIGKILL)
        daemon.wait(-signal.SIGKILL)
        self.end_life()

    def finish(self):
        self.audit().stop()
        self.end_life()
