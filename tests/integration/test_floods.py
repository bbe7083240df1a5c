"""Short, mild floods. tests/soak/floods.py has the heavy ones, and judges the step rate."""

import pytest

import flooding
from gauges import MIB


@pytest.mark.parametrize("kind, rate, total, cores", [
    (flooding.Junk, 3000, 3000, 3), (flooding.Oversized, 1000, 1000, 3),
    (flooding.HalfOpen, 400, 600, 3), (flooding.Handshakes, 100, 200, 3),
    (flooding.Queries, 3000, 3000, 3), (flooding.Queries, 3000, 3000, 1),
    (flooding.Chat, 300, 300, 3), (flooding.Edits, 300, 300, 3)])
def test_players_build_and_join_during_a_flood(lab, monkeypatch, kind, rate, total, cores):
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=1")  # or freed memory would count
    # Abandoned handshakes push out the oldest, so a slow newcomer needs seconds of room.
    players = 300 if kind is flooding.Handshakes else 5
    daemon = lab.daemon(*flooding.SETTINGS, "--set", f"server.max_players={players}",
                        "--set", "players.edits_per_second=10", "--set", f"server.cores={cores}")
    witnesses = flooding.Witnesses(lab, daemon)
    before = flooding.readings(daemon)
    with kind(daemon, rate) as flood:
        daemon.wait_for(lambda: flood.sent >= total, "the flood")
        flooding.wait_until_met(flood, before)
        witnesses.build()
        witnesses.admit()
        after = flooding.readings(daemon)
    assert after["anonymous"] < before["anonymous"] + 48 * MIB
    assert after["log"] < before["log"] + flooding.log_allowance(before, after)
