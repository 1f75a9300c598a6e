// node serve.js FOLDER: runs the WebAssembly trace processor of the Perfetto UI in FOLDER, and
// joins its request and reply streams to stdin and stdout.
"use strict";

const fs = require("fs");
const vm = require("vm");

const folder = process.argv[2];

/** The engine is written for a web worker, which loads its code this way. */
class FileRequest {
  status = 200;
  path = "";
  /** @type {Uint8Array | undefined} */
  response;

  /** @param {string} _method @param {string} name */
  open(_method, name) {
    this.path = `${folder}/${name}`;
  }

  send() {
    this.response = fs.readFileSync(this.path);
  }
}

/** @template T @typedef {(message: {data: T}) => void} Listener */

const port = {
  /** @type {Listener<Uint8Array>} */
  onmessage() {},
  /** @param {Uint8Array} reply */
  postMessage(reply) {
    process.stdout.write(reply);
  },
};

const worker = {
  location: { href: "" },
  /** @type {Listener<typeof port>} */
  onmessage() {},
};

const quiet = { log() {}, warn: console.error, error: console.error };
const scope = {
  self: worker, importScripts() {}, XMLHttpRequest: FileRequest, console: quiet,
  WebAssembly, TypeError, Uint8Array, TextDecoder, performance, setTimeout, clearTimeout,
  crypto: require("crypto").webcrypto,
};
const bundle = new TextDecoder().decode(fs.readFileSync(`${folder}/engine_bundle.js`));
vm.runInNewContext(bundle, scope);
worker.onmessage({ data: port });

// The engine is compiled at once, and ready when its promises have run.
setTimeout(() => process.stdin.on("data", (data) => port.onmessage({ data })));
