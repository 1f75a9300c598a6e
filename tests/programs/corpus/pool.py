"""numpy and plain Python in a pool of processes, then a product on the threads of BLAS."""

import json
import multiprocessing
import sys

import numpy


def task(seed):
    values = numpy.random.default_rng(seed).random(100000)
    peak = int(numpy.abs(numpy.fft.rfft(numpy.sort(values))).argmax())
    table = json.loads(json.dumps({str(i): i * seed % 7 for i in range(10000)}))
    return peak + int(values.argmax()) + sum(table.values())


if __name__ == "__main__":
    size = int(sys.argv[1])
    with multiprocessing.Pool(2) as pool:
        print(sum(pool.map(task, range(30 * size))))
    # Whole numbers, so that the order of the sums does not matter.
    matrix = numpy.arange(640000.0).reshape(800, 800) % 13
    print(sum((matrix @ matrix).trace() for _ in range(size)))
