"""Two threads compute in Python, or with `fixed` two processes."""

import multiprocessing
import sys
import threading
import time


def compute():
    while time.thread_time() < 0.2:
        sum(range(1000))


kind = multiprocessing.Process if sys.argv[2:] else threading.Thread
workers = [kind(target=compute) for _ in range(2)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
