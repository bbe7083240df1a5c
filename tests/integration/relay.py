"""A bad network between one client and a daemon, both on 127.0.0.1."""

import heapq
import random
import select
import socket
import threading
import time


class Relay:
    """Delays, reorders and drops datagrams, each way. Times are in seconds."""

    def __init__(self, port, delay, jitter, loss, seed=1):
        self.delay, self.jitter, self.loss = delay, jitter, loss
        self.random = random.Random(seed)
        self.passed = self.dropped = 0
        self.front = socket.socket(type=socket.SOCK_DGRAM)
        self.back = socket.socket(type=socket.SOCK_DGRAM)
        self.front.bind(("127.0.0.1", 0))
        self.back.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.front.getsockname()[1]}"
        self.peers = {self.back: ("127.0.0.1", port)}
        self.waiting = []
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.run)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *failure):
        self.stopping.set()
        self.thread.join()
        self.front.close()
        self.back.close()

    def rewrite(self, datagram, to_server):
        """For a relay that also tampers."""
        return datagram

    def take(self, side):
        data, sender = side.recvfrom(65536)
        self.peers.setdefault(side, sender)
        if self.random.random() < self.loss:
            self.dropped += 1
            return
        self.passed += 1
        data = self.rewrite(data, side is self.front)
        due = time.monotonic() + self.delay + self.random.uniform(0, self.jitter)
        onward = self.back if side is self.front else self.front
        heapq.heappush(self.waiting, (due, self.passed, onward, data))

    def run(self):
        while not self.stopping.is_set():
            pause = max(0, self.waiting[0][0] - time.monotonic()) if self.waiting else 0.05
            for side in select.select([self.front, self.back], [], [], pause)[0]:
                self.take(side)
            while self.waiting and self.waiting[0][0] <= time.monotonic():
                _, _, side, data = heapq.heappop(self.waiting)
                side.sendto(data, self.peers[side])
