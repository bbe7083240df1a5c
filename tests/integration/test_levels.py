"""Level files and trigger volumes."""

import json

from harness import ROOT, run

BOX = (-20, -3, -5, 20, 6, 18)


def build(daemon):
    daemon.ctl("pause")
    daemon.ctl("setblock", -20, 6, 18, "lamp")
    daemon.ctl("setblock", 3, 0, 4, "stone", 7)
    first = daemon.ctl("spawn", "walker", 1.1, 0, -2.3, "body.width=0.6", "health.health=3")
    second = daemon.ctl("spawn", "floater", -16, 4.00002, 16)
    daemon.ctl("attach", first, "trigger", "classes=player, walker")
    daemon.ctl("disable", first, "controller")
    daemon.ctl("detach", second, "controller")


def described(daemon):
    actors = [daemon.json("inspect", actor["id"]) for actor in daemon.json("actors")]
    return [{**actor, "id": None} for actor in actors]


def test_a_saved_level_loads_equal_in_another_world(lab, daemon, tmp_path):
    build(daemon)
    wanted = described(daemon)
    outside = daemon.ctl("spawn", "walker", 21, 0, 0)
    # The path is relative to the caller's directory, which is not the daemon's.
    run("voxelctl", "--user-dir", daemon.user_dir, "level", "save", "a.json", *BOX, cwd=tmp_path)
    daemon.ctl("destroy", outside)

    other = lab.daemon(user_dir=tmp_path / "other", terrain="base:planetoids", seed=5)
    other.ctl("pause")
    assert other.ctl("hash", *BOX) != daemon.ctl("hash", *BOX)
    assert other.json("level", "load", tmp_path / "a.json")["ids"] == [1, 2]
    assert described(other) == wanted
    other.ctl("level", "save", tmp_path / "b.json", *BOX)
    assert (tmp_path / "b.json").read_text() == (tmp_path / "a.json").read_text()

    other.kill()
    other = lab.daemon(user_dir=tmp_path / "other", terrain=None, seed=None)
    assert other.ctl("hash", *BOX) == daemon.ctl("hash", *BOX)
    assert other.ctl("count") == "2"


def test_a_level_moves_exactly_to_the_far_end_of_the_world(daemon, tmp_path):
    build(daemon)
    shift = 1_000_000_007
    far_box = [corner + shift for corner in BOX]
    before = [actor["position"] for actor in daemon.json("actors")]
    daemon.ctl("level", "save", tmp_path / "near.json", *BOX)
    daemon.ctl("level", "load", tmp_path / "near.json", *far_box[:3])
    assert daemon.ctl("hash", *far_box) == daemon.ctl("hash", *BOX)
    daemon.ctl("level", "save", tmp_path / "far.json", *far_box)
    far = json.loads((tmp_path / "far.json").read_text())["actors"]
    assert [[part - shift for part in actor["position"]] for actor in far] == before


def test_commands_reach_actors_that_are_not_loaded(lab, daemon, tmp_path):
    ids = [int(daemon.ctl("spawn", "trigger", 900 * n, 2, 0)) for n in range(1, 6)]
    daemon.stop()
    daemon = lab.daemon()
    assert [(actor["id"], actor["loaded"]) for actor in daemon.json("actors")] == [
        (actor, False) for actor in ids]
    assert daemon.ctl("count", "trigger") == "5"
    assert [actor["id"] for actor in daemon.json("actors", "near", 905, 0, 0, 9)] == ids[:1]
    daemon.ctl("set", ids[0], "trigger.damage", 2)
    daemon.ctl("teleport", ids[1], -7000, 1, 2)
    daemon.ctl("destroy", ids[2])
    daemon.ctl("level", "save", tmp_path / "all.json")
    saved = json.loads((tmp_path / "all.json").read_text())["actors"]
    assert [actor["position"][0] for actor in saved] == [900, -7000, 3600, 4500]
    assert saved[0]["components"] == {"base:trigger": {"damage": 2}}

    daemon.ctl("class", "remove", "trigger")
    assert "dormant" in daemon.ctl("inspect", ids[0], status=1)
    daemon.ctl("destroy", ids[0])
    assert daemon.json("level", "save", tmp_path / "all.json")["dormant"] == 3


def manual_example():
    return (ROOT / "docs/modding/levels.md").read_text().split("```json\n")[1].split("```")[0]


