"""Network namespaces for a cluster's members, with links that can be cut in either direction."""

import contextlib
import ctypes
import os
import sys

from networks import UNSHARE, ip

CLONE_NEWNET = 0x40000000
DATABASE, PLAYERS = 1, 2  # the second number of a link's addresses
NOBODY = "02:00:00:00:00:01"
libc = ctypes.CDLL(None, use_errno=True)


def must(result):
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def leave_the_machines_network():
    """Runs this program again in a namespace that has only loopback."""
    if not os.environ.get("VX_OWN_NETWORK"):
        # Root keeps its users, since PostgreSQL must run as another.
        unshare = UNSHARE if os.geteuid() else ["unshare", "--net"]
        os.execvpe("unshare", [*unshare, sys.executable, "-B", *sys.argv],
                   {**os.environ, "VX_OWN_NETWORK": "1", "PATH": os.environ["PATH"] + ":/usr/sbin"})
    ip("link set lo up")


class Machine:
    """A namespace with two links to this one: for the database, and for players."""

    def __init__(self, number):
        assert os.environ.get("VX_OWN_NETWORK")
        self.number = number
        self.outer = os.open("/proc/self/ns/net", os.O_RDONLY)
        must(libc.unshare(CLONE_NEWNET))
        self.inner = os.open("/proc/self/ns/net", os.O_RDONLY)
        must(libc.setns(self.outer, CLONE_NEWNET))
        for link in (DATABASE, PLAYERS):
            device = self.device(link)
            ip(f"link add {device} type veth peer name {device} "
               f"netns /proc/{os.getpid()}/fd/{self.inner}")
            for inside in (False, True):
                with self.side(inside):
                    ip(f"address add {self.address(link, inside)}/24 dev {device}")
                    ip(f"link set {device} up")

    def device(self, link):
        return f"vx{link}-{self.number}"

    def address(self, link, inside):
        return f"10.{link}.{self.number}.{1 + inside}"

    @contextlib.contextmanager
    def side(self, inside):
        """Programs that start meanwhile stay on that side."""
        must(libc.setns(self.inner if inside else self.outer, CLONE_NEWNET))
        try:
            yield
        finally:
            must(libc.setns(self.outer, CLONE_NEWNET))

    def cut(self, link, inside):
        """What that side sends goes to a wrong hardware address, so it is lost with no error."""
        with self.side(inside):
            ip(f"neighbour replace {self.address(link, not inside)} dev {self.device(link)} "
               f"lladdr {NOBODY} nud permanent")

    def mend(self, link, inside):
        with self.side(inside):
            ip(f"neighbour flush dev {self.device(link)} nud all")
