"""A player is on one server at a time, and one server holds their belongings."""

import shutil
import signal
from collections import Counter
from types import SimpleNamespace

import pytest

from cluster import wait_sent, wait_state
from faulty_disk import FaultyDisk
from recordings import replay
from together import awaited, evaluate, write_mod

SMALL = ("--set", "server.view_distance=2", "--set", "scripts.budget_ms=2000")
OWN = ("--set", "cluster.inventory_group=own")

VOXELS = '{"blocks": {"chest": {"inventories": {"main": 9}}}}'
CHEST = """
const { world } = voxeld;
async function chest() {
  await world.hold([0, 0, 0], [15, 15, 15]);
  if (!world.inventory([5, 9, 5])) world.setBlock([5, 9, 5], "chest");
  return world.inventory([5, 9, 5]);
}
async function stow(count) {
  const slots = await chest();
  players.find("ann").inventory().take("base:stone", count);
  slots.add({ item: "base:stone", count });
}
const purse = async (name) => (await players.lookup(name)).storage;
"""


def install(cluster, name, mod="chest", source=CHEST, **options):
    write_mod(SimpleNamespace(user_dir=cluster.user_dir(name)), mod, source, **options)


def member(cluster, name, *arguments, **options):
    install(cluster, name, files={"voxels.json": VOXELS})
    return cluster.member(name, *SMALL, *arguments, **options)


def stow(daemon, count):
    awaited(daemon, "chest", f"await stow({count}); return 0")


def in_chest(daemon):
    return awaited(daemon, "chest", "return (await chest()).count('base:stone')")


def enter(lab, daemon, name="ann"):
    bot = lab.bot(daemon, name, "--timeout", 90)
    bot.wait_event("ready")
    return bot


def refusal(lab, daemon, name="ann"):
    return lab.bot(daemon, name, "--timeout", 90).wait_event("closed")


def carried(daemon, name="ann"):
    totals: Counter[str] = Counter()
    for row in daemon.json("inventory", name):
        totals[row["item"]] += row["count"]
    return totals


def stones(daemon):
    return carried(daemon)["base:stone"]


def wait_free(daemon):
    daemon.wait_for(lambda: not daemon.json("cluster", "held"), "all to be handed back")


def leave(bot, daemon):
    bot.finish()
    wait_free(daemon)


def online(cluster):
    return cluster.sql("SELECT name, member FROM voxeld.online ORDER BY name").split()


def start_with_stones(lab, daemon, count=10):
    """Has them published, and the player back on that server."""
    ann = enter(lab, daemon)
    daemon.ctl("give", "ann", "stone", count)
    leave(ann, daemon)
    return enter(lab, daemon)


def test_a_login_elsewhere_takes_all_along_also_through_a_server_without_the_mod(lab, cluster):
    install(cluster, "a", "smith", "", files={"items.json": '{"items": {"gem": {}}}'})
    a = member(cluster, "a", "--record", lab.folder / "a.vxrec")
    b = member(cluster, "b", "--record", lab.folder / "b.vxrec")
    a.ctl("world", "create", "arena", "base:flat")
    a.ctl("world", "set", "arena", "group", "own")
    first = enter(lab, a)
    a.ctl("give", "ann", "stone", 10)
    a.ctl("--world", "arena", "give", "ann", "dirt", 1)
    a.ctl("mode", "ann", "survival")
    evaluate(a, "smith", "players.find('ann').inventory().add({item: 'smith:gem', data: [7]})")
    evaluate(a, "smith", "players.find('ann').storage.set('rank', 3)")
    before = a.json("inventory", "ann")

    second = enter(lab, b)
    assert first.wait_event("closed")["reason"] == "you logged in on the server b"
    assert (a.players(), online(cluster)) == ({}, ["ann|b"])
    assert b.json("inventory", "ann") == before
    assert b.json("mode", "ann")["mode"] == "survival"
    assert "playing on the server b" in a.ctl("give", "ann", "stone", status=1)
    b.ctl("take", "ann", "stone", 4)
    b.ctl("mode", "ann", "spectator")
    b.wait_for(lambda: cluster.sql("SELECT hidden FROM voxeld.online") == "t", "hiding")

    enter(lab, a)
    second.wait_event("closed")
    assert carried(a) == {"base:stone": 6, "smith:gem": 1}
    assert [7] in [row["data"] for row in a.json("inventory", "ann")]
    assert evaluate(a, "smith", "players.find('ann').storage.get('rank')") == 3
    assert len(a.json("--world", "arena", "inventory", "ann")) == 1
    a.stop()
    assert b.json("cluster", "held") == b.json("cluster", "aside") == []
    assert stones(b) == 6
    b.stop()
    cluster.postgres.stop()
    assert replay(lab.folder / "a.vxrec")["complete"] and replay(lab.folder / "b.vxrec")["complete"]


