"""The names that other people's programs rely on. Run it to print today's."""

import re
import tempfile
from pathlib import Path

from harness import ROOT, Daemon, Lab, run

PROGRAMS = ["voxeld", "voxelctl", "voxel-bot", "voxel-view", "voxel-world", "voxel-bench"]
# A kind of name, the file that has them, and how they stand there.
DECLARED = [
    ("client", "tools/client/client.h", r"\b(?:vx_\w+(?=\()|VX_[A-Z_]+)"),
    ("module", "server/modules/module.h", r"\bVX_[A-Z_]+|(?<=\(\*)\w+(?=\))"),
    ("packet", "proto/packet_table.h", r"(?m)^ +P\(\w+, (\w+, \d+)"),
    ("script", "config/voxeld.d.ts", r"(?m)^ *(?:export |declare )?(?:function |const |class "
                                     r"|readonly )?(\w+)\??(?:\(|: |<)"),
    ("table", "world/storage/tables.h", r'X\(\w+, "(\w+)"'),
]


def settings() -> set[str]:
    found, section = set(), ""
    for line in run("voxeld", "--default-config").stdout.splitlines():
        if match := re.match(r"\[(\w+)\]", line):
            section = match[1]
        elif match := re.match(r"#? ?(\w+) =", line):
            found.add(f"setting {section}.{match[1]}")
    return found


def names(daemon: Daemon) -> set[str]:
    found = settings()
    for program in PROGRAMS:
        options = re.findall(r"(?m)^ +(--[\w-]+)", run(program, "--help").stdout)
        found |= {f"option {program} {option}" for option in options}
    found |= {f"command {row['name']}" for row in daemon.json("help")}
    found |= {f"permission {row['permission']}" for row in daemon.json("permissions")}
    found |= {f"status {key}" for key in daemon.json("status")}
    for kind, file, pattern in DECLARED:
        found |= {f"{kind} {name}" for name in re.findall(pattern, (ROOT / file).read_text())}
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab(Path(scratch))
        today = names(lab.daemon())
        lab.processes[0].stop()
    print("\n".join(sorted(today)))
