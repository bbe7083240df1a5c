"""voxelctl backup, and voxel-world on sound worlds."""

import os
import resource
import signal
import struct
import zlib
from pathlib import Path

import pytest

from harness import Process, run, wait_until
from worlds import BOX, build, database, growth_over_commits, tool, tool_json


def test_a_backup_under_load_restores_elsewhere_with_the_servers_identity(lab, daemon, tmp_path):
    ann = lab.bot(daemon, "ann")
    daemon.wait_for(lambda: "ann" in daemon.players(), "ann")
    expected = build(daemon)
    actor = daemon.ctl("spawn", "base:trigger", 3, 9, 3)
    daemon.ctl("ban", "203.0.113.0/24")
    daemon.ctl("area", "create", "plot", 50, 0, 50, 60, 9, 60, "ann")
    daemon.ctl("role", "assign", "ann", "builder")
    file = tmp_path / "world.backup"
    daemon.ctl("backup", file)
    file.chmod(0o644)
    filling = lab.start(Process, "voxelctl", "--user-dir", lab.user_dir,
                        "fill", 100, 0, 100, 163, 31, 163, "base:glass")
    made = daemon.json("backup", file)
    assert (made["bytes"], made["damaged"]) == (file.stat().st_size, 0)
    assert file.stat().st_mode & 0o777 == 0o600
    assert tool_json(lab.user_dir, "check")["damaged"] == 0
    assert tool_json(lab.user_dir, "info")["tables"]["players"] == 1
    for command in ("repair", "compact"):
        assert "stop the server first" in tool(lab.user_dir, command, status=1)
    assert "stop the server first" in tool(lab.user_dir, "restore", file, "--force", status=1)
    filling.wait()
    daemon.ctl("setblock", 0, 5, 0, "base:lamp")
    ann.finish()

    other = tmp_path / "other"
    assert tool_json(other, "check", file)["records"] == made["records"]
    assert tool_json(other, "info", file)["terrain"] == "base:flat"
    assert not other.exists()
    tool(other, "restore", file)
    assert (other / "server.key").read_bytes() == (lab.user_dir / "server.key").read_bytes()
    restored = lab.daemon(user_dir=other)
    assert restored.ctl("hash", *BOX) == expected
    assert restored.json("inspect", actor)["class"] == "base:trigger"
    assert restored.json("role", "of", "ann")["role"] == "builder"
    assert "203.0.113.0/24" in restored.ctl("bans")
    lab.bot(restored, "ann", identity="impostor").finish(status=1)


def test_restore_verifies_first_and_replaces_a_world_only_when_told_to(lab, daemon, tmp_path):
    expected = build(daemon)
    file, bad = tmp_path / "world.backup", tmp_path / "bad"
    daemon.ctl("backup", file)
    daemon.ctl("setblock", 0, 5, 0, "base:lamp")
    daemon.stop()
    good, before = file.read_bytes(), database(lab.user_dir).read_bytes()
    key = lab.user_dir / "server.key"
    old_key = key.read_bytes()
    key.write_text("another key")

    assert "--force" in tool(lab.user_dir, "restore", file, status=1)
    changed = bytearray(good)
    changed[len(good) // 2] ^= 1
    for content, words in [(b"", "not a backup"), (good[:-1], "cut short"),
                           (bytes(changed), "damaged"),
                           (good[:16] + b"\x03" + good[17:], "newer release")]:
        bad.write_bytes(content)
        assert words in tool(lab.user_dir, "restore", bad, "--force", status=1)
        assert words in tool(lab.user_dir, "check", bad, status=1)
    tool(tmp_path / "fresh", "restore", bad, status=1)
    assert not (tmp_path / "fresh" / "world").exists()
    assert "disk space" in tool(
        lab.user_dir, "restore", file, "--force", status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000)))
    assert database(lab.user_dir).read_bytes() == before
    assert key.read_text() == "another key"

    kept = Path(tool_json(lab.user_dir, "restore", file, "--force")["set_aside"])
    assert (kept / "data.mdb").read_bytes() == before
    assert (kept / "server.key").read_text() == "another key"
    assert key.read_bytes() == old_key
    assert lab.daemon().ctl("hash", *BOX) == expected


