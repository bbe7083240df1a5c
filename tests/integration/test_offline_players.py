"""players.lookup(), and the storage of players who are offline."""

from together import awaited, check_replay, evaluate, start, write_mod

PURSE = """
const add = (store) => {
  store.set("coins", (store.get("coins") ?? 0) + 1);
  storage.set("paid", (storage.get("paid") ?? 0) + 1);
};
on("join", ({ player }) => add(player.storage));
on("leave", ({ player }) => add(player.storage));
const coins = async (name) => (await players.lookup(name)).storage.get("coins");
let kept;
"""


def visit(lab, daemon, name, **options):
    lab.bot(daemon, name, **options).finish()
    daemon.wait_for(lambda: not daemon.players(), "the leave")


def test_storage_is_the_same_online_and_offline(lab):
    write_mod(lab, "purse", PURSE)
    write_mod(lab, "other")
    daemon = start(lab)
    visit(lab, daemon, "Ada")
    daemon.stop()
    daemon = start(lab, "--record", lab.folder / "tape")
    name, key, online = awaited(daemon, "purse", "kept = await players.lookup('aDA');"
                                "add(kept.storage); return [kept.name, kept.key, !!kept.online]")
    assert (name, online) == ("Ada", False)
    assert awaited(daemon, "purse", f"return [(await players.lookup('{key}')).name, "
                                    "await coins('ada')]") == ["Ada", 3]
    assert awaited(daemon, "other", "return (await players.lookup('ada')).storage.keys()") == []
    assert awaited(daemon, "purse", "return Promise.all(['eve', '', 'a b', 'z'.repeat(64), "
                                    "'0'.repeat(64)].map(players.lookup))") == [None] * 5

    ada = lab.bot(daemon, "Ada")
    daemon.wait_log("Ada joined")
    assert awaited(daemon, "purse", """const { online } = await players.lookup('ada');
        add(kept.storage);
        return [online === players.find('ada'), online.key, online.storage.get('coins')]""") \
        == [True, key, 5]
    ada.finish()
    daemon.wait_log("Ada left")
    assert evaluate(daemon, "purse", "add(kept.storage), kept.storage.get('coins')") == 7
    assert "1024 calls of players.lookup" in evaluate(
        daemon, "other", "thrown(() => { for (;;) players.lookup('ada'); })")
    daemon.ctl("reload-mod", "other")
    check_replay(daemon, lab.folder / "tape")
    assert awaited(start(lab), "purse", "return coins('ada')") == 7


def test_nothing_is_lost_while_players_come_and_go(lab):
    write_mod(lab, "purse", PURSE + """
      const names = ["p0", "p1", "p2"], payments = [];
      const payer = setInterval(() => names.forEach((name) =>
        payments.push(players.lookup(name).then((known) => known && add(known.storage)))), 16);
    """)
    daemon = start(lab, "--record", lab.folder / "tape")
    for _ in range(3):
        for bot in [lab.bot(daemon, f"p{i}") for i in range(3)]:
            bot.finish()
    daemon.wait_for(lambda: not daemon.players(), "the leaves")
    total, paid = awaited(daemon, "purse", """clearInterval(payer); await Promise.all(payments);
        const all = await Promise.all(names.map(coins));
        return [all[0] + all[1] + all[2], storage.get('paid')]""")
    assert total == paid > 18
    check_replay(daemon, lab.folder / "tape")
