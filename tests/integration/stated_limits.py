"""The rows of docs/reference/limits.md, and the numbers that the sources give for them."""

import functools
import re

from harness import ROOT

FOLDERS = ("core", "proto", "world", "server", "tools")
SCALES = {"KiB": 1 << 10, "MiB": 1 << 20}
DEFINITION = re.compile(r"\b([A-Z][A-Z0-9_]+) = ([^,;}]+)")


@functools.cache
def definitions():
    """Each enumerator's expression, by (file, name). A name that starts with VX_ has no file."""
    found = {}
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.[ch]")):
        code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
        for name, expression in DEFINITION.findall(code):
            found["" if name.startswith("VX_") else str(path.relative_to(ROOT)), name] = expression
    return found


def evaluate(expression, file=""):
    def value(match):
        return str(evaluate(definitions()["" if match[0].startswith("VX_") else file, match[0]],
                            file))
    arithmetic = re.sub(r"\b[A-Z]\w+", value, expression).replace("/", "//")
    assert re.fullmatch(r"[\d\s()*/+<-]+", arithmetic), expression
    return eval(f"({arithmetic})")


def rows():
    """The number that each row states, and the last cell, which says where that is set."""
    for line in (ROOT / "docs/reference/limits.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if cells and cells[0] not in ("Limit", "---"):
            number, _, unit = cells[1].partition(" ")
            yield int(number.replace(",", "")) * SCALES.get(unit, 1), cells[-1].strip("`")
