"""Drives the real programs. VX_BIN names their folder; the default is build/bin."""

import http.client
import itertools
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from website import Reply, Stream

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("VX_BIN", ROOT / "build" / "bin")).resolve()
PATIENCE = 90  # seconds; only a failing test waits this long
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|runtime error:")
TOKEN_NUMBERS = itertools.count()


def wait_until(condition, what, timeout=PATIENCE):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return value


def command_line(program, *arguments):
    return [str(BIN / program), *map(str, arguments)]


def run(program, *arguments, status=0, **options):
    """Runs a program to its end and checks its exit status, unless that is None."""
    result = subprocess.run(command_line(program, *arguments), stdin=subprocess.DEVNULL,
                            capture_output=True, text=True, timeout=PATIENCE, **options)
    assert not SANITIZER_REPORT.search(result.stderr), result.stderr
    assert status in (None, result.returncode), f"exit {result.returncode}: {result.stderr}"
    return result


class Process:
    """A program in the background. Its output goes to files, so it never blocks on a pipe."""

    def __init__(self, stem, program, *arguments, **options):
        self.output_path = Path(f"{stem}.out")
        self.log_path = Path(f"{stem}.log")
        with self.output_path.open("w") as output, self.log_path.open("w") as log:
            self.process = subprocess.Popen(command_line(program, *arguments), text=True,
                                            stdin=subprocess.PIPE, stdout=output, stderr=log,
                                            **options)

    @property
    def output(self):
        return self.output_path.read_text()

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    @property
    def running(self):
        return self.process.poll() is None

    def wait_for(self, condition, what, timeout=PATIENCE):
        """Like wait_until, but fails at once if the program has ended."""
        def check():
            was_running = self.running
            value = condition()
            assert value or was_running, f"ended before {what}:\n{self.log}"
            return value
        return wait_until(check, what, timeout)

    def wait_log(self, pattern):
        return self.wait_for(lambda: re.search(pattern, self.log), f"'{pattern}' in the log")

    def wait(self, status=0):
        code = self.process.wait(PATIENCE)
        assert status in (None, code), f"exit {code}:\n{self.log}"
        return code

    def signal(self, number):
        self.process.send_signal(number)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.kill()
        self.process.communicate()


class Daemon(Process):
    """voxeld on 127.0.0.1 and a free port. It may not be listening yet: see ready()."""

    def __init__(self, stem, user_dir, *arguments, bind="127.0.0.1", host="127.0.0.1", **options):
        """`host` is what it should say that it listens on."""
        self.user_dir = user_dir
        self.port = 0
        self.host = host
        binding = ["--bind", bind] if bind else []
        super().__init__(stem, "voxeld", "--user-dir", user_dir, *binding, "--port", 0, *arguments,
                         **options)

    def ready(self):
        self.port = int(self.wait_log(rf"listening on {re.escape(self.host)}:(\d+)\n")[1])
        return self

    @property
    def address(self):
        return f"{self.host}:{self.port}"

    def ctl(self, *words, status=0):
        """What voxelctl prints: its output, or its error if a failure is expected."""
        result = run("voxelctl", "--user-dir", self.user_dir, *words, status=status)
        return (result.stderr if status else result.stdout).strip()

    def json(self, *words):
        return json.loads(self.ctl("--json", *words))

    def players(self):
        return {player["name"]: player for player in self.json("players")}

    def wait_steps(self, count):
        goal = self.json("status")["tick"] + count
        self.wait_for(lambda: self.json("status")["tick"] >= goal, f"{count} steps")

    def stop(self):
        self.signal(signal.SIGTERM)
        self.wait()


class Bot(Process):
    """voxel-bot, taking script steps from its standard input and reporting events."""

    def __init__(self, stem, daemon, name, user_dir, *arguments):
        self.count_leaves = lambda: getattr(daemon, "log", "").count(f" {name} left: ")
        self.leaves_before = self.count_leaves()
        super().__init__(stem, "voxel-bot", "--server", daemon.address, "--name", name,
                         "--user-dir", user_dir, "--script", "-", "--events", *arguments)

    def send(self, *steps):
        assert self.process.stdin
        self.process.stdin.write("".join(f"{step}\n" for step in steps))
        self.process.stdin.flush()

    def events(self, kind, **fields):
        """The events so far of one kind that have these fields."""
        whole_lines = self.output.split("\n")[:-1]
        wanted = {"event": kind, **fields}.items()
        return [event for event in map(json.loads, whole_lines) if wanted <= event.items()]

    def wait_event(self, kind, **fields):
        return self.wait_for(lambda: self.events(kind, **fields), f"event {kind} {fields}")[0]

    def finish(self, status=0):
        """Lets it run the steps sent so far, and leave."""
        assert self.process.stdin
        self.process.stdin.close()
        self.process.stdin = None
        self.wait(status)
        # The daemon hears of it a moment later, unless the test has paused or killed it.
        end = time.monotonic() + (2 if status == 0 and self.events("joined") else 0)
        wait_until(lambda: self.count_leaves() > self.leaves_before or time.monotonic() > end,
                   "the leave")


