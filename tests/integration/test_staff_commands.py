"""The commands for a raid and for every day, and a player's export and erasure."""

import json
import re

from harness import run
from talking import command, lines
from together import check_replay, evaluate, start, write_mod


def join(lab, daemon, name, *arguments, **options):
    bot = lab.bot(daemon, name, *arguments, **options)
    bot.wait_event("joined")
    return bot


def visit(lab, daemon, name):
    join(lab, daemon, name).finish()
    daemon.wait_for(lambda: name not in daemon.players(), "the leave")


def refusal(lab, daemon, name):
    bot = lab.bot(daemon, name)
    bot.finish(status=1)
    return bot.log


def staff(lab, daemon, name, role):
    bot = join(lab, daemon, name)
    daemon.ctl("role", "assign", name, role)
    return bot


def stored(daemon, table):
    """How many records a stopped server has in the table."""
    run("voxel-world", "--user-dir", daemon.user_dir, "check")
    info = run("voxel-world", "--user-dir", daemon.user_dir, "--json", "info").stdout
    return json.loads(info)["tables"][table]


def test_a_moderator_closes_the_server_until_further_notice(lab):
    daemon = start(lab)
    mo = staff(lab, daemon, "mo", "moderator")
    visit(lab, daemon, "ada")
    assert not command(mo, "admit known")["error"]
    daemon.kill()
    daemon = start(lab)
    rule = daemon.json("admit")
    assert (rule["admit"], rule["source"], rule["by"]) == ("known", "command", "mo")
    assert "takes no new players" in refusal(lab, daemon, "raider")
    assert command(join(lab, daemon, "ada"), "admit everyone")["error"] == "refused"
    daemon.ctl("admit", "listed")
    assert daemon.json("settings", "server.allow_list")[0]["source"] == "command"
    assert "allow list" in refusal(lab, daemon, "ada")
    visit(lab, daemon, "mo")
    daemon.ctl("admit", "everyone")
    visit(lab, daemon, "raider")
    daemon.stop()
    daemon = start(lab, "--set", "server.allow_list=true")
    assert daemon.json("admit", "everyone")["admit"] == "listed"


def test_a_departed_player_is_found_and_banned_with_their_address(lab):
    daemon = start(lab, "--record", lab.folder / "tape")
    mo = staff(lab, daemon, "mo", "moderator")
    visit(lab, daemon, "bo")
    visit(lab, daemon, "bo")
    bo = daemon.json("whois", "BO")
    assert (bo["names"], bo["visits"], bo["online"]) == (["bo"], 2, False)
    assert [each["address"] for each in bo["addresses"]] == ["127.0.0.1"]
    assert [row["name"] for row in daemon.json("seen")] == ["bo", "mo"]
    assert [row["key"] for row in daemon.json("seen", "B")] == [bo["key"]]

    assert "127.0.0.1" in command(mo, "whois bo")["text"]
    assert "127.0.0.1" in command(mo, "ban-all bo 7d raid")["text"]
    assert "banned" in refusal(lab, daemon, "bo_again")
    assert {ban["target"] for ban in daemon.json("bans")} == {bo["key"], "127.0.0.1"}
    daemon.ctl("role", "revoke", "moderator", "addresses")
    shown = command(mo, "whois bo")["text"]
    assert "banned by mo" in shown and "127.0.0.1" not in shown
    assert command(mo, "ban-all bo")["error"] == "refused"
    daemon.ctl("unban", "bo")
    assert daemon.json("bans") == []
    assert "--record" in daemon.ctl("restart", status=1)
    check_replay(daemon, lab.folder / "tape")


def test_expired_addresses_are_deleted(lab):
    daemon = start(lab)
    visit(lab, daemon, "bo")
    visit(lab, daemon, "bo")
    daemon.stop()
    assert stored(daemon, "addresses") == 1
    daemon = start(lab, "--set", "storage.address_days=0")
    visit(lab, daemon, "cy")
    assert daemon.json("whois", "bo")["addresses"] == []
    assert not daemon.json("ban-all", "bo")["address_banned"]
    daemon.stop()
    assert stored(daemon, "addresses") == 0


