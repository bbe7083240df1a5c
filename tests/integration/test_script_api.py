"""config/voxeld.d.ts declares all that scripts can reach, and nothing else."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE, ROOT

HERE = Path(__file__).parent
TYPESCRIPT = "/usr/share/nodejs/typescript"
# QuickJS has these beyond ES2022.
ENGINE_GLOBALS = ["InternalError", "Float16Array", "Iterator"]


@pytest.fixture(scope="module")
def declared():
    return json.loads(subprocess.check_output(
        ["node", HERE / "api_declared.js", TYPESCRIPT, ROOT / "config/voxeld.d.ts"],
        timeout=PATIENCE))


def test_a_running_mod_finds_just_what_is_declared(lab, declared):
    mod = lab.user_dir / "mods/survey"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1\n")
    shutil.copy(HERE / "api_real.js", mod / "main.js")
    standard = json.dumps(declared["standard"] + ENGINE_GLOBALS)
    (mod / "standard.js").write_text(f"export const standard = {standard};")
    daemon = lab.daemon()
    assert daemon.wait_log("that is all|Error")[0] == "that is all"
    real = json.loads("".join(re.findall(r"<(.*)>$", daemon.log, re.M)))

    assert not real["api"].items() - declared["api"].items(), "not declared so"
    assert not declared["api"].items() - real["api"].items(), "declared, but not there"
    for name in ("Vector", "RayHit", "BlockType", "BlockBox", "NewChunk"):
        assert real["shapes"].get(name) == declared["shapes"][name], name


# A script cannot list what the server would call, so these two read the server's tables.

def test_the_events_and_their_members_are_the_declared_ones(declared):
    source = '#include "server/game/event.h"\n#define X(NAME, ...) @ __VA_ARGS__\nVX_EVENTS(X)\n'
    expanded = subprocess.check_output(["cc", "-E", "-P", "-I", ROOT, "-"], input=source, text=True,
                                       timeout=PATIENCE)
    real = {}
    for row in expanded.splitlines()[-1].split("@")[1:]:
        name, *members = re.findall(r'"(\w+)"', row)
        members += ["world"] * ("worldless" not in row)
        real[f"Events.{name}"] = sorted(members + ["veto", "vetoSilently"] * ("vetoable" in row))
    assert real == {name: members for name, members in declared["shapes"].items()
                    if name.startswith("Events.")}


def test_the_callbacks_are_the_declared_ones(declared):
    source = (ROOT / "server/scripts/actors/definition.h").read_text()
    assert set(re.findall(r"\bX\([A-Z_]+, (\w+)\)", source)) == set(declared["callbacks"])
