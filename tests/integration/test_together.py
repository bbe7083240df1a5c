"""Functions and events between mods, priorities and silent vetoes."""

from together import awaited, begin, check_replay, evaluate, mod_row, start, write_mod

BANK = """
const goods = {};
let release;
provide({
  echo: (...values) => values,
  who: () => mods.caller(),
  viaThis() { return this.who(); },
  fail(text) { throw new RangeError(text); },
  failOddly() { throw 5; },
  giveFunction: () => () => 1,
  describe: (actor, text) => [actor.name, `${text}`, actor, text],
  stock: (inventory) => inventory.add({ item: 'base:stone', count: 3 }),
  list(name, price) {
    if (!(price > 0)) throw new Error(`${name} has no price`);
    goods[name] = [price, mods.caller()];
    return Object.keys(goods).length;
  },
  goods: () => goods,
  async soon(value) { if (!value) throw new Error("nothing"); return value; },
  async later(value) {
    await new Promise((resolve) => setTimeout(resolve, 20));
    if (!value) throw new Error("nothing later");
    return value;
  },
  never: () => new Promise(() => {}),
  bounce: (depth) => mods.use("shop").bounce(depth + 1),
  work: (ms) => spin(ms),
  hang() { for (;;); },
  hangForGood() { for (;;) (async () => { for (;;); })(); },
  hoard() { for (;;) heard.push(new Array(100000).fill(1)); },
});
"""
SHOP = """
const bank = mods.use("bank"), { echo } = bank;
provide({ bounce(depth) { heard.push(depth); return bank.bounce(depth + 1); } });
"""


def bank_and_shop(lab, *arguments, shop="", **options):
    write_mod(lab, "bank", BANK)
    write_mod(lab, "shop", SHOP + shop, depends="bank")
    return start(lab, *arguments, **options)


def test_values_are_copied_and_actors_stay_themselves(lab):
    daemon = bank_and_shop(lab)
    lab.bot(daemon, "ada").wait_event("joined")
    for code, expected in [
            ("echo(1.5, 'é\\0', '', null, [true, {a: {'7': []}}])",
             [1.5, "é\0", "", None, [True, {"a": {"7": []}}]]),
            ("echo(undefined, NaN, -0, Infinity, 5n, new Date(7), Uint8Array.of(1, 2), '\\ud800')"
             ".map((v) => Object.is(v, -0) ? '-0' : v === '\\ud800' || (v?.getTime?.() ?? `${v}`))",
             ["undefined", "NaN", "-0", "Infinity", "5", 7, "1,2", True]),
            ("Object.keys(echo(JSON.parse('{\"__proto__\": 1}'))[0])", ["__proto__"]),
            ("const { main } = echo({main: players.find('ada').inventory()})[0];"
             "[main === players.find('ada').inventory(), bank.stock(main), main.count()]",
             [True, True, 3]),
            ("console.log(bank), `${bank}`", "bank"),
            ("echo(heard)[0] === heard", False),
            ("[bank.who(), bank.viaThis(), mods.caller() ?? 'nobody']", ["shop", "shop", "nobody"]),
            ("const ada = players.find('ada'), got = bank.describe(ada, t('Hi {n}', {n: 2}));"
             "[got[0], got[1], got[2] === ada, typeof got[3]]", ["ada", "Hi 2", True, "object"]),
            ("const gone = level.spawn('base:critter', [4, 1, 4]); gone.destroy();"
             "echo({gone})[0].gone.id === gone.id", True),
            ("[mods.has('bank'), mods.has('Base'), mods.has('none')]", [True, True, False])]:
        assert evaluate(daemon, "shop", code) == expected, code
    assert evaluate(daemon, "bank", "mods.use('bank').who()") == "bank"


