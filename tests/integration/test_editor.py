"""The editor's commands from voxelctl and from a bot."""

SPINNER = """
import { Script, registerScript } from "voxeld";
registerScript("spinner", class extends Script { static properties = { pace: 1 }; });
"""


def test_a_builder_edits_and_the_result_survives_a_kill(lab):
    mod = lab.user_dir / "mods" / "toys"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("name = toys\nversion = 1.0\n")
    (mod / "main.js").write_text(SPINNER)
    daemon = lab.daemon()
    bot = lab.bot(daemon, "ann")
    bot.wait_event("ready")
    daemon.ctl("role", "assign", "ann", "builder")
    daemon.ctl("pause")
    bot.send(*(f"command {line}" for line in [
        "select 10 0 10 13 2 12", "fill brick", "fill 11 0 11 12 1 11 air", "copy",
        "paste 20 0 10", "paste 30 0 10", "undo", "spawn trigger 11.5 0 11.5",
        "attach @ toys:spinner pace=3", "detach @ toys:spinner", "undo",
        "level save hut selection"]))
    bot.finish()
    daemon.kill()

    daemon = lab.daemon()
    hut = daemon.ctl("hash", 10, 0, 10, 13, 2, 12)
    assert daemon.ctl("hash", 20, 0, 10, 23, 2, 12) == hut
    assert daemon.ctl("getblock", 30, 0, 10) == "base:air"
    daemon.ctl("level", "load", lab.user_dir / "levels" / "hut.json", 40, 0, 10)
    assert daemon.ctl("hash", 40, 0, 10, 43, 2, 12) == hut
    daemon.ctl("pick", "near", 41, 0, 11)
    assert daemon.json("inspect", "@")["components"]["toys:spinner"] == {"pace": 3}
    assert daemon.json("editor")["undo"] == ["level load"]