def test_a_warning_is_shown_once_and_a_note_never(lab):
    daemon = start(lab)
    bo = join(lab, daemon, "bo")
    assert daemon.json("warn", "bo", "first")["seen"]
    bo.send("expect-chat first")
    assert command(bo, "notes bo")["error"] == "refused"
    bo.finish()
    daemon.wait_for(lambda: not daemon.players(), "the leave")
    assert not daemon.json("warn", "bo", "second")["seen"]
    note = daemon.json("note", "bo", "private")
    for expected in (["second"], []):
        bo = join(lab, daemon, "bo")
        command(bo, "who")
        assert [line.split(": ")[1] for line in lines(bo) if "Warning" in line] == expected
        assert "private" not in bo.output
        bo.finish()
    daemon.ctl("rekey", "bo", "ab" * 32)
    daemon.ctl("unnote", "bo", note["id"])
    assert [(each["text"], each["seen"]) for each in daemon.json("notes", "bo")] == [
        ("first", True), ("second", True)]
    daemon.ctl("warn", "bo", "x" * 201, status=2)


def test_warnings_span_a_cluster(lab, cluster):
    north, south = (cluster.member(name, "--set", "server.view_distance=2")
                    for name in ("north", "south"))
    bo = join(lab, south, "bo")
    north.wait_for(lambda: north.json("seen"), "the name")
    north.ctl("warn", "bo", "from afar")
    bo.wait_for(lambda: any("from afar" in line for line in lines(bo)), "the warning")
    north.wait_for(lambda: north.json("notes", "bo")[0]["seen"], "the mark")
    assert "other servers" in south.json("player", "export", "bo")["not_included"][-1]
    assert "nothing was erased" in north.ctl("player", "erase", "bo", "confirm", status=1)
    north.ctl("unnote", "bo", north.json("notes", "bo")[0]["id"])
    south.wait_for(lambda: not south.json("notes", "bo"), "the removal")


def test_spawn(lab):
    write_mod(lab, "jail", 'on("travel", (e) => heard.length && e.veto("you are in jail"));')
    daemon = start(lab, "--set", "players.spawn_wait_seconds=1")
    bo = join(lab, daemon, "bo")
    home = daemon.players()["bo"]["position"]

    def go_far():
        daemon.ctl("teleport", "bo", home[0] + 40, home[1], home[2])
        daemon.wait_for(lambda: daemon.players()["bo"]["grounded"], "the landing")

    def is_home():
        return abs(daemon.players()["bo"]["position"][0] - home[0]) < 8

    go_far()
    assert not command(bo, "spawn")["error"] and is_home()
    assert command(bo, "spawn base:crate 0 9 0")["error"] == "refused"
    daemon.ctl("mode", "bo", "survival")
    daemon.ctl("give", "bo", "stone", 5)
    go_far()
    assert not command(bo, "spawn")["error"] and is_home()
    assert daemon.json("inventory", "bo")[0]["count"] == 5
    go_far()
    evaluate(daemon, "jail", "heard.push(1)")
    assert "you are in jail" in command(bo, "spawn")["text"] and not is_home()

    daemon.stop()
    daemon = start(lab, "--set", "players.spawn_wait_seconds=60")
    bo = join(lab, daemon, "bo")
    bo.send("try command spawn")
    bo.wait_for(lambda: any("Stand still" in line for line in lines(bo)), "the wait")
    daemon.ctl("teleport", "bo", home[0] + 50, home[1], home[2])
    assert "you moved" in bo.wait_event("command")["text"]


def test_notices_are_few_and_only_for_those_who_ask(lab):
    daemon = start(lab, "--set", "server.view_distance=2")
    visit(lab, daemon, "ghost")
    daemon.ctl("mode", "ghost", "spectator")
    plain = join(lab, daemon, "plain")
    ada = join(lab, daemon, "ada", "--notices")
    visit(lab, daemon, "ghost")
    run("voxel-bot", "--server", daemon.address, "--user-dir", lab.folder / "swarm", "--name", "s",
        "--count", 20, "--seconds", 0, "--timeout", 60)

    def leavers():
        parts = [line.split("; ")[-1] for line in lines(ada) if line.endswith(" left")]
        return sum(len(re.findall(r"s-\d+", part)) + sum(map(int, re.findall(r"(\d+) more", part)))
                   for part in parts)

    ada.wait_for(lambda: leavers() == 20, "all leaves")
    assert len(lines(ada)) < 20
    assert not any("ghost" in line for line in lines(ada))
    assert not any("joined" in line for line in lines(plain))


def test_reserved_names_spare_their_owners(lab):
    daemon = start(lab, "--set", "players.reserved_names=")
    visit(lab, daemon, "Admin")
    daemon.stop()
    daemon = start(lab)
    for name in ("ad_min", "-SERVER-"):
        assert "is reserved" in refusal(lab, daemon, name)
    for name in ("Admin", "servers", "serve"):
        join(lab, daemon, name).finish()


