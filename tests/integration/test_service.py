"""The installed files, and all that the daemon and systemd tell each other."""

import os
import shlex
import signal
import socket
import subprocess

import pytest

from harness import BIN, PATIENCE, ROOT, Daemon, Process, run
from test_damage import ORIGIN_CHUNK, damage_record
from worlds import build


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=PATIENCE,
                          **options).stdout


def install(prefix):
    output_of("cmake", "--install", BIN.parent, "--component", "server", "--prefix", prefix)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    made = tmp_path_factory.mktemp("prefix")
    install(made)
    return made


@pytest.fixture
def manager(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as made:
        made.bind(f"\0voxeld-test-{os.getpid()}-{tmp_path.name}")
        made.settimeout(PATIENCE)
        yield made


def environment(manager, **more):
    return {**os.environ, "NOTIFY_SOCKET": "@" + manager.getsockname()[1:].decode(), **more}


def await_notice(manager, words):
    while words not in (notice := manager.recv(4096).decode()):
        pass
    return notice


def test_the_daemon_reports_each_state_and_feeds_the_watchdog(lab, manager):
    daemon = lab.daemon(env=environment(manager, WATCHDOG_USEC="400000"))
    assert f"0 of 1000 players on {daemon.address}" in await_notice(manager, "READY=1")
    for _ in range(3):
        await_notice(manager, "WATCHDOG=1")
    lab.bot(daemon, "ada")
    await_notice(manager, "STATUS=1 of 1000")
    for text in ("", "nonsense"):
        (lab.user_dir / "server.conf").write_text(text)
        daemon.signal(signal.SIGHUP)
        await_notice(manager, "RELOADING=1")
        await_notice(manager, "READY=1")
    daemon.stop()
    await_notice(manager, "STOPPING=1")


def test_a_bad_config_is_the_last_status(lab, manager):
    run("voxeld", "--user-dir", lab.user_dir, "--port", "x", status=2, env=environment(manager))
    await_notice(manager, "STATUS=--port: server.port")


def test_lines_for_the_journal_carry_priorities(lab):
    log = lab.folder / "daemon-0.log"
    log.touch()
    stream = f"{log.stat().st_dev}:{log.stat().st_ino}"
    daemon = lab.daemon(env={**os.environ, "JOURNAL_STREAM": stream})
    (lab.user_dir / "server.conf").write_text("nonsense")
    daemon.ctl("reload", status=1)
    assert "\n<6>listening on" in daemon.log and "\n<3>the settings are left" in daemon.log
    daemon.stop()
    (lab.user_dir / "server.conf").write_text("[server]\n")
    assert "<6>" not in lab.daemon(env={**os.environ, "JOURNAL_STREAM": stream}).log


def start_with_socket(lab, passed, **options):
    """As systemd does it: descriptor 3, and the process's own id in LISTEN_PID."""
    script = lab.folder / "activate"
    script.write_text(f'#!/bin/bash\nexport LISTEN_PID=$$ LISTEN_FDS=1\n'
                      f'exec {shlex.quote(str(BIN / "voxeld"))} "$@" 3<&{passed.fileno()}\n')
    script.chmod(0o755)
    return lab.start(Daemon, lab.user_dir, executable=script, pass_fds=[passed.fileno()], **options)


def test_a_passed_socket_is_served(lab):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as passed:
        passed.bind(("127.0.0.1", 0))
        daemon = start_with_socket(lab, passed).ready()
        assert daemon.port == passed.getsockname()[1]
    lab.bot(daemon, "ada").finish()


def test_a_restart_is_a_reload_that_keeps_the_passed_socket(lab, manager):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as passed:
        passed.bind(("127.0.0.1", 0))
        daemon = start_with_socket(lab, passed, env=environment(manager, WATCHDOG_USEC="30000000"))
        daemon.ready()
    await_notice(manager, "READY=1")
    daemon.ctl("restart")
    notices = [""]
    while "READY=1" not in notices[-1]:
        notices.append(manager.recv(4096).decode())
    told = "\n".join(notices)
    assert "RELOADING=1" in told and "STOPPING=1" not in told and daemon.address in notices[-1]
    assert told.index("WATCHDOG_USEC=420000000") < told.index("WATCHDOG_USEC=30000000")
    lab.bot(daemon, "ada").finish()


def test_a_socket_of_the_wrong_kind_is_a_config_error(lab):
    with socket.create_server(("127.0.0.1", 0)) as passed:
        daemon = start_with_socket(lab, passed)
        daemon.wait(2)
    assert "ListenDatagram=PORT" in daemon.log


def test_the_units_are_valid_and_their_sandboxes_tight(prefix):
    units = prefix / "lib/systemd/system"
    names = [str(unit).replace("@.", "@second.") for unit in units.iterdir()]
    output_of("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", *names)
    sandboxes = set()
    for name in ("voxeld.service", "voxeld@.service"):
        text = (units / name).read_text()
        assert f"ExecStart={prefix}/bin/voxeld --config {prefix}/etc/voxeld/" in text
        sandboxes.add(text.split("# The sandbox.")[1])
    assert len(sandboxes) == 1
    output_of("systemd-analyze", "security", "--offline=true", "--threshold=20",
              units / "voxeld.service")


def test_the_web_console_has_a_user_and_a_sandbox_of_its_own(prefix):
    units = prefix / "lib/systemd/system"
    sandboxes = set()
    for name, folder in (("voxel-web.service", ""), ("voxel-web@.service", "/instances/%i")):
        text = (units / name).read_text()
        assert f"ExecStart={prefix}/bin/voxel-web --user-dir /var/lib/voxeld{folder} " in text
        assert f"\nBindReadOnlyPaths=/var/lib/voxeld{folder}/web\n" in text
        assert "\nUser=voxel-web\n" in text and "\nTemporaryFileSystem=/var:ro\n" in text
        sandboxes.add(text.split("# The sandbox.")[1])
    assert len(sandboxes) == 1
    assert "\nu voxel-web " in (prefix / "lib/sysusers.d/voxeld.conf").read_text()
    output_of("systemd-analyze", "security", "--offline=true", "--threshold=20",
              units / "voxel-web.service")


def test_the_installed_console_serves_its_own_pages(lab, daemon, prefix):
    (prefix / "share/voxeld/web/login/own.css").write_text("p {}")
    web = lab.web(daemon, executable=prefix / "bin/voxel-web")
    assert web.request("GET", "/login/own.css").body == b"p {}"
    assert web.request("GET", "/", web.token("moderator")).status == 200
    assert "proxy" in (prefix / "share/man/man8/voxel-web.8").read_text()
    output_of("promtool", "check", "rules", prefix / "share/voxeld/prometheus/alerts.yml")


def test_an_install_uses_its_own_data_and_keeps_an_edited_config(lab, prefix):
    config = prefix / "etc/voxeld/server.conf"
    blocks = prefix / "share/voxeld/game/base/voxels.json"
    assert config.read_text() == (ROOT / "config/server.conf").read_text()
    config.write_text("server.motd = mine\n")
    blocks.write_text("{")
    assert str(blocks) in run(prefix / "bin/voxeld", "--check-config", status=2, cwd="/").stderr
    install(prefix)
    daemon = lab.start(Process, prefix / "bin/voxeld", "--config", config, "--port", 0, "--bind",
                       "127.0.0.1", cwd="/")
    daemon.wait_log("listening on")
    assert "motd mine" in run(prefix / "bin/voxelctl", "status").stdout
    assert "rollback PLAYER SPAN" in (prefix / "share/man/man1/voxelctl.1").read_text()


def test_the_installed_example_server_has_all_its_mods(lab, prefix):
    examples = (prefix / "share/voxeld/examples").resolve()
    assert all(mod.resolve().is_relative_to(examples) for mod in (examples / "example").iterdir())
    daemon = lab.start(Process, prefix / "bin/voxeld", "--user-dir", lab.user_dir, "--mods-dir",
                       examples / "example", "--port", 0, "--bind", "127.0.0.1", "--set",
                       "scripts.budget_ms=250", cwd="/")
    daemon.wait_log("the lobby is open")


def test_the_backup_job_keeps_the_newest_and_deletes_nothing_when_it_fails(lab, daemon, prefix):
    folder = lab.folder / "backups"
    folder.mkdir()
    old = [f"world-200{year}0101T000000Z.backup" for year in range(3)] + ["by-hand.backup"]
    for name in old:
        (folder / name).touch()
    job = prefix / "libexec/voxeld-backup"
    run(job, lab.user_dir, folder, 0, status=2)
    run(job, lab.folder / "nowhere", folder, 2, status=1)
    assert len(list(folder.iterdir())) == 4
    run(job, lab.user_dir, folder, 2)
    by_hand, kept, new = sorted(folder.iterdir())
    assert (by_hand.name, kept.name) == (old[3], old[2])
    run("voxel-world", "--user-dir", lab.folder / "elsewhere", "restore", new)


def test_the_backup_job_runs_while_stopped_and_never_trades_a_clean_backup_for_damage(
        lab, daemon, prefix):
    build(daemon)
    daemon.stop()
    folder, job = lab.folder / "backups", prefix / "libexec/voxeld-backup"
    run(job, lab.user_dir, folder, 1)
    clean, = folder.iterdir()
    content, date = clean.read_bytes(), (lab.user_dir / "last-backup").read_text()
    assert clean.stat().st_mode & 0o777 == 0o600
    damage_record(lab.user_dir, ORIGIN_CHUNK)
    assert "failed its check" in run(job, lab.user_dir, folder, 1, status=1).stderr
    daemon = lab.daemon()
    run(job, lab.user_dir, folder, 1, status=1)
    damaged, kept = sorted(folder.iterdir())
    assert damaged.name.startswith("damaged-") and (kept, kept.read_bytes()) == (clean, content)
    assert "a backup met damage" in daemon.log and daemon.json("status")["storage"] == "damaged"
    assert (lab.user_dir / "last-backup").read_text() == date
    for unit in (prefix / "lib/systemd/system").glob("voxeld-backup*.service"):
        assert "Condition" not in unit.read_text()


def test_check_config_reads_the_services_file(prefix):
    config = prefix / "etc/voxeld/server.conf"
    text = config.read_text()
    assert f"The settings in {config} " in run(prefix / "bin/voxeld", "--check-config").stdout
    config.write_text("nonsense")
    try:
        for words in ("", "--user-dir /var/lib/voxeld"):
            said = run(prefix / "bin/voxeld", "--check-config", *words.split(), status=2)
            assert f"{config}:1" in said.stderr
    finally:
        config.write_text(text)


def test_the_install_allows_the_socket_buffers_that_the_most_players_need(prefix):
    lines = (prefix / "lib/sysctl.d/30-voxeld.conf").read_text().splitlines()
    caps = dict(line.split(" = ") for line in lines if line[0] != "#")
    assert all(int(caps[f"net.core.{way}mem_max"]) >= 4095 * 4096 for way in "rw")


@pytest.mark.parametrize("line, offered", [
    ("voxelctl rol", "role rollback rollback-all rollback-box"),
    ("voxelctl --user-dir ban --json area t", "trust"),
    ("voxelctl help game p", "pause"),
    ("voxelctl serv", "server"),
    ("voxelctl server area t", "trust"),
    ("voxelctl ban ", ""),
    ("voxel-world re", "repair replay restore restore-key"),
    ("voxeld --check", "--check-config"),
    ("voxeld --config ", ""),
    ("voxel-web --p", "--port --proxy"),
])
def test_completion(prefix, line, offered):
    script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_voxeld "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"')
    program, *words = line.split(" ")
    completion = prefix / "share/bash-completion/completions" / program
    assert output_of("bash", "-c", script, completion, BIN / program, *words).strip() == offered
