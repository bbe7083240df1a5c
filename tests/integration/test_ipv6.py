"""IPv6 beside IPv4. What listens on every address does so in a network of its own."""

import contextlib
import http.client
import re
import socket
import struct
import subprocess
from types import SimpleNamespace

from harness import PATIENCE, run, wait_until
from networks import in_own_network, ip, needs_ipv6
from recordings import replay
from test_query import INFO, UNPROVEN
from test_service import start_with_socket

CONNECT = struct.Struct(">HH BBH HBB 8I II")


def at(daemon, host):
    return SimpleNamespace(address=f"{host}:{daemon.port}")


def join(lab, daemon, host, name):
    """Returns the bot, and the address that the server has for it, without the port."""
    bot = lab.bot(at(daemon, host), name)
    player = bot.wait_for(lambda: daemon.players().get(name), "the join")
    return bot, player["address"].rpartition(":")[0]


def refusal(lab, daemon, host):
    bot = lab.bot(at(daemon, host), "stranger")
    bot.finish(1)
    return bot.log


def own(*hosts):
    """A local client that calls one of these has it as its source too."""
    for host in hosts:
        ip(f"address add {host}/128 dev lo nodad")


def udp(source):
    made = socket.socket(socket.AF_INET6 if ":" in source else socket.AF_INET, socket.SOCK_DGRAM)
    made.settimeout(PATIENCE)
    made.bind((source, 0))
    return made


def lone_connect(number):
    return CONNECT.pack(0x8fff, 1, 0x82, 0xff, 1, 0, 3, 3,
                        1400, 65536, 3, 0, 0, 5000, 2, 2, number, 1)


def metric(daemon, name):
    host, port = re.findall(r"metrics at http://\[(.*)\]:(\d+)/metrics", daemon.log)[-1]
    with contextlib.closing(http.client.HTTPConnection(host, int(port), timeout=PATIENCE)) as web:
        web.request("GET", "/metrics")
        page = web.getresponse().read().decode()
    return float(re.findall(rf"^voxeld_\S*{name}\S* (\S+)$", page, re.M)[0])


METRICS = ["--set", "metrics.enabled=true", "--set", "metrics.bind=::1", "--set", "metrics.port=0"]


@needs_ipv6
def test_clients_play_over_ipv6_and_the_run_replays(lab):
    recording = lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording, *METRICS, bind="::1", host="[::1]")
    assert daemon.json("status")["address"] == daemon.address
    assert f"voxel-bot --server {daemon.address} " in daemon.log
    bot, address = join(lab, daemon, "[::1]", "ada")
    assert address == "[::1]" and metric(daemon, "players") == 1
    assert f"\n{daemon.address} " in (lab.folder / "bot-ada/known_servers").read_text()
    for _ in range(2):
        lab.bot(daemon, "bob", "--cache").finish()
    assert list((lab.folder / "bot-bob/cache/worlds").iterdir())
    run("voxel-view", "--server", daemon.address, "--user-dir", lab.folder / "view",
        "--screenshot", lab.folder / "shot.png", "--size", "64x64")
    daemon.ctl("mute", "::/16")
    bot.wait_for(lambda: "You are muted" in bot.output, "the notice")
    assert daemon.json("ban", "::1")["disconnected"] == ["ada"]
    bot.wait(1)
    assert "banned" in refusal(lab, daemon, "[::1]")
    daemon.stop()
    replay(recording)


@needs_ipv6
def test_a_passed_ipv6_socket_is_served(lab):
    with udp("::1") as passed:
        daemon = start_with_socket(lab, passed, host="[::1]")
        assert daemon.ready().port == passed.getsockname()[1]
    lab.bot(daemon, "ada").finish()


@in_own_network
def test_wildcards_serve_their_families_from_the_address_that_was_asked(lab):
    own("2001:db8::1")
    for bind, host in ((None, "0.0.0.0"), ("::", "[::]"), ("0.0.0.0", "0.0.0.0")):
        daemon = lab.daemon("--set", "query.enabled=true", bind=bind, host=host)
        assert daemon.json("status")["address"] == daemon.address
        assert daemon.log.count("listening on") == 1
        assert join(lab, daemon, "127.0.0.9", "ada")[1] == "127.0.0.1"
        calls = [("127.0.0.1", "127.0.0.9")]
        if bind != "0.0.0.0":
            assert join(lab, daemon, "[::1]", "bob")[1] == "[::1]"
            calls.append(("::1", "2001:db8::1"))
        for source, asked in calls:
            with udp(source) as asker:
                asker.connect((asked, daemon.port))  # so it hears no other sender
                asker.send(INFO)
                asker.send(INFO + asker.recv(2000)[5:])
                assert asker.recv(2000)[4:5] == b"I"
        with udp("127.0.0.1") as asker:
            asker.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            asker.sendto(UNPROVEN, ("127.255.255.255", daemon.port))
            assert asker.recv(2000)[4:5] == b"A"
        daemon.stop()


@in_own_network
def test_a_passed_socket_for_both_families_is_known_by_its_ipv4_address(lab):
    with udp("::") as passed:
        daemon = start_with_socket(lab, passed, bind=None, host="0.0.0.0").ready()
    assert f"IPv6 is served too, on [::]:{daemon.port}" in daemon.log
    for host, name in (("[::1]", "ada"), ("127.0.0.1", "bob")):
        assert join(lab, daemon, host, name)[1] == host


