"""The live map's tiles, through voxel-web and the commands."""

import base64
import concurrent.futures
import types

from recordings import replay
from test_backup import read_png

CELLS = 128
# For each side, the axes to the right and down, and their signs.
VIEWS = {"y": ((0, 1), (2, 1)), "-y": ((0, 1), (2, -1)), "x": ((2, -1), (1, -1)),
         "-x": ((2, 1), (1, -1)), "z": ((0, 1), (1, -1)), "-z": ((0, -1), (1, -1))}
PUBLIC = ("--set", "map.public_worlds=main", "--set", "map.public_radius=256")


def cells(png):
    return read_png(types.SimpleNamespace(read_bytes=lambda: png))


def is_brick(colour):
    red, green, blue = colour
    return red > 1.4 * green and red > 1.4 * blue and red > 50


def locate(block, side="y", cut="outside", level=0, world="main"):
    """The path of the tile that shows a block, and the block's column and row in it."""
    x, y = ((block[axis] if sign > 0 else -block[axis] - 1) >> level for axis, sign in VIEWS[side])
    path = f"/api/v1/map/{world}/{side}/{cut}/{level}/{x // CELLS}/{y // CELLS}.png"
    return path, x % CELLS, y % CELLS


def colour_at(web, token, block, **view):
    path, x, y = locate(block, **view)
    reply = web.request("GET", path, token)
    assert (reply.status, reply.headers["Content-Type"]) == (200, "image/png"), reply.body
    return cells(reply.body)[y][x]


def test_tiles_show_a_block_from_every_side_and_only_behind_the_cut(daemon, web):
    token, block = web.token("moderator"), (4, 30, -8)
    daemon.ctl("setblock", *block, "base:brick")
    for side in VIEWS:
        depth, toward = block["xyz".index(side[-1])], -1 if side[0] == "-" else 1
        path, x, y = locate(block, side, depth + 5 * toward)
        rows = cells(web.request("GET", path, token).body)
        assert [i for i, colour in enumerate(rows[y]) if is_brick(colour)] == [x], side
        assert not is_brick(colour_at(web, token, block, side=side, cut=depth - toward)), side
    assert all(is_brick(colour_at(web, token, block, level=level)) for level in range(3))
    assert sum(colour_at(web, token, block, cut=30)) < sum(colour_at(web, token, block, cut=31))
    red, green, _ = colour_at(web, token, (-1024000000, 0, 1023999999))
    assert green > 1.2 * red, "unexplored grass at the world's end"


def test_a_tile_is_drawn_again_only_after_an_edit_in_it(lab, daemon, web):
    token, path, far = web.token("moderator"), locate((9, 0, 9))[0], locate((900, 0, 9))[0]
    tags = {each: web.request("GET", each, token).headers["ETag"] for each in (path, far)}

    def status(each):
        return web.request("GET", each, token, headers={"If-None-Match": tags[each]}).status

    assert status(path) == 304
    ann = lab.bot(daemon, "ann")
    ann.wait_event("ready")
    before = web.command(token, "map", "live", "main")
    daemon.ctl("setblock", 9, 3, 9, "base:brick")
    daemon.wait_for(lambda: status(path) == 200, "a new tile")
    assert is_brick(colour_at(web, token, (9, 3, 9))) and status(far) == 304
    daemon.ctl("setblock", 9, 3, 9, "base:air")
    daemon.ctl("setblock", 100, 3, 40, "base:brick")
    daemon.wait_for(lambda: is_brick(colour_at(web, token, (100, 3, 40))), "the second edit")
    assert not is_brick(colour_at(web, token, (9, 3, 9)))
    live = web.command(token, "map", "live", "main", before["version"])
    assert before["regions"] is None and live["regions"] == [[0, 0, 0]]
    assert [player[0] for player in live["players"]] == ["ann"]
    assert web.command(token, "map", "live", "main", live["version"])["regions"] == []
    assert web.request("GET", path).status in (401, 403), "a cached tile is not for everybody"
    assert web.request("GET", path, web.token("builder")).status == 403

    daemon.ctl("fill", 0, 16, 0, 127, 95, 127, "base:brick")  # more unsaved chunks than are copied
    daemon.wait_for(lambda: all(is_brick(colour) for row in cells(
        web.request("GET", path, token).body) for colour in row), "the whole fill")


def test_an_unloaded_world_is_shown_and_can_then_be_reset_and_deleted(daemon, web):
    def is_loaded():
        return next(each["loaded"] for each in daemon.json("world", "list")
                    if each["name"] == "arena")

    token, block = web.token("moderator"), (3, 5, 3)
    daemon.ctl("world", "create", "arena", "base:flat")
    daemon.ctl("--world", "arena", "setblock", *block, "base:brick")
    daemon.wait_for(lambda: not is_loaded(), "the world to unload")
    assert is_brick(colour_at(web, token, block, world="arena"))
    assert not is_brick(colour_at(web, token, block))
    daemon.ctl("world", "reset", "arena")
    assert not is_brick(colour_at(web, token, block, world="arena"))
    daemon.ctl("world", "delete", "arena")
    assert web.request("GET", locate(block, world="arena")[0], token).status == 422


