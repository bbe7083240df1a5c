"""For tests that need IPv6, or addresses and routes of their own."""

import functools
import os
import socket
import subprocess
import sys

import pytest

UNSHARE = ["unshare", "--map-current-user", "--keep-caps", "--net", "--mount"]


def has_ipv6_loopback():
    try:
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind(("::1", 0))
    except OSError:
        return False
    return True


needs_ipv6 = pytest.mark.skipif(not has_ipv6_loopback(), reason="this machine has no ::1")


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def in_own_network(test):
    """Runs the test again in new network and mount namespaces, which have only loopback."""
    @functools.wraps(test)
    def outer(**fixtures):
        if os.environ.get("VX_OWN_NETWORK"):
            ip("link set lo up")
            test(**fixtures)
            return
        env = {**os.environ, "VX_OWN_NETWORK": "1", "PATH": os.environ["PATH"] + ":/usr/sbin"}
        probe = subprocess.run([*UNSHARE, "ip", "address", "add", "2001:db8::1", "dev", "lo"],
                               env=env, capture_output=True, text=True, check=False)
        if probe.returncode:
            pytest.skip(f"cannot make a network namespace with IPv6: {probe.stderr}")
        name = f"{test.__code__.co_filename}::{test.__name__}"
        inner = subprocess.run([*UNSHARE, sys.executable, "-B", "-m", "pytest", "-q", "--tb=short",
                                "-p", "no:cacheprovider", name,
                                "--basetemp", fixtures["lab"].folder / "inner"],
                               env=env, capture_output=True, text=True, check=False)
        assert inner.returncode == 0, inner.stdout + inner.stderr
    return outer
