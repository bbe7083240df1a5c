"""Mods for tests that run any JavaScript inside them, through a command with the mod's name."""

import itertools
import json
import re

from harness import run

PRELUDE = """
import * as voxeld from "voxeld";
const { emit, mod, mods, on, players, provide, storage, level, t } = voxeld;
const heard = [];
const thrown = (work) => { try { work(); } catch (error) { return error.message; } };
const spin = (ms) => { for (const end = mod.budgetLeft() - ms; mod.budgetLeft() > end; ); };
voxeld.registerCommand(mod.name, {
  usage: "CODE",
  run: (player, [code]) => JSON.stringify(eval(code) ?? null),
});
"""
NUMBERS = itertools.count()


def write_mod(lab, name, source="", depends="", files=None):
    folder = lab.user_dir / "mods" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mod.conf").write_text(f"version = 1\ndepends = {depends}\n")
    (folder / "main.js").write_text(PRELUDE + source)
    for path, content in (files or {}).items():
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def start(lab, *arguments, budget_ms=2000):
    """The default budget is one that a sanitizer's slowness does not use up."""
    return lab.daemon("--set", f"scripts.budget_ms={budget_ms}", "--set", "server.view_distance=2",
                      *arguments)


def evaluate(daemon, mod, code):
    return json.loads(daemon.ctl(mod, code))


def begin(daemon, mod, code):
    """Starts the body of an async function, and returns a function that waits for its result."""
    mark = f"result {next(NUMBERS)}: "
    evaluate(daemon, mod,
             f"(async () => {{ {code} }})().catch((error) => `threw ${{error.message}}`)"
             f".then((value) => console.log('{mark}' + JSON.stringify(value ?? null)))")
    return lambda: json.loads(daemon.wait_log(re.escape(mark) + r"(.*)\n")[1])


def awaited(daemon, mod, code):
    return begin(daemon, mod, code)()


def mod_row(daemon, name):
    return next(row for row in daemon.json("mods") if row["name"] == name)


def check_replay(daemon, recording):
    daemon.stop()
    assert json.loads(run("voxel-world", "--json", "replay", recording).stdout)["complete"]
