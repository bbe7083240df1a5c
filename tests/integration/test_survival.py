"""The survival game in config/mods, played by two bots from nothing to the goal."""

import re
from concurrent.futures import ThreadPoolExecutor

from castaways import Castaway, above, serve, words


def trunks_near(player, at):
    """The lowest log of each tree, nearest first."""
    logs = player.find("trees:log", at, 12)
    return [log for log in logs if above(log, -1) not in logs and above(log, 2) in logs]


def mine_and_smelt(ada, tree, camp):
    ada.do("expect-hud beacon:hint get a log")
    ada.fell(tree)
    ada.do("expect-item trees:log 3", "expect-hud beacon:hint wooden pick", "craft base:planks 3",
           "craft trees:stick", "craft tools:wooden_pick", "hold tools:wooden_pick")

    def take_a_better_pick():
        if not ada.count("tools:stone_pick") and ada.count("base:stone") >= 3:
            ada.do("craft tools:stone_pick", "hold tools:stone_pick")

    blocks, floors, way = ada.survey(20, 26), set(), []
    while ada.count("base:iron_ore") < 2:
        way += ada.tunnel(blocks, "i", lambda at: at[2] < camp[2] - 1 or at[1] < camp[1] - 6,
                          floors, take_a_better_pick)
    ada.do("craft smelting:furnace")
    ada.follow(way[::-1])
    furnace = words(ada.free_spots()[0])
    ada.do(f"place {furnace} smelting:furnace", f"use-block {furnace}", "expect-form Furnace")
    ada.refused("move-item main base:dirt fuel", "does not burn")
    ada.do("move-item main base:iron_ore input any 2", "move-item main base:planks fuel any 2",
           f"expect-block {furnace} smelting:lit_furnace", "expect-item tools:iron 2 output",
           "move-item output tools:iron main", "close-form")


def build_a_home(bob):
    chest, door, sign, *fields = bob.free_spots()
    bob.do("craft building:chest", "craft building:door", "craft building:sign",
           "craft farming:hoe", "craft tools:wooden_sword", f"place {words(chest)} building:chest")
    bob.do(f"place {words(door)} building:door",
           f"expect-block {words(above(door))} building:door_top", f"use-block {words(door)}",
           f"expect-block {words(above(door))} building:open_door_top")
    bob.do(f"place {words(sign)} building:sign", "fill text Bob's farm", "press write",
           f"expect-text {words(sign)} Bob's farm")
    bob.do("hold farming:hoe", f"use-item {words(above(fields[0], -1))} +y",
           "expect-item farming:seeds 1", f"place {words(fields[0])} farming:wheat_0")
    return chest, fields[0]


def die_and_fight(bob):
    """The spawner is off, so that the test chooses the moment."""
    crawler = bob.daemon.json("spawn", "monsters:crawler", *above(bob.position, 0.5))["id"]
    bob.do("hold tools:wooden_sword", f"hit {crawler}",
           "expect-chat You died", "expect-item tools:wooden_sword 0",
           "expect-property self base:health.health 20")
    while bob.daemon.ctl("count", "monsters:crawler") != "0":
        bob.do(f"try hit {crawler}", "wait 250")
    [fang] = bob.daemon.json("actors", "base:item")
    bob.do(f"walk-to {words(fang['position'])}", "expect-item monsters:fang 1")
    [grave] = bob.find("survival:grave")
    bob.approach(grave)
    bob.do(f"use-block {words(grave)}", "expect-item tools:wooden_sword 1",
           f"expect-block {words(grave)} base:air")


def farm_and_trade(bob, trees, camp):
    ripening = bob.find("#farming:crop", camp)
    for tree in trees:
        bob.fell(tree)
    bob.do("craft base:planks 6", "craft trees:stick")
    bob.approach(above((camp[0] + 4, camp[1], camp[2] + 4), 0), 1.5)
    chest, sown = build_a_home(bob)
    die_and_fight(bob)
    for crop in ripening:
        bob.approach(crop, 3.5)
        bob.do(f"expect-block {words(crop)} farming:wheat_3", f"dig {words(crop)}")
    assert bob.daemon.ctl("getblock", *sown) != "farming:wheat_0"
    bob.do("craft farming:bread", "use trading:trader", "press farming:sell_bread",
           "expect-item trading:coin 3", "press monsters:sell_fang", "expect-item trading:coin 5",
           "press beacon:buy_lens", "expect-item beacon:lens 1", "close-form")
    bob.approach(chest)
    bob.do(f"use-block {words(chest)}", "move-item main beacon:lens chest", "close-form")
    return chest


def test_two_bots_play_from_nothing_to_the_beacon(lab):
    daemon = serve(lab, terrain=None)
    crossing, beacon = daemon.wait_log(r"crossing is at (.*), and the beacon at (.*)\n").groups()
    ada, bob = Castaway(lab, daemon, "ada"), Castaway(lab, daemon, "bob")
    assert daemon.json("inventory", "ada") == daemon.json("inventory", "bob") == []
    camp = ada.feet
    trees = sorted(trunks_near(ada, camp)[:5], key=lambda tree: tree[2])
    with ThreadPoolExecutor() as pool:
        mining = pool.submit(mine_and_smelt, ada, trees[0], camp)
        chest = farm_and_trade(bob, trees[-2:], camp)
        mining.result()

    ada.approach(camp, 3)
    ada.approach(chest)
    ada.do(f"use-block {words(chest)}", "move-item chest beacon:lens main", "close-form",
           "craft beacon:cell", "expect-hud beacon:hint hangs overhead", "action beacon:way",
           f"try walk-to {crossing}", "expect-hud beacon:hint Jump")
    # In so weak a field the walk may end in the air, where a jump only lands.
    middle = int(crossing.split()[0]) + 5
    for _ in range(4):
        if ada.position[0] < middle:
            ada.do("jump")
    ada.do("expect-hud beacon:hint Use the beacon")
    x, y, z = map(int, beacon.split())
    ada.do(f"walk-to {x + 1} {y - 2} {z + 0.5}", f"use-block {beacon}", "expect-form beacon is lit",
           "expect-item beacon:cell 0", f"expect-block {beacon} beacon:lit_beacon")
    bob.do("expect-chat ada has lit the beacon!")
    assert not re.search("error|warning", daemon.log, re.I)