class Web(Process):
    """voxel-web on 127.0.0.1 and a free port. After a restart, set `daemon` to the new one."""

    def __init__(self, stem, daemon, *arguments, **options):
        self.daemon = daemon
        self.port = 0
        super().__init__(stem, "voxel-web", "--user-dir", daemon.user_dir, "--port", 0, *arguments,
                         **options)

    def ready(self):
        self.port = int(self.wait_log(r"listening on 127\.0\.0\.1:(\d+)\n")[1])
        return self

    def stop(self):
        self.process.terminate()
        self.wait()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def token(self, role):
        return self.daemon.ctl("token", "create", f"test-{next(TOKEN_NUMBERS)}", role)

    def link(self, *player):
        """A login link for a player, or else for the operator."""
        return self.daemon.ctl("login", *player)

    def log_in(self, *player):
        """The headers that a browser would send after it opened a link."""
        code = re.split("[#=]", self.link(*player))[-1]
        reply = self.request("POST", "/api/v1/login", body={"code": code})
        assert reply.status == 200, reply.body
        return {"Cookie": reply.headers["Set-Cookie"].split(";")[0], "Origin": self.url}

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def send(self, method, path, token=None, body=None, headers=None):
        sent = {"Authorization": f"Bearer {token}"} if token else {}
        if body is not None:
            sent["Content-Type"] = "application/json"
        connection = self.connect()
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body,
                           {**sent, **(headers or {})})
        return connection

    def request(self, method, path, token=None, body=None, headers=None):
        connection = self.send(method, path, token, body, headers)
        try:
            return Reply(connection.getresponse())
        finally:
            connection.close()

    def command(self, token, *words, status=200):
        reply = self.request("POST", "/api/v1/command", token, {"words": words})
        assert reply.status == status, reply.body
        return reply.json

    def events(self, token=None, query="", headers=None):
        return Stream(self.send("GET", f"/api/v1/events{query}", token, headers=headers))


class Lab:
    """Starts programs in a test's own folder, and ends them all afterwards."""

    def __init__(self, folder):
        self.folder = folder
        self.user_dir = folder / "server"
        self.processes = []

    def start(self, kind, *arguments, **options):
        stem = self.folder / f"{kind.__name__.lower()}-{len(self.processes)}"
        self.processes.append(kind(stem, *arguments, **options))
        return self.processes[-1]

    def daemon(self, *arguments, terrain="base:flat", seed=1, user_dir=None, **options):
        """A listening daemon. Called again, it serves the same world."""
        chosen = ["--threads", 2, "--set", "spawner.enabled=false",
                  "--set", "server.degrade=false"]
        chosen += ["--set", f"world.terrain={terrain}"] if terrain else []
        chosen += ["--seed", seed] if seed is not None else []
        return self.start(Daemon, user_dir or self.user_dir, *chosen, *arguments, **options).ready()

    def bot(self, daemon, name, *arguments, identity=None):
        """A bot on its way in. Bots of one identity, by default their name, have the same key."""
        return self.start(Bot, daemon, name, self.folder / f"bot-{identity or name}", *arguments)

    def web(self, daemon, *arguments, **options):
        return self.start(Web, daemon, *arguments, **options).ready()

    def close(self):
        """Servers that still run must stop cleanly, and no program may have upset a sanitizer."""
        try:
            for process in self.processes:
                if isinstance(process, (Daemon, Web)) and process.running:
                    process.stop()
        finally:
            for process in self.processes:
                process.close()
                print(f"---- {process.log_path.name}\n{process.log[-4000:]}")
        for process in self.processes:
            assert not SANITIZER_REPORT.search(process.log), process.log
