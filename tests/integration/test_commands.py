"""voxelctl and the control socket, against the real daemon."""

import json
import math
import re
import signal
import socket
import stat
import struct
from concurrent.futures import ThreadPoolExecutor

from harness import PATIENCE, ROOT, Process, run

FAR = 1_000_000_000


def connect(daemon):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(PATIENCE)
    connection.connect(str(daemon.user_dir / "control.sock"))
    return connection


def frame(body):
    return struct.pack("<I", len(body)) + body


def request(*words):
    encoded = [str(word).encode() for word in words]
    return frame(bytes([1, 0, len(words)]) + b"".join(bytes([len(w)]) + w for w in encoded))


def read_to_end(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


def test_status_is_an_object_and_lines_of_name_and_value(daemon):
    status = daemon.json("status")
    assert (status["players"], status["actors"], status["terrain"]) == (0, 0, "base:flat")
    assert status["tick"] >= 0 and status["chunks_loaded"] >= 0
    assert [line.split()[0] for line in daemon.ctl("status").splitlines()] == list(status)
    assert daemon.json("players") == []


def test_help_and_the_manual_list_every_command(daemon):
    manual = (ROOT / "docs/reference/commands.md").read_text()
    offline = run("voxelctl", "--help").stdout
    commands = daemon.json("help")
    assert {"status", "players", "getblock", "stop"} <= {row["name"] for row in commands}
    for row in commands:
        usage = f"{row['name']} {row['usage']}".strip()
        assert usage in offline and f"`{usage}`" in manual
        assert row["help"] in daemon.ctl("help", *row["name"].split())


def test_help_and_the_manual_put_commands_in_the_same_groups(daemon):
    manual = (ROOT / "docs/reference/commands.md").read_text().split("<!-- generated: commands")[1]
    groups = {title: re.findall(r"(?m)^\| `(.*?)`", table) for title, table
              in re.findall(r"## (.*)\n\n((?:\|.*\n)+)", manual.split("<!-- end")[0])}
    assert "ban TARGET [DURATION] [REASON...]" in groups["Moderation"]
    for text in daemon.ctl("help"), run("voxelctl", "--help").stdout:
        sections = dict(part.split(":\n", 1) for part in text.split("\n\n") if ":\n" in part)
        for title, usages in groups.items():
            assert all(usage in sections[title] for usage in usages), title


def test_blocks_are_read_and_set_anywhere(daemon):
    assert daemon.ctl("getblock", 0, 0, 0) == "base:air"
    assert daemon.ctl("GetBlock", 0, -1, 0) != "base:air"
    for at in [(3, 4, 5), (-17, -1, -16), (FAR, FAR, -FAR)]:
        daemon.ctl("setblock", *at, "base:stair", 7)
        assert daemon.ctl("getblock", *at) == "base:stair"
        assert daemon.json("getblock", *at) == {
            "position": list(at), "id": "base:stair", "orientation": 7}


def test_mistakes_are_named(daemon):
    for words, status, message in [
        (["stauts"], 2, 'the nearest is "status"'),
        (["getblock", 1, 2], 2, "usage: getblock X Y Z"),
        (["save", "now"], 2, "too many arguments"),
        (["getblock", 1, "two", 3], 2, "getblock: Y: "),
        (["getblock", 1, 2, 2 * FAR], 2, "getblock: Z: "),
        (["setblock", 1, 2, 3, "base:stone", 24], 2, "ORIENTATION"),
        (["setblock", 1, 2, 3, "base:stnoe"], 1, "base:stone"),
        (["hash", -FAR, -FAR, -FAR, FAR, FAR, FAR], 1, "the limit is"),
        (["\x1b[2J"], 2, "\\x1b[2J"),
        (["\udcff"], 2, "not UTF-8"),
        (["help", "x" * 70000], 2, "at most"),
        ([], 2, "no command"),
    ]:
        assert message in daemon.ctl(*words, status=status)
    assert daemon.ctl("getblock", 1, 2, 3) == "base:air"
    failure = run("voxelctl", "--user-dir", daemon.user_dir, "--json", "nope", status=2)
    assert json.loads(failure.stdout)["error"] == "usage"


def test_a_hash_depends_on_the_blocks_in_the_box_alone(daemon):
    box = (0, 10, 0, 20, 30, 20)
    empty = daemon.ctl("hash", *box)
    assert daemon.ctl("hash", 20, 10, 0, 0, 30, 20) == empty
    daemon.ctl("setblock", 21, 30, 20, "base:stone")
    daemon.ctl("setblock", 0, 9, 0, "base:stone")
    assert daemon.ctl("hash", *box) == empty
    seen = {empty}
    for edit in [(20, 30, 20, "base:stone"), (0, 10, 0, "base:stair"), (0, 10, 0, "base:stair", 1)]:
        daemon.ctl("setblock", *edit)
        seen.add(daemon.ctl("hash", *box))
    assert len(seen) == 4

    daemon.ctl("setblock", 127, 33, -30, "base:stone")
    daemon.ctl("setblock", 107, 13, -50, "base:stair", 1)
    assert daemon.ctl("hash", 107, 13, -50, 127, 33, -30) == daemon.ctl("hash", *box)


def test_a_large_hash_leaves_no_chunk_loaded(daemon):
    def loaded():
        return daemon.json("status")["chunks_loaded"]

    before = loaded()
    assert len(daemon.json("hash", 1000, -40, 1000, 1150, 40, 1150)["hash"]) == 16
    abandoned = connect(daemon)
    abandoned.sendall(request("hash", 2000, 0, 0, 3000, 1000, 1000))
    assert abandoned.recv(1)
    abandoned.close()
    daemon.wait_for(lambda: loaded() <= before, "the chunks to unload")


def test_commands_run_side_by_side(daemon):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda x: daemon.ctl("setblock", x * 40, 5, 0, "base:stone"), range(16)))
    assert {daemon.ctl("getblock", x * 40, 5, 0) for x in range(16)} == {"base:stone"}