def test_a_backup_that_cannot_be_written_leaves_the_earlier_one(lab, daemon, tmp_path):
    folder = tmp_path / "backups"
    folder.mkdir()
    daemon.ctl("backup", folder / "latest")
    earlier = (folder / "latest").read_bytes()
    (lab.user_dir / "server.key").rename(tmp_path / "key")
    assert "server.key" in daemon.ctl("backup", folder / "latest", status=1)
    assert [path.read_bytes() for path in folder.iterdir()] == [earlier]


def test_no_output_replaces_a_file_of_another_kind(lab, tmp_path):
    backup, recording = tmp_path / "world.backup", tmp_path / "run.vxrec"
    daemon = lab.daemon("--record", recording)
    daemon.ctl("backup", backup)
    viewer = ["voxel-view", "--user-dir", tmp_path / "view", "--server", daemon.address]
    for file in (database(lab.user_dir), lab.user_dir / "server.key", recording, backup):
        before = file.stat()
        refusals = [daemon.ctl("level", "save", file, status=1),
                    tool(lab.user_dir, "map", file, status=1),
                    run(*viewer, "--screenshot", file, status=1).stderr,
                    run(*viewer, "--record-audio", file, status=1).stderr]
        if file != backup:
            refusals.append(daemon.ctl("backup", file, status=1))
        assert all(f"{file} " in said and "name another file" in said for said in refusals)
        assert file.stat().st_ino == before.st_ino and file.stat().st_size >= before.st_size

    (tmp_path / "edited.JSON").write_text("// mine\n{}")
    (tmp_path / "empty").touch()
    for _ in range(2):
        daemon.ctl("level", "save", tmp_path / "edited.JSON")
        daemon.ctl("level", "save", tmp_path / "level")
        tool(lab.user_dir, "map", tmp_path / "empty", "--size", 8)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_leaves_every_file_to_the_owner_of_the_user_directory(daemon, tmp_path):
    daemon.ctl("backup", tmp_path / "world.backup")
    other = tmp_path / "other"
    other.mkdir()
    os.chown(other, 4321, 4322)
    for words in (["restore", tmp_path / "world.backup"], ["check"], ["compact"],
                  ["restore", tmp_path / "world.backup", "--force"], ["info"]):
        tool(other, *words)
        assert {(path.stat().st_uid, path.stat().st_gid) for path in other.rglob("*")} == {
            (4321, 4322)}
    assert (other / "world" / "lock.mdb").exists()


def test_compact_shrinks_the_file_and_keeps_the_world(lab, daemon):
    expected = build(daemon)
    daemon.stop()
    records = tool_json(lab.user_dir, "check")["records"]
    sizes = tool_json(lab.user_dir, "compact")
    assert database(lab.user_dir).stat().st_size == sizes["bytes_after"] < sizes["bytes_before"]
    assert tool_json(lab.user_dir, "check")["records"] == records
    assert tool_json(lab.user_dir, "info")["free_bytes"] == 0
    assert lab.daemon().ctl("hash", *BOX) == expected


