"""Type-checks mods and the manual's JavaScript against config/voxeld.d.ts.

Arguments are .js files and Markdown pages. A page's ```js block is a module of its own; it has a
name that the page's other blocks can import if the paragraph before it is just `PATH.js`:
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TSC = ["tsc", "--noEmit", "--allowJs", "--checkJs", "--strict", "--target", "es2022", "--lib",
       "es2022", "--module", "es2022", "--moduleDetection", "force", "--skipDefaultLibCheck",
       "--moduleResolution", "node", "--resolveJsonModule", "--allowSyntheticDefaultImports",
       "--typeRoots", "/nonexistent", "--pretty", "false"]
EXAMPLE = re.compile(r"(?:^`([\w/-]+\.js)`:\n\n)?^```(?:js|javascript)\n(.*?)^```", re.M | re.S)


def write_examples(page: Path, folder: Path) -> list[Path]:
    """Each is padded, so that its lines have their numbers in the page."""
    text = page.read_text()
    written: list[Path] = []
    for example in EXAMPLE.finditer(text):
        line = text.count("\n", 0, example.start(2))
        path = folder / (example[1] or f"{line}.js").lstrip("/")
        if path in written:  # a later version of the same file
            path = path.with_name(f"{line}.js")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n" * line + example[2])
        written.append(path)
    return written


def main(paths: list[Path]) -> int:
    with tempfile.TemporaryDirectory(prefix="voxeld-types-") as scratch:
        pages = [path for path in paths if path.suffix == ".md"]
        scripts = [path for path in paths if path.suffix == ".js"]
        for number, page in enumerate(pages):
            scripts += write_examples(page, Path(scratch, str(number)))
        result = subprocess.run([*TSC, str(ROOT / "config/voxeld.d.ts"), *map(str, scripts)],
                                stdout=subprocess.PIPE, text=True)
    in_example = rf"^\S*{Path(scratch).name}/(\d+)/\S+\.js"
    print(re.sub(in_example, lambda place: str(pages[int(place[1])]), result.stdout, flags=re.M),
          end="")
    return 1 if result.returncode else 0


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
