"""interpreter.py MODE [fixed]: two threads that compute, take turns at a lock, or pass items."""

import multiprocessing
import queue
import sys
import threading
import time

lock, items = threading.Lock(), queue.Queue(1)


def compute(_):
    while time.thread_time() < 0.2:
        sum(range(1000))


def take_turns(_):
    for _ in range(20):
        with lock:
            time.sleep(0.005)
        time.sleep(0.001)


def pass_items(is_producer):
    for i in range(80):
        items.put(i) if is_producer else items.get()
        if i // 5 % 2 == is_producer:
            time.sleep(0.003)


kind = multiprocessing.Process if sys.argv[2:] else threading.Thread
work = {"threads": compute, "lock": take_turns, "queue": pass_items}[sys.argv[1]]
workers = [kind(target=work, args=[i]) for i in range(2)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