def test_a_bad_tile_is_refused_with_its_cause(web):
    token = web.token("moderator")
    for rest, status, words in (
            ("main/w/0/0/0/0", 400, "SIDE"), ("main/y/deep/0/0/0", 400, "CUT"),
            ("main/y/0/3/0/0", 400, "LEVEL"), ("main/y/0/0/8000000/0", 400, "X"),
            ("main/x/outside/0/0/0", 400, "no outside"), ("mian/y/0/0/0/0", 422, "main"),
            ("main/y/0/0/0", 404, "a tile is"), ("main/y/0/0/0/0/0", 404, "a tile is"),
            ("main/y/0/0/0/" + "0" * 200, 404, "a tile is")):
        reply = web.request("GET", f"/api/v1/map/{rest}.png", token)
        assert reply.status == status and words in reply.json["message"], rest


def test_the_map_is_closed_unless_a_world_is_public(web):
    for path in ("/api/v1/map", "/api/v1/map/main", locate((0, 0, 0))[0], "/pages/map_view.js"):
        assert web.request("GET", path).status in (401, 403), path
    assert web.request("GET", "/map").status == 303


def test_a_public_flat_world_is_seen_only_from_above_and_without_ores(lab):
    daemon = lab.daemon(*PUBLIC, "--set", "world.conceal=false", seed=987654321)
    web = lab.web(daemon)
    staff = web.token("moderator")
    daemon.ctl("world", "create", "secret", "base:flat")
    daemon.ctl("setblock", 3, 5, 3, "base:gold_ore")
    daemon.ctl("setblock", 7, 5, 3, "base:stone")
    daemon.ctl("setblock", 3, -9, 9, "base:brick")
    daemon.ctl("fill", 20, 150, 20, 20, 250, 20, "base:brick")
    assert colour_at(web, staff, (3, 5, 3)) != colour_at(web, staff, (7, 5, 3))
    assert is_brick(colour_at(web, staff, (3, -9, 9), cut=-9))
    for token in (None, web.token("player")):
        assert colour_at(web, token, (3, 5, 3)) == colour_at(web, token, (7, 5, 3))
        assert not is_brick(colour_at(web, token, (3, -9, 9)))
        assert not is_brick(colour_at(web, token, (20, 0, 20))), "the inside of a tall tower"
        for path, status in ((locate((3, -9, 9), cut=-9)[0], 403), (locate((400, 0, 0))[0], 403),
                             (locate((0, 0, 0), "-y")[0], 400), (locate((0, 0, 0), "x")[0], 400)):
            assert web.request("GET", path, token).status == status, path
        hidden, missing = (web.request("GET", f"/api/v1/map/{name}", token)
                           for name in ("secret", "nowhere"))
        assert hidden.status == missing.status == 403 and hidden.body == missing.body
        told = b"".join(web.request("GET", f"/api/v1/map{rest}", token).body
                        for rest in ("", "/main"))
        assert b'"spawn"' in told and b"987654321" not in told and b"secret" not in told
    web.command(web.token("builder"), "map", "live", "main", status=403)
    assert web.request("GET", "/map").status == 200
    assert web.request("GET", "/pages/map_history.js").status == 401


def test_public_planetoids_show_nothing_underground_from_any_side(lab):
    daemon = lab.daemon(*PUBLIC, terrain="base:planetoids")
    web = lab.web(daemon)
    x, y, z = web.request("GET", "/api/v1/map/main").json["spawn"]
    buried, flying = (x, y - 30, z), (x + 3, y + 1, z - 3)
    daemon.ctl("fill", *(each - 2 for each in buried), *(each + 2 for each in buried), "base:brick")
    daemon.ctl("setblock", *flying, "base:brick")
    assert is_brick(colour_at(web, web.token("moderator"), buried, cut=y - 30))
    assert is_brick(colour_at(web, None, flying))
    for side in VIEWS:
        path, column, row = locate(buried, side)
        rows = cells(web.request("GET", path).body)
        assert max(rows[row][column]) > 30 and not is_brick(rows[row][column]), side


def test_drawing_for_the_public_is_rationed_and_staff_are_served_meanwhile(lab):
    daemon = lab.daemon("--set", "map.public_worlds=main", "--set", "map.public_radius=1000000",
                        terrain="base:forest")
    web = lab.web(daemon)
    staff, columns = web.token("moderator"), iter(range(1900))

    def ask(column):
        return web.request("GET", f"/api/v1/map/main/y/outside/2/{column}/0.png")

    with concurrent.futures.ThreadPoolExecutor(24) as pool:
        replies = list(pool.map(ask, [next(columns) for _ in range(24)]))
    assert {reply.status for reply in replies} <= {200, 429}
    while (refused := ask(next(columns))).status == 200:
        pass
    assert refused.status == 429 and "too many tiles" in refused.json["message"]
    assert max(colour_at(web, staff, (0, 0, 0))) > 30


def test_a_run_with_a_map_replays(lab):
    daemon = lab.daemon("--record", lab.folder / "run.vxrec")
    daemon.ctl("world", "create", "arena", "base:flat")
    for world in ("main", "arena"):
        tile = daemon.json("map", "tile", world, "y", "outside", 1, 0, 0)
        assert len(cells(base64.b64decode(tile["png"]))) == CELLS
        assert daemon.json("map", "tile", world, "y", "outside", 1, 0, 0,
                           tile["version"])["png"] is None
        daemon.ctl("--world", world, "setblock", 1, 5, 1, "base:brick")
    daemon.stop()
    assert replay(lab.folder / "run.vxrec")["complete"]
