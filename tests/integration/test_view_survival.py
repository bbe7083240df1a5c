"""voxel-view under --script, playing a small mod: items, forms, digging and what mods show."""

import json
import os

import pytest

from harness import BIN, run, wait_until
from test_view_pixels import read_png

pytestmark = pytest.mark.skipif(not (BIN / "voxel-view").exists(), reason="voxel-view is not built")

FILES = {
    "voxels.json": {"blocks": {
        "box": {"texture": "base:planks", "usable": True, "solid": False, "removable": False,
                "inventories": {"main": 4, "tools": 1}},
        "soft": {"texture": "base:snow", "hardness": 0.2},
        "hard": {"texture": "base:snow", "hardness": 1000}}},
    "items.json": {"items": {
        "rod": {"name": "Rod", "description": "Good for tools", "icon": "base:planks"},
        "pick": {"name": "Pick", "icon": "base:iron_ore", "stack": 1, "uses": 10}}},
    "recipes.json": {"recipes": {
        "rod": {"shape": ["P", "P"], "key": {"P": "base:planks"}, "makes": "rod", "count": 4},
        "pick": {"needs": ["rod", "rod", "base:gold_ore"], "makes": "pick"}}},
    "locale/el.json": {"Wave": "Χαιρετισμός"},
}
MAIN = """
import { Actor, on, items, level, world, t, registerAction, registerBlock, registerClass,
  registerCommand, registerItem } from "voxeld";
const command = (name, run) => registerCommand(name, { run: (player) => void run(player) });
on("join", ({ player }) => {
  player.inventory().clear();
  player.inventory().set(0, { item: "base:planks", count: 20 });
  player.inventory().set(1, { item: "kit:pick", wear: 3 });
  const { y } = player.position;
  setInterval(() => player.alive && player.position.y > y + 3 && player.hud("high", "risen"), 50);
});
registerBlock("box", { use: ({ player, at }) => void player.form({ title: "Box", at, elements: [
  { type: "slots", name: "tools", inventory: world.inventory(at, "tools") },
  { type: "slots", name: "box", inventory: world.inventory(at, "main"), columns: 2 }] }) });
on("transfer", (event) => event.to.name === "tools" && event.veto("tools only"));
registerItem("pick", { use: ({ player }) => player.tell("swung") });
registerAction("wave", { label: t("Wave"), key: "g", run: (player) => player.tell("waved") });
registerAction("nod", { label: "Nod", key: "w", run: (player) => player.tell("nodded") });
command("ask", async (player) => {
  const filler = Array.from({ length: 30 }, (_, i) => ({ type: "text", text: `Line ${i}` }));
  const answer = await player.form({ title: "Questions", elements: [
    { type: "field", name: "name", label: "Name", max: 6 },
    { type: "field", name: "story", lines: 2 },
    { type: "row", elements: [
      { type: "choice", name: "team", options: ["Red", "Green", "Blue"] },
      { type: "toggle", name: "brave", label: "Brave" }] },
    { type: "row", elements: [
      { type: "item", stack: "kit:rod" }, { type: "bar", name: "heat", value: 0.5 }] },
    ...filler,
    { type: "button", name: "never", label: "Never", disabled: true },
    { type: "button", name: "send", label: "Send", item: "kit:pick" }] });
  console.log(`answer ${JSON.stringify(answer)}`);
  player.tell(answer ? "thanks" : "pity");
});
on("dig", ({ player }) => player.hud("dig", "dig", { anchor: "top-left" }));
registerClass("post", class extends Actor { static components = { body: { weight: 0 } }; });
command("float", (player) => player.setFieldStrength(0));
command("show", (player) => {
  world.setBlock([0, 1, 2], "base:basalt");
  world.setText([0, 1, 2], 5, "Ωж", { colour: "#ff00ff" });
  const puff = () => world.particles([2.5, 2.2, 3.5], { colour: "#0ff", size: 0.4, speed: 0,
    seconds: 10 });
  puff();
  setInterval(puff, 200);
  player.hudBar("mana", 0.5, { anchor: "top-right", colour: "#0000ff" });
  items.drop([-1.5, 0.2, 3.5], { item: "base:brick", count: 20 });
  level.spawn("kit:post", [2.5, 0, 5.5]).setNameTag("Rex");
});
"""


