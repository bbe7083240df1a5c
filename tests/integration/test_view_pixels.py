"""What voxel-view draws, on a plain that has no light of its own and among the planetoids."""

import json
import os
import signal
import struct
import zlib

import pytest

from harness import BIN, Process, run, wait_until

pytestmark = pytest.mark.skipif(not (BIN / "voxel-view").exists(), reason="voxel-view is not built")

WIDTH, HEIGHT = 160, 90
MIDDLE = (76, 41, 84, 49)  # left, top, right, bottom
PLAIN = {"format": 1, "layout": "plane", "richness": {"base": -1},
         "fixtures": [{"block": "base:anchor", "at": [16, -17, 16], "spacing": [32, 256, 32]}]}


def unfilter(kind, row, above):
    """Undoes one of PNG's five row filters in place. Both rows start with a pixel of zeroes."""
    for i in range(3, len(row)):
        near = row[i - 3], above[i], above[i - 3]
        paeth = min(near, key=lambda value: abs(near[0] + near[1] - near[2] - value))
        row[i] = (row[i] + (0, near[0], near[1], (near[0] + near[1]) // 2, paeth)[kind]) % 256


def read_png(path):
    """Rows of (red, green, blue)."""
    data, at, packed = path.read_bytes(), 8, b""
    assert struct.unpack_from(">IIBB", data, 16) == (WIDTH, HEIGHT, 8, 2)
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    rows = [bytearray(3 + 3 * WIDTH)]
    for kind, filtered in struct.iter_unpack(f"B{3 * WIDTH}s", zlib.decompress(packed)):
        rows.append(bytearray(3) + filtered)
        unfilter(kind, rows[-1], rows[-2])
    return [list(struct.iter_unpack("BBB", row[3:])) for row in rows[1:]]


def mean(picture, box):
    left, top, right, bottom = box
    pixels = [pixel for row in picture[top:bottom] for pixel in row[left:right]]
    return [sum(channel) / len(pixels) for channel in zip(*pixels)]


@pytest.fixture
def plain(lab):
    mod = lab.folder / "mods" / "dark"
    (mod / "terrains").mkdir(parents=True)
    (mod / "mod.conf").write_text("name = dark\n")
    (mod / "terrains" / "plain.json").write_text(json.dumps(PLAIN))
    return lab.daemon("--mods-dir", mod.parent, terrain="dark:plain")


def viewer_command(lab, daemon):
    return ["voxel-view", "--server", daemon.address, "--user-dir", lab.folder / "view", "--name",
            "eye", "--view-distance", 2, "--size", f"{WIDTH}x{HEIGHT}", "--no-hud", "--timeout", 60,
            "--screenshot", lab.folder / "shot.png"]


@pytest.fixture
def shoot(lab, plain):
    """Takes a picture from where the viewer stands, at first 0.5 0 0.5."""
    def take(look="0,0,1"):
        run(*viewer_command(lab, plain), "--look", look, "--seconds", 1)
        wait_until(lambda: "eye" not in plain.players(), "the viewer to leave")
        return read_png(lab.folder / "shot.png")
    return take


def test_no_light_gives_a_black_scene(plain, shoot):
    plain.ctl("setblock", 0, 1, 3, "snow")
    assert {pixel for row in shoot("0,-0.3,1") for pixel in row} == {(0, 0, 0)}


def test_a_lamp_brightens_what_is_near_it(plain, shoot):
    plain.ctl("setblock", 6, 0, 3, "lamp")  # just out of the picture, on the left
    picture = shoot("0,-0.3,1")
    near, further, far = (mean(picture, (x, 45, x + 16, 55)) for x in (10, 72, 140))
    assert sum(near) > 1.2 * sum(further) > 1.44 * sum(far)
    assert further[1] > max(further[0], further[2], 20), "the grass is green"
    assert mean(picture, (60, 0, WIDTH, 15)) == [0, 0, 0], "the sky stays black"


def test_a_block_placed_by_a_bot_appears(lab, plain, shoot):
    plain.ctl("setblock", 0, 3, 1, "lamp")
    assert mean(shoot(), (76, 38, 84, 44)) == [0, 0, 0]
    bot = lab.bot(plain, "ada", "--view-distance", 2, "--timeout", 60)
    bot.send("place 0 1 3 base:brick", "wait-saved")
    bot.finish()
    red, green, blue = mean(shoot(), MIDDLE)
    assert red > 1.4 * max(green, blue, 30)


def test_a_returning_player_looks_where_they_left_off(lab, plain):
    plain.ctl("setblock", -2, 3, 0, "lamp")
    plain.ctl("setblock", -4, 1, 0, "brick")
    in_a_window = viewer_command(lab, plain)[:-2]
    view = lab.start(Process, *in_a_window, "--look", "-1,0,0",
                     env={**os.environ, "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"})
    view.wait_log("playing as")
    view.wait_for(lambda: plain.json("inspect", "eye")["look"][0] < -0.9, "the turn")
    view.signal(signal.SIGTERM)
    view.wait()
    wait_until(lambda: "eye" not in plain.players(), "the viewer to leave")
    run(*viewer_command(lab, plain), "--seconds", 1)
    red, green, blue = mean(read_png(lab.folder / "shot.png"), MIDDLE)
    assert red > 1.4 * max(green, blue, 30)


def test_a_creature_is_drawn_as_its_model(plain, shoot):
    plain.ctl("setblock", 0, 3, 2, "lamp")
    before = shoot("0,-0.4,1")
    plain.ctl("spawn", "base:walker", 0.5, 0, 3, "controller.wander_speed=0",
              "controller.chase_speed=0", "controller.flee_speed=0")
    after = shoot("0,-0.4,1")
    changed = [(x, after[y][x]) for y in range(HEIGHT) for x in range(WIDTH)
               if after[y][x] != before[y][x]]
    assert len(changed) > 100 and all(abs(x - WIDTH / 2) < 25 for x, _ in changed)
    assert len({colour for _, colour in changed}) > 5, "a plain box shows three sides at most"


def test_the_picture_is_the_same_a_billion_blocks_out(lab, plain, shoot):
    far = 1_000_000_000
    for x in 0, far:
        for dx, y, block in (0, 3, "lamp"), (1, 0, "stair"), (-1, 0, "glass"), (0, 1, "brick"):
            plain.ctl("setblock", x + dx, y, x + 3, block)
    at_home = shoot()
    viewer = lab.start(Process, *viewer_command(lab, plain), "--seconds", 600)
    viewer.wait_log("playing as eye")
    plain.ctl("teleport", "eye", far + 0.5, 0, far + 0.5)
    viewer.signal(signal.SIGTERM)
    viewer.wait()
    assert any(mean(at_home, MIDDLE)) and shoot() == at_home


def test_daylight_needs_no_lamp_and_colours_the_sky(plain, shoot):
    plain.ctl("sky", "set", "light", 15, "zenith", "00f", "horizon", "f00", "sun", 0, 1, 2)
    picture = shoot()
    red, green, blue = mean(picture, (0, 70, WIDTH, HEIGHT))
    assert green > max(red, blue, 80), "the grass is lit"
    assert mean(picture, (0, 43, WIDTH, 47))[0] > 220, "the ground fades into the horizon"
    assert mean(picture, (60, 0, 64, 2))[2] > 200
    assert min(picture[HEIGHT // 2 - 32][WIDTH // 2]) > 200, "the sun is 26.6 degrees up"


def test_the_first_frame_shows_planetoids_stars_and_a_hint(lab):
    script, shot = lab.folder / "steps", lab.folder / "shot.png"
    script.write_text("expect Walk until a planetoid hangs overhead\nexpect-no fps\n"
                      f"key F1\nscreenshot {shot}\nkey F1\nkey F3\nexpect fps\n")
    run("voxel-view", "--standalone", "--user-dir", lab.folder / "view", "--name", "eye", "--seed",
        3, "--view-distance", 9, "--size", f"{WIDTH}x{HEIGHT}", "--script", script)
    picture = read_png(shot)

    def is_sky(pixel):
        return pixel[2] > pixel[1] and pixel[0] < 32 and pixel[1] < 32

    def share(rows, test):
        return sum(test(pixel) for row in rows for pixel in row) / (WIDTH * len(rows))

    stars = [1 for y in range(1, HEIGHT - 1) for x in range(1, WIDTH - 1)
             if sum(picture[y][x]) > 160
             and all(is_sky(picture[y + dy][x + dx])
                     for dx, dy in [(-1, 0), (1, 0), (0, -1), (0, 1)])]
    assert len(stars) >= 5 and share(picture, is_sky) > 0.15
    assert share(picture[:HEIGHT // 3], lambda pixel: not is_sky(pixel) and sum(pixel) > 80) > 0.1
    assert share(picture, lambda pixel: pixel[1] > max(1.2 * pixel[0], pixel[2], 70)) > 0.05
    assert share(picture, lambda pixel: sum(pixel) < 12) < 0.05
