"""Runs the linters in parallel. Started by `tools/dev lint`.

A C file that passed clang-tidy or cppcheck is not checked again until it, a project header that it
reaches, its compiler flags, the linter or the linter's settings change.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "voxeld-lint"
CACHE_SECONDS = 30 * 24 * 3600
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
SUPPRESSIONS = "tools/lint/cppcheck-suppressions.txt"
PAGES = "config/web"
# Only Debian's own Node.js looks in that folder by itself.
ESLINT = ["env", "NODE_PATH=/usr/share/nodejs", "/usr/bin/eslint", "--format", "unix"]
CPPCHECK = ["cppcheck", "--quiet", "--error-exitcode=1", "--std=c11", "--inline-suppr",
            "--enable=warning,performance,portability", "--template=gcc", "-D__GNUC__",
            f"--suppressions-list={SUPPRESSIONS}"]


@dataclass
class Check:
    command: list[str]
    stamp: Path | None = None  # exists if exactly this check has passed before

    def run(self) -> bool:
        if not (self.stamp and self.stamp.exists()):
            result = subprocess.run(self.command, cwd=ROOT, text=True, errors="replace",
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            if result.returncode:
                print(f"-- {self.command[0]}\n{result.stdout}", end="", flush=True)
                return False
        if self.stamp:
            self.stamp.touch()
        return True


def project_files() -> list[Path]:
    found = []
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = [name for name in subfolders
                         if name == ".ci" or not (name.startswith(".") or name == "build")]
        found += [Path(folder, name) for name in names]
    return sorted(found)


def is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix == ".sh" or bool(re.match(rb"#!.*\b(ba)?sh\b", file.readline(100)))


def compiler_flags(build: Path) -> dict[Path, list[str]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): shlex.split(entry["command"]) for entry in entries}


@functools.cache
def direct_includes(path: Path, folders: tuple[Path, ...]) -> list[Path]:
    candidates = (folder / name.decode() for name in INCLUDE.findall(path.read_bytes())
                  for folder in (path.parent, *folders))
    return [candidate.resolve() for candidate in candidates if candidate.is_file()]


def reached_files(source: Path, flags: list[str]) -> list[Path]:
    folders = tuple(Path(flag[2:]) for flag in flags if flag.startswith("-I"))
    reached = [source]
    for path in reached:
        reached += sorted(set(direct_includes(path, folders)) - set(reached))
    return reached


@functools.cache
def version_of(program: str) -> bytes:
    return subprocess.check_output([program, "--version"])


def cached(command: list[str], flags: list[str], inputs: list[Path]) -> Check:
    digest = hashlib.sha256(version_of(command[0]))
    digest.update(shlex.join(command + flags).replace(str(ROOT), "").encode())
    for path in inputs:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return Check(command, CACHE / digest.hexdigest())


def changed_since(commit: str) -> set[Path] | None:
    """None if all must count as changed, as in a checkout without that commit."""
    names: list[str] = []
    for words in (["diff", "--name-only", commit], ["ls-files", "--others", "--exclude-standard"]):
        result = subprocess.run(["git", *words], cwd=ROOT, capture_output=True, text=True)
        if result.returncode:
            return None
        names += result.stdout.splitlines()
    return {ROOT / name for name in names}


def c_checks(files: list[Path], build: Path, changed: set[Path] | None) -> Iterator[Check]:
    """A header is checked through the sources that include it."""
    for source, flags in compiler_flags(build).items():
        if source not in files:
            continue
        inputs = reached_files(source, flags)
        settings = [folder / ".clang-tidy" for folder in source.parents
                    if folder.is_relative_to(ROOT) and (folder / ".clang-tidy").exists()]
        if changed is not None and changed.isdisjoint([*inputs, *settings, ROOT / SUPPRESSIONS]):
            continue
        yield cached(["clang-tidy", "--quiet", "-p", str(build), str(source)], flags,
                     inputs + settings)
        preprocessor = [flag for flag in flags if flag.startswith(("-I", "-D"))]
        yield cached([*CPPCHECK, *preprocessor, str(source)], [], inputs + [ROOT / SUPPRESSIONS])


def is_for_mod_authors(path: Path) -> bool:
    if path.suffix == ".md":
        return "```js\n" in path.read_text() or "```javascript\n" in path.read_text()
    return (path.suffix in (".js", ".ts") and path.is_relative_to(ROOT / "config")
            and not path.is_relative_to(ROOT / PAGES))


def whole_list_checks(files: list[Path]) -> Iterator[Check]:
    python = [path for path in files if path.suffix == ".py"]
    for command, paths in [
        (["clang-format", "--dry-run", "--Werror"], [p for p in files if p.suffix in (".c", ".h")]),
        (["shellcheck"], [path for path in files if is_shell_script(path)]),
        (["/usr/bin/flake8"], python),
        (["/usr/bin/mypy"], [path for path in python if not path.is_relative_to(ROOT / "tests")]),
        ([sys.executable, "tools/lint/check_types.py"], list(filter(is_for_mod_authors, files))),
    ]:
        if paths:
            yield Check(command + [os.path.relpath(path, ROOT) for path in paths])
    if any(path.is_relative_to(ROOT / PAGES) for path in files):
        yield Check([*ESLINT, PAGES])
        yield Check(["tsc", "--pretty", "false", "--project", PAGES])
    if any(path.suffix in (".c", ".h") for path in files):
        yield Check([sys.executable, "tools/lint/check_includes.py", str(ROOT)])


def prepare_cache() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    for stamp in CACHE.iterdir():
        if stamp.stat().st_mtime < time.time() - CACHE_SECONDS:
            stamp.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev lint", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="has compile_commands.json")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--since", metavar="COMMIT",
                        help="analyse only the C files that differ from it, or whose headers do")
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders; default: all")
    options = parser.parse_args()

    wanted = [path.resolve() for path in options.paths] or [ROOT]
    for path in wanted:
        if not path.exists() or not path.is_relative_to(ROOT):
            parser.error(f"{path} is not a file or folder of this checkout")
    files = [path for path in project_files() if any(map(path.is_relative_to, wanted))]
    changed = changed_since(options.since) if options.since else None
    checks = [*whole_list_checks(files), *c_checks(files, options.build, changed)]
    prepare_cache()
    with ThreadPoolExecutor(options.jobs) as pool:
        failed = list(pool.map(Check.run, checks)).count(False)
    print(f"lint: {len(files)} files, {len(checks)} checks, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