@pytest.fixture
def kit(lab):
    mod = lab.folder / "mods" / "kit"
    (mod / "locale").mkdir(parents=True)
    (mod / "mod.conf").write_text("name = kit\n")
    (mod / "main.js").write_text(MAIN)
    for name, content in FILES.items():
        (mod / name).write_text(json.dumps(content))
    return lab.daemon("--mods-dir", mod.parent, "--set", "players.mode=survival",
                      "--set", "server.view_distance=2")


def view(lab, steps, *arguments, status=0, **options):
    """Steps are separated by semicolons or by lines."""
    (lab.folder / "steps").write_text(steps.replace(";", "\n"))
    return run("voxel-view", "--user-dir", lab.folder / "view", "--name", "ann", "--script",
               "steps", "--size", "400x250", "--timeout", 60, "--seconds", 0.01, *arguments,
               status=status, cwd=lab.folder, **options)


def play(lab, daemon, steps, *arguments, **options):
    view(lab, f"timeout 60; {steps}", "--server", daemon.address, *arguments, **options)
    wait_until(lambda: "ann" not in daemon.players(), "the viewer to leave")


def owned(daemon):
    return {row["slot"]: (row["item"], row["count"]) for row in daemon.json("inventory", "ann")}


def test_stacks_are_moved_split_and_crafted(lab, kit):
    play(lab, kit, """
        expect Planks; key E
        point main 1; expect 7 of 10 uses left
        # Half of the planks, of which one goes into each of two cells of the grid.
        right-click main 0; right-click craft 1; right-click craft 4; click main 9
        point main 9 base:planks 8; click result kit:rod; point main 2 kit:rod 4
        # Dragging a whole stack changes two over, and a number sends one to the hotbar.
        point main 2; hold Left button; point main 1; release Left button
        point main 2 kit:pick 1; key 9
        hold Left Shift; click main 9; release Left Shift; point main 0 base:planks 18
        click recipe kit:pick; expect 0 / 1; expect 4 / 2
        click search; type RO; key E; click recipe kit:rod; expect 18 / 2
        click Craft; point main 1 kit:rod 8
        # With the keyboard, into the grid, which is emptied on leaving.
        click main 0; key Up; key Up; key Up; key Up; key Return; point craft 6 base:planks 16
        key E; expect-no Crafting; key E; point main base:planks
        # A recipe that can no longer be made stays under the pointer.
        hold Left Shift; click recipe kit:rod; release Left Shift; expect 0 / 2
        click; expect 0 / 2; expect-no 0 / 1""")
    assert owned(kit) == {1: ("kit:rod", 40), 8: ("kit:pick", 1)}


def test_a_long_form_is_filled_in_and_scrolled(lab, kit):
    play(lab, kit, """
        say /ask; expect Questions; expect-no Line 29
        type Zoë Жук; key Left; key Backspace; key Tab
        type 一; key Return; type δύο; key Return; type x
        key Tab; key Return; key Down; key Return; expect-no Blue; expect Green
        click team; click Blue; click Brave
        wheel 50; expect Line 29; click Never; click Send; expect thanks
        say /ask; expect Questions; key Escape; expect pity""")
    answer = json.loads(kit.wait_log(r"answer (\{.*\})")[1])
    assert answer == {"button": "send", "values": {
        "name": "Zoë у", "story": "一\nδύο x", "team": 2, "brave": True}}


def test_a_player_digs_builds_uses_and_drops(lab, kit):
    for x, block in (2, "kit:soft"), (-2, "kit:box"):
        kit.ctl("setblock", x, 1, 0, block)
    play(lab, kit, """
        aim 2 1.5 0.5; hold Left button; key 3; expect Soft; release Left button
        aim -1 1.5 0.5; right-click; point box 0
        # The first inventory refuses the planks, so they go on to the second.
        hold Left Shift; click main base:planks; release Left Shift
        right-click box 0 base:planks 20; click main 4; point box 0 base:planks 10
        click main 4; click tools 0; expect tools only; key E
        hold Left Shift; right-click; release Left Shift; expect-no Soft
        look 0 0 1; wheel -1; expect Pick; right-click; expect swung
        key 5; key Q; key E; point main 4 base:planks 9""")
    assert [kit.ctl("getblock", x, 1, 0) for x in (2, -1)] == ["base:air", "kit:soft"]
    assert len(kit.json("actors", "base:item")) == 1


