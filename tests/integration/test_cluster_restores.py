"""The outbox, and noticing that a member or the database has gone back in time."""

import struct

from cluster import wait_sent, wait_state
from test_cluster import METRICS
from test_damage import damage_record, repair
from test_metrics import get, port_of, samples
from worlds import tool

SERVER = "this server is older than the cluster remembers it"
DATABASE = "the database is older than this server remembers it"


def restored(daemon):
    return daemon.json("status").get("cluster_restored")


def rejoin(cluster, *daemons):
    """Each join posts an operation."""
    joins = [daemon.log.count("joined as") for daemon in daemons]
    cluster.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'voxeld'")
    for daemon, before in zip(daemons, joins):
        daemon.wait_for(lambda: daemon.log.count("joined as") > before, "a new connection")


def hold_operations(cluster):
    """Members can join, but lose their link at their first operation."""
    cluster.sql("CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                "RAISE disk_full; END $$; CREATE TRIGGER held BEFORE INSERT ON voxeld.runs "
                "EXECUTE FUNCTION fail()")


def test_a_restored_member_is_noticed_even_if_its_numbers_catch_up(lab, cluster):
    game, lobby = cluster.member("game"), cluster.member("lobby")
    game.ctl("backup", lab.folder / "backup")
    rejoin(cluster, game)
    wait_sent(game)
    game.stop()
    tool(game.user_dir, "restore", lab.folder / "backup", "--force")
    cluster.postgres.stop()
    game = cluster.member("game", wait=False)
    for number in range(10):
        game.ctl("ban", f"192.0.2.{number}")
    cluster.postgres.start()
    assert wait_state(game, "up")["cluster_restored"] == SERVER
    assert "cluster accept" in game.log
    wait_sent(game)
    game.kill()

    game = cluster.member("game", *METRICS)
    assert restored(game) == SERVER and get(port_of(game), "/healthz")[0] == 503
    assert game.json("cluster", "accept") == {"server": True, "database": False}
    game.wait_for(lambda: get(port_of(game), "/healthz")[0] == 200, "health")
    assert "no restore" in game.ctl("cluster", "accept", status=1)
    game.kill()
    assert restored(cluster.member("game")) is None
    assert "cluster_restored" not in wait_state(lobby, "up")


def test_a_restored_database_is_noticed_by_every_member_and_accepted_on_one(cluster):
    quiet = cluster.member("quiet")
    quiet.stop()
    game, lobby = cluster.member("game"), cluster.member("lobby")
    dump = cluster.dump()
    rejoin(cluster, game, lobby)
    wait_sent(game)
    wait_sent(lobby)
    cluster.restore(dump)
    for daemon in (game, lobby):
        daemon.wait_for(lambda: restored(daemon) == DATABASE, "the restore to be noticed")
        wait_sent(daemon)
    quiet = cluster.member("quiet")  # it has lost nothing of its own
    assert restored(quiet) == DATABASE
    assert game.json("cluster", "accept") == {"server": False, "database": True}
    for daemon in (game, lobby, quiet):
        daemon.wait_for(lambda: restored(daemon) is None, "the acceptance")
    rejoin(cluster, game, lobby, quiet)
    assert [restored(daemon) for daemon in (game, lobby, quiet)] == [None] * 3


def test_tables_that_go_back_under_a_connection_are_noticed(cluster):
    game = cluster.member("game")
    wait_sent(game)
    cluster.sql("UPDATE voxeld.outboxes SET number = 0, run = 0; DELETE FROM voxeld.runs")
    game.wait_for(lambda: restored(game) == DATABASE, "the restore to be noticed")


def test_a_new_map_or_key_is_no_restore_of_the_database(cluster):
    lobby, game = cluster.member("lobby"), cluster.member("game")
    wait_sent(game)
    game.stop()
    (game.user_dir / "server.key").unlink()
    tool(game.user_dir, "new-key")
    lobby.ctl("cluster", "forget", "game")
    game = cluster.member("game")
    assert game.json("cluster", "accept") == {"server": True, "database": False}
    wait_sent(game)
    game.stop()
    tool(game.user_dir, "new-map")
    assert restored(cluster.member("game")) == SERVER
    assert restored(lobby) is None


def test_operations_outlast_a_full_disk_and_a_crash_but_one_that_fails_is_set_aside(cluster):
    game = cluster.member("game")
    wait_sent(game)
    hold_operations(cluster)
    rejoin(cluster, game)
    game.wait_for(lambda: game.json("status")["cluster_outbox"] >= 3, "operations to gather")
    game.kill()
    cluster.sql("DROP TRIGGER held ON voxeld.runs")
    game = cluster.member("game", *METRICS)
    wait_sent(game)
    assert restored(game) is None
    assert cluster.sql("SELECT count(*) FROM voxeld.failed_operations") == "0"

    cluster.sql("CREATE OR REPLACE FUNCTION voxeld.begin_operation(its_number bigint, its_run "
                "bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN RAISE 'no good'; END $$")
    rejoin(cluster, game)
    game.wait_log('"mark" failed.*no good')
    wait_sent(game)
    assert "mark|no good" in cluster.sql("SELECT kind, error FROM voxeld.failed_operations")
    assert samples(port_of(game))["voxeld_cluster_changes_failed_total"] >= 1


def test_a_damaged_operation_is_found_and_its_loss_noticed(lab, cluster):
    game = cluster.member("game")
    wait_sent(game)
    hold_operations(cluster)
    rejoin(cluster, game)
    game.wait_for(lambda: game.json("status")["cluster_outbox"] >= 3, "operations to gather")
    game.stop()
    cluster.sql("DROP TRIGGER held ON voxeld.runs")
    tool(game.user_dir, "check")
    number = int(cluster.sql("SELECT number FROM voxeld.outboxes")) + 2
    damage_record(game.user_dir, b"o" + struct.pack(">Q", number))
    assert "cluster" in tool(game.user_dir, "check", status=1)
    assert "cluster" in repair(game.user_dir)
    game = cluster.member("game")
    assert restored(game) == SERVER
    wait_sent(game)
