"""Streams the lines of standard input through a server: python stream.py [HOST:PORT] < addresses.txt"""

import json
import sys
from pathlib import Path

import grpc

# grpc compiles the .proto as it loads it, and looks for it on the path.
sys.path.append(str(Path(__file__).resolve().parents[2] / "proto"))
messages, services = grpc.protos_and_services("facteur/v1/facteur.proto")

with grpc.insecure_channel(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051") as channel:
    requests = (
        messages.ParseStreamRequest(id=str(number), text=line.rstrip("\r\n"), omit_tokens=True)
        for number, line in enumerate(sys.stdin, start=1)
    )
    for answer in services.AddressParserStub(channel).ParseStream(requests):
        if answer.HasField("error"):
            print(f"line {answer.id}: {answer.error.message}", file=sys.stderr)
        else:
            print(answer.id, json.dumps(dict(answer.address.fields), ensure_ascii=False, sort_keys=True))
