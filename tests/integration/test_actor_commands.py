"""The commands that make, show, change and move actors, and those that halt the game."""


def position(daemon, actor):
    return daemon.json("inspect", actor)["position"]


def join(lab, daemon, name):
    bot = lab.bot(daemon, name)
    daemon.wait_for(lambda: name in daemon.players(), f"{name} to join")
    return bot


def test_a_spawned_actor_is_listed_counted_changed_and_destroyed(daemon):
    daemon.ctl("pause")
    far = int(daemon.ctl("spawn", "walker", 20.25, 3, -7.5, "body.weight=12"))
    near = daemon.json("spawn", "base:floater", 1, 5, 1)["id"]
    assert daemon.json("actors") == [
        {"id": far, "class": "base:walker", "position": [20.25, 3, -7.5], "loaded": True},
        {"id": near, "class": "base:floater", "position": [1, 5, 1], "loaded": True}]
    assert [actor["id"] for actor in daemon.json("actors", "near", 0, 0, 0, 50)] == [near, far]
    assert [actor["id"] for actor in daemon.json("actors", "near", 0, 0, 0, 10)] == [near]
    assert [actor["id"] for actor in daemon.json("actors", "walker")] == [far]
    assert (daemon.ctl("count"), daemon.ctl("count", "walker")) == ("2", "1")

    assert daemon.json("inspect", far)["components"]["base:body"]["weight"] == 12
    daemon.ctl("set", far, "Body.Weight", 0.6)
    assert "base:body.weight 0.6\n" in daemon.ctl("inspect", far)
    daemon.ctl("disable", far, "body")
    assert daemon.json("inspect", far)["disabled"] == ["base:body"]
    daemon.ctl("enable", far, "body")
    assert daemon.json("inspect", far)["disabled"] == []
    daemon.ctl("detach", far, "body")
    assert "base:body" not in daemon.json("inspect", far)["components"]
    daemon.ctl("attach", far, "body", "width=0.25")
    assert daemon.json("inspect", far)["components"]["base:body"]["width"] == 0.25

    daemon.ctl("destroy", far)
    assert f"no actor {far}" in daemon.ctl("inspect", far, status=1)
    assert int(daemon.ctl("spawn", "walker", 0, 0, 0)) > near


def test_mistakes_are_refused_with_their_cause_and_change_nothing(lab, daemon):
    join(lab, daemon, "ada")
    daemon.ctl("pause")
    actor = daemon.ctl("spawn", "walker", 9, 0, 9)
    before = daemon.json("inspect", actor)
    for words, status, cause in [
        (["spawn", "walkr", 0, 0, 0], 1, "base:walker"),
        (["spawn", "player", 0, 0, 0], 1, "joins"),
        (["spawn", "walker", "nan", 0, 0], 2, "X"),
        (["spawn", "walker", 0, 2e9, 0], 2, "Y"),
        (["spawn", "walker", 0, 0, 0, "body.weight"], 2, "=VALUE"),
        (["spawn", "walker", 0, 0, 0, "body.wieght=1"], 1, "weight"),
        (["spawn", "walker", 0, -200, 0], 1, "nowhere"),
        (["set", actor, "weight", 1], 2, "COMPONENT.PROPERTY"),
        (["set", actor, "body.weight", "inf"], 1, "weight"),
        (["set", actor, "body.width", 99], 1, "use 0 to 8"),
        (["attach", actor, "body"], 1, "base:body"),
        (["teleport", "nobody", 0, 0, 0], 1, "no player"),
        (["destroy", "ada"], 1, "is a player"),
        (["detach", "ADA", "body"], 1, "base:body is always there"),
    ]:
        assert cause in daemon.ctl(*words, status=status), words
    assert daemon.json("inspect", actor) == before
    assert daemon.ctl("count") == "2"


def test_a_teleported_player_is_lifted_out_of_the_ground_and_stays_after_a_crash(lab, daemon):
    bot = join(lab, daemon, "ada")
    daemon.ctl("teleport", "ada", 100000.5, -6, -5000.5)
    bot.wait_event("warped")
    daemon.wait_for(lambda: daemon.json("inspect", "ada")["grounded"], "a footing")
    assert position(daemon, "ada") == [100000.5, 0, -5000.5]
    daemon.kill()
    bot.kill()
    again = lab.daemon()
    join(lab, again, "ada")
    assert position(again, "ada") == [100000.5, 0, -5000.5]


def test_a_halted_game_freezes_actors_but_not_editing(lab, daemon):
    join(lab, daemon, "ada")
    for halt, state, release in [("pause", "paused", "resume"), ("stop", "stopped", "start")]:
        assert daemon.ctl("game", halt) == daemon.json("status")["game"] == state
        actor = daemon.ctl("spawn", "walker", 5, 4, 5)
        daemon.ctl("setblock", 9, 0, 9, "stone")
        daemon.wait_steps(10)
        assert position(daemon, actor) == [5, 4, 5]
        if state == "stopped":
            assert "the game is stopped" in daemon.ctl("resume", status=1)
        assert daemon.ctl("game", release) == "playing"
        daemon.wait_for(lambda: position(daemon, actor)[1] < 3, "the fall")


def test_players_do_not_count_against_the_limit_of_actors(lab):
    daemon = lab.daemon("--set", "world.max_actors=2")
    join(lab, daemon, "ada")
    actors = [daemon.ctl("spawn", "trigger", x, 0, 3) for x in (1, 2)]
    assert "limit" in daemon.ctl("spawn", "trigger", 3, 0, 3, status=1)
    daemon.stop()
    again = lab.daemon("--set", "world.max_actors=2")
    for name in ("ada", "bob"):
        join(lab, again, name)
    assert [position(again, actor)[0] for actor in actors] == [1, 2]


def test_a_shrunken_player_returns_to_the_gap_that_they_left_in(lab, daemon):
    bot = join(lab, daemon, "ada")
    daemon.ctl("set", "ada", "body.height", 0.5)
    daemon.ctl("setblock", 5, 1, 5, "stone")
    daemon.ctl("teleport", "ada", 5.5, 0, 5.5)
    bot.finish()
    daemon.wait_for(lambda: not daemon.players(), "ada to leave")
    join(lab, daemon, "ada")
    assert position(daemon, "ada") == [5.5, 0, 5.5]
