// Streams the lines of standard input through a server: node stream.mjs [HOST:PORT] < addresses.txt

import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import loader from "@grpc/proto-loader";

const proto = fileURLToPath(new URL("../../proto/facteur/v1/facteur.proto", import.meta.url));
const { AddressParser } = grpc.loadPackageDefinition(loader.loadSync(proto, { defaults: true })).facteur.v1;
const client = new AddressParser(process.argv[2] ?? "127.0.0.1:50051", grpc.credentials.createInsecure());

async function* requests() {
  let number = 0;
  for await (const text of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    yield { id: String(++number), text, omitTokens: true };
  }
}

// Piping slows the input down whenever the server is busy.
for await (const { id, address, error } of Readable.from(requests()).pipe(client.parseStream())) {
  if (error) console.error(`line ${id}: ${error.message}`);
  else console.log(id, JSON.stringify(address.fields));
}
client.close();
