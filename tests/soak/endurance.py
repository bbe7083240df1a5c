"""Bots join, explore, build and leave for half an hour, and the daemon must not grow.

The run has six rounds, of which two are warm-up. After each, everyone leaves for a moment. What the
empty server then has allocated may gain 128 KiB in the median round, and its descriptors and
threads nothing. Anonymous and resident memory keep the load's highest peak so far, so their medians
under load may gain 10% from the middle two rounds to the last two, besides the database's growth.

LMDB never frees the pages that its largest commit needed, so each new largest one looks like a
leak. The run therefore begins with a commit that is larger than any that the bots cause.
"""

import argparse
import json
import random
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

from gauges import MIB, usage
from harness import Daemon, Lab, Process
from test_metrics import port_of, samples as metrics
from test_mods import write_mod

ROUNDS = 6
HEAP_GAIN = 128 << 10
PEAK_GAIN = 0.1
SAMPLE_SECONDS = 2
SCENARIOS = ("explore", "build", "roam", "build")
SWARMS = 12
KILLED_SHARE = 0.2
LARGE_COMMIT = """import { registerCommand, storage } from "voxeld";
const keys = Array.from({ length: 2000 }, (_, i) => `key${i}`);
registerCommand("stock", { run() { keys.forEach(key => storage.set(key, "x".repeat(1500))); } });
registerCommand("unstock", { run() { keys.forEach(key => storage.delete(key)); } });
"""


class Swarm:
    """A group of bots that comes back as soon as it has left."""

    def __init__(self, lab, daemon, number, options):
        self.lab, self.daemon, self.number, self.options = lab, daemon, number, options
        self.scenario = SCENARIOS[number % len(SCENARIOS)]
        self.count = options.bots // SWARMS + (number < options.bots % SWARMS)
        self.random = random.Random(options.seed * SWARMS + number)
        self.visits = self.killed = 0
        self.reports = []
        self.process = self.start()

    def start(self):
        self.visits += 1
        seconds = self.random.uniform(0.5, 1.5) * self.options.visit
        doomed = self.random.random() < KILLED_SHARE
        self.kill_at = time.monotonic() + seconds if doomed else None
        # They return twice and then give way to strangers. Otherwise they would spread out for
        # ever, and need ever more chunks.
        name = f"s{self.number}g{(self.visits + self.number) // 3}"
        return Process(
            self.lab.folder / f"swarm-{self.number}", "voxel-bot", "--server", self.daemon.address,
            "--user-dir", self.lab.folder / f"keys-{self.number}", "--name", name, "--json",
            "--count", self.count, "--scenario", self.scenario, "--timeout", 60,
            "--seconds", round(seconds * (2 if doomed else 1)),
            "--seed", self.random.randrange(1 << 30), *["--content"] * (self.visits % 4 == 0))

    def keep_running(self):
        if self.process.running:
            if not self.kill_at or time.monotonic() < self.kill_at:
                return
            self.killed += 1
        else:
            assert self.process.output, self.process.log
            self.reports.append(json.loads(self.process.output))
        self.come_back()

    def come_back(self):
        self.process.close()
        self.process = self.start()

    def leave(self):
        self.process.signal(signal.SIGTERM)
        self.process.wait(status=None)


def sample(daemon):
    used = usage(daemon)  # first, since voxelctl takes a descriptor
    status = daemon.json("status")
    files = sum(path.stat().st_blocks * 512 for path in daemon.user_dir.rglob("*.mdb"))
    return {**used, "database": files, "heap": metrics(port_of(daemon))["voxeld_heap_bytes"],
            **{key: status[key] for key in ("players", "actors", "chunks_loaded", "tick")}}


def watch(daemon, swarms, seconds):
    samples = []
    began = time.monotonic()
    while time.monotonic() < began + seconds:
        time.sleep(SAMPLE_SECONDS)
        assert daemon.running, daemon.log[-4000:]
        for swarm in swarms:
            swarm.keep_running()
        samples.append(sample(daemon))
        if len(samples) % 15 == 0:
            print(f"{time.monotonic() - began:.0f} s", json.dumps(samples[-1]), file=sys.stderr)
    return samples


