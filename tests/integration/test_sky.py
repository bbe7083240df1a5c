"""A terrain's sky and uniform field, and what scripts and commands make of the sky."""

import re
import struct

import pytest

from harness import run
from recordings import replay
from test_damage import checksum, overwrite, repair
from test_modding import follow_page
from test_mods import write_mod
from worlds import database, tool, tool_json

DAY = {"light": 12, "zenith": "#0000ff", "horizon": "#00ff00", "sun": [0, 2, 0]}
SCRIPT = """
import { on, world } from "voxeld";
on("respawn", () => console.log("respawned"));
on("chat", ({ text }) => {
  const run = () => new Function("world", `return ${text}`)(world);
  try { console.log(`${text} gives ${JSON.stringify(run())}`); }
  catch (error) { console.log(`${text} throws ${error.message}`); }
});
"""


def write_terrain(lab, **keys):
    terrain = {"layout": "plane", "richness": {"base": -1}, "sky": DAY, "field": [0, -20, 0],
               **keys}
    write_mod(lab, "land", {"mod.conf": "name = land\n", "main.js": SCRIPT,
                            "terrains/plain.json": terrain})


def start(lab, *arguments, **keys):
    write_terrain(lab, **keys)
    return lab.daemon(*arguments, terrain="land:plain")


def test_the_page_leads_to_day_and_night(lab):
    follow_page(lab, "sky.md")


def test_a_terrain_gives_light_and_gravity_without_blocks(lab):
    daemon = start(lab)
    assert daemon.json("field", 900_000_000, 5000, 3)["field"] == [0, -20, 0]
    daemon.ctl("setblock", 0, 5, 0, "lamp")
    assert [daemon.ctl("light", 0, y, 0) for y in (-3, 6, 12)] == ["0", "14", "12"]
    bot = lab.bot(daemon, "ann", "--view-distance", 2)
    bot.send("expect-sky 12 #0000ff #0f0", "expect-light 4 0 4 12", "jump", "walk 1 0 0 3", "jump")
    bot.finish()
    assert bot.events("sky")[0]["sun"] == [0, 1, 0] and not bot.events("corrected")


@pytest.mark.parametrize("terrain", ["base:flat", "base:planetoids"])
def test_only_blocks_give_light_and_force_in_the_base_game(lab, terrain):
    daemon = lab.daemon(terrain=terrain)
    assert daemon.ctl("light", 0, 120, 104) == "0"
    assert daemon.json("field", 0, 120, 104)["field"] == [0, 0, 0]


def test_a_fade_is_one_packet_and_goes_on_after_a_crash(lab):
    daemon = start(lab)
    ann = lab.bot(daemon, "ann", "--view-distance", 2)
    ann.wait_event("ready")
    daemon.ctl("sky", "set", "light", 2, "zenith", "f00", "fade", 1)
    ann.send("expect-sky 7", "expect-sky 2 #ff0000 #00ff00")
    ann.finish()
    assert [event["light"] for event in ann.events("sky")] == [12, 2]
    daemon.ctl("sky", "set", "light", 15, "fade", 3600)
    daemon.kill()

    daemon = start(lab)
    sky = daemon.json("sky")
    assert (sky["light"], sky["zenith"]) == (2, "#ff0000") and 3500 < sky["fade"] <= 3600
    bob = lab.bot(daemon, "bob", "--view-distance", 2)
    bob.send("expect-sky 2 #ff0000")
    bob.finish()
    assert bob.events("sky")[-1]["light"] == 15 and bob.events("sky")[-1]["fade_ms"] > 3_500_000


def test_an_edit_of_the_file_changes_only_what_was_edited(lab):
    daemon = start(lab)
    bot = lab.bot(daemon, "ann", "--view-distance", 2)
    bot.wait_event("ready")
    daemon.ctl("sky", "set", "light", 3, "zenith", "123")
    write_terrain(lab, sky={**DAY, "zenith": "#fff"}, field=[0, -9, 0])
    daemon.ctl("reload-mod", "land")
    bot.send("expect-sky 3 #ffffff #00ff00", "jump")
    bot.finish()
    assert daemon.json("field", 0, 1, 0)["field"] == [0, -9, 0]
    assert daemon.json("sky", "reset")["light"] == 12


def test_scripts_change_the_sky_and_that_replays(lab):
    recording = lab.folder / "run.vxrec"
    daemon = start(lab, "--record", recording)
    bot = lab.bot(daemon, "ann", "--view-distance", 2)
    for code, outcome in [
            ("world.setSky({light: 16})", "throws light"),
            ("world.setSky({light: 1, zenit: '#fff'})", "throws .*zenit"),
            ("world.setSky({light: 1, horizon: 'red'})", "throws horizon: .*#rrggbb"),
            ("world.setSky({light: 1}, {fade: NaN})", "throws fade"),
            ("world.sky", 'gives {"light":12,"zenith":"#0000ff","horizon":"#00ff00","stars":0,'),
            ("world.setSky({light: 5, stars: true}) ?? world.light([0, 1, 0])", "gives 5"),
            ("world.setSky(null, {fade: 0.3}) ?? world.sky.light + 100", "gives 105")]:
        bot.send(f"say {code}")
        daemon.wait_log(outcome)
    bot.send("expect-sky 12")
    bot.finish()
    daemon.stop()
    assert replay(recording)["complete"]