def test_a_weightless_player_and_a_spectator_rise(lab, kit):
    rise = "hold Space; expect risen; release Space"
    play(lab, kit, f"key F3; say /float; key Space; expect adrift; {rise}")
    kit.ctl("mode", "ann", "spectator")
    play(lab, kit, f"expect Spectating; expect-no Planks; key E; expect-no Crafting; {rise}")


def test_actions_have_keys_that_are_kept_and_labels_in_the_players_language(lab, kit):
    greek = {**os.environ, "LANGUAGE": "", "LC_ALL": "", "LC_MESSAGES": "", "LANG": "el_GR.UTF-8"}
    play(lab, kit, """
        key Escape; expect Χαιρετισμός; point None
        click kit:nod; key T; expect T is in use
        click kit:nod; key G; key Escape; key G; expect nodded; expect-no waved""", env=greek)
    assert json.loads((lab.folder / "view" / "action_keys.json").read_text()) == {"kit:nod": "G"}
    play(lab, kit, "key Escape; expect Wave; click kit:wave; key H; key Escape; key H; "
         "expect waved; key G; expect nodded", "--language", "en", env=greek)


def test_what_mods_show_is_drawn(lab, kit):
    kit.ctl("setblock", 0, 3, 1, "lamp")
    kit.ctl("setblock", 0, 1, -2, "kit:hard")
    play(lab, kit, """
        look 0 0 -1; key F1; screenshot whole.png; key F1
        hold Left button; expect dig; wait 0.1; key F1; screenshot cracked.png; release Left button
        look 0 0 1; screenshot before.png; key F1
        say /show; expect Rex; wait 0.5; screenshot after.png""", "--size", "160x90")

    def places(name, test):
        return [(x, y) for y, row in enumerate(read_png(lab.folder / f"{name}.png"))
                for x, pixel in enumerate(row) if test(*pixel)]

    def cracks(name):
        return [1 for x, y in places(name, lambda *rgb: sum(rgb) < 120)
                if abs(x - 80) < 15 and abs(y - 47) < 15]

    assert not cracks("whole") and len(cracks("cracked")) > 8
    for what, test, (left, right) in [
            ("a face's text", lambda r, g, b: min(r, b) > 3 * g + 60, (60, 100)),
            ("particles", lambda r, g, b: min(g, b) > 3 * r + 200, (10, 60)),
            ("a bar, half full", lambda *rgb: rgb == (0, 0, 255), (65, 115))]:
        found = places("after", test)
        assert found and not places("before", test), what
        assert all(left <= x <= right for x, _ in found), what

    def bricks(name):
        return [1 for x, y in places(name, lambda r, g, b: r > 1.5 * max(g, b, 20))
                if x > 112 and y > 60]

    assert len(bricks("after")) > len(bricks("before")) + 8


@pytest.mark.parametrize("steps, message", [
    ("key E; clik", 'steps:2: unknown step "clik"; the nearest is click'),
    ("hold Spcae", 'steps:1: hold KEY: "Spcae" is not a key'),
    ("look 1 2", "three numbers"),
    ("screenshot steps", "steps:1"),
])
def test_a_bad_script_is_refused_before_joining(lab, steps, message):
    assert message in view(lab, steps, "--standalone", status=2).stderr
    assert not (lab.folder / "view" / "player.key").exists()


def test_a_step_that_waits_in_vain_fails(lab, daemon):
    result = view(lab, "timeout 0.1; expect-no fps; expect round trip", "--server", daemon.address,
                  "--view-distance", 2, status=1)
    assert "steps:3: expect round trip: not so after 0.1 s" in result.stderr


def test_bad_action_keys_are_named(lab):
    (lab.folder / "view").mkdir()
    (lab.folder / "view" / "action_keys.json").write_text('{\n"kit:nod": "Gg"}')
    assert "action_keys.json:2" in view(lab, "", "--standalone", status=2).stderr
