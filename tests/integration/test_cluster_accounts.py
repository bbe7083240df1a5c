"""Names, roles, bans, invites and the audit log, as the members of a cluster share them."""

import contextlib
import re
import shutil
import subprocess

from cluster import Cluster, wait_sent, wait_state
from harness import PATIENCE, run, wait_until
from recordings import replay

PRIVATE = ("--set", "server.allow_list=true")
NEW_KEY = "ab" * 32


def member(cluster, name, *arguments):
    daemon = cluster.member(name, *arguments)
    wait_accounts(daemon, "shared")
    return daemon


def alone(cluster, name, *arguments):
    return cluster.lab.daemon(*arguments, user_dir=cluster.user_dir(name))


def wait_accounts(daemon, word):
    daemon.wait_for(lambda: daemon.json("status")["cluster_accounts"] == word, f"accounts {word}")


def sync(*daemons):
    """Until each has read all that any of them has changed. The log shares their numbering."""
    for daemon in daemons:
        mark = f"sync-{daemon.json('status')['tick']}-{daemon.port}"
        daemon.ctl("say", mark)
        for other in daemons:
            other.wait_for(lambda o=other, m=mark: m in o.ctl("audit"), "the other's changes")


def play(lab, daemon, name, *arguments, **options):
    bot = lab.bot(daemon, name, *arguments, **options)
    bot.wait_event("joined")
    return bot


def visit(lab, daemon, name, *arguments, **options):
    """Returns the player's key."""
    bot = play(lab, daemon, name, *arguments, **options)
    key = daemon.players()[name]["key"]
    bot.finish()
    return key


def refusal(lab, daemon, name, *arguments, **options):
    bot = lab.bot(daemon, name, *arguments, **options)
    bot.finish(1)
    assert not bot.events("joined")
    return bot.log


def command(bot, line, expected):
    before = len(bot.events("chat"))
    bot.send(f"say /{line}")
    bot.wait_for(lambda: any(expected in event["text"] for event in bot.events("chat")[before:]),
                 expected)


def role(daemon, name):
    return daemon.json("role", "of", name)["role"]


def listed(daemon, what):
    return {entry["name"] or entry["target"] for entry in daemon.json(what)}


def one_gets_in(bots):
    """Returns the other's log."""
    for bot in bots:
        wait_until(lambda b=bot: b.events("joined") or not b.running, "the outcome of a login")
    loser, = [bot for bot in bots if not bot.events("joined")]
    return loser.log


