"""What crosses the wire: on a bad network, and on a return visit."""

import pytest

from harness import BIN, run, wait_until
from relay import Relay

TERRAINS = ["base:flat", "base:planetoids"]
DISTANCE = 5
SPAN = range(-DISTANCE, DISTANCE + 1)
CHUNKS_IN_VIEW = sum(x * x + y * y + z * z <= DISTANCE**2 for x in SPAN for y in SPAN for z in SPAN)


def join(lab, server, *arguments, name="ada"):
    return lab.bot(server, name, "--view-distance", DISTANCE, "--timeout", 60, *arguments,
                   identity="ada")


def stats_with_whole_view(bot):
    def whole():
        known = len(bot.events("status"))
        bot.send("wait 50", "status")
        stats = bot.wait_for(lambda: bot.events("status")[known:], "a status")[0]["stats"]
        return stats if stats["chunks_held"] >= CHUNKS_IN_VIEW else None
    return wait_until(whole, "the whole view")


def visit(lab, daemon, *arguments):
    bot = join(lab, daemon, *arguments)
    stats = stats_with_whole_view(bot)
    bot.finish()
    return stats


@pytest.mark.parametrize("terrain, options", [(TERRAINS[0], []), (TERRAINS[1], ["--cache"])])
def test_a_walker_on_a_bad_network_is_not_corrected(lab, terrain, options):
    daemon = lab.daemon(terrain=terrain)
    with Relay(daemon.port, delay=0.1, jitter=0.03, loss=0.05) as relay:
        bot = join(lab, relay, *options)
        bot.send("wander 400")
        stats = stats_with_whole_view(bot)
        bot.finish()
    print(stats)
    assert relay.dropped > 10
    assert stats["round_trip_ms"] >= 150
    assert stats["distance_moved"] > 10
    assert stats["steps_checked"] > 100
    assert stats["largest_correction"] <= 0.05


@pytest.mark.parametrize("terrain", TERRAINS)
def test_a_second_visit_moves_under_a_tenth_of_the_chunk_bytes(lab, terrain):
    daemon = lab.daemon(terrain=terrain)
    plain, first = visit(lab, daemon), visit(lab, daemon, "--cache")
    daemon.stop()
    second = visit(lab, lab.daemon(terrain=terrain), "--cache")
    print(plain["chunk_bytes"], first["chunk_bytes"], second["chunk_bytes"])
    assert first["chunks_from_cache"] == 0
    assert second["chunks_from_cache"] >= CHUNKS_IN_VIEW
    assert second["chunk_bytes"] < min(plain["chunk_bytes"], first["chunk_bytes"]) / 10


def test_two_clients_share_a_cache(lab, daemon):
    bots = [join(lab, daemon, "--cache", name="bob")]
    stats_with_whole_view(bots[0])
    bots.append(join(lab, daemon, "--cache"))
    stats_with_whole_view(bots[1])
    for bot in bots:
        bot.finish()
    assert visit(lab, daemon, "--cache")["chunks_received"] == 0


def test_a_cache_that_cannot_be_written_costs_only_a_warning(lab, daemon):
    (lab.folder / "bot-ada").mkdir()
    (lab.folder / "bot-ada" / "cache").write_text("in the way")
    visit(lab, daemon, "--cache")
    assert "the chunk cache was not saved" in lab.processes[-1].log


@pytest.mark.skipif(not (BIN / "voxel-view").exists(), reason="voxel-view is not built")
def test_the_viewer_keeps_its_chunks_for_the_next_visit(lab, daemon):
    run("voxel-view", "--server", daemon.address, "--user-dir", lab.folder / "bot-ada",
        "--name", "viewer", "--size", "160x90", "--screenshot", lab.folder / "view.png")
    assert visit(lab, daemon, "--cache")["chunks_from_cache"] >= CHUNKS_IN_VIEW
