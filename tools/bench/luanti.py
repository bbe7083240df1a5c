"""Measure a Luanti (Minetest) server with minetest_game; print `name value` lines.

usage: luanti.py [mapgen] [storage] [entities] [crowd] [idle] [kill]

  mapgen    16^3 mapblocks generated per process CPU-second, and what they hold
  storage   bytes on disk and RSS per mapblock, reload speed
  entities  CPU per entity per step; entities collide with nodes only
  crowd     the same; entities also collide with each other (the engine default)
  idle      exec-to-listening time, idle RSS, idle CPU
  kill      seconds of node edits lost on SIGKILL with default settings

With no argument, all are run. No client is connected in any measurement.
"""
import os
import queue
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Callable

MOD = Path(__file__).with_name("luanti.lua").read_text()

# Saving and unloading are put off so that they fall outside the timed window.
HOLD = dict(server_map_save_interval=3600, server_unload_unused_data_timeout=3600)
REGION_BLOCKS = 24000


def find_server() -> str:
    # A wrapper script may force its own --config, so only a real binary will do.
    for d in os.get_exec_path() + ["/usr/lib/minetest", "/usr/games"]:
        path = shutil.which("minetestserver", path=d)
        if path:
            with open(path, "rb") as f:
                if f.read(2) != b"#!":
                    return path
    sys.exit("luanti.py: minetestserver not found")


class Server:
    """One server process on 127.0.0.1, with its world and home under `home`."""

    running: list[subprocess.Popen[str]] = []

    def __init__(self, home: str, mode: str = "", /, **settings: object) -> None:
        self.world = os.path.join(home, "world")
        mod = os.path.join(self.world, "worldmods", "baseline")
        os.makedirs(mod if mode else self.world, exist_ok=True)
        if mode:
            with open(os.path.join(mod, "init.lua"), "w") as f:
                f.write(MOD)
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as s:
            s.bind(("127.0.0.1", 0))
            port = s.getsockname()[1]
        conf: dict[str, object] = dict(
            bind_address="127.0.0.1", port=port, ipv6_server="false", server_announce="false",
            mg_name="v7", fixed_map_seed=1, num_emerge_threads=1, baseline_mode=mode or "none",
            baseline_census=0, baseline_crowd=0)
        conf.update(settings)
        conf_path = os.path.join(home, "minetest.conf")
        with open(conf_path, "w") as f:
            f.writelines(f"{k} = {v}\n" for k, v in conf.items())
        argv = [find_server(), "--config", conf_path, "--world", self.world,
                "--gameid", "minetest", "--logfile", "", "--color", "never"]
        self.lines: queue.Queue[tuple[float, str | None]] = queue.Queue()
        self.log: list[str] = []
        self.edits: list[float] = []
        self.started = time.monotonic()
        self.proc = subprocess.Popen(
            argv, cwd=home, env=dict(os.environ, HOME=home), stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        Server.running.append(self.proc)
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self) -> None:
        assert self.proc.stdout
        for line in self.proc.stdout:
            t = time.monotonic()
            self.log.append(line)
            if "BASELINE edit" in line:
                self.edits.append(t)
            self.lines.put((t, line))
        self.lines.put((0, None))

    def wait_for(self, text: str, timeout: float = 120) -> tuple[float, str]:
        """Return (arrival time, rest of the line) of the next line holding `text`."""
        deadline = time.monotonic() + timeout
        while True:
            try:
                t, line = self.lines.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                line = None
            if line is None:
                sys.exit(f"luanti.py: no '{text}' from the server:\n"
                         + "".join(self.log[-15:]))
            if text in line:
                return t, line.split(text, 1)[1]

    def result(self, tag: str) -> list[float]:
        return [float(x) for x in self.wait_for("BASELINE " + tag)[1].split()]

    def cpu(self) -> float:
        # The Linux CPU-time clock of another process, in nanosecond resolution.
        return time.clock_gettime((~self.proc.pid << 3) | 2)

    def rss(self) -> int:
        with open(f"/proc/{self.proc.pid}/smaps_rollup") as f:
            return next(int(line.split()[1]) * 1024 for line in f if line.startswith("Rss:"))

    def stop(self) -> float:
        """Shut down cleanly, which saves the map; return total CPU seconds."""
        before = os.times()
        self.proc.terminate()
        self.proc.wait(60)
        after = os.times()
        return (after.children_user + after.children_system
                - before.children_user - before.children_system)

    def kill(self) -> None:
        self.proc.kill()
        self.proc.wait()
        self.reader.join()


def out(name: str, value: float) -> None:
    print(name, value if isinstance(value, int) else f"{value:.3f}", flush=True)


def emerge_region(server: Server) -> tuple[float, int]:
    """Return (CPU seconds, RSS growth) for bringing the region into memory."""
    server.result("before")
    rss = server.rss()
    blocks, cpu = server.result("emerged")
    if blocks != REGION_BLOCKS:
        sys.exit(f"luanti.py: {blocks:.0f} of {REGION_BLOCKS} mapblocks emerged")
    return cpu, server.rss() - rss


