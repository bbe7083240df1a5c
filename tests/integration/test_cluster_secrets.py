"""The database's password, and TLS."""

import os
import re
import socket
import struct
import subprocess
from pathlib import Path

import pytest
import zstandard

from cluster import Cluster, Postgres, wait_state
from harness import run
from recordings import replay
from worlds import tool

SECRET = "hunter2xyz"


@pytest.fixture(scope="module")
def guarded():
    """It also listens on 127.0.0.1, where it wants a password and is certified as db.test."""
    made = Postgres()
    try:
        made.sql("postgres", f"ALTER ROLE voxeld PASSWORD 'a {SECRET}'")
        made.stop()
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                        "/CN=db.test", "-keyout", "server.key", "-out", "server.crt"],
                       cwd=made.data, check=True, capture_output=True, **made.owner)
        (made.data / "pg_hba.conf").write_text("local all all trust\n"
                                               "host all all 127.0.0.1/32 scram-sha-256\n")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            made.port = probe.getsockname()[1]
        made.options = ["-c", "listen_addresses=127.0.0.1", "-c", "ssl=on"]
        made.start()
        yield made
    finally:
        made.close()


@pytest.fixture
def cluster(guarded, lab):
    made = Cluster(guarded, lab)
    made.connection = f"host=127.0.0.1 port={guarded.port} dbname={made.name} user=voxeld"
    return made


def unpacked(path):
    """All that a backup or a recording holds."""
    data, content = path.read_bytes(), b""
    for match in re.finditer(re.escape(zstandard.FRAME_HEADER), data):
        size = struct.unpack_from("<I", data, match.start() - 8)[0]
        content += zstandard.ZstdDecompressor().decompressobj().decompress(
            data[match.start():match.start() + size])
    assert b"dbname=" in content or b"postgresql://" in content
    return content


def check_silent(lab, daemon, *files):
    assert SECRET not in Path(f"/proc/{daemon.process.pid}/cmdline").read_text()
    assert SECRET not in daemon.ctl("status") + daemon.ctl("reload") + daemon.ctl("audit")
    daemon.ctl("backup", lab.folder / "live")
    daemon.stop()
    tool(daemon.user_dir, "backup", lab.folder / "stopped")
    assert SECRET not in daemon.log
    for path in (lab.folder / "live", lab.folder / "stopped", *files):
        assert SECRET.encode() not in unpacked(path), path
    for path in daemon.user_dir.rglob("*"):
        if path.is_file() and path.name not in ("server.conf", "password"):
            assert SECRET.encode() not in path.read_bytes(), path


@pytest.mark.parametrize("form", ["{connection} password='a " + SECRET + "'",
                                  "postgresql://voxeld:a%20" + SECRET + "@127.0.0.1:{port}/{name}"])
def test_a_password_on_the_command_line_goes_nowhere(lab, cluster, form):
    cluster.connection = form.format(connection=cluster.connection, name=cluster.name,
                                     port=cluster.postgres.port)
    game = cluster.member("game", "--record", lab.folder / "recording")
    check_silent(lab, game, lab.folder / "recording")


def test_a_password_in_the_settings_goes_nowhere_and_a_restore_asks_for_it(lab, cluster):
    lab.user_dir.mkdir()
    settings = lab.user_dir / "server.conf"
    settings.write_text(f"[cluster]\n# was: password={SECRET}\nname = game\n"
                        f"database = {cluster.connection} password = a\\ {SECRET}\n")
    assert SECRET not in run("voxeld", "--user-dir", lab.user_dir, "--check-config").stdout
    game = lab.daemon("--record", lab.folder / "recording")
    wait_state(game, "up")
    assert game.json("reload")["needs_restart"] == []
    check_silent(lab, game, lab.folder / "recording")
    replay(lab.folder / "recording")

    assert "no password" not in tool(lab.user_dir, "restore", lab.folder / "live", "--force")
    game = lab.daemon()
    wait_state(game, "up")
    game.stop()
    other = lab.folder / "other"
    assert "a backup holds no password" in tool(other, "restore", lab.folder / "live")
    status = wait_state(lab.daemon(user_dir=other), "away")
    assert "in place of its password" in status["cluster_error"]


def test_a_password_file_is_private_and_read_at_each_attempt(lab, cluster):
    game = cluster.member("game", "--set", "cluster.password_file=password", wait=False)
    game.wait_log("cluster.password_file: .*password")
    file = game.user_dir / "password"
    file.write_text(f"wrong {SECRET}\n")
    os.chmod(file, 0o644)
    game.wait_log("every user can read")
    os.chmod(file, 0o600)
    game.wait_log("password authentication failed")
    file.write_text(f"a {SECRET}\n")
    wait_state(game, "up")
    check_silent(lab, game)
    assert "put the database's in" in tool(lab.folder / "other", "restore", lab.folder / "live")


@pytest.mark.parametrize("words", [
    [f"cluster.database=password=a {SECRET}"], ["cluster.database=a=b", f"password={SECRET}"],
    [f"cluster.database=postgresql://a:b@{SECRET}@127.0.0.1/c"],
    [f"cluster.database=postgresql://127.0.0.1:{SECRET}/b@127.0.0.1/c"],
    [f"postgresql://a:{SECRET}@127.0.0.1/c"]])
def test_a_mistyped_string_is_not_quoted(lab, words):
    assert SECRET not in run("voxeld", "--user-dir", lab.user_dir, "--check-config", "--set",
                             "cluster.name=a", "--set", *words, status=2).stderr


def test_a_remote_database_needs_verified_tls_unless_the_operator_says_otherwise(cluster):
    common = f"{cluster.connection} password='a {SECRET}' hostaddr=127.0.0.1"
    authority = f"sslrootcert={cluster.postgres.data}/server.crt"
    for name, options, problem in [("a", "host=db.test", "needs verified TLS"),
                                   ("b", f"host=other.test {authority}", "does not match"),
                                   ("c", f"host=db.test {authority}", None),
                                   ("d", "host=db.test sslmode=disable", None)]:
        cluster.connection = f"{common} {options}"
        daemon = cluster.member(name, wait=not problem)
        assert not problem or problem in wait_state(daemon, "away")["cluster_error"]
    assert cluster.sql("SELECT application_name, ssl FROM pg_stat_ssl JOIN pg_stat_activity USING "
                       "(pid) WHERE usename = 'voxeld' ORDER BY 1") == "voxeld c|t\nvoxeld d|f"


def test_a_server_stops_cleanly_in_the_middle_of_connecting(cluster):
    cluster.connection += f" password='a {SECRET}'"
    for _ in range(5):
        cluster.member("game", wait=False).stop()
    cluster.postgres.pause()
    try:
        cluster.member("game", wait=False).stop()
    finally:
        cluster.postgres.resume()
