"""Mods as folders and zips: their order, and reloading and removing them under players."""

import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

from harness import ROOT, run

BASE = ROOT / "config/game/base"
STONE = (BASE / "textures/stone.png").read_bytes()
WALKER = json.loads((BASE / "models/walker.json").read_text().replace('"legged"', '"base:legged"'))
LIFT = {"kind": "box", "acceleration": [0, 30, 0], "min": [0, 1, 0], "max": [0, 8, 0]}
GEMS = {
    "mod.conf": "version = 1",
    "voxels.json": {"blocks": {"ruby": {"texture": "ruby"}}},
    "textures/ruby.png": STONE,
    "sounds/chime.wav": (BASE / "sounds/hurt.wav").read_bytes(),
    "models/golem.json": WALKER,
    "classes/golem.json": {"components": {"health": {}, "animator": {"model": "golem"}}},
}


def encode(content):
    if isinstance(content, dict):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def write_mod(lab, name, files):
    for file, content in files.items():
        path = lab.user_dir / "mods" / name / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encode(content))


def write_zip(lab, name, files, inside=""):
    (lab.user_dir / "mods").mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(lab.user_dir / "mods" / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, content in files.items():
            archive.writestr(inside + file, encode(content))


def check_fails(lab):
    return run("voxeld", "--user-dir", lab.user_dir, "--check-config", status=2).stderr


def names(daemon):
    return [mod["name"] for mod in daemon.json("mods")]


def test_mistakes_are_reported_by_name(lab):
    write_mod(lab, "b", {"mod.conf": "optional_depends = c"})
    write_mod(lab, "c", {"mod.conf": "depends = d"})
    for conf, words in [("depends = b", "b -> c -> d -> b"),
                        ("depends = x y", "d depends on x, which is missing; mod d depends on y"),
                        ("conflicts = B", "mod d conflicts with b"),
                        ("format = 2\nlater = key", "format: 2 is from a newer version"),
                        ("format = 1\ndepends = a/b", "d/mod.conf:2")]:
        write_mod(lab, "d", {"mod.conf": conf})
        assert words in check_fails(lab)
    write_mod(lab, "d", {"mod.conf": "", "main.js": "\nthrow new Error('oops');"})
    assert "d/main.js:2" in check_fails(lab)
    (lab.user_dir / "mods/e.zip").write_text("not a zip")
    assert "e.zip" in check_fails(lab)


def test_order_follows_dependencies_and_zips_can_be_replaced(lab):
    write_mod(lab, "alloy", {"mod.conf": '\ufeffDepends = ["Zinc", base]\r\n'
                                         'optional_depends = x\r\n'})
    write_zip(lab, "Zinc.ZIP", {"mod.conf": ""})
    write_zip(lab, "download.zip", {**GEMS, "mod.conf": "name = gems"}, inside="gems-main/")
    daemon = lab.daemon()
    assert names(daemon) == ["base", "gems", "zinc", "alloy"]
    assert "alloy depends on zinc" in daemon.ctl("unload-mod", "zinc", status=1)
    assert "base game" in daemon.ctl("unload-mod", "base", status=1)
    assert "no mod tin" in daemon.ctl("reload-mod", "tin", status=1)

    (lab.user_dir / "mods/download.zip").write_text("half a download")
    assert "download.zip" in daemon.ctl("reload-mod", "gems", status=1)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: daemon.ctl("reload-mod", name), ["base", "Zinc", "alloy"]))
    bot = lab.bot(daemon, "ann", "--content", "--view-distance", 2, "--timeout", 60)
    bot.send("wait-content")
    bot.finish()
    assert bot.events("content", id="gems:ruby", size=len(STONE))

    write_zip(lab, "download.zip", {"mod.conf": "name = gems\nversion = 2\ndepends = alloy"})
    assert daemon.json("reload-mod", "gems")["version"] == "2"
    assert names(daemon) == ["base", "zinc", "alloy", "gems"]