@in_own_network
def test_a_name_reaches_a_server_in_either_family(lab):
    hosts = lab.folder / "hosts"
    hosts.write_text("127.0.0.1 both.test four.test\n::1 both.test six.test\n")
    subprocess.run(["mount", "--bind", hosts, "/etc/hosts"], check=True)
    for bind, host, name in (("::1", "[::1]", "six.test"), ("127.0.0.1", "127.0.0.1", "four.test")):
        daemon = lab.daemon(bind=bind, host=host)
        assert join(lab, daemon, name, "ada")[1] == host
        assert join(lab, daemon, "both.test", "bob")[1] == host
        daemon.stop()


@in_own_network
def test_lists_take_ipv6_ranges_and_match_ipv4_as_ipv4(lab):
    own("2001:db8:0:1::1", "2001:db8:0:1::2", "2001:db8:0:2::1")
    daemon = lab.daemon(bind="::", host="[::]")
    for host, name in (("[2001:db8:0:1::1]", "ada"), ("[2001:db8:0:1::2]", "bob"),
                       ("[2001:db8:0:2::1]", "cy"), ("127.0.0.1", "dee")):
        assert join(lab, daemon, host, name)[1] == host
    assert daemon.json("kick", "2001:db8:0:1::2/128")["disconnected"] == ["bob"]
    banned = daemon.json("ban", "2001:DB8:0:1::7")
    assert (banned["target"], banned["disconnected"]) == ("2001:db8:0:1::/64", ["ada"])
    assert "banned" in refusal(lab, daemon, "[2001:db8:0:1::2]")
    assert daemon.json("ban", "::/0")["disconnected"] == ["cy"]
    join(lab, daemon, "127.0.0.1", "eve")
    assert daemon.json("ban", "::ffff:127.0.0.0/104")["target"] == "127.0.0.0/8"
    assert "banned" in refusal(lab, daemon, "127.0.0.1")
    daemon.ctl("unban", "::/0")
    daemon.ctl("ban", "0.0.0.0/0")  # which also stands in for bans that were lost
    assert "banned" in refusal(lab, daemon, "[2001:db8:0:2::1]")
    for target in ("0.0.0.0/0", "2001:db8:0:1::9"):
        daemon.ctl("unban", target)
    daemon.ctl("allow", "2001:db8:0:1::9")
    daemon.stop()
    daemon = lab.daemon("--set", "server.allow_list=true", bind="::", host="[::]")
    join(lab, daemon, "[2001:db8:0:1::1]", "fay")
    assert "allow" in refusal(lab, daemon, "[2001:db8:0:2::1]")


@in_own_network
def test_limits_on_one_address_count_a_64(lab):
    own("2001:db8:0:1::1", "2001:db8:0:1::2", "2001:db8:0:2::1")
    daemon = lab.daemon("--set", "network.connections_per_address=1", *METRICS,
                        bind="::", host="[::]")
    join(lab, daemon, "[2001:db8:0:1::1]", "ada")
    assert "too many connections" in refusal(lab, daemon, "[2001:db8:0:1::2]")
    join(lab, daemon, "[2001:db8:0:2::1]", "bob")

    port = int(re.findall(r":(\d+)/metrics", daemon.log)[0])
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_connection(("::1", port), PATIENCE, (source, 0)))
                for source in ["2001:db8:0:1::1"] * 16 + ["2001:db8:0:1::2"]]
        held[-1].settimeout(5)  # a silent caller that was let in is kept for longer
        assert held[-1].recv(1) == b""
        assert metric(daemon, "players") == 2


@in_own_network
def test_more_senders_than_slots_displace_no_player(lab):
    ip("route add local 2001:db8::/32 dev lo")
    daemon = lab.daemon("--set", "query.enabled=true", "--set", "server.cores=2", *METRICS,
                        bind="::", host="[::]")
    ada, _ = join(lab, daemon, "[::1]", "ada")
    for number in range(6000):
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as sender:
            sender.setsockopt(socket.IPPROTO_IP, 15, 1)  # IP_FREEBIND
            sender.settimeout(PATIENCE)
            sender.bind((f"2001:db8:{number:x}::1", 0))
            sender.sendto(lone_connect(number), ("::1", daemon.port))
            if number % 100 == 0:  # so that the kernel drops none
                sender.sendto(UNPROVEN, ("::1", daemon.port))
                sender.recv(2000)
    assert metric(daemon, "half_open") > 1000
    bob, _ = join(lab, daemon, "[::1]", "bob")
    ada.send("say still here")
    bob.wait_event("chat", sender="ada", text="still here")


@in_own_network
def test_a_peer_that_cannot_be_sent_to_is_counted_and_others_play_on(lab):
    own("2001:db8::1")
    daemon = lab.daemon(*METRICS, bind="::", host="[::]")
    join(lab, daemon, "[2001:db8::1]", "ada")
    bob, _ = join(lab, daemon, "[::1]", "bob")
    ip("address delete 2001:db8::1/128 dev lo")
    wait_until(lambda: metric(daemon, "socket_errors") > 0, "a failed send")
    daemon.ctl("say", "hello")
    bob.wait_event("chat", text="hello")
    run("voxel-bot", "--server", f"127.0.0.1:{daemon.port}", "--user-dir", lab.folder / "swarm",
        "--count", 5, "--seconds", 0.2)
