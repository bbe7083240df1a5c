"""Checks of chat and of the script API for clusters that hold on one server as on several."""

import re

from harness import ROOT
from together import awaited, evaluate

FILTER = """
on("chat", (event) => {
  heard.push(event.text);
  if (/rude/.test(event.text)) event.veto("be kind");
});
on("whisper", (event) => { if (/rude/.test(event.text)) event.veto(`be kind to ${event.to}`); });
"""
LISTENER = """
const { cluster, shared } = voxeld;
const why = (promise) => promise.then(() => "resolved", (error) => error.message);
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, i) => work(i)));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
cluster.onMessage("note", (value, server) => heard.push([value, server]));
"""


def join(lab, daemon, name):
    bot = lab.bot(daemon, name)
    daemon.wait_log(f"{name} joined")
    return bot


def command(bot, line):
    """The event with its answer."""
    request = len(bot.events("command")) + 1
    bot.send(f"try command {line}")
    return bot.wait_event("command", request=request)


def lines(bot):
    return [event["text"] for event in bot.events("chat")]


def check_whispers(lab, here, there):
    ada, bo, eve = join(lab, here, "ada"), join(lab, there, "Bo"), join(lab, there, "eve")
    assert command(ada, "msg bO the 'secret' plan")["text"].strip() == "to Bo: the 'secret' plan"
    bo.wait_event("chat", sender="", text="ada whispers: the 'secret' plan")
    assert "be kind to Bo" in command(ada, "msg bo rude")["text"]
    assert "over 350 bytes" in command(ada, "msg bo " + "x" * 351)["text"]

    there.ctl("mode", "eve", "spectator")
    here.wait_for(lambda: any(row["hidden"] for row in here.json("who")), "the spectator")
    hidden, absent = command(ada, "msg eve hello"), command(ada, "msg zed hello")
    assert hidden["error"] == absent["error"] == "not_found"
    assert hidden["text"].replace("eve", "zed") == absent["text"]
    assert "eve" not in command(ada, "who")["text"]
    here.ctl("msg", "eve", "a secret for staff")
    eve.wait_event("chat", text="The server whispers: a secret for staff")

    here.ctl("mute", "ada")
    assert "you are muted" in command(ada, "msg bo again")["text"]
    here.ctl("unmute", "ada")
    ada.wait_for(lambda: "too fast" in command(ada, "msg zed again")["text"], "the rate limit")
    here.ctl("msg", "bo", "end")
    bo.wait_event("chat", text="The server whispers: end")
    assert sum("whispers" in line for line in lines(bo)) == 2
    assert sum("whispers" in line for line in lines(eve)) == 1
    assert evaluate(here, "filter", "heard") == []
    assert "secret" not in here.log + there.log + here.ctl("audit")