def read_png(path):
    """Rows of (r, g, b)."""
    data, packed, at = path.read_bytes(), b"", 8
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    stride = 3 * struct.unpack_from(">I", data, 16)[0]
    raw, rows, above = zlib.decompress(packed), [], bytes(stride)
    for start in range(0, len(raw), stride + 1):
        row = bytearray(raw[start + 1:start + 1 + stride])
        for i in range(stride):
            a, b, c = (row[i - 3], above[i], above[i - 3]) if i >= 3 else (0, above[i], 0)
            paeth = min((a, b, c), key=lambda near: abs(a + b - c - near))
            row[i] = (row[i] + (0, a, b, (a + b) // 2, paeth)[raw[start]]) % 256
        rows.append(list(zip(row[0::3], row[1::3], row[2::3])))
        above = row
    return rows


def test_the_map_shows_terrain_and_the_latest_edit_from_every_side(lab, daemon, tmp_path):
    def draw(*options):
        tool(lab.user_dir, "map", tmp_path / "map.png", "--size", 32, "--scale", 1, *options)
        return read_png(tmp_path / "map.png")

    daemon.ctl("setblock", 5, 30, -7, "base:brick")
    places = {"y": (21, 9), "-y": (21, 22), "x": (22, 5), "-x": (9, 5), "z": (21, 5), "-z": (10, 5)}
    for axis, (x, y) in places.items():
        rows = draw("--centre", "0,20,0", "--depth", 24, "--axis", axis)
        red = [(i, j) for j, row in enumerate(rows) for i, (r, g, b) in enumerate(row)
               if r > 1.4 * g and r > 100]
        assert red == [(x, y)], axis
    far = ["--centre", "-1023999990,0,1000000"]
    rows = draw(*far)
    assert rows[16][31][1] > 1.2 * rows[16][31][0], "unexplored grass"
    assert max(rows[16][0]) < 30, "beyond the world's end"
    assert max(draw(*far, "--explored")[16][31]) < 30


def test_wrong_usage_and_a_missing_world(tmp_path):
    for line in ("", "chek", "restore", "compact x", "map a.png --axis w", "map a.png --centre 1,2",
                 "map a.png --size 5000", "check --until 3", "compact --force",
                 "replay a.vxrec --vector-path sse"):
        tool(tmp_path, *line.split(), status=2)
    for line in ("info", "check", "repair", "compact", "map a.png"):
        assert "there is no world" in tool_json(tmp_path, *line.split(), status=1)["message"]
    assert not list(tmp_path.iterdir())
    assert "restore FILE" in run("voxel-world", "--help").stdout


def is_waiting(pid):
    """Whether the process is there and asleep, as one that holds a lease is."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ")[1][0] == "S"
    except (FileNotFoundError, ProcessLookupError):
        return False


def has_database_open(pid):
    try:
        return any(link.readlink().name == "data.mdb" for link in Path(f"/proc/{pid}/fd").iterdir())
    except OSError:
        return False


def frozen_reader(lab):
    """A voxel-world that was stopped in the midst of reading, and the holder of its lease."""
    def attempt():
        reader = lab.start(Process, "voxel-world", "--user-dir", lab.user_dir, "map",
                           lab.folder / "map.png", "--size", 4096, "--depth", 1024, "--explored")
        children = Path(f"/proc/{reader.process.pid}/task/{reader.process.pid}/children")
        while reader.running:
            for holder in map(int, children.read_text().split()):
                if has_database_open(reader.process.pid):
                    reader.signal(signal.SIGSTOP)
                    return (reader, holder) if is_waiting(holder) else reader.kill()
    return wait_until(attempt, "a reader to catch")


@pytest.mark.parametrize("fate", ["killed", "stopped"])
def test_an_outside_reader_does_not_make_the_file_grow_for_long(lab, daemon, fate):
    build(daemon)
    reader, holder = frozen_reader(lab)
    if fate == "killed":
        assert growth_over_commits(lab, daemon) > 100_000
        reader.kill()
    else:
        # Stands for the hours in which a server would write this much.
        os.truncate(database(lab.user_dir), 64 << 20)
    wait_until(lambda: not is_waiting(holder), "the lease to end")
    before = tool_json(lab.user_dir, "info")["file_bytes"]
    growth_over_commits(lab, daemon)
    assert tool_json(lab.user_dir, "info")["file_bytes"] - before < 100_000
    if fate == "stopped":
        reader.signal(signal.SIGCONT)
        reader.wait(status=1)
        assert "faster than it was read" in reader.log
    assert "ok" in tool(lab.user_dir, "check")
