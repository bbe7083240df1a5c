"""What a release offered, every later one offers."""

from harness import ROOT
from interfaces import names

SAMPLES = ROOT / "tests" / "samples" / "interfaces"
RELEASED = {name for file in SAMPLES.glob("*/names.txt") for name in file.read_text().splitlines()}


def first_words(kind, lines):
    return {line.split()[1] for line in lines if line.startswith(f"{kind} ")}


def test_no_released_name_is_gone_and_none_is_taken_from_mods(daemon):
    today = names(daemon)
    assert RELEASED - today == set()
    assert first_words("command", today) - first_words("command", RELEASED) <= {"server"}
    added = first_words("permission", today) - first_words("permission", RELEASED)
    assert [name for name in added if not name.startswith("server.")] == []
