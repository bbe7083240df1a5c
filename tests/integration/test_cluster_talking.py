"""Chat, and mods' messages and shared values, across servers."""

from types import SimpleNamespace

import talking
from cluster import members, wait_sent, wait_state
from talking import command, join, lines
from together import awaited, begin, check_replay, evaluate, write_mod


def member(cluster, name, *arguments):
    home = SimpleNamespace(user_dir=cluster.user_dir(name))
    write_mod(home, "filter", talking.FILTER)
    write_mod(home, "one", talking.LISTENER)
    write_mod(home, "two", talking.LISTENER)
    return cluster.member(name, "--set", "scripts.budget_ms=2000", "--set",
                          "server.view_distance=2", *arguments)


def post(cluster, kind, author, body, subject="", count=1):
    """As another server would. `body` is an SQL expression."""
    cluster.sql(f"SELECT voxeld.post_message({kind}, 'far', '', '', '{author}', '{subject}', "
                f"{body}) FROM generate_series(1, {count}) i")


def test_chat_spans_the_servers(lab, cluster):
    north, south = member(cluster, "north"), member(cluster, "south")
    quiet = member(cluster, "quiet", "--set", "cluster.share_chat=false")
    ada, bo, cy = join(lab, north, "ada"), join(lab, south, "bo"), join(lab, quiet, "cy")
    cy.send("say only here")
    cy.wait_event("chat", text="only here")
    north.ctl("mute", "ada")
    ada.send("try say muted")
    ada.wait_for(lambda: any("you are muted" in line for line in lines(ada)), "the refusal")
    north.ctl("unmute", "ada")
    ada.send("try say rude", "say hello")
    bo.wait_event("chat", sender="ada", text="hello")
    north.ctl("say", "news")
    bo.wait_event("chat", sender="", text="news")
    command(ada, "msg cy psst")
    cy.wait_event("chat", text="ada whispers: psst")
    said = {"only here", "muted", "rude", "hello", "news"}
    assert [[line for line in lines(bot) if line in said] for bot in (ada, bo, cy)] == [
        ["hello", "news"], ["hello", "news"], ["only here"]]
    assert "<ada@north> hello" in south.log
    assert command(ada, "who")["text"].splitlines() == ["north: ada", "quiet: cy", "south: bo"]
    assert north.json("who", "south") == [{"name": "bo", "server": "south", "hidden": False}]
    assert sorted(awaited(south, "one", "return (await cluster.players()).map("
                                        "(each) => `${each.name}@${each.server}`)")) == [
        "ada@north", "bo@south", "cy@quiet"]


def test_private_messages_span_the_servers(lab, cluster):
    talking.check_whispers(lab, member(cluster, "north"), member(cluster, "south"))


def test_floods_and_bad_rows_are_left_out(lab, cluster):
    north = member(cluster, "north")
    ada = join(lab, north, "ada")
    post(cluster, 1, "eve", "'bad' || chr(27)")
    post(cluster, 1, "no name", "'bad'")
    post(cluster, 1, "", "'bad'")
    post(cluster, 1, "eve", "'bad' || repeat('x', 400)")
    post(cluster, 9, "eve", "'bad'")
    post(cluster, 4, "one", "repeat('1', 9000)", "note")
    post(cluster, 4, "one", "'{bad'", "note", count=50)
    post(cluster, 4, "one", "'7'", "note")
    post(cluster, 1, "eve", "'flood ' || i", count=3000)
    post(cluster, 2, "", "'still heard'")
    ada.wait_event("chat", text="still heard")
    assert not [line for line in lines(ada) if "bad" in line]
    assert 100 <= sum("flood" in line for line in lines(ada)) < 1000
    north.wait_for(lambda: evaluate(north, "one", "heard") == [[7, "far"]], "the good message")
    cluster.sql("SELECT voxeld.expire_messages(0)")
    assert cluster.sql("SELECT count(*) FROM voxeld.messages") == "0"


def test_a_server_that_was_away_gets_only_what_is_recent(lab, cluster):
    north = member(cluster, "north")
    ada = join(lab, north, "ada")
    # One that it has read, and then what it would find after 80 s without its link.
    cluster.sql("INSERT INTO voxeld.message_clock (latest) VALUES (1);"
                "SELECT voxeld.wake('messages')")
    assert awaited(north, "one", "await shared.get('n'); return heard") == []
    cluster.sql("""INSERT INTO voxeld.messages
        SELECT voxeld.message_time() - age * 1000000, kind, 'far', '', '', author, 'note', body
        FROM (VALUES (70, 4, 'one', '70'), (21, 1, 'eve', 'stale'), (20, 4, 'one', '20'),
                     (19, 2, '', 'notice')) old (age, kind, author, body)""")
    ada.wait_event("chat", text="notice")
    assert "stale" not in lines(ada)
    north.wait_for(lambda: evaluate(north, "one", "heard") == [[20, "far"]], "the message")
    north.stop()
    post(cluster, 4, "one", "'1'", "note")
    north = member(cluster, "north")
    post(cluster, 4, "one", "'0'", "note")
    assert north.wait_for(lambda: evaluate(north, "one", "heard"), "the message") == [[0, "far"]]