def test_stop_returns_once_the_world_is_free_and_fails_what_still_runs(lab, daemon):
    waiting = connect(daemon)
    waiting.sendall(request("hash", 0, 0, 0, 1000, 1000, 1000))
    assert waiting.recv(1)
    assert daemon.ctl("stop") == "stopped"
    assert not (daemon.user_dir / "control.sock").exists()
    assert "no voxeld is running" in daemon.ctl("status", status=1)
    lab.daemon()
    daemon.wait()
    assert b"stopped before" in read_to_end(waiting)


def test_the_socket_is_for_user_and_group_and_works_under_a_long_path(lab):
    daemon = lab.daemon(user_dir=lab.folder / ("long name " * 15), umask=0)
    assert stat.S_IMODE((daemon.user_dir / "control.sock").stat().st_mode) == 0o660
    assert daemon.json("players") == []


def test_bad_frames_get_a_reason_and_harm_nothing(daemon):
    for sent, reason in [
        (struct.pack("<I", 1 << 30), b"over the limit"),
        (frame(b"\x09\x00\x00"), b"control protocol 9"),
        (frame(b""), b"truncated"),
        (frame(b"\x01\x02"), b"not a request"),
        (frame(b"\x01\x00\x02\x01a"), b"control request"),
        (frame(b"\x01\x00\x00"), b"no command"),
    ]:
        connection = connect(daemon)
        connection.sendall(sent)
        assert reason in read_to_end(connection)
    dribbled = connect(daemon)
    for byte in request("getblock", 0, 0, 0):
        dribbled.sendall(bytes([byte]))
    assert b"base:air" in read_to_end(dribbled)


def test_silent_connections_are_bounded_and_time_out(daemon):
    silent = [connect(daemon) for _ in range(64)]
    assert "busy" in daemon.ctl("status", status=1)
    for connection in silent:
        assert b"no whole request" in read_to_end(connection)
    assert daemon.json("players") == []


def test_voxelctl_gives_up_on_a_frozen_daemon(daemon):
    daemon.signal(signal.SIGSTOP)
    try:
        assert "does not answer" in daemon.ctl("--timeout", 1, "status", status=1)
    finally:
        daemon.signal(signal.SIGCONT)


def test_players_and_status_follow_explorers_whose_chunks_unload_after_them(lab):
    daemon = lab.daemon(terrain="base:planetoids")
    idle = daemon.json("status")["chunks_loaded"]
    swarm = lab.start(Process, "voxel-bot", "--server", daemon.address, "--user-dir", lab.folder,
                      "--count", 5, "--scenario", "explore", "--view-distance", 2,
                      "--seconds", 600, "--timeout", 60)
    swarm.wait_for(lambda: len(daemon.players()) == 5, "five players")
    first = daemon.players()
    swarm.wait_for(lambda: all(math.dist(player["position"], first[name]["position"]) > 8
                               for name, player in daemon.players().items()), "all to move")
    status = daemon.json("status")
    assert status["players"] == status["actors"] == 5 and status["chunks_loaded"] > idle
    assert len(daemon.ctl("players").splitlines()) == 5
    swarm.signal(signal.SIGTERM)
    daemon.wait_for(lambda: daemon.json("status")["chunks_loaded"] <= idle, "chunks to unload")
    assert daemon.json("players") == []