def test_a_detour_brings_no_old_items_back(lab, cluster):
    a, b, lobby = member(cluster, "a"), member(cluster, "b"), member(cluster, "lobby", *OWN)
    start_with_stones(lab, b)
    enter(lab, a)
    a.ctl("take", "ann", "stone", 7)
    enter(lab, lobby)
    assert (carried(lobby), online(cluster)) == ({}, ["ann|lobby"])
    lobby.ctl("give", "ann", "dirt", 1)
    a.ctl("give", "ann", "stone", 1)
    assert "ann" in lobby.players()
    enter(lab, b)
    assert (carried(b), carried(lobby)) == ({"base:stone": 4}, {"base:dirt": 1})
    assert not lobby.players()


@pytest.mark.parametrize("fate", ["slow", "killed_before_the_commit", "killed_after_the_commit"])
def test_chest_then_leave(lab, cluster, faulty_library, fate):
    disk = FaultyDisk(faulty_library, cluster.user_dir("a") / "world")
    a, b = member(cluster, "a", env=disk.env), member(cluster, "b")
    first = start_with_stones(lab, a)
    assert in_chest(a) == 0
    a.ctl("save")
    if fate == "killed_after_the_commit":
        stow(a, 4)
        cluster.postgres.pause()
        a.ctl("kick", "ann")
        a.ctl("save")
        a.kill()
        cluster.postgres.resume()
        a = member(cluster, "a")
        second = lab.bot(b, "ann", "--timeout", 90)
    else:
        disk.fail()
        stow(a, 4)
        second = lab.bot(b, "ann", "--timeout", 90)
        first.wait_event("closed")
        second.wait_event("chat", text="waiting for the server a to hand your belongings over")
        assert not second.events("joined")
        if fate == "slow":
            disk.mend()
        else:
            a.kill()
            a = member(cluster, "a")
    second.wait_event("ready")
    stowed = 0 if fate == "killed_before_the_commit" else 4
    assert (in_chest(a), stones(b)) == (stowed, 10 - stowed)


def test_a_release_that_raises_an_error_brings_nothing_older_back(lab, cluster):
    a, b = member(cluster, "a"), member(cluster, "b")
    ann = start_with_stones(lab, a)
    stow(a, 4)
    cluster.sql("CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                "RAISE 'no good'; END $$; CREATE TRIGGER broken BEFORE UPDATE ON voxeld.custody "
                "FOR EACH ROW WHEN (OLD.bundle <> NEW.bundle) EXECUTE FUNCTION fail()")
    ann.finish()
    a.wait_log('"release" fails.*no good')
    a.kill()
    a = member(cluster, "a", wait=False)
    a.wait_log('"release" fails.*no good')
    assert cluster.sql("SELECT holder FROM voxeld.custody") == "a"
    a.ctl("inventory", "ann", status=1)

    cluster.sql("DROP TRIGGER broken ON voxeld.custody")
    wait_free(b)
    enter(lab, b)
    assert (in_chest(a), stones(b)) == (4, 6)
    assert cluster.sql("SELECT count(*) FROM voxeld.failed_operations") == "0"


def test_a_hand_over_that_is_held_up_loads_nothing_older(lab, cluster):
    a, b = member(cluster, "a"), member(cluster, "b")
    start_with_stones(lab, a)
    stow(a, 4)
    a.signal(signal.SIGSTOP)
    try:
        second = lab.bot(b, "ann", "--timeout", 90)
        closed = second.wait_event("closed")
    finally:
        a.signal(signal.SIGCONT)
    told = "waiting for the server a, which holds your belongings and has stopped answering"
    assert second.events("chat", text=told) and not second.events("joined")
    assert (closed["cause"], closed["reason"]) == ("timeout", f"{told}; try again")
    wait_free(b)
    enter(lab, b)
    assert stones(b) == 6


