// JSON, regular expressions and sorting in two threads, and compression in libuv's pool.
const {createHash} = require("crypto");
const {once} = require("events");
const {promisify} = require("util");
const {Worker, isMainThread, parentPort, workerData} = require("worker_threads");
const zlib = require("zlib");

async function digest(rounds, seed) {
    const hash = createHash("sha256");
    for (let round = 0; round < rounds; round++) {
        const items = Array.from({length: 10000}, (_, i) => ({
            id: (i * 7919 + round) % 10007,
            name: `item ${(i * seed).toString(36)}`,
        }));
        const sorted = JSON.parse(JSON.stringify(items)).sort((a, b) => a.id - b.id);
        const text = sorted.map((item) => item.name.replace(/[aeiou]+/g, "_")).join();
        hash.update(await promisify(zlib.gunzip)(await promisify(zlib.gzip)(text)));
    }
    return hash.digest("hex");
}

if (isMainThread) {
    const rounds = 10 * Number(process.argv[2]);
    const worker = new Worker(__filename, {workerData: rounds});
    Promise.all([digest(rounds, 3), once(worker, "message")]).then((all) => console.log(all));
} else {
    digest(workerData, 5).then((result) => parentPort.postMessage(result));
}
