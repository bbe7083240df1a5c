"""Bots trade and change server while a cluster's members, database and links fail."""

import contextlib
import json
import random
import re
import signal
import time
from collections import Counter

from cluster import Cluster, Postgres, wait_sent, wait_state
from cluster_links import DATABASE, PLAYERS, Machine
from cluster_visits import Life, check_visits
from faulty_disk import FaultyDisk, build_library
from harness import SANITIZER_REPORT, Daemon, Lab, Process, wait_until
from item_killing import COINS_EACH, SETTINGS, write_mod
from recordings import replay

NAMES = "abc"  # as in fair.js
PORT = 24817  # a member comes back on its port, so it is not one that the kernel hands out
REJOIN_SECONDS = (2, 3, 5)  # of each member's swarm
LONG_SECONDS = 10  # beyond the time-outs of heartbeats and connections
WARNING = re.compile(r"set aside|a statement failed|cannot read")


def now_ms():
    return int(time.time() * 1000)


class Member:
    def __init__(self, fair, name, machine):
        self.fair, self.name, self.machine = fair, name, machine
        self.user_dir = fair.lab.folder / name / "server"
        write_mod(self.user_dir, "fair.js")
        self.disk = FaultyDisk(fair.library, self.user_dir)
        self.settings = [*SETTINGS, f"cluster.name={name}", "cluster.group=fair"]
        if machine:
            self.host = machine.address(PLAYERS, True)
            self.settings += [
                f"cluster.database=host={machine.address(DATABASE, False)} "
                f"dbname={fair.cluster.name} user=voxeld sslmode=disable",
                "network.connections_per_address=4000", "network.connects_per_second=10000"]
        else:
            self.host = "127." + ".".join(str(random.randrange(2, 255)) for _ in range(3))
            self.settings.append(f"cluster.database={fair.cluster.connection}")
        self.recordings = []
        self.start()

    def start(self):
        arguments = ["--port", PORT, "--seed", 1, "--threads", 1,
                     *(word for each in self.settings for word in ("--set", each))]
        if self.name == NAMES[0]:
            self.recordings.append(self.fair.lab.folder / f"{len(self.recordings)}.vxrec")
            arguments += ["--record", self.recordings[-1]]
        began = now_ms()
        with self.machine.side(True) if self.machine else contextlib.nullcontext():
            self.daemon = self.fair.lab.start(Daemon, self.user_dir, *arguments, bind=self.host,
                                              host=self.host, env=self.disk.env)
        self.life = Life(self.name, self.daemon.log_path, began)
        self.fair.lives.append(self.life)
        self.daemon.ready()

    def travel(self):
        self.daemon.ctl("travel", self.name)

    def restart(self, status):
        self.daemon.wait(status)
        self.life.ended = now_ms()
        self.disk.mend()
        self.start()
        self.travel()


# Each fault lasts while its `with` does.

@contextlib.contextmanager
def kill_member(fair, member):
    member.daemon.signal(signal.SIGKILL)
    yield
    member.restart(-signal.SIGKILL)


@contextlib.contextmanager
def kill_member_with_slow_disk(fair, member):
    """It has then done much that it has not saved."""
    member.disk.plan.delay_ms = 1500
    time.sleep(fair.chance.uniform(0.5, 1.4))
    with kill_member(fair, member):
        yield


@contextlib.contextmanager
def stop_member(fair, member):
    member.daemon.signal(signal.SIGTERM)
    yield
    member.restart(0)


@contextlib.contextmanager
def pause_member(fair, member):
    member.daemon.signal(signal.SIGSTOP)
    yield
    member.daemon.signal(signal.SIGCONT)


@contextlib.contextmanager
def cut(member, *ends):
    for end in ends:
        member.machine.cut(*end)
    yield
    for end in ends:
        member.machine.mend(*end)


def cut_from_database(fair, member):
    return cut(member, (DATABASE, False), (DATABASE, True))


def lose_answers(fair, member):
    return cut(member, (DATABASE, False))