def test_a_callers_mistakes_are_thrown_in_the_caller(lab):
    daemon = bank_and_shop(lab, "--set", "scripts.max_failures=3")
    for code, words in [
            ("bank.fail('no money')", "no money"), ("bank.failOddly()", "5"),
            ("bank.ecko()", 'no function "ecko"; the nearest is "echo"'),
            ("mods.use('none').f()", "there is no mod none"),
            ("mods.use('base').f()", "has no script"), ("mods.use('a b')", "a b"),
            ("echo({use() {}})", "bank.echo(): a function cannot pass"),
            ("bank.giveFunction()", "the result: a function cannot pass"),
            ("echo(new Map([[1, 2]]))", "a Map"), ("echo(Symbol())", "a symbol"),
            ("{ const a = []; a.push(a); echo(a); }", "holds itself"),
            ("echo(new Array(1e9))", "over 65536 keys and values"),
            ("echo('x'.repeat(2 ** 20 + 1))", "over 1048576 bytes"),
            ("provide({a: 1})", "a must be a function"), ("provide({then() {}})", "another name"),
            ("bank.bounce(0)", "nested over 16 deep")]:
        assert words in evaluate(daemon, "shop", f"thrown(() => {code})"), code
    assert evaluate(daemon, "shop", "heard") == list(range(1, 16, 2))
    name, stack = evaluate(daemon, "shop", "try { bank.fail('') } catch (e) { [e.name, e.stack] }")
    assert name == "RangeError" and stack.index("bank/main.js") < stack.index("shop/main.js")

    evaluate(daemon, "shop", "setInterval(() => bank.fail('again'), 16)")
    daemon.wait_log("mod shop is switched off")
    assert "mod shop: in a timer: RangeError: again at fail (bank/main.js" in daemon.log
    bank = mod_row(daemon, "bank")
    assert (bank["state"], bank["failures"]) == ("running", 0)
    assert evaluate(daemon, "bank", "[mods.has('shop'), thrown(() => mods.use('shop').bounce())]") \
        == [False, "the mod shop is switched off"]


def test_an_async_function_gives_its_caller_a_promise(lab):
    daemon = bank_and_shop(lab)
    assert awaited(daemon, "shop", "return [await bank.soon(1), await bank.later({a: 2})]") \
        == [1, {"a": 2}]
    assert awaited(daemon, "shop", "await bank.soon()") == "threw nothing"
    assert awaited(daemon, "shop", "await bank.later()") == "threw nothing later"
    assert awaited(daemon, "shop", "return (await (async () => bank)()).who()") == "shop"
    unanswered = begin(daemon, "shop", "await bank.never()")
    daemon.ctl("reload-mod", "bank")
    assert unanswered() == "threw the mod bank stopped before it answered"
    evaluate(daemon, "shop", "bank.never(), bank.later()")
    daemon.ctl("reload-mod", "shop")
    daemon.wait_steps(4)
    assert mod_row(daemon, "bank")["failures"] == 0


def test_calls_made_while_loading_reach_every_version_of_the_provider(lab):
    write_mod(lab, "arcade", "if (mods.has('bank')) mods.use('bank').list('token', 1);")
    shop = "bank.list('axe', %s).then((count) => heard.push(count));" \
           "on('start', () => heard.push(Object.keys(bank.goods())));"
    daemon = bank_and_shop(lab, "--record", lab.folder / "tape", shop=shop % 3)
    goods = {"token": [1, "arcade"], "axe": [3, "shop"]}
    assert evaluate(daemon, "shop", "heard") == [2, ["token", "axe"]]

    write_mod(lab, "bank", BANK + "provide({ who: () => 'the new bank' });")
    daemon.ctl("reload-mod", "bank")
    assert evaluate(daemon, "shop", "[bank.goods(), bank.who(), echo(1)]") \
        == [goods, "the new bank", [1]]

    write_mod(lab, "shop", SHOP + shop % 0, depends="bank")
    refusal = daemon.ctl("reload-mod", "shop", status=1)
    assert "axe has no price" in refusal and "shop/main.js" in refusal
    write_mod(lab, "shop", SHOP + shop % 9 + "throw new Error('broken');", depends="bank")
    assert "broken" in daemon.ctl("reload-mod", "shop", status=1)
    assert evaluate(daemon, "shop", "bank.goods()") == goods

    write_mod(lab, "bank", BANK + "provide({ list() { throw new Error('closed'); } });")
    daemon.ctl("reload-mod", "bank")
    daemon.wait_log(r"mod shop: in bank.list\(\), which it called while loading: closed")
    write_mod(lab, "arcade", "mods.use('base').list();")
    daemon.ctl("reload-mod", "arcade", status=None)
    daemon.wait_log("mod arcade: .*the mod base has no script")
    check_replay(daemon, lab.folder / "tape")


def test_a_call_made_while_loading_cannot_keep_the_provider_restarting(lab):
    daemon = bank_and_shop(lab, "--set", "scripts.memory_mib=8",
                           shop="bank.list('axe', 3); bank.hoard(); bank.list('saw', 1);")
    daemon.wait_log(r"mod shop: .*bank.hoard\(\) is out of memory")
    daemon.wait_for(lambda: mod_row(daemon, "bank")["restarts"], "the restart")
    assert evaluate(daemon, "shop", "bank.goods()") == {"axe": [3, "shop"]}
    assert mod_row(daemon, "bank")["restarts"] == 1


