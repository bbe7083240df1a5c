"""The mod of docs/modding/interface.md, with the real daemon and bots."""

import re

import pytest

from harness import ROOT, run
from recordings import replay

FILES = dict(re.findall(r"^`([\w./]+)`:\n\n```\w+\n(.*?)^```$",
                        (ROOT / "docs/modding/interface.md").read_text(), re.M | re.S))


@pytest.fixture
def mod(lab):
    folder = lab.user_dir / "mods/cheer"
    (folder / "locale").mkdir(parents=True)
    for name, text in {"mod.conf": "version = 1\n", **FILES}.items():
        (folder / name).write_text(text)
    return folder


def test_the_pages_mod_plays_in_two_languages_and_replays(lab, mod):
    recording = lab.folder / "recording"
    daemon = lab.daemon("--record", recording, "--set", "scripts.budget_ms=5000")
    bob = lab.bot(daemon, "bob")
    bob.wait_event("actions", actions=[{"id": "cheer:cheer", "label": "Cheer", "key": "c"}])
    ada = lab.bot(daemon, "ada", "--language", "de-AT")
    ada.send(FILES["cheer.bot"])
    assert ada.wait_event("graphic", id="cheer:voice")["value"] == 0.75
    assert ada.events("form")[0]["elements"][0] == {
        "type": "field", "name": "words", "label": "Deine Worte", "row": 0, "value": ""}
    bob.wait_event("chat", text="ada cheers 1 times: Glückwunsch!")
    bob.wait_event("particles", count=30, colour="#ffcc00")

    bob.send("expect-name-tag ada, a fan", "action cheer:cheer", "close-form", "expect-no-form",
             "action cheer:cheer", "expect-form-text Your words", r"fill words {name} 猫\n<b>",
             "fill times 3", "try fill times 7", "press send", "action cheer:cheer")
    ada.send("expect-chat bob jubelt 3-mal: {name} 猫", "expect-chat <b>",
             "expect-name-tag bob, ein Fan")
    bob.wait_for(lambda: len(bob.events("step", step="action")) == 3, "the third form")
    assert [step["step"] for step in bob.events("step", ok=False)] == ["fill"]
    ada.wait_event("step", step="expect-name-tag", ok=True)

    (mod / "locale/de.json").write_text('{"Cheer": "Anfeuern"}')
    daemon.ctl("reload-mod", "cheer")
    bob.send("expect-no-form")
    ada.wait_event("actions", actions=[{"id": "cheer:cheer", "label": "Anfeuern", "key": "c"}])
    ada.send("action cheer:cheer", "expect-form Anfeuern")
    bob.finish()
    ada.finish()
    daemon.stop()
    replay(recording)


CHEST = """
import { items, on, registerBlock, world } from "voxeld";
on("join", ({ player }) => {
  world.setBlock([3, 0, 0], "chest");
  player.inventory().add({ item: "base:stone", count: 5 });
});
registerBlock("chest", { use({ player, at, side }) {
  player.form({ title: items.name("chest"), at: side == 2 ? at : undefined,
                elements: [{ type: "slots", name: "chest", inventory: world.inventory(at) }] });
} });
"""


def test_a_chest_cannot_be_used_from_afar(lab, mod):
    (mod / "main.js").write_text(CHEST)
    (mod / "voxels.json").write_text(
        '{"blocks": {"chest": {"texture": "base:planks", "usable": true,'
        '"inventories": {"main": 3}}}}')
    (mod / "locale/de.json").write_text('{"Chest": "Truhe"}')
    daemon = lab.daemon("--set", "players.mode=survival", "--set", "scripts.budget_ms=5000")
    ada = lab.bot(daemon, "ada", "--language", "de")
    ada.send("expect-block 3 0 0 cheer:chest", "use-block 3 0 0 -x", "expect-form Truhe",
             "move-item main base:stone chest", "expect-item base:stone 0", "say stored")
    ada.wait_event("chat", text="stored")
    daemon.ctl("teleport", "ada", 20, 0, 0)
    ada.send("try move-item chest base:stone main", "expect-refusal reach", "say refused")
    ada.wait_event("chat", text="refused")

    daemon.ctl("teleport", "ada", 0.5, 0, 0.5)
    ada.send("use-block 3 0 0 +y", "move-item chest base:stone main any 2", "say taken")
    ada.wait_event("chat", text="taken")
    closed = len(ada.events("form_closed"))
    daemon.ctl("teleport", "ada", 20, 0, 0)
    ada.send("expect-no-form", "expect-item base:stone 2")
    ada.finish()
    assert len(ada.events("form_closed")) == closed + 1


def test_check_config_names_a_mistake_in_a_translation(lab, mod):
    run("voxeld", "--user-dir", lab.user_dir, "--check-config")
    (mod / "locale/de.json").write_text(FILES["locale/de.json"].replace("{count}-", "{cuont}-"))
    result = run("voxeld", "--user-dir", lab.user_dir, "--check-config", status=None)
    assert result.returncode and re.search(r"de\.json:7: .* no placeholder {cuont}", result.stderr)