def rest(daemon, swarms):
    for swarm in swarms:
        swarm.leave()

    def empty():
        time.sleep(SAMPLE_SECONDS)
        status = daemon.json("status")
        return not status["connections"] and not status["chunks_loaded"]
    daemon.wait_for(empty, "the server to be empty")
    time.sleep(SAMPLE_SECONDS)
    found = sample(daemon)
    print("empty", json.dumps(found), file=sys.stderr)
    return found


def judge(samples, rests, swarms, options):
    """Prints the figures, and returns what is wrong with them."""
    third = len(samples) // 3
    before, after = ({key: statistics.median(each[key] for each in part) for key in samples[0]}
                     for part in (samples[third:-third], samples[-third:]))
    gain = statistics.median(b["heap"] - a["heap"] for a, b in zip(rests[1:], rests[2:]))
    print("empty_heap_mib", *(f"{each['heap'] / MIB:.2f}" for each in rests))
    print(f"empty_heap_gain_kib {gain / 1024:.0f}")
    for key in ("heap", "anonymous", "resident", "database"):
        print(f"{key}_mib {before[key] / MIB:.1f} {after[key] / MIB:.1f}")
    for key in ("descriptors", "threads", "players", "actors", "chunks_loaded"):
        print(f"{key} {before[key]:.0f} {after[key]:.0f}")
    reports = [report for swarm in swarms for report in swarm.reports]
    totals = {key: sum(report[key] for report in reports)
              for key in ("count", "connected", "edits_accepted", "chunks_received")}
    print("steps", samples[-1]["tick"])
    print("visits_ended", totals["count"])
    print("visits_killed", sum(swarm.killed * swarm.count for swarm in swarms))
    print("visits_dropped", totals["count"] - totals["connected"])
    print("edits_accepted", totals["edits_accepted"])
    print("chunks_received", totals["chunks_received"])

    spare = PEAK_GAIN * before["anonymous"]
    allowed = {"anonymous": spare, "resident": spare + after["database"] - before["database"]}
    faults = [f"{key} rose from {before[key]:.0f} to {after[key]:.0f}"
              for key, rise in allowed.items() if after[key] > before[key] + rise]
    faults += [f"{key} rose from {rests[1][key]} to {rests[-1][key]}"
               for key in ("descriptors", "threads") if rests[-1][key] > rests[1][key]]
    if gain > HEAP_GAIN:
        faults.append("the empty server's heap keeps growing")
    players = min(before["players"], after["players"])
    if players < 0.9 * options.bots or not totals["edits_accepted"]:
        faults.append("the bots did not load the server")
    if totals["connected"] < totals["count"]:
        faults.append("bots were dropped")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--bots", type=int, default=300)
    parser.add_argument("--visit", type=float, default=40, help="mean seconds that a bot stays")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder))
        write_mod(lab, "stock", {"mod.conf": "version = 1.0\n", "main.js": LARGE_COMMIT})
        daemon = lab.start(Daemon, lab.user_dir, "--seed", options.seed, "--threads", 2,
                           "--set", "world.spawn_spots=100", "--set", "server.view_distance=6",
                           "--set", "metrics.enabled=true", "--set", "metrics.port=0",
                           "--set", "scripts.budget_ms=1000")
        swarms = []
        try:
            daemon.ready()
            for command in ("stock", "save", "unstock", "save"):
                daemon.ctl(command)
            for number in range(SWARMS):
                swarms.append(Swarm(lab, daemon, number, options))
            samples, rests = [], []
            for later in range(ROUNDS):
                for swarm in swarms if later else []:
                    swarm.come_back()
                samples += watch(daemon, swarms, options.minutes * 60 / ROUNDS)
                rests.append(rest(daemon, swarms))
            faults = judge(samples, rests, swarms, options)
            daemon.stop()
        finally:
            for process in [daemon] + [swarm.process for swarm in swarms]:
                process.close()
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()
