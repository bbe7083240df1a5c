"""A backup gives the same server back, and a restore or a new map keeps its moderation."""

import json
import math
import os
import shutil
import stat
import struct

import pytest
import zstandard

from faulty_disk import FaultyDisk
from harness import ROOT, Daemon, run
from test_damage import checksum
from test_metrics import port_of, samples
from worlds import BOX, build, database, tool, tool_json

FIRST_FORMAT = ROOT / "tests/samples/backup/1/world.backup"
PRIVATE = "[server]\nallow_list = true\n[storage]\nhistory_days = 0\n"
MOTD = 'Say "hi" ; or not # really'


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def add_mod(folder, name):
    write(folder / name / "mod.conf", "version = 1\n")
    write(folder / name / "main.js", f'console.log("{name} runs");')


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def plain(lab, user_dir, *arguments):
    """A daemon with no setting on its command line but its address."""
    return lab.start(Daemon, user_dir, *arguments).ready()


def refused_start(lab, user_dir, *arguments, status=2):
    daemon = lab.start(Daemon, user_dir, *arguments)
    daemon.wait(status)
    return daemon.log


def visit(lab, daemon, name, **options):
    bot = lab.bot(daemon, name, **options)
    bot.wait_event("joined")
    bot.finish()


def role(daemon, name):
    return daemon.json("role", "of", name)["role"]


@pytest.mark.parametrize("running", [True, False], ids=["running", "stopped"])
def test_an_empty_directory_becomes_the_same_server(lab, tmp_path, running):
    config, mods = write(tmp_path / "etc/server.conf", PRIVATE), tmp_path / "srv/mods"
    add_mod(mods, "shop")
    write(mods / "shop/data/large.bin", os.urandom(2_500_000))
    write(mods / "shop/data/empty.txt", b"")
    (mods / "shop/alias.txt").symlink_to("mod.conf")
    (mods / "shop/data/loop").symlink_to(".")
    (mods / "shop/outside.txt").symlink_to(config)
    add_mod(tmp_path / "checkout", "linked")
    (mods / "linked").symlink_to(tmp_path / "checkout/linked")
    write(lab.user_dir / "levels/house.json", "{}")
    write(lab.user_dir / "game/base/notes.txt", "mine")
    daemon = lab.daemon("--config", "etc/server.conf", "--mods-dir", mods, "--set",
                        f"server.motd={MOTD}", "--set", "server.max_players=7", cwd=tmp_path)
    expected, key = build(daemon), daemon.json("status")["key"]
    daemon.ctl("allow", "ann")
    if not running:
        daemon.kill()
    file, other = tmp_path / "world.backup", tmp_path / "other"
    assert daemon.json("backup", file)["files"] == 9
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    tool(other, "restore", file, umask=0)
    assert tree(other / "mods") == {
        name: (mods / name).read_bytes() for name in
        ("shop/mod.conf", "shop/main.js", "shop/alias.txt", "shop/data/large.bin",
         "shop/data/empty.txt", "linked/mod.conf", "linked/main.js")}
    for folder in ("levels", "game"):
        assert tree(other / folder) == tree(lab.user_dir / folder)
    assert not any(path.stat().st_mode & 0o007 for path in (other, *other.rglob("*")))
    assert stat.S_IMODE((other / "server.key").stat().st_mode) == 0o600
    assert "\nhistory_days = 0\n" in (other / "server.conf").read_text()
    restored = plain(lab, other)
    status = restored.json("status")
    assert (status["key"], status["motd"], status["max_players"]) == (key, MOTD, 7)
    assert restored.ctl("hash", *BOX) == expected
    assert "shop runs" in restored.log and "linked runs" in restored.log
    assert f"restore {file}" in restored.ctl("audit")
    lab.bot(restored, "stranger").wait_log("allow list")
    visit(lab, restored, "ann")


def test_a_settings_file_that_is_in_force_comes_back_with_its_comments(lab, tmp_path):
    text = "# Ask before changing this.\n" + (ROOT / "config/server.conf").read_text()
    text = text.replace("\nbind = *", "\nbind = 127.0.0.1").replace("= 26800", "= 0")
    write(lab.user_dir / "server.conf", text)
    plain(lab, lab.user_dir).ctl("backup", tmp_path / "backup")
    tool(tmp_path / "other", "restore", tmp_path / "backup")
    assert (tmp_path / "other/server.conf").read_text() == text


