"""Membership, and the link to the database."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from cluster import members, wait_sent, wait_state
from harness import ROOT, command_line, run
from recordings import replay
from test_metrics import get, port_of, samples

METRICS = ["--set", "metrics.enabled=true", "--set", "metrics.port=0"]


def test_members_list_each_other(lab, cluster):
    lobby = cluster.member("lobby")
    game = cluster.member("game", "--set", "cluster.group=games")
    lab.bot(game, "ann").send("wait 600000")
    lobby.wait_for(lambda: members(lobby)["game"]["players"] == 1, "the player's count")
    listed = members(lobby)
    assert list(listed) == ["game", "lobby"]
    assert listed["game"]["up"] and listed["game"]["address"] == game.address
    assert listed["game"]["key"] == game.json("status")["key"]
    assert (listed["game"]["group"], listed["lobby"]["group"]) == ("games", None)
    wait_sent(game)
    game.kill()
    lobby.wait_for(lambda: not members(lobby)["game"]["up"], "the killed server to be down")
    assert members(lobby)["game"]["players"] == 0
    assert "cluster_restored" not in cluster.member("game").json("status")


def test_a_lone_server_loads_no_libpq(daemon):
    assert "libpq" not in Path(f"/proc/{daemon.process.pid}/maps").read_text()
    assert "cluster" not in daemon.json("status")
    assert "not in a cluster" in daemon.ctl("cluster", "list", status=1)


@pytest.mark.parametrize("setting, words", [
    ("name=", "cluster.name must be set"), ("name=Big Hall", "1 to 32 of"),
    ("address=::1", "HOST:PORT"), ("address=a:0", "its port"),
    ("database=hots=a", "not a connection string")])
def test_bad_settings_are_named(lab, setting, words):
    for check in (["--check-config"], ["--bind", "127.0.0.1", "--port", 0]):
        assert words in run("voxeld", "--user-dir", lab.user_dir, *check, "--set", "cluster.name=a",
                            "--set", f"cluster.database=host={lab.folder}",
                            "--set", f"cluster.{setting}", status=2).stderr


def test_a_name_belongs_to_one_server_until_it_is_forgotten(lab, cluster):
    lobby, first = cluster.member("lobby"), cluster.member("game")
    second = cluster.member("game", wait=False, user_dir=lab.folder / "second")
    assert "belongs to another server" in wait_state(second, "refused")["cluster_error"]
    assert "refuses this server" in second.ctl("cluster", "list", status=1)
    assert "stop it first" in lobby.ctl("cluster", "forget", "game", status=1)
    assert "no member named" in lobby.ctl("cluster", "forget", "other", status=1)
    first.stop()
    assert members(lobby)["game"]["address"] == first.address
    lobby.ctl("cluster", "forget", "game")
    assert "cluster_restored" not in wait_state(second, "up")
    assert members(lobby)["game"]["address"] == second.address
    # Its numbers outlast its name.
    renamed = cluster.member("renamed", user_dir=cluster.user_dir("game"))
    assert "cluster_restored" not in renamed.json("status")


def test_a_copy_of_a_server_is_refused_and_never_steps_in(lab, cluster):
    cluster.member("game").stop()
    for copy in ("twin", "cousin"):
        shutil.copytree(cluster.user_dir("game"), lab.folder / copy)
    game = cluster.member("game")
    twin = cluster.member("game", wait=False, user_dir=lab.folder / "twin")
    cousin = cluster.member("cousin", wait=False)
    assert "key belongs to the member game" in wait_state(cousin, "refused")["cluster_error"]
    twin.wait_log("has been running beside this one")
    game.kill()
    refusals = cluster.postgres.log.count("running beside")
    twin.wait_for(lambda: cluster.postgres.log.count("running beside") > refusals, "another try")
    assert "cluster_restored" not in cluster.member("game").json("status")


def test_a_server_that_hangs_is_down_until_it_goes_on(cluster):
    lobby, game = cluster.member("lobby"), cluster.member("game")
    game.signal(signal.SIGSTOP)
    try:
        lobby.wait_for(lambda: not members(lobby)["game"]["up"], "the heartbeat to be stale")
    finally:
        game.signal(signal.SIGCONT)
    lobby.wait_for(lambda: members(lobby)["game"]["up"], "its return")


def test_play_goes_on_while_the_database_is_paused_or_away_and_the_run_replays(lab, cluster):
    recording = lab.folder / "recording"
    game = cluster.member("game", *METRICS, "--record", recording)
    port = port_of(game)
    ann = lab.bot(game, "ann")
    ann.wait_event("ready")
    assert get(port, "/healthz") == (200, "ok\n")
    subprocess.run(["promtool", "check", "metrics"], input=get(port, "/metrics")[1], text=True,
                   check=True)

    cluster.postgres.pause()
    ann.send("place 2 0 0 stone", "wait-saved", "say built")
    ann.wait_event("chat", text="built")
    assert "database" in game.ctl("cluster", "list", status=1)
    assert "not answered" in game.wait_log("the database is away.*")[0]
    assert get(port, "/healthz") == (503, "the cluster's database is away\n")
    cluster.postgres.resume()
    wait_state(game, "up")

    cluster.postgres.kill()
    wait_state(game, "away")
    assert samples(port)["voxeld_cluster_up"] == 0
    assert "cannot be reached" in game.ctl("cluster", "list", status=1)
    late = cluster.member("late", wait=False)
    wait_state(late, "away")
    cluster.postgres.start()
    for daemon in (game, late):
        assert "cluster_restored" not in wait_state(daemon, "up")
        wait_sent(daemon)
    seen = samples(port)
    assert (seen["voxeld_cluster_up"], seen["voxeld_cluster_links_lost_total"]) == (1, 2)
    assert members(game)["game"]["players"] == 1

    cluster.postgres.pause()
    game.stop()
    replay(recording)


def test_a_slow_database_shows_and_its_statement_is_given_up(cluster):
    game = cluster.member("game", *METRICS)
    cluster.sql("CREATE OR REPLACE FUNCTION voxeld.forget_member(gone text) RETURNS void "
                "LANGUAGE sql RETURN pg_sleep(600)")
    with subprocess.Popen(command_line("voxelctl", "--user-dir", game.user_dir, "cluster", "forget",
                                       "other"), stderr=subprocess.PIPE, text=True) as asking:
        game.wait_for(lambda: "slow" in get(port_of(game), "/healthz")[1], "/healthz to say so")
        assert "statement timeout" in asking.communicate()[1]
    assert list(members(game)) == ["game"]


def test_newer_tables_refuse_an_older_server_only_if_they_say_so(cluster):
    game = cluster.member("game")
    cluster.sql("INSERT INTO voxeld.migrations (name, release) VALUES ('900_later', '9.0.0');"
                "ALTER TABLE voxeld.members ADD COLUMN later integer")
    assert list(members(cluster.member("lobby"))) == list(members(game)) == ["game", "lobby"]
    cluster.sql("UPDATE voxeld.migrations SET required = true WHERE name = '900_later'")
    old = cluster.member("old", wait=False)
    assert "need voxeld 9.0.0" in wait_state(old, "refused")["cluster_error"]


def test_a_server_completes_older_tables_and_first_servers_do_not_collide(cluster):
    first = (ROOT / "server/cluster/schema/001_core.sql").read_text()
    cluster.sql("SET ROLE voxeld; CREATE SCHEMA voxeld; SET search_path = voxeld;"
                "CREATE TABLE migrations (name text PRIMARY KEY, release text, "
                "required boolean DEFAULT false); INSERT INTO migrations VALUES ('001_core', '0');"
                + first)
    cluster.postgres.stop()
    daemons = [cluster.member(name, wait=False) for name in "abc"]
    cluster.postgres.start()
    for daemon in daemons:
        wait_state(daemon, "up")
        assert "refuses" not in daemon.log
    assert cluster.sql("SELECT name FROM voxeld.migrations ORDER BY 1").split() == sorted(
        path.stem for path in (ROOT / "server/cluster/schema").iterdir())
