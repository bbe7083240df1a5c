"""Checks the visits that fair.js logs on all members against each other."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass


@dataclass
class Visit:
    server: str
    number: int  # counted in the player's storage, so it travels with their belongings
    began: int  # in ms
    brought: int  # a hash of what they carried
    ended: int | None = None
    took: int | None = None


class Life:
    """One run of a member, as far as its log has been read."""

    def __init__(self, server, log_path, began):
        self.server = server
        self.log_path = log_path
        self.known_until = began  # all that happened before is in the log
        self.ended = None  # set once the process is gone
        self.arrivals = 0  # transfers from here that were completed
        self.tally = ""  # JSON, which is complete once it ends a line
        self.visits = []
        self.open = {}
        self.offset = self.lines = 0

    def read(self):
        """Returns the other new lines."""
        with self.log_path.open("rb") as log:
            log.seek(self.offset)
            text = log.read()
        text = text[:text.rfind(b"\n") + 1]
        self.offset += len(text)
        others = []
        for line in text.decode(errors="replace").splitlines():
            if found := re.search(r" visits (\[.*\])$", line):
                self.take(*json.loads(found[1]))
            else:
                others.append(line)
        return others

    def take(self, line, known_until, arrivals, entries, tally):
        assert line == self.lines, f"{self.log_path} lacks line {self.lines} of the visits"
        self.lines, self.known_until, self.arrivals = line + 1, known_until, arrivals
        self.tally += tally
        for kind, ms, name, number, carried in entries:
            if kind == "join":
                assert name not in self.open, f"{name} is in two places on {self.server}"
                self.open[name] = Visit(self.server, number, ms, carried)
                self.visits.append((name, self.open[name]))
            else:
                visit = self.open.pop(name)
                visit.ended, visit.took = ms, carried


def check_visits(lives):
    """Returns how many visits there were, and how many were compared with the one before."""
    by_player = defaultdict(list)
    for life in lives:
        for name, visit in life.visits:
            by_player[name].append((visit, life))
    # A kill takes the end of the log with it, and may undo what was not yet saved.
    gaps = [(life.known_until, life.ended or float("inf")) for life in lives]
    compared = 0
    for name, visits in by_player.items():
        visits.sort(key=lambda each: each[0].began)
        for (earlier, life), (later, _) in zip(visits, visits[1:]):
            assert (earlier.ended or life.known_until) <= later.began, (
                f"{name} was in two places: {earlier}, {later}")
            if any(start <= later.began and earlier.began <= end for start, end in gaps):
                continue
            assert (later.number, later.brought) == (earlier.number + 1, earlier.took), (
                f"{name} did not arrive as they left: {earlier}, {later}")
            compared += 1
    return sum(map(len, by_player.values())), compared