def mapgen(home: str) -> None:
    s = Server(home, "region", baseline_census=1, **HOLD)
    cpu, _ = emerge_region(s)
    out("mapgen_blocks", REGION_BLOCKS)
    out("mapgen_blocks_per_cpu_s", REGION_BLOCKS / cpu)
    for name, n in zip(("all_air", "all_stone", "stone_and_ore_only", "single_node_type"),
                       s.result("census")):
        out(f"mapgen_{name}_pct", 100 * n / REGION_BLOCKS)
    s.kill()


def storage(home: str) -> None:
    s = Server(home, "region", **HOLD)
    gen_cpu, _ = emerge_region(s)
    before = s.cpu()
    save_cpu = s.stop() - before
    out("mapgen_and_save_blocks_per_cpu_s", REGION_BLOCKS / (gen_cpu + save_cpu))

    # The file also holds a shell of unfinished mapblocks around the region.
    path = os.path.join(s.world, "map.sqlite")
    db = sqlite3.connect(path)
    size = dict(db.execute("SELECT pos, length(data) FROM blocks"))
    db.close()
    blobs = [size[(z * 4096 + y) * 4096 + x]
             for z in range(-22, 18) for y in range(-7, 8) for x in range(-22, 18)]
    out("disk_blob_bytes_per_block_mean", statistics.mean(blobs))
    out("disk_blob_bytes_per_block_median", statistics.median(blobs))
    out("disk_rows", len(size))
    out("disk_file_bytes_per_row", os.path.getsize(path) / len(size))
    out("disk_file_bytes_per_generated_block", os.path.getsize(path) / REGION_BLOCKS)

    # A fresh process loads the region, so mapgen buffers do not count as RSS.
    s = Server(home, "region", **HOLD)
    cpu, rss = emerge_region(s)
    out("rss_bytes_per_loaded_block", rss / REGION_BLOCKS)
    out("load_blocks_per_cpu_s", REGION_BLOCKS / cpu)
    s.kill()


def entities(home: str, name: str = "entities") -> None:
    for count in (1000, 5000):
        # A 16 ms step is asked for; the rate really reached is printed.
        s = Server(os.path.join(home, str(count)), "entities", baseline_count=count,
                   baseline_crowd=int(name == "crowd"), dedicated_server_step=0.016,
                   mg_name="flat",
                   mg_flags="nocaves,nodungeons,light,nodecorations,nobiomes,noores",
                   max_forceloaded_blocks=1000, max_objects_per_block=10000, **HOLD)
        cpu, wall, calls, steps, alive, moving = s.result("entities")
        s.kill()
        if alive != count or calls != count * steps:
            sys.exit(f"luanti.py: {alive:.0f} of {count} entities stayed in the arena; "
                     f"{calls:.0f} on_step calls in {steps:.0f} steps")
        out(f"{name}_{count}_cpu_us_per_entity_step", 1e6 * cpu / calls)
        out(f"{name}_{count}_cpu_ms_per_step", 1e3 * cpu / steps)
        out(f"{name}_{count}_steps_per_s", steps / wall)
        out(f"{name}_{count}_moving_pct", 100 * moving / count)


def crowd(home: str) -> None:
    entities(home, "crowd")


def idle(home: str) -> None:
    s = Server(home)
    out("start_new_world_ms", 1e3 * (s.wait_for("listening on")[0] - s.started))
    time.sleep(0.5)
    s.stop()
    s = Server(home)
    out("start_existing_world_ms", 1e3 * (s.wait_for("listening on")[0] - s.started))
    time.sleep(2)
    c0, t0 = s.cpu(), time.monotonic()
    time.sleep(10.6)  # two map-save intervals
    out("idle_cpu_pct", 100 * (s.cpu() - c0) / (time.monotonic() - t0))
    out("idle_rss_mib", s.rss() / 2**20)
    s.kill()


def kill(home: str) -> None:
    # The loss depends on where in the 5.3 s save cycle the kill falls, so ten
    # servers are killed at evenly spaced points of one cycle, after a first save.
    homes = [os.path.join(home, str(i)) for i in range(10)]
    servers, due = [], []
    for i, h in enumerate(homes):
        servers.append(Server(h, "edit"))
        due.append(servers[-1].wait_for("listening on")[0] + 5.8 + 0.53 * i)
    killed_at = []
    for s, t in zip(servers, due):
        time.sleep(max(0, t - time.monotonic()))
        killed_at.append(time.monotonic())
        s.kill()
    lost = []
    for h, s, t in zip(homes, servers, killed_at):
        again = Server(h, "survivors")
        kept = int(again.result("survivors")[0])
        again.kill()
        # Age, at the kill, of the oldest edit that did not survive.
        lost.append(t - s.edits[kept] if kept < len(s.edits) else 0.0)
    out("sigkill_lost_s_min", min(lost))
    out("sigkill_lost_s_mean", statistics.mean(lost))
    out("sigkill_lost_s_max", max(lost))


def main() -> None:
    commands: dict[str, Callable[[str], None]] = {
        "mapgen": mapgen, "storage": storage, "entities": entities, "crowd": crowd, "idle": idle,
        "kill": kill}
    names = sys.argv[1:] or list(commands)
    if any(n not in commands for n in names):
        sys.exit(__doc__)
    for name in names:
        with tempfile.TemporaryDirectory(prefix="luanti-baseline.") as home:
            try:
                commands[name](home)
            finally:
                while Server.running:
                    proc = Server.running.pop()
                    proc.kill()
                    proc.wait()


if __name__ == "__main__":
    main()