def test_a_caller_that_catches_the_error_cannot_keep_the_provider_restarting(lab):
    daemon = bank_and_shop(lab, "--set", "scripts.memory_mib=8", "--set", "scripts.max_failures=7")
    evaluate(daemon, "shop", "setInterval(() => thrown(bank.hoard), 16)")
    daemon.wait_log("mod shop is switched off")
    assert "mod shop: its call of bank.hoard() has made a mod restart" in daemon.log
    daemon.wait_for(lambda: mod_row(daemon, "bank")["restarts"] == 2, "the last restart")
    assert mod_row(daemon, "bank")["state"] == "running"


def test_a_player_pays_for_the_restart_of_a_provider(lab):
    daemon = bank_and_shop(lab, "--set", "scripts.memory_mib=8", budget_ms=50, shop="""
        voxeld.registerAction("grab", {label: "Grab", run: () => thrown(() => bank.grab())});
        voxeld.registerAction("look", {label: "Look", run() {}});""")
    evaluate(daemon, "bank", "provide({ grab: () => new ArrayBuffer(1e8) })")
    ada = lab.bot(daemon, "ada")
    ada.send("action shop:grab", "try action shop:look", "expect-refusal spent too long")
    ada.finish()
    assert mod_row(daemon, "shop")["failures"] == 0


def test_a_mod_can_lose_its_heap_or_be_replaced_with_everything_pending(lab):
    daemon = bank_and_shop(lab, "--record", lab.folder / "tape", "--set", "scripts.memory_mib=8",
                           "--set", "scripts.max_failures=100", shop="""
        const burst = () => new ArrayBuffer(1e8), ada = () => players.find("ada");
        const form = { title: "Shop", elements: [{ type: "button", name: "ok", label: "OK" }] };
        provide({ burst, never: () => new Promise(() => {}) });
        function pend() {
          level.spawn("base:critter", [4, 0, 4]).goTo([20, 0, 20]).then(burst);
          players.lookup("nobody"), bank.never(), bank.later(1), bank.wait().catch(() => {});
          ada().form(form), ada().form(form).then(() => ada().form(form));
        }""")
    evaluate(daemon, "bank", "provide({ wait: () => mods.use('shop').never(),"
                             "back: () => mods.use('shop').burst() })")
    ada = lab.bot(daemon, "ada")
    ada.wait_event("ready")
    for restarts, code in enumerate([
            "burst()", "bank.back()", "echo({get a() { burst(); }})",
            "ada().form({title: 'x', get elements() { burst(); }})",
            "on('damage', burst), ada().hurt(1)", "on('shop:x', burst), emit('x')"], 1):
        daemon.ctl("shop", f"pend(), {code}", status=1)
        daemon.wait_for(lambda: mod_row(daemon, "shop")["restarts"] == restarts, code)
    evaluate(daemon, "shop", "pend(), ada().form(form).then(burst)")
    daemon.ctl("reload-mod", "shop")
    evaluate(daemon, "shop", "pend(), ada().form(form).then(burst)")
    daemon.ctl("unload-mod", "shop")
    ada.send("expect-no-form", "say still here", "expect-chat still here")
    ada.finish()
    bank = mod_row(daemon, "bank")
    assert (bank["state"], bank["failures"], bank["restarts"]) == ("running", 0, 0)
    check_replay(daemon, lab.folder / "tape")


def test_the_caller_pays_for_time_and_the_provider_survives(lab):
    daemon = bank_and_shop(lab, "--record", lab.folder / "tape", "--set", "scripts.memory_mib=8",
                           shop="bank.list('axe', 3);", budget_ms=200)
    ada = lab.bot(daemon, "ada")
    ada.wait_event("joined")

    def healthy():
        return daemon.wait_for(
            lambda: "axe" in daemon.ctl("shop", "bank.goods()", status=None), "the bank")

    before, after = evaluate(daemon, "shop",
                             "[mod.budgetLeft(), (bank.work(20), mod.budgetLeft())]")
    assert after <= before - 19
    evaluate(daemon, "shop", "storage.set('left', mod.budgetLeft())")
    assert "time budget" in daemon.ctl("shop", "for (;;) bank.work(30)", status=1)
    healthy()
    daemon.ctl("shop", "bank.hang()", status=1)
    daemon.wait_log(r"mod shop: .*bank.hang\(\) is over the time budget at hang \(bank/main.js")
    healthy()
    assert (mod_row(daemon, "bank")["failures"], mod_row(daemon, "shop")["failures"]) == (0, 2)

    # What a player causes does not switch the shop off either.
    for restarts, function in enumerate(["hangForGood", "hoard"], 1):
        ada.send(f"say /shop bank.{function}()")
        daemon.wait_for(lambda: mod_row(daemon, "bank")["restarts"] == restarts, "the restart")
        healthy()
        ada.finish()
        ada = lab.bot(daemon, f"ada{restarts}")
    assert mod_row(daemon, "shop")["restarts"] == 0
    check_replay(daemon, lab.folder / "tape")


