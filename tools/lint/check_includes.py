"""Fails on an include cycle between headers, modules or folders, and on an include with `..`.

A module is a .c file and the header of the same name. A folder is checked both alone and together
with its subfolders: a file of a/b/ that includes one of a/c/d/ makes a/b depend on a/c/d and a/c.
"""

import graphlib
import posixpath
import re
import sys
from pathlib import Path

SOURCE_FOLDERS = ["core", "proto", "world", "server", "tools", "tests"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]')

# Modules that still use each other, within one folder and through their .c files alone. Removing
# an actor runs its components' callbacks, which may spawn and remove actors. The clients' modules
# share their folder's main struct.
TIED = ("world/level/level.c", "tools/bot/steps.c", "tools/client/", "tools/view/game.c",
        "tools/view/edit_mode.c", "tools/view/render/raster.c")

# For each node, the nodes that it depends on, each with one include that says so.
Graph = dict[str, dict[str, str]]


def siblings(source: str, target: str) -> tuple[str, str]:
    """Returns the two modules or folders, with one parent, that hold `source` and `target`."""
    parent = posixpath.commonpath([posixpath.dirname(source), posixpath.dirname(target)])

    def child(path: str) -> str:
        name, slash, _ = posixpath.relpath(path, parent or ".").partition("/")
        return posixpath.join(parent, name + "/" if slash else posixpath.splitext(name)[0])

    return child(source), child(target)


def folders(source: str, target: str) -> tuple[str, str]:
    return posixpath.dirname(source) + "/", posixpath.dirname(target) + "/"


def is_excused(source: str, target: str) -> bool:
    return (source.startswith(TIED) and source.endswith(".c")
            and posixpath.dirname(source) == posixpath.dirname(target))


def cycles(graph: Graph) -> list[str]:
    """Describes cycles, and takes an edge of each out of `graph`, until none is left."""
    found: list[str] = []
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return found
        except graphlib.CycleError as error:
            nodes = error.args[1][::-1]
            includes = [f"\n  {graph[a][b]}" for a, b in zip(nodes, nodes[1:])]
            found.append("include cycle: " + " -> ".join(nodes) + "".join(includes))
            del graph[nodes[0]][nodes[1]]


def check(root: Path) -> list[str]:
    paths = [path for name in SOURCE_FOLDERS for path in (root / name).rglob("*.[ch]")]
    files = {path.relative_to(root).as_posix() for path in paths}
    problems = []
    by_siblings: Graph = {}
    by_folders: Graph = {}
    for source in sorted(files):
        for number, line in enumerate((root / source).read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if not match:
                continue
            name = match[1]
            place = f"{source}:{number}"
            if ".." in name.split("/"):
                problems.append(f"{place}: {name} has '..'; give the path from the root")
                continue
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), name))
            candidates = (beside, name, f"tools/{name}", f"tests/{name}")
            target = next((path for path in candidates if path in files), None)
            if not target or is_excused(source, target):
                continue
            for graph, (user, used) in [(by_siblings, siblings(source, target)),
                                        (by_folders, folders(source, target))]:
                if user != used:
                    graph.setdefault(user, {}).setdefault(used, f"{place}: includes {name}")
    return problems + (cycles(by_siblings) or cycles(by_folders))


def main() -> int:
    problems = check(Path(sys.argv[1]))
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
