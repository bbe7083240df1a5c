"""The client library, installed, and used as docs/clients/bots.md shows."""

import os
import re
import subprocess

import pytest

from harness import BIN, PATIENCE, ROOT, Process
from networks import needs_ipv6

BUILD = BIN.parent
SECTION = (ROOT / "docs/clients/bots.md").read_text().split("## A bot in C\n")[1].split("\n## ")[0]
_, SOURCE, BUILD_COMMANDS = re.findall(r"```\w+\n(.*?)```", SECTION, re.S)


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=PATIENCE,
                          **options).stdout


def build_setting(name):
    return re.findall(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)[0]


@pytest.fixture
def prefix(tmp_path):
    """~/.local in a home of the test's own, installed elsewhere and moved there."""
    output_of("cmake", "--install", BUILD, "--component", "client", "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / ".local")


def test_the_library_exports_just_what_its_header_declares(prefix):
    library = prefix / "lib/libvoxeld-client.so"
    symbols = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
    header = "".join(path.read_text() for path in (prefix / "include/voxeld").glob("*.h"))
    exported = {name for name in symbols.split() if not name.startswith("_")}
    for_enet = {"enet_socket_send", "enet_socket_receive", "enet_time_get"}
    assert exported == set(re.findall(r"\b(vx_client_\w+)\(", header)) | for_enet
    linking = output_of("readelf", "--dynamic", library)
    assert re.search(r"SONAME.*\[libvoxeld-client\.so\.\d", linking)
    assert "SDL" not in linking


def build_greeter(prefix, *flags):
    home = prefix.parent
    (home / "greeter.c").write_text(SOURCE)
    # A library with sanitizers needs a program with the same ones.
    sanitizers = build_setting("VX_SANITIZE")
    compiler = f"{build_setting('CMAKE_C_COMPILER')} -Wall -Werror"
    compiler += f" -fsanitize={sanitizers}" if sanitizers else ""
    compiler = " ".join([compiler, *flags])
    output_of("bash", "-ec", f'cc() {{ command {compiler} "$@"; }}\n{BUILD_COMMANDS}', cwd=home,
              env={**os.environ, "HOME": str(home)})
    return home


def test_the_manuals_bot_builds_against_the_installed_library_and_plays(lab, prefix):
    assert len(SOURCE.splitlines()) <= 30
    greet(lab, build_greeter(prefix), lab.daemon(), "ada", "bob")


@needs_ipv6
def test_it_plays_over_ipv6(lab, prefix):
    greet(lab, build_greeter(prefix), lab.daemon(bind="::1", host="[::1]"), "ada")


def test_a_program_that_links_enet_first_still_plays_over_ipv4(lab, prefix):
    home = build_greeter(prefix, "-Wl,--no-as-needed", "-lenet")
    greet(lab, home, lab.daemon(), "ada")
    refused = lab.start(Process, home / "greeter", "[::1]:9", cwd=home)
    refused.wait(1)
    assert "before libenet" in refused.log + refused.output


def greet(lab, home, daemon, *visitors):
    for visitor in visitors:
        greeter = lab.start(Process, home / "greeter", daemon.address, cwd=home)
        bot = lab.bot(daemon, visitor)
        bot.wait_event("chat", sender="greeter", text="Welcome!")
        bot.send("say bye")
        greeter.wait()
        bot.finish()