def test_a_mods_event_reaches_all_by_priority_until_it_is_vetoed(lab):
    write_mod(lab, "bank", "provide({ note: (word) => heard.push(word) });"
                           "on('bank:paid', () => heard.push('own'));")
    listener = """const { note } = mods.use('bank');
    on('bank:paid', (event) => { note(`${mod.name} ${event.sum}`); event.sum = 0; });
    const off = on('bank:paid', (event) => {
      note(`${mod.name} first`);
      heard[0] = event;
      if (event.veto_by === mod.name) event.vetoSilently();
      if (event.fail_by === mod.name) throw new Error('oops');
      while (event.hang_by === mod.name);
    }, { priority: %d });"""
    write_mod(lab, "cafe", listener % 1)
    write_mod(lab, "diner", listener % 2)
    daemon = start(lab, "--record", lab.folder / "tape", budget_ms=200)

    def pay(data):
        return evaluate(daemon, "bank", f"[emit('paid', {data}), ...heard.splice(0)]")

    everyone = ["diner first", "cafe first", "own", "cafe 5", "diner 5"]
    assert pay("{sum: 5}") == [True, *everyone]
    assert pay("{sum: 5, veto_by: 'cafe'}") == [False, *everyone[:2]]
    assert pay("{sum: 5, fail_by: 'diner'}") == [False, *everyone]
    assert pay("{sum: 5, hang_by: 'cafe'}") == [False, *everyone[:3], "diner 5"]
    assert [mod_row(daemon, name)["failures"] for name in ("bank", "cafe", "diner")] == [0, 1, 1]
    assert "too late" in evaluate(daemon, "diner", "off(), thrown(heard[0].veto)")
    daemon.ctl("unload-mod", "cafe")
    assert pay("{sum: 5}") == [True, "own", "diner 5"]
    for code, words in [("emit('diner:paid')", "another mod's event"), ("emit('a b')", "name is"),
                        ("emit('paid', [1])", "plain object"),
                        ("on('bank:x', emit, {priority: 1001})", "-1000 to 1000"),
                        ("on('chat', emit, {priorty: 1})", "not an option")]:
        assert words in evaluate(daemon, "bank", f"thrown(() => {code})")
    assert evaluate(daemon, "bank", "on('bank:x', () => heard.push(thrown(() => emit('x'))));"
                                    "emit('x'); [heard.length, heard[0]]") \
        == [16, "calls and events between mods are nested over 16 deep"]
    check_replay(daemon, lab.folder / "tape")


def test_priorities_order_the_games_events_across_mods(lab):
    write_mod(lab, "log", "provide({ note: (word) => heard.push(word) });")
    for name, priorities in [("one", [0, -5, 3]), ("two", [7, 0, 3, -1])]:
        write_mod(lab, name, f"""for (const priority of {priorities})
          for (const name of ['chat', 'join', 'step']) {{
            const off = on(name, (event) => {{
              mods.use('log').note([name, `${{mod.name}} ${{priority}}`]);
              if (name === 'step') off();
              if (event.text === 'psst' && priority === 3) event.vetoSilently();
            }}, {{ priority }});
          }}
          on('place', (event) => event.vetoSilently());""", depends="log")
    daemon = start(lab)
    ada = lab.bot(daemon, "ada")
    ada.send("say psst", "say hello", "expect-chat hello", "try place 2 0 2 stone",
             "expect-refusal")
    ada.finish()
    assert "psst" not in ada.output and "Not sent" not in ada.output
    assert "does not allow" not in ada.output
    heard = evaluate(daemon, "log", "heard")
    order = ["two 7", "one 3", "two 3", "one 0", "two 0", "two -1", "one -5"]
    for event, expected in [("join", order), ("step", order), ("chat", order[:2] + order)]:
        assert [who for name, who in heard if name == event] == expected, event