def cut_from_all(fair, member):
    return cut(member, (DATABASE, False), (DATABASE, True), (PLAYERS, False), (PLAYERS, True))


@contextlib.contextmanager
def kill_cut_off_member(fair, member):
    """The database does not see its connection end, and its outbox is full."""
    with lose_answers(fair, member):
        time.sleep(fair.chance.uniform(0.2, 1))
        with kill_member(fair, member):
            yield


@contextlib.contextmanager
def kill_database(fair):
    fair.postgres.kill()
    yield
    fair.postgres.start()


@contextlib.contextmanager
def pause_database(fair):
    fair.postgres.pause()
    yield
    fair.postgres.resume()


@contextlib.contextmanager
def end_connections(fair):
    fair.cluster.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                     "WHERE usename = 'voxeld'")
    yield


@contextlib.contextmanager
def cut_database(fair):
    with contextlib.ExitStack() as cuts:
        for member in fair.members:
            cuts.enter_context(cut_from_database(fair, member))
        yield


MEMBER_FAULTS = [kill_member, kill_member_with_slow_disk, stop_member, pause_member]
DATABASE_FAULTS = [kill_database, pause_database, end_connections]
MEMBER_CUTS = [cut_from_database, lose_answers, cut_from_all, kill_cut_off_member]