def test_a_crash_leaves_no_ghosts_and_its_belongings_return_with_it(lab, cluster):
    a, b, lobby = member(cluster, "a"), member(cluster, "b"), member(cluster, "lobby", *OWN)
    start_with_stones(lab, a)
    a.ctl("give", "ann", "stone", 5)
    a.kill()
    b.wait_for(lambda: online(cluster) == [], "the ghost to go")
    enter(lab, lobby)
    closed = refusal(lab, b)
    assert closed["cause"] == "held" and "the server a holds your belongings" in closed["reason"]
    assert online(cluster) == ["ann|lobby"]
    assert "is down" in b.ctl("inventory", "ann", status=1)
    assert b.json("cluster", "held") == [
        {"player": "ann", "server": "a", "up": False, "inventory_group": "main"}]
    assert "cluster release a" in b.ctl("cluster", "forget", "a", status=1)
    member(cluster, "a")
    wait_free(b)
    assert online(cluster) == ["ann|lobby"]
    enter(lab, b)
    assert stones(b) == 15


@pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL])
def test_a_late_save_changes_nothing(lab, cluster, how):
    a, b = member(cluster, "a"), member(cluster, "b")
    start_with_stones(lab, a)
    a.ctl("give", "ann", "stone", 5)
    assert "a is up" in b.ctl("cluster", "release", "a", status=1)
    a.signal(how)
    try:
        b.wait_for(lambda: not b.json("cluster", "held")[0]["up"], "the holder to be down")
        assert b.json("cluster", "release", "a", "ann")["players"] == ["ann"]
        ann = enter(lab, b)
        b.ctl("take", "ann", "stone", 3)
        leave(ann, b)
    finally:
        a.signal(signal.SIGCONT)
    if how == signal.SIGKILL:
        a.kill()
        a = member(cluster, "a")
    a.wait_log("belongings of ann on this server were outdated")
    assert not a.players() and stones(a) == 7
    [aside] = b.json("cluster", "aside", "ann")
    assert (aside["server"], aside["items"]) == ("a", {"base:stone": 15})

    wait_free(b)
    b.ctl("cluster", "settle", aside["id"], "swap")
    assert stones(b) == 15
    assert "nothing is set aside" in b.ctl("cluster", "settle", aside["id"], "add", status=1)
    [aside] = b.json("cluster", "aside")
    assert aside["items"] == {"base:stone": 7}
    b.ctl("cluster", "settle", aside["id"], "drop")
    assert b.json("cluster", "aside") == []


def test_without_the_database_only_the_holder_admits(lab, cluster):
    a, b = member(cluster, "a"), member(cluster, "b")
    enter(lab, b).finish()
    ann = start_with_stones(lab, a)
    cluster.postgres.stop()
    wait_state(a, "away")
    wait_state(b, "away")
    a.ctl("give", "ann", "stone", 1)
    ann.finish()
    assert "database" in refusal(lab, b)["reason"]
    assert "database" in b.ctl("give", "ann", "stone", status=1)
    a.stop()
    a = member(cluster, "a", wait=False)
    enter(lab, a)
    assert stones(a) == 11
    cluster.postgres.start()
    wait_state(b, "up")
    a.wait_for(lambda: online(cluster) == ["ann|a"], "the player to be listed")
    enter(lab, b)
    assert stones(b) == 11 and not a.players()


def test_scripts_and_commands_borrow_from_an_offline_player(lab, cluster):
    a, b = member(cluster, "a"), member(cluster, "b")
    enter(lab, b).finish()
    leave(enter(lab, a), a)
    pay = "const own = await purse('ann'); own.set('coins', (own.get('coins') ?? 0) + 1)"
    for daemon in (a, b, a, b):
        awaited(daemon, "chest", f"{pay}; globalThis.kept = own; return 0")
        daemon.ctl("give", "ann", "stone", 2)
    enter(lab, a)
    assert (stones(a), evaluate(a, "chest", "players.find('ann').storage.get('coins')")) == (8, 4)
    assert evaluate(b, "chest", "thrown(() => kept.set('coins', 0))")
    assert "ann is playing on the server a" in awaited(
        b, "chest", "const own = await purse('ann'); return thrown(() => own.get('coins'))")


