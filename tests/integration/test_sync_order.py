"""By the daemon's system calls, no report of a saved change leaves before its sync."""

import re
import shutil
import sys
from dataclasses import dataclass, replace

import pytest

from faulty_disk import FaultyDisk, How
from harness import BIN, ROOT, Daemon, Process, wait_until

sys.path.append(str(ROOT / "tools"))
from example_client import PLACE, Client, Connection, ivec3, string, varint  # noqa: E402

SAVED = 42
WRITES = ("write", "writev", "pwrite64", "pwritev", "pwritev2")
SYNCS = ("fsync", "fdatasync")
OTHERS = ("ftruncate", "mkdirat", "renameat2")  # that faulty_disk.c counts
SENDS = ("sendto", "sendmsg", "sendmmsg")
FAR = 7_000_000  # so that a position's bytes occur nowhere by chance
# Commands that return when they are durable, each with bytes that only its change writes.
COMMANDS = [
    (("setblock", -FAR, 5, FAR, "base:brick"), ivec3((-FAR, 5, FAR))),
    (("fill", -FAR, 7, FAR, 1 - FAR, 7, FAR, "base:glass"), ivec3((1 - FAR, 7, FAR))),
    (("ban", "203.0.113.0/24"), b"b203.0.113.0/24"),
    (("role", "create", "gardener"), b"r\x08gardener"),
    (("area", "create", "plot", FAR, 50, 0, FAR, 60, 9), ivec3((FAR, 50, 0))),
    (("spawn", "base:trigger", 0, 9, 0), b"\x0cbase:trigger"),
]


class TracedDaemon(Daemon):
    def __init__(self, stem, user_dir, trace, disk):
        self.user_dir = user_dir
        self.host = "127.0.0.1"
        # LeakSanitizer cannot work in a process that is being traced.
        settings = disk.settings | {"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
        Process.__init__(
            self, stem, shutil.which("strace"), "-D", "-f", "-y", "-xx", "-s", 1 << 20, "-o", trace,
            "-e", f"trace=openat,{','.join(WRITES + SYNCS + SENDS + OTHERS)}",
            *(f"-E{name}={value}" for name, value in settings.items()),
            BIN / "voxeld", "--user-dir", user_dir, "--bind", "127.0.0.1", "--port", 0,
            "--set", "world.terrain=base:flat", "--set", "spawner.enabled=false")


class KeepingConnection(Connection):
    """Keeps the latest message as it was on the wire, by which the trace shows when it left."""

    def next_event(self, milliseconds):
        if (event := super().next_event(milliseconds)) and event.packet.is_valid():
            self.sealed = event.packet.data
        return event


@dataclass
class Call:
    name: str
    file: bytes
    data: bytes
    synchronous: bool  # on a descriptor that was opened with O_DSYNC
    failed: bool
    began: int  # lines of the trace
    ended: int


def unescape(text):
    return bytes.fromhex(text.replace("\\x", ""))


def read_trace(path):
    calls, unfinished, synchronous = [], {}, {}
    for number, line in enumerate(path.read_text().splitlines()):
        thread, text = line.split(None, 1)
        began = number
        if text.endswith("<unfinished ...>"):
            unfinished[thread] = number, text
            continue
        if text.startswith("<..."):
            began, start = unfinished.pop(thread)
            text = start + text
        if opened := re.match(r"openat.* = (-?\d+)", text):
            synchronous[opened[1]] = "O_DSYNC" in text
        elif made := re.match(r'(\w+)\((?:AT_FDCWD[^"]*"|(\d+)<)([\\x0-9a-f]*)', text):
            data = b"".join(map(unescape, re.findall(r'"([\\x0-9a-f]*)"', text)))
            calls.append(Call(made[1], unescape(made[3]), data, synchronous.get(made[2], False),
                              not re.search(r"\) += \d+$", text), began, number))
    return sorted(calls, key=lambda call: call.began)


def is_covered(calls, change, report):
    """Whether the change's commit was whole before the report began. That takes its pages, then a
    sync, and then the file's header, which LMDB writes through a synchronous descriptor."""
    on_disk = [call for call in calls if call.file.endswith(b"/world/data.mdb")
               and call.ended < report.began and not call.failed]
    written = synced = False
    for call in on_disk:
        if call.name in SYNCS:
            synced = written
        elif call.synchronous and written:
            return synced
        else:
            written, synced = written or change in call.data, False
    return False


def place_blocks(lab, daemon):
    """Returns each edit's bytes in the journal, with the message that reported it saved."""
    connection = KeepingConnection("127.0.0.1", daemon.port, lab.folder / "ann")
    client = Client(connection, string("ann", 32))
    reports = {}

    def on_saved(fields):
        reports[fields.varint()] = connection.sealed

    client.handlers[SAVED] = on_saved
    client.play_until(lambda: client.feet and client.chunks, 90)
    teleport = lab.start(Process, "voxelctl", "--user-dir", lab.user_dir, "teleport", "ann",
                         FAR, 0, FAR)
    client.play_until(lambda: client.feet[0] >= FAR and not teleport.running, 90)
    spots = [(FAR + x, 3, FAR + z) for x in range(4) for z in range(4)]
    assert client.block(spots[0]) == "base:air"
    brick = next(number for number, name in client.types.items() if name == "base:brick")
    for at in spots:
        client.request(PLACE, ivec3(at), varint(brick))
    client.play_until(lambda: len(spots) in reports, 90)
    connection.close()
    return [(ivec3(at), reports[min(number for number in reports if number >= request)])
            for request, at in enumerate(spots, 1)]


def trace_a_session(lab, disk):
    """Returns the calls, and each change with the call that reported it."""
    trace = lab.folder / "trace"
    daemon = lab.start(TracedDaemon, lab.user_dir, trace, disk).ready()
    disk.plan.delay_ms = 20  # a commit then spans steps, in which an early report would leave
    for words, _ in COMMANDS:
        daemon.ctl(*words)
    edits = place_blocks(lab, daemon)
    daemon.stop()
    wait_until(lambda: re.search(rf"^{daemon.process.pid} +\+\+\+ exited", trace.read_text(), re.M),
               "the end of the trace")
    calls = read_trace(trace)
    replies = [call for call in calls
               if call.file.startswith(b"socket:") and call.data[4:6] == b"\1\2"
               and int.from_bytes(call.data[:4], "little") == len(call.data) - 4]
    assert len(replies) == len(COMMANDS) + 1  # the last is the teleport's
    reported = [(change, reply) for (_, change), reply in zip(COMMANDS, replies)]
    for change, sealed in edits:
        reported.append((change, next(call for call in calls if sealed in call.data)))
    return calls, reported


@pytest.fixture
def disk(lab, faulty_library):
    return FaultyDisk(faulty_library, lab.user_dir)


def test_nothing_is_reported_saved_before_it_is_synced(lab, disk):
    calls, reported = trace_a_session(lab, disk)
    assert [change for change, report in reported if not is_covered(calls, change, report)] == []

    for change, report in reported:
        written = next(call for call in calls if change in call.data and b"data.mdb" in call.file)
        header = next(call for call in calls if call.synchronous and call.began > written.began)
        assert not is_covered(calls, change, replace(report, began=header.began))

    # The library sees every call that the kernel does, so failing each in turn misses none.
    assert sum(call.file.startswith(bytes(disk.folder)) for call in calls) == disk.plan.calls


def test_the_check_fails_when_syncs_are_left_out(lab, disk):
    disk.fail(How.PRETEND)
    calls, reported = trace_a_session(lab, disk)
    assert not any(is_covered(calls, change, report) for change, report in reported)
