"""Tries the server with other people's programs: grpcio, buf's Connect client, and an OTLP receiver.

python tests/server/stock_clients.py target/debug/facteur
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

PROTO = Path(__file__).resolve().parents[2] / "proto"
sys.path.append(str(PROTO))
messages, services = grpc.protos_and_services("facteur/v1/facteur.proto")
BINARY = sys.argv.pop(1)
ADDRESS = "4 allée des Lilas 29200 Brest"


class Receiver(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.exports = []

    def Export(self, request, context):
        self.exports.append(request)
        return trace_service_pb2.ExportTraceServiceResponse()


class StockClients(unittest.TestCase):
    def serve(self, **environment):
        command = [BINARY, "serve", "--device=cpu", "--listen=127.0.0.1:0", "--shutdown-delay=0s"]
        self.server = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment))
        self.addCleanup(self.server.kill)
        self.address = re.search(r"127\.0\.0\.1:\d+", self.server.stderr.readline())[0]
        channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])
        return services.AddressParserStub(self.enterContext(channel))

    def open_stream(self, stub):
        """Returns a check that the stream, and so its connection, is still open."""
        requests = SimpleQueue()
        self.addCleanup(requests.put, None)
        answers = stub.ParseStream(iter(requests.get, None))

        def check():
            requests.put(messages.ParseStreamRequest(text="Brest"))
            self.assertEqual(next(answers).address.query, "brest")

        check()
        return check

    def test_calls_that_expire_together_do_not_cost_the_connection(self):
        stub = self.serve()
        check = self.open_stream(stub)
        self.server.send_signal(signal.SIGSTOP)
        # The signal takes a moment to reach every thread, and until then the server answers.
        os.waitpid(self.server.pid, os.WUNTRACED)
        calls = [stub.Parse.future(messages.ParseRequest(text=ADDRESS), timeout=0.1) for _ in range(200)]
        self.assertEqual({call.code() for call in calls}, {grpc.StatusCode.DEADLINE_EXCEEDED})
        self.server.send_signal(signal.SIGCONT)
        check()

    def test_unread_streams_do_not_cost_the_connection(self):
        self.serve(FACTEUR_IDLE_TIMEOUT="1h")
        # A fixed window, so that the answers soon stop.
        options = [("grpc.enable_http_proxy", 0), ("grpc.http2.bdp_probe", 0)]
        stub = services.AddressParserStub(self.enterContext(grpc.insecure_channel(self.address, options)))
        check = self.open_stream(stub)
        sent = []

        def requests():
            for _ in range(3000):
                sent.append(None)
                yield messages.ParseStreamRequest(text=ADDRESS)

        streams = [stub.ParseStream(requests()) for _ in range(36)]
        while len(sent) < 36 * 3000 and all(stream.is_active() for stream in streams):
            time.sleep(0.1)
        check()
        self.assertEqual(sum(1 for _ in streams[0]), 3000)

    def test_gzip(self):
        stub = self.serve()
        request = messages.ParseBatchRequest(texts=[ADDRESS] * 100)
        expected = stub.ParseBatch(request)
        self.assertEqual(stub.ParseBatch(request, compression=grpc.Compression.Gzip), expected)
        requests = (messages.ParseStreamRequest(text=text) for text in request.texts)
        answers = stub.ParseStream(requests, compression=grpc.Compression.Gzip)
        self.assertEqual([answer.address for answer in answers], [result.address for result in expected.results])

    def test_a_connect_client(self):
        self.serve()

        def call(request, *flags):
            url = f"http://{self.address}/facteur.v1.AddressParser/Parse"
            command = ["buf", "curl", "--protocol=connect", f"--schema={PROTO}", f"--data={json.dumps(request)}"]
            return subprocess.run([*command, *flags, url], capture_output=True, text=True)

        for flags in [[], ["--http2-prior-knowledge"]]:
            answer = json.loads(call({"text": ADDRESS}, *flags).stdout)
            self.assertEqual(answer["address"]["fields"]["nom_commune"], "Brest")
            self.assertEqual(json.loads(call({"country": "??"}, *flags).stderr)["code"], "invalid_argument")

    def test_geocode(self):
        stub = self.serve(FACTEUR_INDEX=PROTO.parent / "tests/index/format-1.index")
        [result] = stub.Geocode(messages.GeocodeRequest(texts=["1 rue des Tilleuls 14000 Caen"])).results
        self.assertTrue(result.location.trusted)
        self.assertEqual(result.location.position.id, "14118_0010_00001")

    def test_spans_reach_a_receiver_and_hold_no_address(self):
        receiver = Receiver()
        collector = grpc.server(ThreadPoolExecutor(1))
        trace_service_pb2_grpc.add_TraceServiceServicer_to_server(receiver, collector)
        port = collector.add_insecure_port("127.0.0.1:0")
        collector.start()
        self.addCleanup(collector.stop, 0)

        stub = self.serve(OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{port}")
        for trace, flags in [("a1", "01"), ("b2", "00")]:
            parent = ("traceparent", f"00-{trace * 16}-{'c3' * 8}-{flags}")
            stub.Parse(messages.ParseRequest(text=ADDRESS), metadata=[parent])
        self.server.terminate()
        self.server.wait()

        resources = [resource for export in receiver.exports for resource in export.resource_spans]
        queue, compute, call = (
            span for resource in resources for scope in resource.scope_spans for span in scope.spans
        )
        self.assertEqual([queue.name, compute.name, call.name], ["queue", "compute", "facteur.v1.AddressParser/Parse"])
        self.assertEqual([call.trace_id.hex(), call.parent_span_id.hex()], ["a1" * 16, "c3" * 8])
        self.assertEqual({queue.parent_span_id, compute.parent_span_id}, {call.span_id})
        self.assertLess(compute.start_time_unix_nano, compute.end_time_unix_nano)
        self.assertIn('string_value: "facteur"', str(resources[0].resource))
        self.assertNotIn("lilas", str(receiver.exports).lower())


if __name__ == "__main__":
    unittest.main()