def test_a_reload_swaps_everything_or_nothing(lab):
    daemon = lab.daemon()
    bot = lab.bot(daemon, "ann", "--content", "--view-distance", 2, "--timeout", 60)
    x, y, z = (int(value) for value in bot.wait_event("ready")["position"])
    at, above = (x + 3, y + 1, z), (x + 3, y + 3, z)
    write_mod(lab, "gems", GEMS)
    daemon.ctl("reload-mod", "gems")
    daemon.ctl("setblock", *at, "gems:ruby")
    golem = daemon.json("spawn", "gems:golem", x, y, z + 3, "health.health=3")["id"]
    bot.wait_event("block", id="gems:ruby")
    bot.wait_event("animation", model="gems:golem", state="idle")
    pull = daemon.json("field", *above)["field"][1]

    write_mod(lab, "gems", {
        "mod.conf": "version = 2",
        "voxels.json": {"blocks": {"jade": {},
                                   "ruby": {"texture": "ruby", "light": 15, "field": LIFT}}},
        "textures/ruby.png": STONE + b"new",
        "sounds/gong.wav": GEMS["sounds/chime.wav"],
        "animations/still.json": {"states": {"doze": {"clip": "idle"}}},
        "models/golem.json": {**WALKER, "animation": "still"},
        "classes/imp.json": {"components": {"body": {}}},
        "spawns.json": {"spawns": [{"class": "imp"}, {"class": "nobody"}]},
        "main.js": "throw new Error('not yet');",
    })
    assert "gems/main.js:1" in daemon.ctl("reload-mod", "gems", status=1)
    assert daemon.json("mods")[1]["version"] == "1"
    daemon.ctl("setblock", *above, "gems:jade", status=1)
    daemon.ctl("spawn", "gems:imp", *above, status=1)
    daemon.ctl("sound", "gems:gong", *at, status=1)
    assert "idle" in daemon.json("animation", golem)["states"]

    write_mod(lab, "gems", {"main.js": ""})
    daemon.ctl("reload-mod", "gems")
    assert daemon.json("mods")[1]["state"] == "running"
    assert "spawns nothing: there is no class gems:nobody" in daemon.log
    daemon.ctl("spawn", "gems:imp", x, y, z - 3)
    daemon.ctl("sound", "gems:gong", *at)
    assert daemon.json("animation", golem)["state"] == "doze"
    daemon.wait_for(lambda: daemon.json("field", *above)["field"][1] > pull + 29, "the new field")
    bot.wait_event("content", id="gems:ruby", size=len(STONE) + 3)
    daemon.ctl("animate", "play", golem, "doze")
    bot.wait_event("animation", model="gems:golem", state="doze")
    bot.send(f"expect-light {x + 3} {y + 2} {z} 14",
             f"expect-property {golem} health.health 3")
    bot.finish()

    daemon.ctl("unload-mod", "gems")
    assert daemon.json("field", *above)["field"][1] == pull
    daemon.ctl("sound", "gems:chime", *at, status=1)


def test_new_terrain_follows_a_reload_and_explored_terrain_stays(lab):
    daemon = lab.daemon()
    near, far = (0, -8, 0, 15, -1, 15), (5000, -8, 0, 5015, -1, 15)
    explored = daemon.ctl("hash", *near)
    write_mod(lab, "waste", {"mod.conf": "", "biomes.json": {"biomes": {"all": {}}}})
    daemon.ctl("reload-mod", "waste")
    assert daemon.ctl("biome", *far[:3]) == "waste:all"
    assert daemon.ctl("biome", *near[:3]) != "waste:all"
    daemon.stop()
    shutil.rmtree(lab.user_dir / "mods/waste")
    daemon = lab.daemon()
    assert daemon.ctl("biome", *far[:3]) == "waste:all"
    assert daemon.ctl("hash", *near) == explored


def test_removing_a_mod_keeps_its_content(lab):
    write_mod(lab, "gems", GEMS)
    daemon = lab.daemon()
    daemon.ctl("setblock", 2, 2, 2, "gems:ruby", 7)
    golem = daemon.json("spawn", "gems:golem", 4, 2, 4, "health.health=3")["id"]

    def settled():  # its animation starts idle, and then finds that it is in the air
        seen = daemon.json("inspect", golem)
        return seen["components"]["base:animator"]["state"] == "fall" and seen

    def content():
        return daemon.json("getblock", 2, 2, 2), daemon.wait_for(settled, "the golem's animation")

    before = content()
    shutil.rmtree(lab.user_dir / "mods/gems")
    daemon.ctl("unload-mod", "gems")
    assert "dormant" in daemon.ctl("set", golem, "health.health", 1, status=1)
    daemon.ctl("setblock", 3, 2, 2, "base:stone")
    write_mod(lab, "gems", GEMS)
    daemon.ctl("reload-mod", "gems")
    assert content() == before
    daemon.stop()

    shutil.rmtree(lab.user_dir / "mods/gems")
    write_mod(lab, "zinc", {"mod.conf": "", "voxels.json": {"blocks": {"ore": {}}}})
    daemon = lab.daemon()
    daemon.ctl("setblock", 2, 3, 2, "zinc:ore")
    assert "dormant" in daemon.ctl("teleport", golem, 0, 9, 0, status=1)
    daemon.stop()

    write_mod(lab, "gems", {**GEMS, "mod.conf": "depends = zinc"})
    daemon = lab.daemon()
    assert content() == before
    assert daemon.ctl("getblock", 2, 3, 2) == "zinc:ore"
