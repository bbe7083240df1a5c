"""The short form of tests/soak/cluster.py, which cuts no links and so needs no namespaces."""

import json

import pytest

from cluster_trading import Fair
from cluster_visits import Life, check_visits


def test_items_and_players_exist_once_through_faults_and_a_member_replays(tmp_path):
    with Fair(tmp_path, seed=1, bots_each=3) as fair:
        for faults in fair.draw_strikes():
            fair.travel(5)
            fair.strike(faults, 0.2)
        fair.travel(5)
        fair.finish()
        assert fair.compared and fair.done["pickup"]
        assert fair.replay()


@pytest.mark.parametrize("arrival, complaint", [
    (["join", 19, "ann", 2, 77], "two places"),
    (["join", 21, "ann", 1, 77], "did not arrive as they left"),
    (["join", 21, "ann", 2, 55], "did not arrive as they left")])
def test_the_check_of_visits_notices(tmp_path, arrival, complaint):
    lives = []
    for name, entries in (("a", [["join", 10, "ann", 1, 55], ["leave", 20, "ann", 1, 77]]),
                          ("b", [arrival])):
        (tmp_path / name).write_text(f"info visits {json.dumps([0, 30, 0, entries, ''])}\n")
        lives.append(Life(name, tmp_path / name, 0))
        lives[-1].read()
    with pytest.raises(AssertionError, match=complaint):
        check_visits(lives)
