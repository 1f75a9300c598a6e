"""A naive model of one thread's regions. It keeps every call, and a moment is a step's number."""

import errno
from collections import Counter
from dataclasses import dataclass, field


@dataclass(eq=False)
class Call:
    path: tuple
    start: int
    end: int = None  # or, while it is cut off and if it is given up, the moment of the cut
    has_ended: bool = False
    children: list = field(default_factory=list)

    def span(self):
        """A length of time, as a factor for each moment."""
        return Counter({self.end: 1, self.start: -1})

    def own_span(self):
        span = self.span()
        for child in self.children:
            span.subtract({min(child.end, self.end): 1, child.start: -1})
        return span


class Model:
    def __init__(self):
        self.calls, self.stack, self.cut_off, self.slips = [], [], [], set()

    def begin(self, name, now):
        self.cut_off = [call for call in self.cut_off if call.path[-1] != name]
        call = Call((*(outer.path[-1] for outer in self.stack), name), now)
        if self.stack:
            self.stack[-1].children.append(call)
        self.calls.append(call)
        self.stack.append(call)
        return 0

    def end(self, name, now):
        candidates = [*self.stack[:-1], *self.cut_off, *self.stack[-1:]]
        call = next((call for call in reversed(candidates) if call.path[-1] == name), None)
        if not call:
            self.slips.add((name, "was ended, but is not open"))
            return -errno.ENOENT
        inside = []
        if call in self.stack:
            at = self.stack.index(call)
            self.stack, inside = self.stack[:at], self.stack[at + 1:]
            self.cut_off += inside
            self.slips |= {(inner.path[-1], "was still open when the region around it ended")
                           for inner in inside}
        else:
            self.cut_off.remove(call)
        call.end, call.has_ended = now, True
        while call.children and (call := call.children[-1]) in self.cut_off:
            call.end = now
        return -errno.EILSEQ if inside else 0

    def step(self, verb, name, now):
        if name in ("", "null"):
            self.slips.add(("", "is not timed: its name is null, empty or too long"))
            return -errno.EINVAL
        return self.begin(name, now) if verb == "b" else self.end(name, now)

    def end_thread(self, now):
        for call in self.stack:
            call.end = now
            self.slips.add((call.path[-1], "was still open when its thread ended"))
