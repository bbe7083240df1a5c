"""Items through stops and kills. The last two are the short form of tests/soak/item_kills.py."""

import signal

import pytest

from item_killing import DEEDS, Market
from recordings import replay


def carried(daemon, name):
    return sum(slot["count"] for slot in daemon.json("inventory", name))


@pytest.mark.parametrize("awaited, stop", [
    ("accepted", signal.SIGTERM), ("accepted", signal.SIGKILL), ("saved", signal.SIGKILL)])
def test_a_dropped_item_exists_once_after_a_restart(lab, awaited, stop):
    daemon = lab.daemon("--set", "storage.commit_ms=300")
    bot = lab.bot(daemon, "ann")
    bot.wait_event("ready")
    daemon.ctl("give", "ann", "base:brick", 5)
    bot.send("drop-item brick 3")
    bot.wait_event(awaited)
    daemon.signal(stop)
    daemon.wait(status=None)

    daemon = lab.daemon()
    kept = carried(daemon, "ann")
    lying = [daemon.json("inspect", actor["id"])["components"]["base:item"]["count"]
             for actor in daemon.json("actors", "base:item")]
    undone = (awaited, stop) == ("accepted", signal.SIGKILL) and not lying
    assert (kept, lying) == ((5, []) if undone else (2, [3]))


def test_a_survival_game_is_played_by_bot_steps_and_replays_exactly(lab):
    recording = lab.folder / "run.vxrec"
    mod = lab.user_dir / "mods" / "demo"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1\n")
    (mod / "voxels.json").write_text("""{"blocks": {"pot": {"hardness": 0.3,
        "drops": [{"item": "base:brick", "count": [120, 140]}]}}}""")
    (mod / "main.js").write_text("""import { registerItem } from "voxeld";
        registerItem("base:brick", {
            use: (e) => e.player.tell(`used at ${e.at?.x} ${e.normal?.y}`) });""")
    daemon = lab.daemon("--set", "players.mode=survival", "--record", recording)
    bot = lab.bot(daemon, "ann", "--timeout", 60)
    bot.wait_event("ready")
    daemon.ctl("setblock", 2, 0, 0, "demo:pot")
    bot.send("expect-block 2 0 0 demo:pot", "try place -2 0 0 brick", "expect-refusal you have no",
             "dig 2 0 0", "hold brick", "use-item 1 -1 1 +y", "expect-chat used at 1 1", "use-item",
             "expect-chat used at undefined", "place -2 0 0 brick", "drop-item brick 110",
             "expect-property base:item item.count 110", "wait-saved")
    bot.finish()
    assert bot.events("dig", stage="start", at=[2, 0, 0])
    assert 9 <= carried(daemon, "ann") <= 29
    daemon.stop()
    replay(recording)


def test_the_total_of_items_never_changes_through_kills(tmp_path):
    with Market(tmp_path, seed=1, bots=10) as market:
        for life in range(40):
            market.live(longest=1)
            if life >= 3 and market.done.keys() >= DEEDS - {"dig"}:
                break
        market.finish()
    assert market.done.keys() >= DEEDS - {"dig"}


def test_the_audit_notices_one_item_too_many(tmp_path):
    with Market(tmp_path, seed=1, bots=2) as market:
        market.audit().ctl("give", "bot-1", "market:coin")
        market.end_life()
        with pytest.raises(AssertionError, match="items came or went"):
            market.audit()
