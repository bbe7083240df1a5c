"""Runs the example server as a cluster: a private PostgreSQL, a lobby and two game servers."""

import argparse
import contextlib
import fcntl
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator

import private_postgres
from private_postgres import START_SECONDS, TIED_TO_PARENT, Failure

ROOT = Path(__file__).resolve().parents[2]
SERVERS = ("lobby", "survival", "crystals")
PORT_STEP = 10  # the port after a server's own is for its metrics
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def default_folder() -> Path:
    if os.geteuid() == 0:  # the user postgres cannot enter /root
        return Path("/var/lib/voxeld-cluster")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "voxeld-cluster")


class Server:
    def __init__(self, name: str, options: argparse.Namespace, database: str) -> None:
        self.name = name
        self.log = options.dir / f"{name}.log"
        port = options.port and options.port + PORT_STEP * SERVERS.index(name)
        settings = [f"cluster.database={database}", f"cluster.name={name}",
                    f"cluster.drain_to={'survival' if name == 'lobby' else 'lobby'}",
                    f"mod.lobby.part={name}", f"players.first_world={name}", *options.set]
        self.command = [options.programs / "voxeld", "--user-dir", options.dir / name,
                        "--mods-dir", ROOT / "config/example", "--bind", options.bind, "--port",
                        str(port), *(word for each in settings for word in ("--set", each))]
        self.start()

    def start(self) -> None:
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*TIED_TO_PARENT, *self.command], stdout=log,
                                            stderr=log, stdin=subprocess.DEVNULL,
                                            start_new_session=True)

    def await_line(self, pattern: str) -> re.Match[str]:
        deadline = time.monotonic() + START_SECONDS
        while not (found := re.search(pattern, self.log.read_text(errors="replace"))):
            if self.process.poll() is not None or time.monotonic() > deadline:
                last = self.log.read_text(errors="replace").splitlines()[-5:]
                raise Failure("\n".join([f"{self.name} did not start:", *last]))
            time.sleep(0.05)
        return found

    def await_address(self) -> str:
        self.await_line("cluster: joined as")
        self.await_line(f"the {'lobby is open' if self.name == 'lobby' else 'game is open'}")
        return self.await_line(r"listening on (\S+)\n")[1]


@contextlib.contextmanager
def running(options: argparse.Namespace, database: str) -> Iterator[list[Server]]:
    servers: list[Server] = []
    try:
        servers.extend(Server(name, options, database) for name in SERVERS)
        yield servers
    finally:
        ignore_stop_signals()
        for server in servers:
            server.process.send_signal(signal.SIGINT)  # SIGTERM would drain into the others
        for server in servers:
            server.process.wait()


def ignore_stop_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def interrupt(*_: object) -> None:
    ignore_stop_signals()
    raise KeyboardInterrupt


def watch(servers: list[Server]) -> None:
    """One that is drained or stopped starts again, as in a rolling upgrade."""
    while True:
        time.sleep(0.2)
        for server in servers:
            if server.process.poll():
                raise Failure(f"{server.name} has failed; see {server.log}")
            if server.process.returncode == 0:
                server.start()
                print(f"{server.name} has restarted at {server.await_address()}", flush=True)


def serve(options: argparse.Namespace) -> None:
    options.dir.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(os.open(options.dir, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Failure(f"a cluster is running in {options.dir} already") from None
    with (private_postgres.running(options.dir) as postgres,
          running(options, postgres.database("voxeld")) as servers):
        addresses = [server.await_address() for server in servers]
        for server, address in zip(servers, addresses):
            print(f"{server.name:<10}{address}")
        control = shlex.join([os.path.relpath(options.programs / "voxelctl"), "--user-dir",
                              str(options.dir / "lobby")])
        print(f"\nJoin:     tools/dev play --server {addresses[0]} --name ann\n"
              f"Operate:  {control} cluster list\n"
              f"The data and the logs are in {options.dir}. Ctrl-C stops everything.", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            watch(servers)
    for server in servers:
        if server.process.returncode:
            raise Failure(f"{server.name} did not stop cleanly; see {server.log}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev cluster", description=__doc__)
    parser.add_argument("--dir", type=Path, default=default_folder(),
                        help="where the data and the logs are kept (default %(default)s)")
    parser.add_argument("--bind", default="127.0.0.1", metavar="ADDRESS",
                        help="this machine's address, as players reach it (default %(default)s)")
    parser.add_argument("--port", type=int, default=26800,
                        help=f"the lobby's (default %(default)s). The games' are {PORT_STEP} and "
                             f"{2 * PORT_STEP} higher. With 0, each takes a free one.")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE",
                        help="change a setting of all three; may be repeated")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin", metavar="DIR",
                        help="where voxeld is")
    options = parser.parse_args()
    options.dir = options.dir.resolve()
    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            serve(options)
    except (Failure, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