def test_changed_game_data_comes_back_in_the_user_directory(lab, tmp_path):
    shutil.copytree(ROOT / "config/game", tmp_path / "data/game")
    write(tmp_path / "data/game/base/extra.txt", "changed")
    lab.daemon("--data-dir", tmp_path / "data").ctl("backup", tmp_path / "backup")
    tool(tmp_path / "other", "restore", tmp_path / "backup")
    assert tree(tmp_path / "other/game") == {"base/extra.txt": b"changed"}


def test_other_settings_cannot_expose_a_restored_world_unasked(lab, tmp_path):
    write(lab.user_dir / "server.conf", PRIVATE)
    lab.daemon().ctl("backup", tmp_path / "backup")
    stock, other = tmp_path / "stock.conf", tmp_path / "other"
    shutil.copy(ROOT / "config/server.conf", stock)
    stock.chmod(0o644)
    tool(other, "restore", tmp_path / "backup")
    assert "server.allow_list = true" in refused_start(lab, other, "--config", stock)
    assert "storage.history_days = 0" in refused_start(lab, other, "--config", stock, "--set",
                                                       "server.allow_list=false")
    run("voxeld", "--user-dir", other, "--config", stock, "--check-config", status=2)

    tool(other, "restore", tmp_path / "backup", "--force", "--config", stock, umask=0o077)
    assert stat.S_IMODE(stock.stat().st_mode) == 0o644
    lab.bot(plain(lab, other, "--config", stock), "stranger").wait_log("allow list")


@pytest.mark.parametrize("installed", [False, True], ids=["empty", "fresh_install"])
def test_a_backup_without_settings_comes_back_closed_and_deletes_nothing(lab, installed):
    if installed:
        lab.user_dir.mkdir()
        shutil.copy(ROOT / "tests/samples/keys/1/server.key", lab.user_dir)
        plain(lab, lab.user_dir).stop()
    assert "holds no settings" in tool(lab.user_dir, "restore", FIRST_FORMAT, "--force")
    settings = (lab.user_dir / "server.conf").read_text()
    assert "\nhistory_days = 0\n" in settings and "\naudit_days = 0\n" in settings
    daemon = plain(lab, lab.user_dir, "--mods-dir", ROOT / "tests/samples/mods")
    lab.bot(daemon, "stranger").wait_log("allow list")
    assert "203.0.113.0/24" in daemon.ctl("bans")
    daemon.stop()

    write(lab.user_dir / "server.conf", "server.motd = decided\n")
    assert tool_json(lab.user_dir, "restore", FIRST_FORMAT, "--force")["settings"] is None
    assert (lab.user_dir / "server.conf").read_text() == "server.motd = decided\n"


def with_file(backup, name):
    """The backup with one more file, and with checksums that hold."""
    parts, at = [], 20
    while at < len(backup):
        kind, size = struct.unpack_from("<BI", backup, at)
        parts.append((kind, backup[at + 9:at + 9 + size]))
        at += 9 + size + 8
    parts.insert(-1, (5, zstandard.compress(bytes([len(name)]) + name + b"\0" + b"content")))
    made, chained = backup[:20], 0
    for kind, frame in parts:
        head = struct.pack("<BI", kind, len(frame))
        head += struct.pack("<I", checksum(head, 0) & 0xffffffff)
        chained = checksum(head + frame, chained)
        made += head + frame + struct.pack("<Q", chained)
    return made


def test_a_restore_writes_only_in_its_directory(lab, daemon, tmp_path):
    file, other = tmp_path / "backup", tmp_path / "deep/other"
    daemon.ctl("backup", file)
    good = file.read_bytes()
    for name in (b"../x", b"mods/../../../../x", b"mods//x", b"mods/./x", b"mods/", b"mods", b"",
                 b"server.key", b"world/data.mdb", b"modsx/y", b"mods/a\0b", b"mods" + b"/a" * 33):
        file.write_bytes(with_file(good, name))
        assert "out of place" in tool(other, "restore", file, status=1), name
        assert "out of place" in tool(other, "check", file, status=1)
        assert not tree(tmp_path / "deep")

    (tmp_path / "linked").mkdir()
    (other / "levels").symlink_to(tmp_path / "linked")
    (other / "server.conf").symlink_to(write(tmp_path / "linked/conf", "server.motd = mine\n"))
    file.write_bytes(with_file(good, b"levels/x.json"))
    tool(other, "restore", file)
    assert tree(tmp_path / "linked") == {"conf": b"server.motd = mine\n"}
    assert tree(other / "levels") == {"x.json": b"content"}


