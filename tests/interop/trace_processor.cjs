// Runs Perfetto's WebAssembly trace processor, with its RPC stream on stdin and stdout.
//   node trace_processor.cjs FOLDER
// FOLDER is that of Perfetto's UI. Its engine is written for a web worker, so this stands in for one.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const read = (name) => fs.readFileSync(path.join(process.argv[2], name));

const worker = {
  console: new console.Console(process.stderr),
  crypto: require("node:crypto").webcrypto,
  location: { href: "engine_bundle.js" },
  performance,
  setTimeout,
  TextDecoder,
  Uint8Array,
  WorkerGlobalScope: class {},
  XMLHttpRequest: class {
    open(_method, name) {
      this.response = read(name);
    }
    send() {}
  },
};
worker.self = worker;
vm.runInNewContext(read("engine_bundle.js").toString(), worker);

const port = { postMessage: (bytes) => process.stdout.write(bytes) };
worker.onmessage({ data: port });
process.stdin.on("data", (bytes) => port.onmessage({ data: bytes }));
