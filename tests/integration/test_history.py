"""History by box and by player, and rolling back everyone in a box."""

import pytest

from harness import run

BOX = (1, 0, 1, 3, 3, 3)


def build(lab, daemon, name, *places):
    bot = lab.bot(daemon, name)
    bot.send(*(f"place {place} brick" for place in places))
    daemon.wait_for(lambda: daemon.ctl("getblock", *places[-1].split()) == "base:brick", "blocks")
    return bot


def blocks(daemon):
    return [daemon.ctl("getblock", *at) for at in ((2, 0, 2), (3, 0, 2), (-2, 0, 2))]


@pytest.fixture
def daemon(lab):
    made = lab.daemon()
    made.ann = build(lab, made, "ann", "2 0 2", "2 1 2", "-2 0 2")
    made.bo = build(lab, made, "bo", "3 0 2")
    return made


def bury(daemon):
    """Enough edits elsewhere that the players' are found through the index."""
    for y in (100, 101):
        daemon.ctl("fill", 200, y, 200, 399, y, 399, "base:stone")


@pytest.mark.parametrize("world_is_busy", [False, True])
def test_history_of_a_box_and_of_a_player(daemon, world_is_busy):
    if world_is_busy:
        bury(daemon)
    found = daemon.json("history", "box", *BOX, 2)
    assert found["total"] == 3
    assert found["authors"] == [{"who": "ann", "count": 2}, {"who": "bo", "count": 1}]
    assert [(row["who"], row["at"]) for row in found["changes"]] == [
        ("bo", [3, 0, 2]), ("ann", [2, 1, 2])]
    day = found["changes"][1]["time"][:10]
    assert daemon.json("history", "player", "ann", day)["changes"][0]["at"] == [-2, 0, 2]
    assert daemon.json("history", "player", "ann", "1h", 1)["total"] == 3
    assert "no such change" in daemon.ctl("history", "box", *BOX, "2020-01-01..2021-01-01T12:00")
    assert "SPAN" in daemon.ctl("history", "box", *BOX, "25:00", status=2)
    assert "ever joined" in daemon.ctl("history", "player", "nobody", status=1)
    assert len(daemon.json("history", 2, 0, 2)) == 1


def test_everyone_in_a_box_is_rolled_back_and_that_is_undone(lab, daemon):
    bury(daemon)
    preview = daemon.json("rollback-box", *BOX, "1h", "dry-run")
    assert sorted(preview["places"]) == [[2, 0, 2], [2, 1, 2], [3, 0, 2]]
    assert blocks(daemon) == ["base:brick"] * 3
    done = daemon.json("rollback-box", *BOX, "1h")
    assert done["blocks"] == 3 and blocks(daemon) == ["base:air", "base:air", "base:brick"]
    daemon.ctl("rollback", "bo", "1h")
    daemon.stop()
    run("voxel-world", "check", "--user-dir", lab.user_dir)
    daemon = lab.daemon()
    daemon.ctl("undo-rollback", done["rollback"])
    assert blocks(daemon) == ["base:brick", "base:air", "base:brick"], "bo's own rollback holds"


def test_a_moderator_cannot_roll_back_an_admin_by_a_box(daemon):
    daemon.ctl("role", "assign", "ann", "admin")
    daemon.ctl("role", "assign", "bo", "moderator")
    daemon.bo.send("try command rollback-box 1 0 1 3 3 3 1h")
    assert "not below yours" in daemon.bo.wait_event("command")["text"]
    assert blocks(daemon) == ["base:brick"] * 3
    daemon.bo.send("command rollback-box 3 0 2 3 0 2 1h")
    daemon.wait_for(lambda: blocks(daemon)[1] == "base:air", "bo's own block to go")
