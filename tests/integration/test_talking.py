"""msg and who, and the script API for clusters, on a lone server."""

import talking
from together import awaited, check_replay, evaluate, start, write_mod


def test_private_messages(lab):
    write_mod(lab, "filter", talking.FILTER)
    daemon = start(lab)
    talking.check_whispers(lab, daemon, daemon)


def test_who_hides_spectators(lab):
    daemon = start(lab)
    assert daemon.ctl("who").strip() == "nobody is online"
    names = [f"player_with_a_long_name_{number}" for number in range(5)]
    bots = [talking.join(lab, daemon, name) for name in names]
    daemon.ctl("mode", names[1], "spectator")
    assert talking.command(bots[0], "who")["text"].splitlines() == [
        f"online: {names[0]}, {names[2]}, {names[3]}", f"online: {names[4]}"]
    assert f"{names[1]} (hidden)" in talking.command(bots[1], "who")["text"]
    assert daemon.json("who", "local") == [
        {"name": name, "server": "local", "hidden": name == names[1]} for name in names]
    assert talking.command(bots[0], "who mars")["error"] == "not_found"


def test_a_lone_server_is_a_cluster_of_one(lab):
    write_mod(lab, "one", talking.LISTENER)
    write_mod(lab, "two", talking.LISTENER)
    daemon = start(lab, "--record", lab.folder / "tape")
    talking.check_shared_values(daemon)
    talking.check_limits(daemon)
    assert evaluate(daemon, "one", "[cluster.name, cluster.state, cluster.servers().length]") == [
        "local", "alone", 1]
    assert awaited(daemon, "one", """
        await cluster.send('note', 1);
        await cluster.send('note', 2, { server: 'local' });
        await shared.push('kept', 'entry');
        return [await why(cluster.send('note', 3, { server: 'mars' })), await cluster.players()]
    """) == ["cluster.send: there is no server mars", []]
    assert evaluate(daemon, "one", "[heard, storage.keys()]") == [[[2, "local"]], []]
    check_replay(daemon, lab.folder / "tape")
    assert awaited(start(lab), "one", "return [await shared.take('kept'), await shared.get('n')]") \
        == ["entry", 2.25]


def test_messages_outlast_a_reload_and_an_update_outlasts_an_overrun(lab):
    write_mod(lab, "one", talking.LISTENER)
    daemon = start(lab, budget_ms=300)
    evaluate(daemon, "one", "on('stop', () => cluster.send('note', 1, { server: 'local' })), 0")
    daemon.ctl("reload-mod", "one")
    daemon.wait_for(lambda: evaluate(daemon, "one", "heard") == [[1, "local"]], "the message")
    assert awaited(daemon, "one", """
        shared.update('n', () => { for (;;); });
        return shared.update('n', (n = 0) => n + 1)""") == 1


def test_the_examples(lab):
    talking.write_examples(lab.user_dir)
    daemon = start(lab)
    talking.check_examples(lab, daemon, daemon)
