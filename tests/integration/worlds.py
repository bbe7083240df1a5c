"""Helpers for the tests of voxel-world."""

import json

from harness import run

BOX = (-24, -4, -24, 23, 11, 23)


def tool(user_dir, *words, status=0, **options):
    """All that voxel-world prints."""
    result = run("voxel-world", "--user-dir", user_dir, *words, status=status, **options)
    return result.stdout + result.stderr


def tool_json(user_dir, *words, status=0):
    result = run("voxel-world", "--user-dir", user_dir, "--json", *words, status=status)
    return json.loads(result.stdout)


def database(user_dir):
    return user_dir / "world" / "data.mdb"


def build(daemon):
    """Edits several chunks, and returns the hash of BOX."""
    daemon.ctl("fill", -20, 3, -20, 19, 3, 19, "base:brick")
    daemon.ctl("setblock", 5, 4, -7, "base:planks")
    return daemon.ctl("hash", *BOX)


def growth_over_commits(lab, daemon):
    before = database(lab.user_dir).stat().st_size
    for i in range(12):
        daemon.ctl("setblock", 0, 9, 0, ["base:brick", "base:air"][i % 2])
    return database(lab.user_dir).stat().st_size - before