def test_the_manuals_example_loads_as_an_editor_saves_it(daemon, tmp_path):
    path = tmp_path / "by hand.json"
    path.write_text(manual_example(), encoding="utf-8-sig", newline="\r\n")
    assert daemon.ctl("level", "load", path) == "loaded 1 actors and 6 blocks"
    assert daemon.json("getblock", 12, 0, 11)["orientation"] == 4
    assert daemon.ctl("getblock", 12, 0, 10) == "base:stone"


def test_a_bad_file_is_refused_whole_with_its_line_and_cause(daemon, tmp_path):
    path = tmp_path / "bad.json"
    for good, bad, line, cause in [
        ('"format": 1', '"format": 2', 2, "format"),
        ('"origin"', '"orgin"', 3, "origin"),
        ("base:walker", "base:wlker", 5, "base:walker"),
        ("base:walker", "base:player", 5, "players"),
        ("10.5", "1e30", 5, "position"),
        ("10.5", "null", 5, "position"),
        ("10.5", "NaN", 5, "NaN"),
        ('"id": 7', '"look": [0, 0, 0]', 5, "direction"),
        ('{"id": 7', '{"id": 7, "class": "trigger", "position": [0, 0, 0]}, {"id": 7', 5, "id 7"),
        ('"health": 3', '"health": -3', 6, "health"),
        ('"health": 3', '"helth": 3', 6, "health"),
        ("[3, 1, 2]", "[2000, 2000, 2000]", 9, "limit"),
        ("[3, 1, 2]", "[3, 2, 2]", 10, "layers"),
        ("3*0", "99999999999999999999999*0", 11, "more than"),
        ("3*0", "2*0", 11, "2 of"),
        ("2*1", "2*2", 12, "no entry 2"),
        ("2*1", "2x1", 12, "2x1"),
        ("base:lamp", "base:lmp", 14, "base:lamp"),
    ]:
        path.write_text(manual_example().replace(good, bad))
        message = daemon.ctl("level", "load", path, status=1)
        assert f"bad.json:{line}:" in message and cause in message, message
    path.write_bytes(b" " * (5 << 20))
    assert "limit" in daemon.ctl("level", "load", path, status=1)
    assert "No such file" in daemon.ctl("level", "load", tmp_path / "none", status=1)
    assert "regular" in daemon.ctl("level", "load", tmp_path, status=1)
    assert (daemon.ctl("count"), daemon.ctl("getblock", 10, 0, 10)) == ("0", "base:air")


def test_a_load_that_the_world_refuses_midway_is_undone(daemon, tmp_path):
    box = (0, 20, 0, 39, 59, 39)
    before = daemon.ctl("hash", *box)
    layers = [["40*0"] * 40] * 5 + [["40*1"] * 40] * 35
    (tmp_path / "anchors.json").write_text(json.dumps({"origin": box[:3], "blocks": {
        "size": [40, 40, 40], "layers": layers, "palette": [{"id": "stone"}, {"id": "anchor"}]}}))
    message = daemon.ctl("level", "load", tmp_path / "anchors.json", status=1)
    assert "give out a field" in message and "nothing was loaded" in message
    assert daemon.ctl("hash", *box) == before


def test_a_failed_save_leaves_the_old_file_alone(daemon, tmp_path):
    folder = tmp_path / "levels"
    folder.mkdir()
    path = folder / "kept.json"
    path.write_text("precious")
    assert "limit" in daemon.ctl("level", "save", path, 0, 0, 0, 999, 999, 999, status=1)
    assert "six numbers" in daemon.ctl("level", "save", path, 1, 2, 3, status=2)
    assert list(folder.iterdir()) == [path] and path.read_text() == "precious"


def test_a_trigger_notices_and_hurts_only_its_classes(lab, daemon):
    def value(actor, component, name):
        return daemon.json("inspect", actor)["components"][f"base:{component}"][name]

    lab.bot(daemon, "ada")
    daemon.wait_for(daemon.players, "the player")
    trigger = daemon.ctl("spawn", "trigger", 40, 1, 40, "trigger.size=30,4,30",
                         "trigger.classes=player", "trigger.damage=1", "trigger.sound=hurt")
    walker = daemon.ctl("spawn", "walker", 48, 0, 48, "health.health=2")
    full = value("ada", "health", "health")
    daemon.ctl("teleport", "ada", 32, 0, 32)
    daemon.wait_for(lambda: value("ada", "health", "health") < full, "the damage")
    assert value(trigger, "trigger", "occupants") == 1
    assert value(walker, "health", "health") == 2
    daemon.ctl("teleport", "ada", 20, 0, 20)
    daemon.wait_for(lambda: value(trigger, "trigger", "occupants") == 0, "the exit")
