"""Players change server: by command, portal and script, and when a server drains."""

import json
import signal

import pytest

from cluster import members
from harness import Process, run
from recordings import replay
from test_example_client import Example


def member(cluster, name, *settings, script=None, arguments=()):
    if script:
        mod = cluster.user_dir(name) / "mods" / "probe"
        mod.mkdir(parents=True)
        (mod / "mod.conf").write_text("name = probe\nversion = 1.0.0\n")
        (mod / "main.js").write_text('import { on, players } from "voxeld";\n' + script)
    return cluster.member(name, *(word for each in settings for word in ("--set", each)),
                          *arguments)


def join(lab, daemon, name):
    bot = lab.bot(daemon, name, "--timeout", 60, "--view-distance", 2)
    bot.wait_event("ready")
    return bot


def send(daemon, *words):
    return daemon.json("cluster", "send", *words)["server"]


def refusal(daemon, *words):
    return daemon.ctl("cluster", "send", *words, status=1)


def pinned(lab, name):
    lines = (lab.folder / f"bot-{name}" / "known_servers").read_text().splitlines()
    return dict(line.split() for line in lines[1:])


def test_a_bot_follows_with_its_items_and_goes_on_with_its_script(lab, cluster):
    recording = lab.folder / "recording"
    lobby = member(cluster, "lobby", arguments=["--record", recording])
    red = member(cluster, "red")
    ada = join(lab, lobby, "ada")
    lobby.ctl("give", "ada", "stone", 7)
    ada.send("expect-server lobby", "expect-server red", "say here", "expect-server lobby")
    assert send(lobby, "ada", "red") == "red"
    assert list(red.players()) == ["ada"] and not lobby.players()
    assert [slot["count"] for slot in red.json("inventory", "ada")] == [7]
    ada.wait_event("chat", sender="ada", text="here")
    assert ada.events("transferred", server="red", address=red.address)
    assert pinned(lab, "ada") == {each["address"]: each["key"] for each in members(red).values()}

    assert "red is the present server" in refusal(lobby, "ada", "red")
    assert "no server or group named blue" in refusal(lobby, "ada", "blue")
    lobby.ctl("world", "create", "mine", "base:flat")
    assert send(lobby, "ada", "lobby", "mine") == "lobby"  # asked of a server that she is not on
    ada.send("expect-world mine")
    ada.finish()
    lobby.wait_for(lambda: "not online" in refusal(red, "ada", "red"), "her to be gone")
    lobby.stop()
    replay(recording)


def test_a_player_stays_when_the_target_is_full_refusing_silent_or_down(lab, cluster):
    lobby = member(cluster, "lobby")
    red = member(cluster, "red", "server.max_players=1",
                 script='on("login", (e) => { if (e.name === "ada") e.veto("not you"); });')
    ada = join(lab, lobby, "ada")
    assert "could not join red: not you" in refusal(lobby, "ada", "red")
    ada.send("expect-stay not you")
    bo = join(lab, red, "bo")
    assert "red is full" in refusal(lobby, "ada", "red")
    bo.finish()
    red.wait_for(lambda: cluster.sql("SELECT count(*) FROM voxeld.online") == "1", "bo to go")
    red.signal(signal.SIGSTOP)
    assert "does not answer" in refusal(lobby, "ada", "red")
    red.kill()
    lobby.wait_for(lambda: not members(lobby)["red"]["up"], "red to be down")
    assert "red is down" in refusal(lobby, "ada", "red")
    ada.send("expect-server lobby", "say still here", "expect-chat still here")
    ada.finish()
    assert len(ada.events("joined")) == 1


def test_a_transfer_checks_the_key_and_never_replaces_a_pinned_one(lab, cluster):
    lobby, red = member(cluster, "lobby"), member(cluster, "red")
    stranger = lab.daemon()
    member(cluster, "blue", f"cluster.address={stranger.address}")
    ada = join(lab, lobby, "ada")
    assert "does not have the key of blue" in refusal(lobby, "ada", "blue")
    assert list(pinned(lab, "ada")) == [lobby.address] and "ada" not in stranger.log

    with (lab.folder / "bot-ada" / "known_servers").open("a") as known:
        known.write(f"{red.address} {'ab' * 32}\n")
    assert "has changed" in refusal(lobby, "ada", "red")
    assert pinned(lab, "ada")[red.address] == "ab" * 32
    ada.finish()


def test_a_player_goes_back_when_the_target_dies_after_the_source_has_let_go(lab, cluster):
    lobby, red = member(cluster, "lobby"), member(cluster, "red")
    ada = join(lab, lobby, "ada")
    lobby.ctl("give", "ada", "stone", 7)
    # The pauses let the target die between its request and its claim of her belongings.
    red.signal(signal.SIGSTOP)
    command = lab.start(Process, "voxelctl", "--user-dir", lobby.user_dir, "cluster", "send", "ada",
                        "red")
    ada.wait_event("transfer")
    lobby.signal(signal.SIGSTOP)
    red.signal(signal.SIGCONT)
    ada.wait_for(lambda: ada.events("chat", sender=""), "to be told why she waits")
    red.signal(signal.SIGSTOP)
    lobby.signal(signal.SIGCONT)
    lobby.wait_log("ada left: went to the server red")
    red.signal(signal.SIGKILL)
    ada.wait_event("transferred", server="lobby")
    command.wait(1)
    assert ada.events("stayed", server="red")
    ada.send("expect-server lobby")
    assert [slot["count"] for slot in lobby.json("inventory", "ada")] == [7]
    ada.finish()


