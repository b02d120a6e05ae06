"""A stand-in for the network between a browser and a server on this machine."""

import select
import socket
import threading
from contextlib import suppress


class Cable:
    """Relays `port` to a server's. A cut connection loses all its bytes, and never closes."""

    def __init__(self, server_port):
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._peers, self._from_server, self._dead = {}, set(), set()
        self._is_cut = self._is_closed = False
        self._thread = threading.Thread(target=self._relay)
        self._thread.start()

    def cut(self, only_replies=False):
        self._is_cut = True
        self._dead |= set(self._from_server if only_replies else self._peers)

    def mend(self):
        """For new connections. Those that were cut stay so."""
        self._is_cut = False

    def close(self):
        self._is_closed = True
        self._thread.join()
        for end in {self._listener, *self._peers, *self._dead}:
            end.close()

    def _relay(self):
        while not self._is_closed:
            ends = [self._listener, *(self._peers.keys() - self._dead)]
            for end in select.select(ends, [], [], 0.05)[0]:
                if end is self._listener:
                    self._accept()
                elif end in self._peers and end not in self._dead:
                    self._pass_on(end)

    def _accept(self):
        client, _ = self._listener.accept()
        if self._is_cut:
            self._dead.add(client)
            return
        try:
            server = socket.create_connection(("127.0.0.1", self._server_port))
        except OSError:
            client.close()
            return
        self._peers |= {client: server, server: client}
        self._from_server.add(server)

    def _pass_on(self, end):
        with suppress(OSError):
            if data := end.recv(1 << 16):
                self._peers[end].sendall(data)
                return
        other = self._peers.pop(end)
        del self._peers[other]
        end.close()
        other.close()
