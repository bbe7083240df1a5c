"""A private PostgreSQL, and servers that share it. conftest.py has the fixtures."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from harness import PATIENCE, wait_until


def programs():
    return Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())


class Postgres:
    """It listens on a Unix socket, and trusts whoever connects there."""

    def __init__(self):
        self.programs = programs()
        # PostgreSQL refuses to run as root, and a socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="voxeld-pg-", dir="/tmp"))
        self.owner = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        self.data = self.folder / "data"
        self.port = 5432
        self.options = ["-c", "listen_addresses="]
        self.process = None
        self.paused = []
        self.numbers = itertools.count()
        subprocess.run([self.programs / "initdb", "-D", self.data, "-U", "postgres", "-A", "trust",
                        "-E", "UTF8", "--no-locale", "--no-sync"],
                       check=True, capture_output=True, cwd="/", **self.owner)
        self.start()
        self.sql("postgres", "CREATE ROLE voxeld LOGIN")

    def run(self, program, *arguments, check=True):
        result = subprocess.run(
            [self.programs / program, "-h", self.folder, "-p", str(self.port), "-U", "postgres",
             *arguments], capture_output=True, text=True, timeout=PATIENCE)
        assert not check or result.returncode == 0, result.stderr
        return result

    def sql(self, database, statement):
        """Rows as lines, with | between the columns."""
        return self.run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-d", database, "-c",
                        statement).stdout.strip()

    def create_database(self):
        name = f"cluster{next(self.numbers)}"
        self.sql("postgres", f"CREATE DATABASE {name} OWNER voxeld")
        return name

    def start(self):
        """Has it running, whatever state it is in."""
        self.resume()
        if self.process:
            return
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [self.programs / "postgres", "-D", self.data, "-k", self.folder, "-p",
                 str(self.port), "-c", "fsync=off", "-c", "shared_buffers=16MB", *self.options],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/", **self.owner)

        def accepts():
            assert self.process and self.process.poll() is None, self.log
            return self.run("pg_isready", check=False).returncode == 0
        wait_until(accepts, "PostgreSQL")

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def stop(self, how=signal.SIGINT):
        self.resume()
        if self.process:
            self.process.send_signal(how)
            self.process.wait(PATIENCE)
            self.process = None

    def kill(self):
        """Ends it with no checkpoint, so that the next start recovers as from a crash."""
        self.stop(signal.SIGQUIT)

    def pause(self):
        """Connections stay open, and nothing answers."""
        assert self.process
        pid = self.process.pid
        os.kill(pid, signal.SIGSTOP)
        wait_until(lambda: ") T " in Path(f"/proc/{pid}/stat").read_text(), "the pause")
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        self.paused = [*map(int, children), pid]
        for each in self.paused:
            os.kill(each, signal.SIGSTOP)

    def resume(self):
        for pid in self.paused:
            os.kill(pid, signal.SIGCONT)
        self.paused = []

    def close(self):
        self.kill()
        shutil.rmtree(self.folder)


class Cluster:
    """One database. Its members connect as its owner, who is no superuser."""

    def __init__(self, postgres, lab):
        self.postgres = postgres
        self.lab = lab
        self.name = postgres.create_database()
        self.connection = (f"host={postgres.folder} port={postgres.port} dbname={self.name} "
                           "user=voxeld")

    def user_dir(self, name):
        return self.lab.folder / name

    def settings(self, name):
        return ["--set", f"cluster.database={self.connection}", "--set", f"cluster.name={name}"]

    def member(self, name, *arguments, wait=True, user_dir=None, **options):
        """A daemon that has joined, unless `wait` is false. The same name has the same world."""
        daemon = self.lab.daemon(*self.settings(name), *arguments,
                                 user_dir=user_dir or self.user_dir(name), **options)
        if wait:
            wait_state(daemon, "up")
        return daemon

    def sql(self, statement):
        return self.postgres.sql(self.name, statement)

    def dump(self):
        path = self.lab.folder / f"dump-{next(self.postgres.numbers)}"
        self.postgres.run("pg_dump", "-Fc", "-f", path, self.name)
        return path

    def restore(self, dump):
        """Replaces the database, which ends the members' connections."""
        restored = self.postgres.create_database()
        self.postgres.run("pg_restore", "-d", restored, dump)
        self.postgres.sql("postgres", f"DROP DATABASE {self.name} WITH (FORCE)")
        self.postgres.sql("postgres", f"ALTER DATABASE {restored} RENAME TO {self.name}")


def wait_state(daemon, state):
    """`state` is up, away or refused. Returns the status."""
    def reached():
        status = daemon.json("status")
        return status["cluster"] == state and status
    return daemon.wait_for(reached, f"the cluster's state {state}")


def wait_sent(daemon):
    """Until the database has all the changes that this member has made."""
    daemon.wait_for(lambda: daemon.json("status")["cluster_outbox"] == 0, "an empty outbox")


def members(daemon):
    return {member["name"]: member for member in daemon.json("cluster", "list")}
