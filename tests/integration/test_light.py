"""Light, biomes and fields, as the operator and a bot see them."""

import itertools


def test_a_lamp_at_a_corner_lights_all_neighbours_and_goes_dark(lab, daemon):
    corner = (0, 32, 0)  # out of reach of the lamps in the ground
    around = {tuple(c - b for c, b in zip(corner, back)): 15 - sum(back)
              for back in itertools.product((0, 1), repeat=3)}
    bot = lab.bot(daemon, "ada", "--view-distance", 5, "--timeout", 60)
    for done, block in enumerate(["air", "lamp", "air"]):
        daemon.ctl("setblock", *corner, block)
        for (x, y, z), lit in around.items():
            level = lit if block == "lamp" else 0
            assert daemon.ctl("light", x, y, z) == str(level)
            bot.send(f"expect-light {x} {y} {z} {level}")
        bot.send("status")
        bot.wait_for(lambda: bot.events("status")[done:], f"the light of {block}")
    bot.finish()


def test_a_bot_names_the_level_that_it_found_instead(lab, daemon):
    bot = lab.bot(daemon, "ada", "--view-distance", 3, "--timeout", 3)
    bot.send("expect-light 6 0 6 14", "expect-light 6 0 6 3")
    bot.finish(status=1)
    assert "has light 14, not 3" in bot.log


def test_commands_load_the_place_that_they_describe(daemon):
    far = 12 * 80_000_000 + 6
    assert daemon.json("light", far, 1, 6) == {"position": [far, 1, 6], "light": 13}
    assert daemon.ctl("biome", -far, 0, 0) == "base:meadow"
    assert daemon.json("biome", 0, 200, 0)["biome"] == "base:space"
    x, y, z = daemon.json("field", 0, 0, far)["field"]
    assert x == z == 0 and y < -5
