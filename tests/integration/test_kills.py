"""The short form of tests/soak/kills.py."""

import pytest

from killing import Victim


def test_a_kill_at_any_moment_leaves_one_cut_with_all_that_was_reported_saved(tmp_path):
    with Victim(tmp_path, seed=1) as victim:
        for moment in ("creation", "start", "building", "start", "save", "backup", "stop"):
            victim.live(moment)
        victim.finish()
    assert victim.counts["edits_reported_saved"] >= 8


def test_the_audit_notices_a_lost_edit_and_an_item_too_many(tmp_path):
    with Victim(tmp_path, seed=1) as victim:
        daemon = victim.audit()
        daemon.ctl("spawn", "ledger:coin", 0, 12, 0)
        victim.end_life()
        with pytest.raises(AssertionError, match="items"):
            victim.audit()
        victim.end_life()
        victim.saved["ann"] = 1
        with pytest.raises(AssertionError, match="reported saved"):
            victim.audit()
