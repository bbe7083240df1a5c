"""A mod's HUD, messages, vetoes and kicks, as voxel-bot and voxel-view meet them."""

import pytest

from harness import run
from test_view_pixels import read_png

SHOP = """
import { on, onMessage } from "voxeld";
on("login", (event) => event.name === "eve" && event.veto("closed to you"));
on("join", ({ player }) => {
  player.hud("coins", "Coins: 3", { anchor: "top-right", colour: "#ff00ff" });
  player.hud("hint", "Welcome\\nto the shop", { anchor: "bottom", colour: "#0ff" });
});
on("place", (event) => event.veto("buy it first"));
on("chat", ({ player, text }) => {
  if (text !== "thief") return;
  player.tell("Caught!");
  player.kick("no stealing");
});
onMessage("buy", (player, data, text) => {
  player.hud("coins", "Coins: 2");
  player.hud("hint", "");
  player.send("receipt", `sold: ${text}`);
  player.send("raw", new Uint8Array([0, 255]));
});
"""


@pytest.fixture
def shop(lab):
    mod = lab.folder / "mods" / "shop"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("name = shop\nversion = 1.0\n")
    (mod / "main.js").write_text(SHOP)
    return lab.daemon("--mods-dir", mod.parent, "--set", "server.view_distance=2")


def play(lab, shop, name, *steps, status=0):
    bot = lab.bot(shop, name, "--timeout", 60)
    bot.send(*steps)
    bot.finish(status)
    return bot


def test_a_bot_checks_what_a_mod_does(lab, shop):
    bot = play(lab, shop, "ada", "expect-hud shop:coins Coins: 3", "expect-hud shop:hint",
               "try place 2 0 2 stone", "expect-refusal buy it", "send shop:buy é stone",
               "expect-message shop:raw", "expect-message shop:receipt sold: é",
               "expect-hud shop:coins 2", "expect-no-hud shop:hint", "try send shop:sell",
               "expect-refusal no mod listens", "say thief", "expect-chat Caught",
               "expect-goodbye stealing")
    assert bot.events("hud", id="shop:coins", text="Coins: 3", anchor="top-right", colour="#ff00ff")
    assert bot.events("message", channel="shop:raw", hex="00ff")
    assert bot.events("closed", cause="kicked")
    play(lab, shop, "eve", "expect-goodbye closed to you")


def test_a_bot_fails_when_the_mod_does_otherwise(lab, shop):
    for steps, words in [(["try send shop:buy", "expect-refusal"], "was not refused"),
                         (["try place 2 0 2 stone", "expect-refusal x"], "refused: buy it first"),
                         (["say thief", "expect-goodbye spam"], "another reason: no stealing"),
                         (["say thief", "expect-hud shop:coins 9", "expect-goodbye"], "stealing")]:
        assert words in play(lab, shop, "ada", *steps, status=1).log


def test_the_viewer_draws_texts_at_their_anchors(lab, shop):
    run("voxel-view", "--server", shop.address, "--user-dir", lab.folder / "view", "--size",
        "160x90", "--timeout", 60, "--seconds", 0.2, "--screenshot", lab.folder / "shot.png")
    picture = read_png(lab.folder / "shot.png")

    def box(colour):
        """Around the pixels that are mostly of that colour, as the edges of letters are soft."""
        columns, rows = zip(*((x, y) for y, row in enumerate(picture) for x, pixel in enumerate(row)
                              if all(abs(a - b) < 90 for a, b in zip(pixel, colour))))
        return min(columns), min(rows), max(columns), max(rows)

    left, _, right, bottom = box((255, 0, 255))
    assert 100 < left < right < 160 and bottom < 40
    left, top, right, bottom = box((0, 255, 255))
    assert abs(left + right - 160) < 6 and bottom - top > 10 and 45 < bottom < 64