@pytest.mark.parametrize("words, message", [
    ("light 16", "light: "), ("zenith blue", "#rrggbb"),
    ("light 3 sun 1 2", "sun: a value is missing"),
    ("light 3 stars nan", "stars: "), ("clouds 1", "clouds: use light")])
def test_a_bad_command_changes_nothing(daemon, words, message):
    assert message in daemon.ctl("sky", "set", *words.split(), status=2)
    assert daemon.json("sky")["light"] == 0


@pytest.mark.parametrize("keys, place", [
    ({"sky": {"light": 16}}, "sky.light"), ({"sky": {"horizon": "red"}}, "sky.horizon"),
    ({"sky": {"star": 1}}, "star"), ({"field": [0, -101, 0]}, "field")])
def test_a_bad_file_is_named(lab, keys, place):
    write_terrain(lab, **keys)
    error = run("voxeld", "--user-dir", lab.user_dir, "--set", "world.terrain=land:plain",
                "--check-config", status=None).stderr
    assert "plain.json:1" in error and place in error


def test_a_player_who_falls_too_far_comes_back(lab):
    daemon = start(lab, max_fall=20)
    bot = lab.bot(daemon, "ann", "--view-distance", 2)
    bot.wait_event("ready")
    daemon.ctl("give", "ann", "base:brick", 7)
    daemon.ctl("teleport", "ann", 500, 100_000, 0)
    daemon.wait_log("respawned")
    daemon.wait_for(lambda: daemon.players()["ann"]["grounded"], "the landing")
    assert abs(daemon.players()["ann"]["position"][1]) < 1
    assert daemon.json("inventory", "ann")[0]["count"] == 7


def test_each_world_has_its_own_sky(lab, daemon):
    daemon.ctl("world", "create", "day", "base:void")
    daemon.ctl("--world", "day", "setblock", 0, -1, 0, "stone")
    daemon.ctl("--world", "day", "sky", "set", "light", 9)
    bot = lab.bot(daemon, "ann", "--view-distance", 2)
    bot.wait_event("ready")
    for world, level in ("day", 9), ("main", 0):
        daemon.ctl("world", "send", "ann", world)
        bot.wait_event("sky", light=level)
        assert daemon.json("--world", world, "sky")["light"] == level
    bot.send("expect-sky 0 #000 #000")
    bot.finish()


def test_creatures_and_items_fall_in_a_uniform_field_also_in_the_void(lab, daemon):
    def rests(actor):
        found = daemon.json("--world", "isle", "inspect", actor)
        return abs(found["position"][1]) < 0.1 and found["grounded"]

    daemon.ctl("world", "create", "isle", "base:void")
    daemon.ctl("--world", "isle", "fill", -15, -1, -15, 15, -1, 15, "stone")
    bot = lab.bot(daemon, "ann", "--view-distance", 2)
    bot.wait_event("ready")
    daemon.ctl("world", "send", "ann", "isle")
    item = ("base:item", "item.item=base:dirt")
    for (kind, *properties), x in (item, 6), (["walker"], -6):
        actor = daemon.json("--world", "isle", "spawn", kind, x, 6, 0, *properties)["id"]
        daemon.wait_for(lambda: rests(actor), f"{kind} to land")
    lost = daemon.json("--world", "isle", "spawn", item[0], 20, 0, 0, item[1])["id"]
    daemon.wait_for(lambda: daemon.json("--world", "isle", "inspect", lost)["position"][1] < -10,
                    "the item to fall")
    daemon.ctl("world", "send", "ann", "main")
    daemon.wait_for(lambda: daemon.json("status")["worlds_loaded"] == 1, "the world to unload")
    assert daemon.json("--world", "isle", "count", "base:item")["count"] == 2


def test_check_and_repair_find_a_stored_sky_that_makes_no_sense(lab):
    daemon = start(lab)
    daemon.ctl("sky", "set", "light", 3)
    daemon.stop()
    tool(lab.user_dir, "compact")
    data, key = database(lab.user_dir).read_bytes(), b"environment"
    for found in re.finditer(re.escape(struct.pack("=HH", 0, len(key)) + key), data):
        size, = struct.unpack_from("=I", data, found.start() - 4)
        nonsense = b"\1" + b"\xff" * (size - 9)
        overwrite(lab.user_dir, found.end(),
                  nonsense + struct.pack("<Q", checksum(nonsense, checksum(key, 0))))
    problem, = tool_json(lab.user_dir, "check", status=1)["problems"]
    assert "environment" in problem["text"] and "checksum" not in problem["text"]
    repair(lab.user_dir)
    assert start(lab).json("sky")["light"] == 12