class Fair:
    """Three members of one inventory group, each with a swarm that joins there."""

    def __init__(self, folder, seed, bots_each, namespaces=False):
        self.chance = random.Random(seed)
        self.lab = Lab(folder)
        self.bots_each = bots_each
        self.namespaces = namespaces
        self.member_faults = MEMBER_FAULTS + MEMBER_CUTS * namespaces
        self.faults = self.member_faults + DATABASE_FAULTS + [cut_database] * namespaces
        self.lives = []
        self.warnings = []  # they fail an audit last, so that it tells what harm was done
        self.struck = Counter()
        self.done = Counter()  # the bots' deeds
        self.audits = self.visits = self.compared = 0

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.postgres = Postgres()
            stack.callback(self.end)
            self.open()
            stack.pop_all()
        return self

    def __exit__(self, *failure):
        self.end()

    def end(self):
        for process in self.lab.processes:
            process.close()
        self.lab.processes.clear()
        if self.postgres.folder.exists():
            (self.lab.folder / "postgres.log").write_text(self.postgres.log)
            self.postgres.close()

    def open(self):
        self.library = build_library(self.lab.folder)
        if self.namespaces:
            self.postgres.stop()
            with (self.postgres.data / "pg_hba.conf").open("a") as rules:
                rules.write(f"host all voxeld 10.{DATABASE}.0.0/16 trust\n")
            self.postgres.options = ["-c", "listen_addresses=0.0.0.0"]
            self.postgres.start()
        self.cluster = Cluster(self.postgres, self.lab)
        self.members = [Member(self, name, Machine(number) if self.namespaces else None)
                        for number, name in enumerate(NAMES)]
        self.swarms = []
        for member, rejoin in zip(self.members, REJOIN_SECONDS):
            wait_state(member.daemon, "up")
            self.swarms.append(self.lab.start(
                Process, "voxel-bot", "--server", member.daemon.address, "--user-dir",
                self.lab.folder / member.name / "bots", "--name", member.name, "--count",
                self.bots_each, "--scenario", "items", "--seconds", 1e6, "--rejoin", rejoin,
                "--timeout", 30, "--seed", self.chance.randrange(1 << 30)))
        self.settled_tallies()
        for member in self.members:
            member.daemon.ctl("deal")
            member.daemon.ctl("save")
        self.audit()

    @property
    def transfers(self):
        self.read_logs()
        return sum(life.arrivals for life in self.lives)

    def read_logs(self):
        for life in self.lives:
            for line in life.read():
                assert " error" not in line.lower() and not SANITIZER_REPORT.search(line), (
                    f"{life.server} logged: {line}")
                if WARNING.search(line):
                    self.warnings.append(f"{life.server} logged: {line}")
        for swarm in self.swarms:
            assert swarm.running, swarm.log

    def travel(self, transfers):
        goal = self.transfers + transfers
        wait_until(lambda: time.sleep(0.05) or self.transfers >= goal, f"{transfers} transfers")

    def strike(self, faults, seconds):
        """The faults overlap, each at another member, and end in any order."""
        members = self.chance.sample(self.members, len(self.members))
        under_way = []
        for fault in faults:
            self.struck[fault.__name__] += 1
            under_way.append(contextlib.ExitStack())
            under_way[-1].enter_context(fault(self, members.pop()) if fault in self.member_faults
                                        else fault(self))
            time.sleep(self.chance.uniform(0, 0.3))
        time.sleep(seconds)
        for each in self.chance.sample(under_way, len(under_way)):
            each.close()

    def draw_strikes(self):
        """Every fault in a random order, some of them with a second one at a member."""
        for fault in self.chance.sample(self.faults, len(self.faults)):
            # A drain would wait out its whole time limit if the rest of the cluster were away.
            others = [each for each in self.member_faults if each != stop_member]
            paired = fault != stop_member and self.chance.random() < 0.4
            yield [fault, self.chance.choice(others)] if paired else [fault]

    def tallies(self):
        for member in self.members:
            member.life.tally = ""
            member.daemon.ctl("tally")

        def logged():
            time.sleep(0.1)
            self.read_logs()
            return all(member.life.tally.endswith("\n") for member in self.members)
        wait_until(logged, "the tallies")
        return [json.loads(member.life.tally) for member in self.members]

    def settled_tallies(self):
        """Stops the travelling. Goods change server only with a player, so if all are on the same
        visits in two rounds of counting, the members' counts fit together."""
        before = None

        def settled():
            nonlocal before
            tallies = self.tallies()
            earlier, before = before, [sorted(tally["visits"]) for tally in tallies]
            names = [name for visits in before for name, _ in visits]
            if before != earlier:
                return None
            assert len(names) == len(set(names)), f"a player is in two places: {before}"
            return len(names) == self.bots_each * len(NAMES) and tallies
        return wait_until(settled, "all players to be on a server")

    def audit(self):
        tallies = self.settled_tallies()
        self.visits, self.compared = check_visits(self.lives)
        bots = self.bots_each * len(NAMES)
        relics = [relic for tally in tallies for relic in tally["relics"]]
        found = {"coins": sum(tally["coins"] for tally in tallies),
                 "chests": sum(tally["chests"] for tally in tallies),
                 "relics": len(relics), "different relics": len(set(relics))}
        assert list(found.values()) == [COINS_EACH * bots, bots, bots, bots], (
            f"items came or went among {bots} bots: {found}")
        assert not self.warnings, self.warnings[0]
        self.done = sum((Counter(tally["done"]) for tally in tallies), Counter())
        self.audits += 1
        for member in self.members:
            member.travel()

    def finish(self):
        """The last audit. Once the bots have left, the database must have all belongings."""
        self.audit()
        swarms, self.swarms = self.swarms, []
        for swarm in swarms:
            swarm.signal(signal.SIGTERM)
        for swarm in swarms:
            swarm.wait(None)
            assert not SANITIZER_REPORT.search(swarm.log), swarm.log
        left_over = ("SELECT (SELECT count(holder) FROM voxeld.custody) + "
                     "(SELECT count(member) FROM voxeld.presence)")
        wait_until(lambda: time.sleep(0.1) or self.cluster.sql(left_over) == "0",
                   "all belongings to be released")
        for member in self.members:
            wait_sent(member.daemon)
            member.daemon.stop()
        for table in ("set_aside", "failed_operations"):
            assert self.cluster.sql(f"SELECT count(*) FROM voxeld.{table}") == "0", table
        self.read_logs()
        self.visits, self.compared = check_visits(self.lives)
        assert not self.warnings, self.warnings[0]

    def replay(self):
        """Each life of the first member, with the database deleted. Returns their reports."""
        self.end()
        return [replay(recording) for recording in self.members[0].recordings]