def check_shared_values(daemon):
    def results(*calls):
        return awaited(daemon, "one", f"return [{', '.join(f'await {call}' for call in calls)}]")

    assert results(
        "shared.get('v')", "shared.set('v', { text: \"'; é\\0\", big: 5n })",
        "shared.get('v').then((v) => [v.text, typeof v.big])", "why(shared.add('v', 1))",
        "shared.delete('v')", "shared.get('v')", "shared.add('n', 2.5)", "shared.add('n', -0.25)",
    ) == [None, None, ["'; é\0", "bigint"], 'shared.add: "v" does not hold a number', None, None,
          2.5, 2.25]
    assert awaited(daemon, "two", "return shared.get('n')") is None
    assert results(
        "shared.compareAndSet('c', 1, 2)", "shared.compareAndSet('c', undefined, [1])",
        "shared.compareAndSet('c', undefined, 3)", "shared.compareAndSet('c', [1], 1e15)",
        "shared.add('c', 1e15)", "shared.compareAndSet('c', 2e15, undefined)", "shared.get('c')",
    ) == [False, True, False, True, 2e15, True, None]
    assert results(
        "times(40, (i) => shared.update('u', (list = []) => (list.push(i), list))).then(() => 0)",
        "shared.update('u', () => {})", "why(shared.update('u', () => { throw Error('no'); }))",
        "shared.update('u', (list) => list.length)",
    ) == [0, list(range(40)), "no", 40]

    results("shared.set('b', 99)", "shared.set('bb:x', 99)", "shared.set('b:text', '99')",
            "times(5, (i) => shared.set('b:' + 'edcba'[i], [3, 10, -1, 10, 9][i]))")
    assert [[(row["name"], row["value"]) for row in rows] for rows in results(
        "shared.top('b', 3)", "shared.top('b', 2, { lowest: true })", "shared.top('none', 1)")
    ] == [[("b", 10), ("d", 10), ("a", 9)], [("c", -1), ("e", 3)], []]

    assert results(
        "times(3, (i) => shared.push('q', i)).then(() => shared.length('q'))", "shared.get('q')",
        "shared.take('q')", "shared.push('q', 3)", "times(4, () => shared.take('q'))",
    ) == [3, None, 0, None, [1, 2, 3, None]]

    results("shared.push('q', 1, { ttl: 0.05 })", "shared.set('t:brief', 1, { ttl: 0.05 })",
            "shared.set('t:long', 2, { ttl: 1000 })")
    daemon.wait_for(lambda: results("shared.get('t:brief')") == [None], "the expiry")
    assert results("shared.take('q')", "shared.length('q')", "shared.top('t', 9)",
                   "shared.add('t:brief', 5)") == [None, 0, [{"name": "long", "value": 2}], 5]


def check_limits(daemon):
    for code, complaint in [
            ("shared.get('')", "may not be empty"), ("shared.get('a\\nb')", "control"),
            ("shared.get('k'.repeat(101))", "100"), ("shared.add('n', NaN)", "the amount"),
            ("shared.set('k', 'x'.repeat(16383))", "the limit is 16384"),
            ("shared.push('k', undefined)", "undefined"), ("shared.top('b', 101)", "100"),
            ("shared.set('k', 1, { tll: 1 })", "tll"), ("shared.top('b:', 1)", "colon"),
            ("cluster.send('note', 'x'.repeat(8191))", "the limit is 8192"),
            ("cluster.send('note', 1, { server: 'a', group: 'b' })", "not both"),
            ("cluster.onMessage('note', () => {})", "already"),
            ("{ for (;;) shared.get('k'); }", "256 calls of shared.get")]:
        assert complaint in evaluate(daemon, "two", f"thrown(() => {code})"), code
    assert awaited(daemon, "two", """
        const reasons = await Promise.all([
          times(250, () => why(cluster.send('unheard', 1))),
          times(256, () => why(shared.length('k'))), times(256, () => why(shared.top('k', 1)))]);
        return [reasons[0].at(-1), reasons[2].at(-1)]
    """) == ["cluster.send: a mod may send 50 messages a second",
             "shared.top: a mod may make 100 such calls a second"]


def write_examples(user_dir):
    page = (ROOT / "docs/modding/cluster.md").read_text()
    for name, code in re.findall(r"`mods/(\w+)/main.js`:\n\n```js\n(.*?)```", page, re.S):
        folder = user_dir / "mods" / name
        folder.mkdir(parents=True)
        (folder / "mod.conf").write_text("version = 1\n")
        (folder / "main.js").write_text(code)


def check_examples(lab, here, there):
    ann, cy = join(lab, here, "ann"), join(lab, there, "cy")
    ann.send("place 3 0 0 base:stone")
    cy.send("expect-chat ann is building", "place 0 0 3 base:stone", "place 0 1 3 base:stone")

    def ladder():
        command(ann, "ladder")
        return "1. cy 2" in lines(ann) and "2. ann 1" in lines(ann)
    ann.wait_for(ladder, "the ladder")

    there.ctl("role", "assign", "cy", "moderator")
    command(ann, "ticket I am stuck")
    ann.wait_event("chat", text="Your ticket is in the queue.")
    cy.send("command next-ticket", "expect-chat : I am stuck", "command next-ticket",
            "expect-chat No tickets.")
    cy.finish()
    ann.finish()
    assert "Error" not in here.log + there.log