def play_alone(lab, cluster, name, item, count, coins):
    install(cluster, name)
    alone = lab.daemon(*SMALL, user_dir=cluster.user_dir(name))
    enter(lab, alone)
    alone.ctl("give", "ann", item, count)
    evaluate(alone, "chest", f"players.find('ann').storage.set('coins', {coins})")
    room = alone.json("inventory", "ann")
    alone.stop()
    return len(room)


def join(cluster, name):
    daemon = member(cluster, name)
    daemon.ctl("cluster", "join")
    return daemon


def test_servers_bring_their_players_belongings_once_and_can_take_them_out(lab, cluster):
    assert play_alone(lab, cluster, "a", "stone", 20 * 99, coins=1) >= 20
    assert play_alone(lab, cluster, "b", "dirt", 20 * 99, coins=2) >= 20
    a, b = join(cluster, "a"), join(cluster, "b")
    enter(lab, a)
    enter(lab, b)
    merged = carried(b)
    assert merged["base:stone"] == 20 * 99 and 0 < merged["base:dirt"] < 20 * 99
    assert evaluate(b, "chest", "players.find('ann').storage.get('coins')") == 1
    b.ctl("take", "ann", "stone")
    ann = enter(lab, a)
    assert carried(a) == {"base:dirt": 20 * 99}
    leave(ann, a)
    [aside] = a.json("cluster", "aside")
    assert (aside["reason"], aside["server"], aside["items"]) == ("overruled", "b", {})
    a.ctl("cluster", "settle", aside["id"], "add")
    assert awaited(a, "chest", "return (await purse('ann')).get('coins')") == 2

    wait_free(a)
    a.stop()
    b.ctl("cluster", "forget", "a")
    assert "cluster collect" in b.ctl("cluster", "leave", status=1)
    assert b.json("cluster", "collect") == {"players": 1}
    assert cluster.sql("SELECT length(bundle) FROM voxeld.custody") == "0"
    b.ctl("cluster", "leave")
    b.stop()
    assert carried(lab.daemon(user_dir=cluster.user_dir("b"))) == {"base:dirt": 20 * 99}


def test_belongings_follow_a_rekey(lab, cluster):
    a, b = member(cluster, "a"), member(cluster, "b")
    leave(start_with_stones(lab, a), a)
    heir = enter(lab, b, "heir")
    b.ctl("give", "heir", "dirt", 1)
    leave(heir, b)
    key = a.json("rekey", "ann", "heir")["key"]
    b.wait_for(lambda: awaited(b, "chest", "return (await players.lookup('ann')).key") == key,
               "the rekey")
    assert (carried(b), carried(a, "heir")) == ({"base:stone": 10}, {"base:dirt": 1})


def test_a_restored_member_doubles_nothing(lab, cluster):
    a, b = member(cluster, "a"), member(cluster, "b")
    start_with_stones(lab, a)
    a.ctl("save")
    a.kill()
    shutil.copytree(a.user_dir / "world", lab.folder / "backup")
    a = member(cluster, "a")
    ann = enter(lab, b)
    stow(b, 4)
    leave(ann, b)
    a.stop()
    shutil.rmtree(a.user_dir / "world")
    shutil.copytree(lab.folder / "backup", a.user_dir / "world")
    a = member(cluster, "a")
    assert "restore" in refusal(lab, a)["reason"]
    a.ctl("cluster", "accept")
    enter(lab, a)
    assert stones(a) == 6
    assert [aside["items"] for aside in a.json("cluster", "aside")] == [{"base:stone": 10}]


def test_after_a_restore_of_the_database_the_holder_keeps_the_newer_belongings(lab, cluster):
    a, b = member(cluster, "a"), member(cluster, "b")
    start_with_stones(lab, a)
    wait_sent(a)
    dump = cluster.dump()
    enter(lab, b)
    stow(b, 4)
    wait_sent(a)
    wait_sent(b)
    cluster.restore(dump)
    for daemon in (a, b):
        daemon.wait_for(lambda d=daemon: "cluster_restored" in d.json("status"), "the restore")
        wait_state(daemon, "up")
    assert "restore" in refusal(lab, a)["reason"]
    b.wait_for(lambda: online(cluster) == ["ann|b"], "the player to be listed")
    a.ctl("cluster", "accept")
    enter(lab, a)
    assert stones(a) == 6 and not b.players()
    assert a.json("cluster", "aside") == []