def test_a_restart_counts_down_and_can_be_cancelled(lab):
    daemon = start(lab)
    ada = staff(lab, daemon, "ada", "admin")
    assert command(ada, "stop 5m")["error"] == "refused"
    daemon.ctl("stop", "tomorrow", status=2)
    assert daemon.json("stop", "1h", "moving")["action"] == "stop"
    ada.wait_event("chat", text="The server stops in 60 minutes: moving")
    for line in ("countdown cancel", "restart"):
        assert command(ada, line)["error"] == "refused"
    assert daemon.json("countdown", "cancel")["action"] is None
    ada.wait_event("chat", text="The stop is cancelled")

    config = daemon.user_dir / "server.conf"
    config.write_text("[server]\nmax_players = many\n")
    assert "would not start again" in command(ada, "restart")["text"]
    config.write_text("[world]\nspawn_spots = 2\n")
    assert not command(ada, "restart 2s new mods")["error"]
    ada.wait_for(lambda: "the server is restarting: new mods" in ada.output, "the goodbye")
    daemon.port = int(daemon.wait_log(r"(?s)restarting\n.*listening on [\d.]+:(\d+)\n")[1])
    rows = {row["key"]: (row["value"], row["source"]) for row in daemon.json("settings")}
    assert rows["world.spawn_spots"] == ("2", "server.conf")
    assert rows["scripts.budget_ms"] == ("2000", "command line")
    assert rows["players.pvp"] == ("true", "default")
    assert "world.seed = ***" in command(join(lab, daemon, "ada"), "settings world")["text"]
    daemon.ctl("stop", "1s")
    daemon.wait()


def test_export_and_erase(lab):
    write_mod(lab, "diary", 'on("join", ({ player }) => player.storage.set("secret", "plum"));')
    daemon = start(lab)
    name = "bo_the_builder"
    mo, bo = staff(lab, daemon, "mo", "moderator"), staff(lab, daemon, name, "builder")
    assert not command(bo, "setblock 3 20 3 stone")["error"]
    daemon.ctl("area", "create", "plot", 100, 0, 100, 110, 10, 110, name)
    daemon.ctl("give", name, "stone", 7)
    daemon.ctl("world", "create", "mine", "base:flat")
    daemon.ctl("world", "set", "mine", "group", "other")
    daemon.ctl("world", "send", name, "mine")
    daemon.ctl("note", name, "digs a lot")
    daemon.ctl("mute", name)
    for line in (f"player export {name}", f"player erase {name} confirm"):
        assert command(mo, line)["error"] == "refused"

    data = json.loads(daemon.ctl("player", "export", name))
    assert data == daemon.json("player", "export", name) | {
        key: data[key] for key in ("audit", "played_s", "last_seen", "places", "belongings")}
    assert data["mod_data"] == {"diary:secret": '"plum"'}
    assert {place["world"] for place in data["places"]} == {"main", "mine"}
    assert [item["count"] for group in data["belongings"] for item in group["items"]] == [7]
    assert [data["areas"][0]["area"], data["notes"][0]["text"]] == ["plot", "digs a lot"]
    assert data["addresses"] and any("give" in entry["action"] for entry in data["audit"])

    daemon.ctl("player", "erase", name, "yes", status=2)
    assert "mutes" in daemon.json("player", "erase", name, "confirm")["kept"][0]
    assert "has ever joined" in daemon.ctl("whois", data["key"], status=1)
    assert "[erased]" in daemon.ctl("history", 3, 20, 3)
    assert daemon.json("area", "list")[0]["owner"] == "[erased]"
    assert [(row["target"], row["name"]) for row in daemon.json("mutes")] == [(data["key"], None)]
    assert daemon.json("role", "show", "builder")["members"] == []
    daemon.stop()
    for table, left in (("players", 1), ("names", 1), ("parked", 0), ("moderation", 1),
                        ("addresses", 1), ("mod_data", 1)):
        assert stored(daemon, table) == left, table
    daemon = start(lab, "--set", "storage.address_days=0")
    visit(lab, daemon, name)
    again = daemon.json("player", "export", name)
    assert (again["visits"], again["notes"], again["role"], again["areas"]) == (1, [], "player", [])
    assert again["mute"] and not again["belongings"][0]["items"]
