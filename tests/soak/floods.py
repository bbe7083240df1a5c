"""Floods the daemon in seven ways, while 50 bots play, one builds and newcomers join.

Each flood has a fresh daemon and a calm period before it. It fails if the step rate falls under
95% of the calm one, if anyone is dropped or turned away, if anonymous memory rises by 64 MiB or by
4 MiB in the flood's second half, or if the log grows faster than its limits allow.
"""

import argparse
import contextlib
import io
import sys
import tempfile
import time
from pathlib import Path

import flooding
from gauges import MIB
from harness import Lab, Process

# The daemon answers 1,000 handshake messages a second. Past that a newcomer may have to try again.
RATES = {flooding.Junk: 50000, flooding.Oversized: 20000, flooding.HalfOpen: 10000,
         flooding.Handshakes: 700, flooding.Queries: 20000, flooding.Chat: 5000,
         flooding.Edits: 5000}
BOTS = 50
COLUMNS = ("flood", "sent_per_s", "step_ratio", "step_ms", "joins", "worst_join_s",
           "worst_edits_s", "dropped", "gained_mib", "late_mib", "log_kib")


def timed(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


def rise(before, after, key):
    return after[key] - before[key]


def step_rate(before, after):
    return (rise(before, after, "voxeld_step_seconds_count")
            / rise(before, after, "voxeld_uptime_seconds"))


def play(witnesses, seconds):
    """How long each round of edits and each join took."""
    times = []
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        times.append((timed(witnesses.build), timed(witnesses.admit)))
        time.sleep(0.5)
    return times


def measure(lab, kind, seconds):
    daemon = lab.daemon(*flooding.SETTINGS)
    witnesses = flooding.Witnesses(lab, daemon)
    lab.start(Process, "voxel-bot", "--server", daemon.address, "--user-dir", lab.folder / "swarm",
              "--name", "swarm", "--count", BOTS, "--seconds", 600, "--scenario", "gather")
    daemon.wait_for(lambda: len(daemon.players()) > BOTS, "the swarm")
    calm = flooding.readings(daemon)
    play(witnesses, seconds / 3)
    calm_rate = step_rate(calm, flooding.readings(daemon))
    with kind(daemon, RATES[kind]) as flood:
        before = flooding.readings(daemon)
        times = play(witnesses, seconds / 2)
        middle = flooding.readings(daemon)
        times += play(witnesses, seconds / 2)
        after, sent = flooding.readings(daemon), flood.sent
        flooding.wait_until_met(flood, before)
    stayed = [name for name in daemon.players() if name.startswith("swarm")]
    row = dict(zip(COLUMNS, (
        kind.__name__.lower(), round(sent / rise(before, after, "voxeld_uptime_seconds")),
        step_rate(before, after) / calm_rate,
        1000 * rise(before, after, "voxeld_step_seconds_sum")
        / rise(before, after, "voxeld_step_seconds_count"),
        len(times), max(join for _, join in times), max(edits for edits, _ in times),
        BOTS - len(stayed), rise(calm, after, "anonymous") / MIB,
        rise(middle, after, "anonymous") / MIB, rise(before, after, "log") / 1024)))
    checks = {"steps slowed": row["step_ratio"] >= 0.95,
              "players were dropped": row["dropped"] == 0,
              "memory grew": row["gained_mib"] < 64 and row["late_mib"] < 4,
              "the log grew": rise(before, after, "log") < flooding.log_allowance(before, after)}
    return row, [f"{row['flood']}: {fault}" for fault, good in checks.items() if not good]


def print_row(values):
    print(*(f"{value:>13.2f}" if isinstance(value, float) else f"{value:>13}" for value in values),
          flush=True)


def main():
    kinds = {kind.__name__.lower(): kind for kind in RATES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flood", action="append", choices=kinds, help="only this one")
    parser.add_argument("--flood-seconds", type=float, default=15)
    options = parser.parse_args()
    faults = []
    print_row(COLUMNS)
    for name in options.flood or kinds:
        with tempfile.TemporaryDirectory() as folder:
            lab = Lab(Path(folder))
            try:
                row, found = measure(lab, kinds[name], options.flood_seconds)
            finally:
                with contextlib.redirect_stdout(io.StringIO()):  # it prints every log
                    lab.close()
        print_row(row.values())
        faults += found
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()
