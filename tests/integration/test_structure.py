"""The code depends one way: the build and the linter refuse an include that does not."""

import json
import shlex
import subprocess
import sys

import pytest

from harness import BIN, PATIENCE, ROOT


def check_includes(root):
    return subprocess.run([sys.executable, ROOT / "tools/lint/check_includes.py", root], text=True,
                          capture_output=True, timeout=PATIENCE)


def test_the_tree_has_no_include_cycle():
    result = check_includes(ROOT)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("includes, words", [
    ({"core/a.h": "core/b.h", "core/b.h": "c.h", "core/c.h": "core/a.h"},
     "core/b.h:1: includes c.h"),
    ({"core/a.c": "core/b.h", "core/b.c": "core/a.h"}, "core/a -> core/b"),
    ({"world/x/a.c": "world/y/b.h", "world/y/c.c": "world/x/d.h"}, "world/x/ -> world/y/"),
    ({"world/x/deep/a.c": "world/y/b.h", "world/y/c.c": "world/x/d.h"}, "world/x/ -> world/y/"),
    ({"world/a.c": "world/x/b.h", "world/x/c.c": "world/d.h"}, "world/ -> world/x/"),
    ({"tools/x/a.c": "y/b.h", "tools/y/c.c": "x/d.h", "tools/y/b.h": "stdio.h",
      "tools/x/d.h": "stdio.h"}, "tools/x/ -> tools/y/"),
    ({"server/game/a.c": "../sessions/b.h"}, "server/game/a.c:1: ../sessions/b.h has '..'"),
    ({"server/game/a.c": "server/game/../sessions/b.h"}, "has '..'"),
])
def test_the_linter_finds_each_kind(tmp_path, includes, words):
    for name in [*includes, *(name for name in includes.values() if ".." not in name)]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert check_includes(tmp_path).returncode == 0
    for name, included in includes.items():
        (tmp_path / name).write_text(f'#include "{included}"\n')
    result = check_includes(tmp_path)
    assert result.returncode == 1 and words in result.stdout, result.stdout


@pytest.mark.parametrize("floor, header, builds", [
    ("game", "server/accounts/accounts.h", True),
    ("sessions", "server/game/game.h", True),
    ("game", "server/sessions/sessions.h", False),
    ("game", "server/parts.h", False),
    ("accounts", "server/game/game.h", False),
    ("accounts", "server/assets/assets.h", False),
    ("replication", "server/editor/editor.h", False),
    ("editor", "server/command/command.h", False),
    ("sessions", "server/scripts/scripts.h", False),
    ("scripts", "server/modules/modules.h", False),
    ("modules", "server/scripts/scripts.h", False),
    ("admin", "server/parts.h", False),
])
def test_a_floor_can_include_only_those_below(floor, header, builds):
    assert (ROOT / header).exists()
    entry = next(entry for entry in json.loads((BIN.parent / "compile_commands.json").read_text())
                 if f"/vx_server_{floor}.dir/" in entry["command"])
    flags = shlex.split(entry["command"])
    result = subprocess.run([*flags[:flags.index("-o")], "-fsyntax-only", "-x", "c", "-"],
                            input=f'#include "{header}"\n', cwd=entry["directory"], text=True,
                            capture_output=True, timeout=PATIENCE)
    assert (result.returncode == 0) == builds, result.stderr
    assert builds or header in result.stderr and any(
        words in result.stderr for words in ("No such file", "not found"))
