"""The rules of play on the shipped settings."""

import re
import subprocess

from harness import ROOT, Daemon


def test_a_new_server_lets_players_build_at_the_spawn_but_not_claim_it(lab):
    daemon = lab.daemon()
    assert "\nspawn_radius = 0\n" in (lab.user_dir / "server.conf").read_text()
    bo = lab.bot(daemon, "bo")
    bo.wait_event("ready")
    daemon.ctl("role", "grant", "player", "claim")
    bo.send("remove 2 -1 2", "say /area create pit 1 -3 1 3 3 3")
    bo.wait_for(lambda: "near the spawn" in bo.output, "the refusal")
    bo.finish()


def test_the_packages_settings_keep_the_spawn_safe_from_digging_and_hits(lab):
    packaged = lab.folder / "server.conf"
    packaged.write_bytes(subprocess.check_output([ROOT / "tools/package/make-server-conf"]))
    assert "\nspawn_radius = 16\n" in packaged.read_text()
    daemon = lab.start(Daemon, lab.user_dir, "--config", packaged,
                       "--set", "world.terrain=base:flat").ready()
    lab.bot(daemon, "ada").wait_event("ready")
    bo = lab.bot(daemon, "bo")
    bo.send("try remove 2 -1 2", "expect-refusal of the spawn",
            "try hit ada", "expect-refusal near the spawn",
            "walk-to 18.5 0 0.5", "remove 20 -1 0")
    bo.finish()


def test_the_manuals_me_command_respects_a_mute_and_a_mod_turns_the_view(lab):
    page = (ROOT / "docs/modding/script-events.md").read_text()
    example = re.findall(r"## Speaking for a player.*?```js\n(.*?)```", page, re.S)[0]
    mod = lab.user_dir / "mods" / "me"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("version = 1.0\n")
    (mod / "main.js").write_text(
        example + 'registerCommand("turn", { run(player) { player.look = [-1, 0, 0]; } });')
    daemon = lab.daemon()
    bo = lab.bot(daemon, "bo")
    bo.send("say /me waves", "say /turn")
    bo.wait_event("chat", text="* bo waves")
    bo.wait_event("look", direction=[-1, 0, 0])
    assert daemon.json("inspect", "bo")["look"] == [-1, 0, 0]
    daemon.ctl("mute", "bo", "for", "2", "hours")
    bo.send("say /me shouts")
    bo.wait_for(lambda: "you cannot speak" in bo.output, "the refusal")
    assert not bo.events("chat", text="* bo shouts")
