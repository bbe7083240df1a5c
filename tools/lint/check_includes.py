"""Fails on an include cycle between headers, modules or folders, and on an include with `..`.

A module is a .c file and the header of the same name. Folders are compared with their siblings:
a file of a/b/ that includes one of a/c/d/ makes a/b depend on a/c. The files that lie directly in
a/ may be above or below its subfolders, so each of their modules counts as a sibling of those.
"""

import graphlib
import posixpath
import re
import sys
from pathlib import Path

SOURCE_FOLDERS = ["core", "proto", "world", "server", "tools", "tests"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]')

# For each node, the nodes that it depends on, each with one include that says so.
Graph = dict[str, dict[str, str]]


def siblings(source: str, target: str) -> tuple[str, str]:
    """Returns the two modules or folders, with one parent, that hold `source` and `target`."""
    parent = posixpath.commonpath([posixpath.dirname(source), posixpath.dirname(target)])

    def child(path: str) -> str:
        name, slash, _ = posixpath.relpath(path, parent or ".").partition("/")
        return posixpath.join(parent, name + "/" if slash else posixpath.splitext(name)[0])

    return child(source), child(target)


def cycles(graph: Graph) -> list[str]:
    """Describes cycles, and takes an edge of each out of `graph`, until none is left."""
    found = []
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
    graph: Graph = {}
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
            target = next((path for path in (beside, name) if path in files), None)
            if target:
                user, used = siblings(source, target)
                if user != used:
                    graph.setdefault(user, {}).setdefault(used, f"{place}: includes {name}")
    return problems + cycles(graph)


def main() -> int:
    problems = check(Path(sys.argv[1]))
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
