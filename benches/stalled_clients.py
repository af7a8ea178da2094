"""Clients whose programs have stalled. Like a gRPC library, they obey flow control and answer pings, but no answer is
ever read. They run until they are killed.

python benches/stalled_clients.py 127.0.0.1:50051 streams
"""

import argparse
import resource
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import grpc
from google.protobuf.message import Message
from h2.connection import H2Connection
from h2.exceptions import StreamClosedError

sys.path.append(str(Path(__file__).resolve().parents[1] / "proto"))
messages = grpc.protos("facteur/v1/facteur.proto")

ADDRESS = "mr toto 1 rue de la victoire bp 795 paris"
# Any empty message asks for it.
HEALTH_OF_SERVER = messages.GetModelRequest()


@dataclass
class Scenario:
    method: str
    # What each call sends.
    body: bytes
    connections: int
    calls_per_connection: int
    ends_request: bool = False
    service: str = "facteur.v1.AddressParser"


def framed(message: Message) -> bytes:
    encoded: bytes = message.SerializeToString()
    return len(encoded).to_bytes(5) + encoded


def scenarios() -> dict[str, Scenario]:
    def batch(text: str) -> bytes:
        return framed(messages.ParseBatchRequest(texts=[text] * 1000))

    def stream(count: int, id_bytes: int = 0) -> bytes:
        return framed(messages.ParseStreamRequest(id="x" * id_bytes, text=ADDRESS)) * count

    return {
        "batches": Scenario("ParseBatch", batch(ADDRESS), 100, 20, ends_request=True),
        "large-batches": Scenario("ParseBatch", batch("a" * 8300), 100, 4, ends_request=True),
        "uploads": Scenario("ParseBatch", batch("a" * 8000)[:-1], 32, 4),
        "streams": Scenario("ParseStream", stream(20_000), 500, 1),
        "streams-on-one-connection": Scenario("ParseStream", stream(20_000), 1, 256),
        "large-ids": Scenario("ParseStream", stream(12, id_bytes=8_000_000), 100, 1),
        # A crowded server offers 100 calls to a connection.
        "silent-streams": Scenario("ParseStream", b"", 600, 100),
        "health-watches": Scenario("Watch", framed(HEALTH_OF_SERVER), 900, 100, True, "grpc.health.v1.Health"),
    }


class Client:
    def __init__(self, address: str, scenario: Scenario) -> None:
        host, port = address.split(":")
        self.socket = socket.create_connection((host, int(port)))
        self.socket.setblocking(False)
        self.scenario = scenario
        self.http2 = H2Connection()
        self.http2.initiate_connection()
        # The bytes that each open call has yet to send, by stream id.
        self.unsent: dict[int, memoryview] = {}
        self.outgoing = b""
        path = f"/{scenario.service}/{scenario.method}"
        headers = [(":method", "POST"), (":scheme", "http"), (":path", path), (":authority", address)]
        for _ in range(scenario.calls_per_connection):
            stream = self.http2.get_next_available_stream_id()
            self.http2.send_headers(stream, [*headers, ("content-type", "application/grpc")])
            self.unsent[stream] = memoryview(scenario.body)
        # The server closes a connection that is slow to begin.
        self.step()

    def step(self) -> None:
        """Sends what flow control allows. Answers are taken off the socket, but never acknowledged."""
        with suppress(BlockingIOError):
            while received := self.socket.recv(1 << 16):
                self.http2.receive_data(received)
        if not self.outgoing:
            for stream in list(self.unsent):
                self.send(stream)
            self.outgoing = self.http2.data_to_send()
        if self.outgoing:
            with suppress(BlockingIOError):
                self.outgoing = self.outgoing[self.socket.send(self.outgoing) :]

    def send(self, stream: int) -> None:
        rest = self.unsent.pop(stream)
        with suppress(StreamClosedError):
            while rest and (window := self.http2.local_flow_control_window(stream)) > 0:
                size = min(window, len(rest), self.http2.max_outbound_frame_size)
                is_last = size == len(rest) and self.scenario.ends_request
                self.http2.send_data(stream, bytes(rest[:size]), end_stream=is_last)
                rest = rest[size:]
            if rest:
                self.unsent[stream] = rest


def main() -> None:
    known = scenarios()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("address")
    parser.add_argument("scenario", choices=known)
    args = parser.parse_args()
    scenario = known[args.scenario]
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    clients = [Client(args.address, scenario) for _ in range(scenario.connections)]
    print("connected", flush=True)
    while True:
        for client in clients:
            client.step()
        # The well-behaved clients may share this core.
        time.sleep(0.02)


if __name__ == "__main__":
    main()