def test_a_group_fills_evenly_and_counts_those_on_their_way(lab, cluster):
    lobby = member(cluster, "lobby", script="""
        on("chat", async () => {
          const sent = await Promise.all(players.all().map((each) => each.transfer("games")));
          console.log(`arrived: ${sent.filter(Boolean).length} of ${sent.length}`);
        });""")
    games = [member(cluster, name, "cluster.group=games", "server.max_players=2")
             for name in ("red", "blue")]
    bots = [join(lab, lobby, f"bot{i}") for i in range(5)]
    bots[0].send("say go")
    lobby.wait_log("arrived: 4 of 5")
    assert [len(each.players()) for each in games] == [2, 2]
    bots[4].wait_event("chat", text="You cannot change server: no other server of the group games "
                                    "is up and has room")
    assert not any(bot.events("stayed") for bot in bots)


def test_a_portal_and_a_players_own_command_lead_there_unless_a_mod_vetoes(lab, cluster):
    lobby = member(cluster, "lobby", script="""
        on("changeServer", (e) => { if (e.player.name === "bo") e.veto(`${e.to} is shut`); });""")
    red = member(cluster, "red")
    ada, bo = join(lab, lobby, "ada"), join(lab, lobby, "bo")
    assert lobby.json("portal", "server", 8, 0, -1, 9, 2, 1, "red")["server"] == "red"
    bo.send("walk-to 9 0 0", "expect-chat You cannot change server: red is shut")
    bo.finish()
    ada.send("walk-to 9 0 0", "expect-server red", "try command cluster go lobby")
    assert "server.transfer" in ada.wait_event("command", error="refused")["text"]
    red.ctl("role", "grant", "player", "server.transfer")
    # She arrives inside the portal, which must not send her on.
    ada.send("command cluster go lobby", "expect-server lobby", "wait 500", "expect-server lobby")
    ada.finish()
    assert len(ada.events("transferred")) == 2


def test_a_client_that_is_passed_to_and_fro_stops_following(lab, cluster):
    for name, other in ("red", "blue"), ("blue", "red"):
        last = member(cluster, name, script=f'on("join", (e) => e.player.transfer("{other}"));')
    ada = lab.bot(last, "ada", "--timeout", 60, "--view-distance", 2)
    assert "32 times in a row" in ada.wait_event("stayed")["reason"]
    assert len(ada.events("transferred")) >= 32
    ada.send("say stopped", "expect-chat stopped")
    ada.finish()


def test_a_released_client_is_told_in_words(lab, cluster):
    lobby, red = member(cluster, "lobby"), member(cluster, "red")
    old = lab.start(Example, lobby, "old", lab.folder / "old")
    old.expect("joined as old.*")
    assert f"told to connect to red at {red.address}" in refusal(lobby, "old", "red")
    old.expect(f".*To go to red, connect to {red.address}")
    assert list(lobby.players()) == ["old"]
    lobby.ctl("cluster", "drain")
    old.wait(None)
    assert f"to play on at red, connect to {red.address}" in old.output + old.log


@pytest.mark.parametrize("how", ["command", "signal"])
def test_a_drain_sends_nobody_home(lab, cluster, how):
    recording = lab.folder / "recording"
    red = member(cluster, "red", "cluster.group=games", arguments=["--record", recording])
    others = [member(cluster, name, "cluster.group=games") for name in "bc"]
    lobby = member(cluster, "lobby")
    swarm = lab.start(Process, "voxel-bot", "--server", red.address, "--count", 10, "--seconds",
                      600, "--view-distance", 2, "--json", "--user-dir", lab.folder / "swarm")
    red.wait_for(lambda: len(red.players()) == 10, "the swarm")
    if how == "command":
        assert "10 of 10 players could not be moved: there is no server or group named x" in \
            red.ctl("cluster", "drain", "x", status=1)
        assert len(red.players()) == 10
        red.ctl("cluster", "drain")
    else:
        red.signal(signal.SIGTERM)
    red.wait()
    assert "drained: 10 players have moved" in red.log
    assert [len(each.players()) for each in (*others, lobby)] == [5, 5, 0]
    others[0].wait_steps(30)
    swarm.signal(signal.SIGINT)
    swarm.wait(None)
    report = json.loads(swarm.output)
    assert (report["connected"], report["transfers"]) == (10, 10)
    assert replay(recording)["complete"]


def test_the_viewer_follows_and_says_so(lab, cluster):
    lobby = member(cluster, "lobby", script='on("chat", (e) => { e.player.transfer(e.text); });')
    red = member(cluster, "red", "server.motd=This is red")
    script = lab.folder / "steps"
    script.write_text("timeout 60\nsay blue\nexpect no server or group named blue\n"
                      "say red\nexpect You are on red\nexpect This is red\n")
    result = run("voxel-view", "--server", lobby.address, "--user-dir", lab.folder / "view",
                 "--name", "ada", "--size", "640x360", "--view-distance", 2, "--script", script,
                 "--screenshot", lab.folder / "shot.png")
    assert f"You are on red, at {red.address}" in result.stderr and "ada joined" in red.log