@contextlib.contextmanager
def held_lock(cluster, waiters):
    """Holds up all changes to the accounts until so many wait for it."""
    postgres = cluster.postgres
    with subprocess.Popen([postgres.programs / "psql", "-XqAt", "-h", postgres.folder, "-U",
                           "postgres", cluster.name], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as psql:
        assert psql.stdin and psql.stdout
        psql.stdin.write("BEGIN; SELECT 1 FROM voxeld.account_state FOR UPDATE;\n")
        psql.stdin.flush()
        psql.stdout.readline()
        yield
        wait_until(lambda: cluster.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") ==
                   str(waiters), "requests that wait")
        psql.communicate(timeout=PATIENCE)


class Cable:
    """A way of its own to the database, for one member."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.link = cluster.postgres.folder / cluster.name
        self.mend()
        through = cluster.connection.replace(str(cluster.postgres.folder), str(self.link))
        self.settings = ("--set", f"cluster.database={through}")

    def cut(self, daemon, *others):
        self.link.unlink()
        self.cluster.sql("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE "
                         "datname = current_database() AND usename = 'voxeld'")
        wait_state(daemon, "away")
        for other in others:
            other.wait_steps(2)
            wait_state(other, "up")

    def mend(self):
        self.link.symlink_to(".")


def test_a_name_and_an_invite_go_to_one_key_though_two_servers_are_asked_at_once(cluster, lab):
    a, b = member(cluster, "a", *PRIVATE), member(cluster, "b", *PRIVATE)
    code = a.ctl("invite")
    a.ctl("allow", "ann")
    sync(a, b)
    # While this lock is held, both servers have passed their own checks and wait for the database.
    with held_lock(cluster, waiters=2):
        bots = [lab.bot(a, "ann", identity="one"), lab.bot(b, "ANN", identity="two")]
    assert "belongs to another player's key" in one_gets_in(bots)
    sync(a, b)
    with held_lock(cluster, waiters=2):
        bots = [lab.bot(a, "bob", "--invite", code), lab.bot(b, "cy", "--invite", code)]
    assert "used up" in one_gets_in(bots)
    sync(a, b)
    assert a.json("invites") == b.json("invites") == []
    assert len(listed(a, "allowed")) == 2 and listed(a, "allowed") == listed(b, "allowed")
    assert a.ctl("audit").count("joined with the invite") == 1
    assert cluster.sql("SELECT count(*) FROM voxeld.account_records WHERE kind = 'name'") == "2"


def test_commands_reach_a_player_who_has_only_been_on_another_server(cluster, lab):
    recording = lab.folder / "recording"
    a, b = member(cluster, "a", "--record", recording), member(cluster, "b")
    bob = play(lab, b, "bob")
    sync(a, b)
    a.ctl("role", "create", "guide", "builder")
    a.ctl("role", "grant", "guide", "watch")
    a.ctl("role", "assign", "bob", "guide")
    bob.wait_for(lambda: "Your role is now guide" in bob.output, "the notice")
    assert "watch" in b.json("role", "of", "bob")["permissions"]
    a.ctl("area", "create", "yard", 0, 0, 0, 4, 4, 4, "bob")
    b.ctl("mute", "bob", "1h")
    assert a.json("kick", "bob", "too", "loud")["server"] == "b"
    bob.wait(1)
    assert "you are kicked: too loud" in bob.log
    b.wait_for(lambda: not cluster.sql("SELECT name FROM voxeld.online"), "bob to be gone")
    assert "not connected" in a.ctl("kick", "bob", status=1)

    bob = play(lab, b, "bob")
    a.ctl("ban", "bob", "cheating")
    bob.wait(1)
    assert "you are banned: cheating" in bob.log
    assert "banned" in refusal(lab, b, "bob")
    b.ctl("unban", "bob")
    sync(a, b)
    assert listed(a, "bans") == set() and listed(a, "mutes") == {"bob"}
    visit(lab, a, "bob")
    log = [(entry["server"], entry["action"]) for entry in a.json("audit")]
    assert log == [(entry["server"], entry["action"]) for entry in b.json("audit")]
    assert {("a", "ban bob cheating"), ("b", "unban bob")} <= set(log)
    a.stop()
    cluster.postgres.stop()
    replay(recording)


def test_a_role_that_is_limited_to_a_server_reaches_no_further(cluster, lab):
    a, b = member(cluster, "a"), member(cluster, "b")
    ann = play(lab, a, "ann")
    visit(lab, b, "bob")
    visit(lab, b, "cy")
    sync(a, b)
    b.ctl("role", "assign", "ann", "admin", "a")
    b.ctl("role", "create", "host", "admin")
    b.ctl("role", "assign", "bob", "host", "b")
    assert "no server" in b.ctl("role", "assign", "bob", "admin", "c", status=1)
    sync(a, b)
    assert [role(each, name) for name in ("ann", "bob") for each in (a, b)] == [
        "admin", "player", "player", "host"]
    assert "still has it on b" in a.ctl("role", "delete", "host", status=1)
    for line in ("role assign ann admin", "role grant player roles", f"rekey cy {NEW_KEY}"):
        command(ann, line, "that reaches every server")
    command(ann, "role assign ann admin b", "that reaches b")
    command(ann, "ban bob", "bob has the role host on b")
    command(ann, "role assign cy builder a", "cy now has the role builder on a")

    b.ctl("role", "assign", "ann", "player")
    sync(a, b)
    a.stop()
    a = member(cluster, "a")
    assert a.json("role", "of", "ann")["cluster"] == {"everywhere": "player", "limited": {}}
    assert (role(a, "ann"), role(a, "cy"), role(b, "cy")) == ("player", "builder", "player")


def test_a_ban_reaches_a_server_that_was_cut_off_and_leaves_one(cluster, lab):
    cable = Cable(cluster)
    a, b = member(cluster, "a"), member(cluster, "b", *cable.settings)
    bob, cy, dee = play(lab, b, "bob"), play(lab, a, "cy"), play(lab, b, "dee")
    a.ctl("ban", "eve")
    a.ctl("role", "assign", "cy", "builder")
    b.ctl("role", "assign", "dee", "admin")
    sync(a, b)
    cable.cut(b, a)
    a.ctl("ban", "bob")
    for name in ("gus", "hal"):
        a.ctl("ban", name)
        b.ctl("ban", name, "1h")
    b.ctl("unban", "hal")
    command(dee, "role assign dee admin", "database")
    assert "once this one reaches the database" in b.ctl("ban", "cy")
    b.ctl("ban", "dee")
    dee.wait(1)
    assert "banned" in refusal(lab, b, "eve") and role(b, "cy") == "builder"
    assert "no new name can be taken now" in refusal(lab, b, "fay")
    b.ctl("role", "create", "guide", status=1)
    assert bob.running and cy.running
    cable.mend()
    for bot in (bob, cy):
        bot.wait(1)
        assert "you are banned" in bot.log
    sync(a, b)
    assert listed(a, "bans") == listed(b, "bans") == {"bob", "cy", "dee", "eve", "gus", "hal"}
    assert {entry["until"] for entry in b.json("bans")} == {None}


def test_no_restore_lifts_a_ban_or_brings_back_a_role(cluster, lab):
    a, b = member(cluster, "a"), member(cluster, "b")
    visit(lab, a, "ann")
    a.ctl("role", "assign", "ann", "admin")
    sync(a, b)
    dump = cluster.dump()
    b.stop()
    shutil.copytree(cluster.user_dir("b"), lab.folder / "old-b")
    b = member(cluster, "b")
    visit(lab, a, "bob")
    a.ctl("ban", "bob")
    a.ctl("role", "assign", "ann", "player")
    wait_sent(a)
    b.wait_for(lambda: "role assign ann player" in b.ctl("audit"), "the changes")
    a.stop()  # so that only a server that made none of the changes can notice
    cluster.restore(dump)
    b.wait_log("the database has this server's copy")
    c = member(cluster, "c")
    assert role(c, "ann") == "player" and listed(c, "bans") == {"bob"}
    assert "another player's key" in refusal(lab, c, "bob", identity="thief")
    assert "ban bob" in c.ctl("audit")

    b.stop()
    b = cluster.member("b", user_dir=lab.folder / "old-b")
    assert "banned" in refusal(lab, b, "bob")
    assert role(b, "ann") == "player" and role(c, "ann") == "player"


def test_a_rekey_moves_the_player_on_every_server(cluster, lab):
    a, b, c = (member(cluster, name) for name in "abc")
    spare_key = visit(lab, a, "spare")
    ann = play(lab, b, "ann")
    new_key, = re.findall(r"this one, (\w{64})", refusal(lab, b, "ann", identity="new"))
    b.ctl("give", "ann", "base:brick", 7)
    b.ctl("role", "assign", "ann", "builder")
    b.ctl("role", "assign", "ann", "moderator", "c")
    b.ctl("mute", "ann")
    sync(a, b, c)
    c.stop()
    assert "spare, who had it, now has the old one" in a.ctl("rekey", "ann", spare_key)
    ann.wait(1)
    a.ctl("rekey", "ann", new_key)
    c = member(cluster, "c")
    sync(a, b, c)
    assert [role(each, "ann") for each in (a, b, c)] == ["builder", "builder", "moderator"]
    for each in (a, b, c):
        assert role(each, "spare") == "player"
        assert [entry["target"] for entry in each.json("mutes")] == [new_key]
    assert "another player's key" in refusal(lab, b, "ann")
    play(lab, c, "ann", identity="new")
    assert [(stack["item"], stack["count"]) for stack in c.json("inventory", "ann")] == [
        ("base:brick", 7)]


def test_servers_bring_their_accounts_and_clashes_wait_for_the_operator(cluster, lab):
    keys = {}
    for name, owner, grant in (("a", "ann", "watch"), ("b", "bob", "watch"), ("c", "cy", "game")):
        daemon = alone(cluster, name)
        visit(lab, daemon, owner)
        daemon.ctl("role", "assign", owner, "admin")
        daemon.ctl("role", "create", "guide")
        daemon.ctl("role", "grant", "guide", grant)
        daemon.ctl("ban", "eve", "forever" if name == "b" else "1h")
        if name != "b":
            keys[name] = visit(lab, daemon, "sam", identity=f"sam-{name}")
            daemon.ctl("role", "assign", "sam", "guide")
            daemon.ctl("give", "sam", "base:brick", len(keys))
        daemon.stop()
    a, b = member(cluster, "a"), member(cluster, "b")
    sync(a, b)
    assert [role(each, name) for name in ("ann", "bob") for each in (a, b)] == [
        "admin", "admin", "player", "admin"]

    c = cluster.member("c")
    wait_accounts(c, "clash")
    assert "the name sam belongs to another key" in c.log
    before = cluster.sql("SELECT last_change FROM voxeld.account_state")
    assert c.json("cluster", "join", "dry-run")["clashes"] == [
        {"role": "guide"}, {"name": "sam", "key": keys["c"], "cluster_key": keys["a"]}]
    assert "2 names and roles clash" in c.ctl("cluster", "join", status=1)
    visit(lab, c, "cy")
    assert "takes no new names" in refusal(lab, c, "ann", identity="thief")
    assert "another player has your name" in refusal(lab, c, "sam", identity="sam-c")
    assert cluster.sql("SELECT last_change FROM voxeld.account_state") == before

    assert c.json("cluster", "join", "force")["joined"]
    sync(a, b, c)
    assert [role(c, each) for each in ("sam", keys["c"], "cy")] == ["guide", "guide-c", "admin"]
    assert a.json("role", "show", "guide-c")["granted"] == ["game"]
    for each in (a, b, c):
        assert [entry["until"] for entry in each.json("bans")] == [None]
    assert ("c", "role grant guide game") in {(e["server"], e["action"]) for e in a.json("audit")}
    assert "another player's key" in refusal(lab, c, "sam", identity="sam-c")
    assert [stack["count"] for stack in c.json("inventory", keys["c"])] == [2]


def test_a_server_leaves_with_its_copy_and_returns_with_only_what_it_changed(cluster, lab):
    a, b = member(cluster, "a"), member(cluster, "b")
    visit(lab, a, "ann")
    a.ctl("role", "assign", "ann", "admin")
    a.ctl("ban", "eve")
    a.ctl("allow", "gus")
    wait_sent(a)
    b.ctl("cluster", "leave")
    assert "leaving its cluster" in refusal(lab, b, "ann")
    b.stop()
    run("voxel-world", "--user-dir", b.user_dir, "check")
    b = alone(cluster, "b")
    assert role(b, "ann") == "admin" and listed(b, "bans") == {"eve"}
    assert "another player's key" in refusal(lab, b, "ann", identity="thief")
    visit(lab, b, "bob")
    b.ctl("ban", "fay")
    b.ctl("disallow", "gus")
    b.stop()

    a.ctl("role", "assign", "ann", "player")
    a.ctl("unban", "eve")
    b = member(cluster, "b")
    sync(a, b)
    for each in (a, b):
        assert role(each, "ann") == role(each, "bob") == "player"
        assert listed(each, "bans") == {"fay"} and listed(each, "allowed") == set()


def test_more_accounts_than_a_page_holds_are_read_compared_and_brought(cluster, lab):
    other = Cluster(cluster.postgres, lab)
    a = member(other, "a")
    other.sql("SELECT voxeld.put_records(ARRAY(SELECT ('name', 'p' || n, -1, 0, sha256(n::text::"
              "bytea) || ('p' || n)::bytea)::voxeld.account_record "
              "FROM generate_series(1, 1500) n))")
    a.ctl("cluster", "leave")
    a.stop()
    b = member(cluster, "b")
    visit(lab, b, "p999")
    a = cluster.member("a")
    assert a.json("cluster", "join", "dry-run")["clash_count"] == 1
    a.ctl("cluster", "join", "force")
    sync(a, b)
    assert cluster.sql("SELECT count(*) FROM voxeld.account_records WHERE kind = 'name'") == "1500"
    assert role(b, "p1") == role(b, "p1500") == "player"