def test_a_full_disk_does_not_stop_a_backup_to_another(lab, faulty_library, tmp_path):
    disk = FaultyDisk(faulty_library, lab.user_dir)
    daemon = lab.daemon(env=disk.env)
    expected = build(daemon)
    disk.fail()
    daemon.ctl("setblock", 0, 5, 0, "base:lamp", status=1)
    assert daemon.json("backup", tmp_path / "running")["unsaved"]
    daemon.kill()
    tool(lab.user_dir, "backup", tmp_path / "stopped", env=disk.env)
    for name in ("running", "stopped"):
        tool(tmp_path / f"from-{name}", "restore", tmp_path / name)
        assert plain(lab, tmp_path / f"from-{name}").ctl("hash", *BOX) == expected


def moderate_around_a_backup(lab, file):
    """Returns the daemon, and the hash of the map in the backup."""
    daemon = lab.daemon()
    for name in ("ann", "bo"):
        visit(lab, daemon, name)
    expected = build(daemon)
    cy = lab.bot(daemon, "cy")
    cy.wait_event("ready")
    for line in ("invite", "role assign ann admin", "ban 203.0.113.9", "allow gone",
                 "role create guide builder", "set cy health.health 7"):
        daemon.ctl(*line.split())
    cy.finish()
    daemon.ctl("backup", file)
    visit(lab, daemon, "dee")
    new_key = lab.bot(daemon, "cy", identity="cy-again").wait_log("this one, ([0-9a-f]{64})")[1]
    invite, = daemon.json("invites")
    for line in ("role assign ann player", "role assign dee moderator", "role revoke guide edit",
                 "ban bo grief", "unban 203.0.113.9", "mute ann", "disallow gone", "allow dee",
                 f"uninvite {invite['id']}", f"rekey cy {new_key}", "setblock 0 5 0 base:lamp"):
        daemon.ctl(*line.split())
    return daemon, expected


QUESTIONS = ("bans", "mutes", "allowed", "invites", "role show guide", "role of ann", "role of dee")


def moderation(daemon):
    return [daemon.json(*line.split()) for line in QUESTIONS]


def expect_moderation(lab, daemon, before, audit):
    assert moderation(daemon) == before
    now = daemon.json("audit")
    assert [entry for entry in now if entry in audit] == audit
    lab.bot(daemon, "bo").wait_log("you are banned")
    lab.bot(daemon, "cy").wait_log("belongs to")
    lab.bot(daemon, "dee", identity="impostor").wait_log("belongs to")
    visit(lab, daemon, "newcomer")
    assert role(daemon, "newcomer") == "player"
    lab.bot(daemon, "cy", identity="cy-again").wait_event("ready")
    return daemon.json("inspect", "cy")["components"]["base:health"]["health"]


def test_a_forced_restore_keeps_the_newer_moderation_unless_told_otherwise(lab, tmp_path):
    file = tmp_path / "backup"
    daemon, expected = moderate_around_a_backup(lab, file)
    before, audit = moderation(daemon), daemon.json("audit")
    daemon.stop()
    add_mod(lab.user_dir / "mods", "later")
    write(lab.user_dir / "server.conf", "storage.history_days = 400\n")

    done = tool_json(lab.user_dir, "restore", file, "--force")
    assert (done["moderation"], done["review"]) == ("kept", None)
    assert os.path.exists(done["set_aside"] + "/mods/later/main.js")
    assert "\nhistory_days = 400\n" in (lab.user_dir / "server.conf").read_text()
    tool(lab.user_dir, "check")
    daemon = lab.daemon()
    assert daemon.ctl("hash", *BOX) == expected and "later runs" not in daemon.log
    assert f"restore {file}, made" in daemon.ctl("audit")
    assert expect_moderation(lab, daemon, before, audit) == 7
    daemon.stop()

    tool(lab.user_dir, "restore", file, "--force", "--discard-moderation")
    daemon = lab.daemon()
    assert role(daemon, "ann") == "admin" and "--discard-moderation" in daemon.ctl("audit")
    visit(lab, daemon, "bo")


