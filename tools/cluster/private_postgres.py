"""A PostgreSQL from Debian's package that only this user can reach, on a Unix socket."""

import contextlib
import os
import pwd
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

START_SECONDS = 120
# Ctrl-C reaches only the parent, which stops them in order. If it is killed, they stop too.
TIED_TO_PARENT = ("setpriv", "--pdeathsig", "INT")


class Failure(Exception):
    pass


def owner() -> dict[str, Any]:
    """Options for subprocess, since PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    account = pwd.getpwnam("postgres")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def hand_over(folder: Path) -> None:
    if account := owner():
        os.chown(folder, account["user"], account["group"])


def program(name: str) -> Path:
    return Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip(), name)


def run(*words: Any, **options: Any) -> str:
    result = subprocess.run(words, capture_output=True, text=True, cwd="/", **options)
    if result.returncode:
        raise Failure(result.stderr.strip())
    return result.stdout.strip()


@dataclass
class Postgres:
    sockets: Path

    def connection(self, database: str, user: str = "voxeld") -> str:
        return f"host={self.sockets} port=5432 dbname={database} user={user}"

    def sql(self, statement: str) -> str:
        return run(program("psql"), "-XqAt", self.connection("postgres", "postgres"), "-c",
                   statement)

    def database(self, name: str) -> str:
        """Makes it if it is missing, and returns its connection string."""
        if not self.sql("SELECT 1 FROM pg_roles WHERE rolname = 'voxeld'"):
            self.sql("CREATE ROLE voxeld LOGIN")
        if not self.sql(f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
            self.sql(f"CREATE DATABASE {name} OWNER voxeld")
        return self.connection(name)


def create(data: Path) -> None:
    """Under another name at first, so that an interrupted start leaves no half of one."""
    if owner() and subprocess.run(["test", "-x", data.parent], cwd="/", **owner()).returncode:
        raise Failure(f"PostgreSQL runs as the user postgres, who cannot enter {data.parent}; "
                      "choose another folder")
    if not data.exists():
        new = Path(tempfile.mkdtemp(prefix="new-", dir=data.parent))
        hand_over(new)
        run(program("initdb"), "-D", new, "-U", "postgres", "--auth-local=trust",
            "--auth-host=reject", "-E", "UTF8", "--no-locale", **owner())
        new.rename(data)


@contextlib.contextmanager
def running(folder: Path, *settings: str) -> Iterator[Postgres]:
    """Its data and its log are in `folder`."""
    data, log_path = folder / "postgres", folder / "postgres.log"
    create(data)
    # The folder's mode is what keeps others out, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="voxeld-", dir="/tmp") as name:
        sockets = Path(name)
        hand_over(sockets)
        with log_path.open("w") as log:
            process = subprocess.Popen(
                [*TIED_TO_PARENT, program("postgres"), "-D", data, "-k", sockets, "-p", "5432",
                 *(f"--{each}" for each in ("listen_addresses=", *settings))],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/", start_new_session=True,
                **owner())
        try:
            postgres = Postgres(sockets)
            deadline = time.monotonic() + START_SECONDS
            while subprocess.run([program("pg_isready"), "-qd",
                                  postgres.connection("postgres", "postgres")]).returncode:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise Failure(f"PostgreSQL did not start:\n{log_path.read_text().strip()}")
                time.sleep(0.05)
            yield postgres
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
