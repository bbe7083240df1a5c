"""The settings that mods declare, and the JSON that they import."""

import json
from urllib.parse import unquote

import pytest

from harness import run
from together import check_replay, evaluate, start, write_mod

SETTINGS = {
    "hunger": {"type": "boolean", "default": True, "help": "Whether players must eat"},
    "startCoins": {"type": "integer", "default": 10, "min": 0, "max": 100},
    "rate": {"type": "number", "default": 0.5, "min": 0},
    "colour": {"type": "text", "default": "", "max": 20},
    "level": {"type": "choice", "default": "easy", "choices": ["easy", "Very hard"]},
}
SOURCE = """
const { settings } = mod, atLoad = settings.startCoins;
on("setting", ({ key }) => heard.push([key, settings[key]]));
"""


def write_farm(lab, settings=None):
    write_mod(lab, "farm", SOURCE,
              files={"settings.json": json.dumps({"settings": settings or SETTINGS}, indent=1)})


def write_conf(lab, text):
    (lab.user_dir / "server.conf").write_bytes(text.encode())


def test_admins_set_them_and_change_them_while_it_runs(lab):
    write_farm(lab)
    write_conf(lab, "\ufeff[Mod.Farm]\r\nSTARTCOINS = 20 #why\r\ncolour = #ff0000 ; red\r\n"
                    "level = very HARD\r\n[mod.gone]\r\nx = 1\r\n")
    daemon = start(lab, "--set", "mod.farm.rate=2", "--record", lab.folder / "tape")
    values = {"hunger": True, "startCoins": 20, "rate": 2, "colour": "#ff0000",
              "level": "Very hard"}
    assert evaluate(daemon, "farm", "[settings, atLoad]") == [values, 20]
    assert "server.conf:6: there is no mod gone" in daemon.log
    assert {row["key"]: row["value"] for row in daemon.json("mod-settings", "farm")} == values
    assert ("mod.farm.hunger = true\n    Whether players must eat (true or false; by default true)"
            in daemon.ctl("mod-settings"))
    assert "no mod gone" in daemon.ctl("mod-settings", "gone", status=1)

    write_conf(lab, "[mod.farm]\nhunger = off\nstartCoins = 101\n")
    assert "server.conf:3: mod.farm.startCoins: " in daemon.ctl("reload", status=1)
    assert evaluate(daemon, "farm", "[settings, heard]") == [values, []]
    write_conf(lab, "[mod.farm]\nhunger = off\nstartCoins = 20\nrate = 3\nlevel = very hard\n")
    report = daemon.json("reload")
    assert report["changed"] == ["mod.farm.hunger", "mod.farm.colour"]
    assert report["overridden"] == ["mod.farm.rate"]
    assert evaluate(daemon, "farm", "heard") == [["hunger", False], ["colour", ""]]

    write_farm(lab, SETTINGS | {"startCoins": {"type": "integer", "default": 1, "max": 5}})
    assert "server.conf:3: mod.farm.startCoins" in daemon.ctl("reload-mod", "farm", status=1)
    write_farm(lab, SETTINGS | {"more": {"type": "integer", "default": 1}})
    daemon.ctl("reload-mod", "farm")
    assert evaluate(daemon, "farm", "storage.set('all', settings), [atLoad, settings.more]") \
        == [20, 1]

    daemon.ctl("backup", lab.folder / "backup")
    check_replay(daemon, lab.folder / "tape")
    run("voxel-world", "--user-dir", lab.folder / "copy", "restore", lab.folder / "backup")
    restored = lab.daemon(user_dir=lab.folder / "copy")
    assert evaluate(restored, "farm", "[settings.hunger, settings.rate]") == [False, 2]


def check_config(lab, *arguments):
    return run("voxeld", "--user-dir", lab.user_dir, "--check-config", *arguments, status=2).stderr


@pytest.mark.parametrize("text, words", [
    ("[mod.farm]\nhunger = maybe", "server.conf:2: mod.farm.hunger: "),
    ("[mod.farm]\n\nhungry = 1", ':3: unknown setting "mod.farm.hungry"; did you mean "mod.farm.'),
    ("[mod.farm]\nrate = nan", ":2: mod.farm.rate"),
    ("[mod.farm]\nlevel = odd", "easy or Very hard"),
    ("[mod.farm]\ncolour = " + "x" * 21, "longer than 20 bytes"),
    ("[mod.farm]\nrate = 1\nRate = 2", ":3: mod.farm.rate is already set on line 2"),
    ("[mod]\nrate = 1", "KEY stands under [mod.NAME]"),
    ("[mod.x]\n" + "".join(f"k{i} = 1\n" for i in range(4097)), ":4098: there may be 4096"),
], ids=range(8))
def test_a_wrong_value_is_refused_with_its_line(lab, text, words):
    write_farm(lab)
    write_conf(lab, text)
    assert words in check_config(lab)


def test_a_wrong_value_stops_the_start(lab):
    write_farm(lab)
    assert "mod.farm.rate" in run("voxeld", "--user-dir", lab.user_dir, "--bind", "127.0.0.1",
                                  "--port", 0, "--set", "mod.farm.rate=-1", status=2).stderr
    assert not (lab.user_dir / "world").exists()


@pytest.mark.parametrize("declared, words", [
    ({"a b": {"type": "text", "default": ""}}, "a key is a letter"),
    ({"a": {"type": "text"}}, "default"),
    ({"a": {"type": "int", "default": 1}}, "integer"),
    ({"a": {"type": "integer", "default": 9, "max": 5}}, "settings.a.default"),
    ({"a": {"type": "boolean", "default": True, "min": 1}}, "min"),
    ({"a": {"type": "choice", "default": "x", "choices": ["x", "X"]}}, "there twice"),
    ({"a": {"type": "text", "default": ""}, "A": {"type": "text", "default": ""}}, "duplicate key"),
])
def test_a_wrong_declaration_is_refused_with_its_line(lab, declared, words):
    write_farm(lab, declared)
    message = check_config(lab)
    assert "settings.json:" in message and words in message


def test_json_is_imported_as_people_save_it(lab):
    text = ('// prices\r\n{"é": [1, 0.1, "a\\"\\n\u2028😀"], /* odd */'
            ' "__proto__": null, "A": 1, "a": 2,}')
    source = 'import one from "./one.json"; import two from "./two.JSON";'
    write_mod(lab, "farm", source, files={"one.json": "\ufeff" + text,
                                          "two.JSON": text.encode("utf-16")})
    daemon = start(lab)
    expected = {"é": [1, 0.1, 'a"\n\u2028😀'], "__proto__": None, "A": 1, "a": 2}
    encoded = evaluate(daemon, "farm", "encodeURIComponent(JSON.stringify([one, two]))")
    assert json.loads(unquote(encoded)) == [expected, expected]
    write_mod(lab, "farm", source, files={"one.json": '{"a": 1\n"b": 2}'})
    assert "one.json:2: ',' or '}' expected" in daemon.ctl("reload-mod", "farm", status=1)