def test_a_fresh_world_with_the_same_key_does_not_wipe_the_backups_bans(lab, daemon, tmp_path):
    visit(lab, daemon, "ann")
    daemon.ctl("role", "assign", "ann", "admin")
    daemon.ctl("ban", "203.0.113.1")
    daemon.ctl("backup", tmp_path / "backup")
    daemon.stop()
    shutil.rmtree(lab.user_dir / "world")
    daemon = lab.daemon()
    visit(lab, daemon, "bo")
    daemon.ctl("ban", "bo")
    daemon.stop()
    done = tool_json(lab.user_dir, "restore", tmp_path / "backup", "--force")
    assert done["moderation"] == "merged"
    daemon = lab.daemon()
    assert role(daemon, "ann") == "admin" and "203.0.113.1" in daemon.ctl("bans")
    lab.bot(daemon, "bo").wait_log("you are banned")


@pytest.mark.parametrize("lost", ["headers", "all"])
def test_a_restore_over_a_ruined_world_keeps_what_it_can_and_says_so(lab, daemon, tmp_path, lost):
    daemon.ctl("ban", "203.0.113.1")
    daemon.ctl("backup", tmp_path / "backup")
    daemon.ctl("ban", "203.0.113.2")
    daemon.stop()
    content = database(lab.user_dir).read_bytes()
    database(lab.user_dir).write_bytes(bytes(8192) + content[8192:] if lost == "headers" else b"")
    assert tool_json(lab.user_dir, "restore", tmp_path / "backup", "--force")["review"]
    daemon = lab.daemon()
    assert "review.txt" in daemon.log and "203.0.113.1" in daemon.ctl("bans")
    assert ("203.0.113.2" in daemon.ctl("bans")) == (lost == "headers")


def test_a_new_map_keeps_the_accounts(lab, tmp_path):
    daemon, _ = moderate_around_a_backup(lab, tmp_path / "backup")
    daemon.ctl("area", "create", "plot", 50, 0, 50, 60, 9, 60)
    before, audit, key = moderation(daemon), daemon.json("audit"), daemon.json("status")["key"]
    assert "stop the server first" in tool(lab.user_dir, "new-map", status=1)
    daemon.stop()
    old = database(lab.user_dir).read_bytes()
    assert "nowhere" in tool(lab.user_dir, "new-map", "--terrain", "nowhere:x", status=None)
    assert database(lab.user_dir).read_bytes() == old

    done = tool_json(lab.user_dir, "new-map", "--terrain", "base:planetoids", "--seed", 5)
    assert open(done["set_aside"] + "/data.mdb", "rb").read() == old
    info = tool_json(lab.user_dir, "info")
    assert (info["terrain"], info["seed"]) == ("base:planetoids", "5")
    assert not any(info["tables"][table] for table in ("chunks", "journal", "areas", "regions"))
    tool(lab.user_dir, "check")
    daemon = lab.daemon(seed=None)
    assert daemon.json("status")["key"] == key and "new-map" in daemon.ctl("audit")
    assert expect_moderation(lab, daemon, before, audit) != 7


def test_a_new_map_remembers_what_a_broken_mod_guards(lab):
    write(lab.user_dir / "mods/gate/mod.conf", "version = 1\n")
    script = write(lab.user_dir / "mods/gate/main.js",
                   'import { on } from "voxeld"; on("login", () => {});')
    daemon = lab.daemon()
    visit(lab, daemon, "ann")
    daemon.stop()
    tool(lab.user_dir, "new-map")
    script.write_text("syntax error(")
    lab.bot(lab.daemon(), "ann").finish(status=1)


def test_a_backup_without_the_server_refuses_to_guess_its_settings(lab, tmp_path):
    config = write(tmp_path / "game.conf", PRIVATE)
    lab.daemon("--config", config).stop()
    config.write_text("")
    assert str(config) in tool(lab.user_dir, "backup", tmp_path / "backup", status=1)
    config.unlink()
    assert "--config" in tool(lab.user_dir, "backup", tmp_path / "backup", status=1)
    assert not list(tmp_path.glob("backup*"))
    tool(lab.user_dir, "backup", tmp_path / "backup", "--config", write(tmp_path / "new", PRIVATE))