def test_mods_send_to_one_a_group_or_all(cluster):
    lobby = member(cluster, "lobby")
    a, b = (member(cluster, name, "--set", "cluster.group=arena") for name in "ab")
    a.wait_for(lambda: len(members(a)) == 3, "the members")
    assert evaluate(a, "one", "[cluster.name, cluster.state, cluster.servers().map("
                              "(each) => [each.name, each.group, each.up])]") == [
        "a", "up", [["a", "arena", True], ["b", "arena", True], ["lobby", None, True]]]
    assert "there is no server mars" in awaited(a, "one", """
        cluster.send('note', 'one', { server: 'lobby' });
        cluster.send('note', 'group', { group: 'arena' });
        await cluster.send('note', { to: ['all'] });
        return why(cluster.send('note', 0, { server: 'mars' }))""")
    for daemon, first in ((lobby, "one"), (b, "group")):
        daemon.wait_for(lambda d=daemon: len(evaluate(d, "one", "heard")) == 2, "the messages")
        assert evaluate(daemon, "one", "heard") == [[first, "a"], [{"to": ["all"]}, "a"]]
        assert evaluate(daemon, "two", "heard") == []
    assert evaluate(a, "one", "heard") == []


def test_shared_values_are_atomic_and_replay(lab, cluster):
    north = member(cluster, "north", "--record", lab.folder / "tape")
    south = member(cluster, "south")
    talking.check_shared_values(north)
    awaited(south, "one", "await times(100, (i) => shared.push('jobs', i))")
    racers = [begin(daemon, "one", """
        const [, , taken] = await Promise.all([
          times(50, () => shared.add('sum', 1)),
          times(15, () => shared.update('count', ({ n } = { n: 0 }) => ({ n: n + 1 }))),
          times(60, () => shared.take('jobs')), cluster.send('note', 1)]);
        return taken.filter((job) => job !== undefined)""") for daemon in (north, south)]
    assert sorted(racers[0]() + racers[1]()) == list(range(100))
    assert awaited(south, "one", "return [await shared.get('sum'), await shared.get('count')]") \
        == [100, {"n": 30}]
    talking.check_limits(north)
    wait_sent(north)
    wait_sent(south)
    cluster.sql("SELECT voxeld.expire_shared() FROM generate_series(1, 32)")
    assert cluster.sql("SELECT count(*) FROM voxeld.shared WHERE place > 0") == "0"
    assert cluster.sql("SELECT sum(bytes) FROM voxeld.shared_usage") == cluster.sql(
        "SELECT sum(96 + octet_length(key) + octet_length(value)) FROM voxeld.shared")

    cluster.sql("SELECT voxeld.push_entry('one', 'big', repeat('1', 16 << 20), 0, 1 << 30);"
                "UPDATE voxeld.shared SET value = '{' WHERE key = 'count'")
    reasons = awaited(south, "one", """return Promise.all([
        shared.set('more', 1), shared.take('big'), shared.get('count'), shared.delete('sum')
        ].map(why))""")
    assert "does not fit" in reasons[0] and "damaged" in reasons[1]
    assert reasons[2] != "resolved" == reasons[3]
    north.stop()
    cluster.postgres.stop()
    check_replay(north, lab.folder / "tape")


def test_an_entry_that_never_reached_its_mod_is_returned(cluster):
    north = member(cluster, "north")
    awaited(north, "one", "await times(3, (i) => shared.push('jobs', i))")
    # Its successor cannot get the promise of a take that a stopping mod begins.
    evaluate(north, "one", "on('stop', () => { shared.take('jobs'); shared.add('stops', 1); }), 0")
    north.ctl("reload-mod", "one")
    assert awaited(north, "one", "return [await shared.take('jobs'), await shared.get('stops')]") \
        == [0, 1]
    wait_sent(north)
    north.kill()
    cluster.sql("UPDATE voxeld.shared SET taken_by = 'north' WHERE key = 'jobs' AND value = '1'")
    north = member(cluster, "north")
    assert awaited(north, "one", "return times(3, () => shared.take('jobs'))") == [1, 2, None]


def test_while_the_database_is_away(lab, cluster):
    north, south = member(cluster, "north"), member(cluster, "south")
    ada, bo = join(lab, north, "ada"), join(lab, south, "bo")
    ada.send("say before")
    bo.wait_event("chat", text="before")
    cluster.postgres.kill()
    wait_state(north, "away")
    state, *reasons = awaited(north, "one", """return Promise.all([cluster.state, ...[
        shared.add('n', 1), shared.update('n', () => 1), shared.take('q'), cluster.players(),
        cluster.send('note', 1)].map(why)])""")
    assert state == "away" and all("database" in reason for reason in reasons), reasons
    ada.send("say meanwhile")
    ada.wait_event("chat", text="meanwhile")
    assert "database" in command(ada, "msg bo hello")["text"]
    assert not command(ada, "msg ada hello")["error"]
    notice, listed = command(ada, "who")["text"].splitlines()
    assert "only this server" in notice and listed == "north: ada"

    cluster.postgres.start()
    wait_state(north, "up")
    ada.send("say after")
    bo.wait_event("chat", text="after")
    assert "meanwhile" not in lines(bo) and lines(bo).count("before") == 1
    assert awaited(north, "one", "return shared.add('n', 1)") == 1


def test_the_examples(lab, cluster):
    for name in ("north", "south"):
        talking.write_examples(cluster.user_dir(name))
    talking.check_examples(lab, cluster.member("north"), cluster.member("south"))
