"""The A2S status query."""

import socket
import struct
import subprocess

import pytest

from harness import Process

INFO = b"\xff\xff\xff\xffTSource Engine Query\0"
PLAYERS = b"\xff\xff\xff\xffU"
UNPROVEN = PLAYERS + b"\xff" * 4


@pytest.fixture
def asker(daemon):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as made:
        made.settimeout(60)
        made.connect(("127.0.0.1", daemon.port))
        yield made


def answers(asker, *requests):
    """All that the requests are answered with. One more, for a challenge, marks the end."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as marker:
        for request in requests:
            asker.send(request)
        marker.settimeout(60)
        marker.sendto(UNPROVEN, asker.getpeername())
        marker.recv(2000)
    found = []
    asker.setblocking(False)
    try:
        while True:
            found.append(asker.recv(2000))
    except BlockingIOError:
        return found


def qstat(daemon):
    return subprocess.run(["quakestat", "-raw", "|", "-P", "-a2s", daemon.address], text=True,
                          capture_output=True, check=True).stdout.split("\n")


def test_qstat_reads_the_server_and_a_list_that_takes_several_datagrams(lab):
    daemon = lab.daemon("--set", "server.name=Green Meadow", "--set", "server.max_players=50")
    name = "a_rather_long_name_for_bots"
    lab.start(Process, "voxel-bot", "--server", daemon.address, "--count", 40, "--name", name,
              "--seconds", 90, "--view-distance", 2, "--user-dir", lab.folder / "swarm")
    daemon.wait_for(lambda: len(daemon.players()) == 40, "the swarm")
    server, *players = qstat(daemon)
    assert server.split("|")[2:6] == ["Green Meadow", "base:flat", "50", "40"]
    assert {line.split("|")[0] for line in players if line} == set(daemon.players())


def test_an_unproven_address_never_gets_more_than_it_sent(daemon, asker):
    for request in (INFO, INFO + b"\1\2\3\4", UNPROVEN, b"\xff\xff\xff\xffW\0\0\0\0"):
        [answer] = answers(asker, request)
        assert answer[:5] == b"\xff\xff\xff\xffA" and len(answer) <= len(request)
    assert answers(asker, PLAYERS, b"\xff\xff\xff\xffW", INFO[:-1], b"\xff\xff\xff\xff") == []
    challenge = answer[5:]
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.2", 0))
        other.connect(asker.getpeername())
        assert [len(answer) for answer in answers(other, INFO + challenge)] == [9]
    [info] = answers(asker, INFO + challenge)
    assert info.startswith(b"\xff\xff\xff\xffI\x11voxeld\0base:flat\0")
    assert info.endswith(struct.pack("<BH", 0x80, daemon.port))
    assert 19 <= len(answers(asker, *[INFO + challenge] * 100)) < 60


def test_names_and_answers_can_be_switched_off(lab, daemon, asker):
    lab.bot(daemon, "ada").wait_event("ready")
    request = PLAYERS + answers(asker, UNPROVEN)[0][5:]
    assert b"ada\0" in answers(asker, request)[0]
    for setting in ("query.list_players = no", "server.allow_list = yes"):
        (lab.user_dir / "server.conf").write_text(f"{setting}\n")
        daemon.ctl("reload")
        assert answers(asker, request) == [b"\xff\xff\xff\xffD\0"]
    (lab.user_dir / "server.conf").write_text("query.enabled = no\n")
    daemon.ctl("reload")
    asker.send(request)
    daemon.wait_steps(2)
    with pytest.raises(BlockingIOError):
        asker.recv(2000)