@pytest.mark.parametrize("content", [None, b"", b"voxeld-key 1\npublic 00\n", b"\xff\x00\xfe"],
                         ids=["missing", "empty", "cut", "binary"])
def test_a_lost_key_stops_the_start_until_the_operator_decides(lab, daemon, tmp_path, content):
    key, path = daemon.json("status")["key"], lab.user_dir / "server.key"
    daemon.ctl("backup", tmp_path / "backup")
    daemon.stop()
    assert "--force" in tool(lab.user_dir, "new-key", status=1)
    for words in (["restore-key", tmp_path / "backup"], ["new-key"]):
        path.unlink()
        if content is not None:
            path.write_bytes(content)
        log = refused_start(lab, lab.user_dir, status=2 if content is None else 1)
        assert str(path) in log and "restore-key" in log and "new-key" in log
        assert (path.read_bytes() if path.exists() else None) == content
        assert "server.key" in tool(lab.user_dir, "backup", tmp_path / "keyless", status=1)
        chosen = tool_json(lab.user_dir, *words)["key"]
        assert (chosen == key) == (words[0] == "restore-key")
        daemon = lab.daemon()
        assert daemon.json("status")["key"] == chosen
        daemon.stop()


def test_the_age_of_the_last_backup_outlasts_a_restart_and_counts_offline_ones(lab, tmp_path):
    def ages():
        daemon = lab.daemon("--set", "metrics.enabled=true", "--set", "metrics.port=0")
        found = (daemon.json("status")["backup_age_seconds"],
                 samples(port_of(daemon))["voxeld_backup_age_seconds"])
        return daemon, found

    daemon, found = ages()
    assert found == (None, math.inf)
    daemon.ctl("backup", tmp_path / "backup")
    assert daemon.json("status")["backup_age_seconds"] < 600
    daemon.stop()
    date = lab.user_dir / "last-backup"
    date.write_text(f"{int(date.read_text()) - 86_400_000:018}\n")
    daemon, found = ages()
    assert all(86400 <= age < 87000 for age in found)
    daemon.stop()
    assert json.loads(daemon.ctl("--json", "backup", tmp_path / "backup"))["damaged"] == 0
    daemon, found = ages()
    assert all(age < 600 for age in found)
    date.write_text(f"{int(date.read_text()) - 86_400_000:018}\n")
    daemon.wait_for(lambda: daemon.json("status")["backup_age_seconds"] >= 86400, "the new date")


def test_a_world_whose_settings_are_gone_never_gets_the_defaults(lab, tmp_path):
    settings = write(lab.user_dir / "server.conf", PRIVATE)
    lab.daemon().stop()
    settings.unlink()
    assert f"{settings} is missing" in refused_start(lab, lab.user_dir)
    run("voxeld", "--user-dir", lab.user_dir, "--check-config", status=2)
    assert not settings.exists()

    settings.symlink_to(tmp_path / "unmounted/server.conf")
    assert "symbolic link" in refused_start(lab, lab.user_dir)
    elsewhere = write(settings.readlink(), PRIVATE)
    lab.daemon().stop()
    settings.unlink()
    lab.daemon("--config", elsewhere).stop()
    assert f"were in {elsewhere}" in refused_start(lab, lab.user_dir)

    (lab.user_dir / "last-start").unlink()  # as in a world that was copied here
    lab.bot(lab.daemon(), "stranger").wait_log("allow list")
    assert "history_days = 0" in settings.read_text()


def test_check_config_names_the_file_that_the_server_uses(lab, tmp_path):
    def check(status=0):
        result = run("voxeld", "--user-dir", lab.user_dir, "--check-config", status=status)
        return result.stdout + result.stderr

    assert "in order" not in check() and str(lab.user_dir / "server.conf") in check()
    config = write(tmp_path / "etc/game.conf", PRIVATE)
    lab.daemon("--config", config).stop()
    assert f"The settings in {config} " in check()
    config.write_text("nonsense")
    assert f"{config}:1" in check(2)
    config.unlink()
    assert str(config) in check(2)
