"""A naive model of one thread's regions. It keeps every call, and a moment is a step's number."""

import errno
from collections import Counter
from dataclasses import dataclass, field


@dataclass(eq=False)
class Call:
    path: tuple
    start: int
    parent: "Call"
    end: int = None  # or, while it is cut off and if it is given up, the moment of the cut
    has_ended: bool = False
    is_given_up: bool = False
    was_begun_again: bool = False  # so its end is only a guess
    children: list = field(default_factory=list)

    def span(self):
        """A length of time, as a factor for each moment."""
        span = Counter({self.end: 1})
        span.subtract({self.start: 1})
        return span

    def span_in_parent(self):
        is_cut = self.parent and not self.parent.was_begun_again
        span = Counter({min(self.end, self.parent.end) if is_cut else self.end: 1})
        span.subtract({self.start: 1})
        return span


class Model:
    def __init__(self):
        self.calls, self.stack, self.cut_off, self.slips = [], [], [], set()

    def at(self, path):
        return [call for call in self.calls if call.path == path]

    def own_spans(self, path):
        spans = [call.span() for call in self.at(path)]
        for call in self.calls:
            if call.path[:-1] == path:
                spans.append(Counter({at: -factor for at, factor in call.span_in_parent().items()}))
        return spans

    def begin(self, name, now):
        self.cut_off = [call for call in self.cut_off if call.path[-1] != name]
        call = Call((*(outer.path[-1] for outer in self.stack), name), now,
                    self.stack[-1] if self.stack else None)
        if self.stack:
            self.stack[-1].children.append(call)
        self.calls.append(call)
        self.stack.append(call)
        return 0

    def ran_only_in(self, call, path):
        return self.at(path) and self.at(path)[0].start > call.start

    def give_up_those_begun_again(self, open_calls, now):
        """Their later calls and their true siblings move up a level."""
        for at, call in reversed(list(enumerate(open_calls))):
            path, depth = call.path, len(call.path)
            later = (*path, path[-1])
            if not self.ran_only_in(call, later):
                continue
            for inner in open_calls[at + 1:]:
                inner.end, inner.is_given_up = inner.end if inner.is_given_up else now, True
            for inner in self.cut_off:
                inner.is_given_up |= inner.path[:depth] == path
            moving = {later} | {
                child for child in {each.path for each in self.calls if each.path[:-1] == path}
                if self.ran_only_in(call, child) and not self.at((*later, child[-1]))}
            call.end = min(self.at(child)[0].start for child in moving)
            call.is_given_up = call.was_begun_again = True
            for each in self.calls:
                if each.path[:depth + 1] in moving:
                    each.path = each.path[:depth - 1] + each.path[depth:]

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
            self.give_up_those_begun_again(inside, now)
            self.cut_off += inside
            self.slips |= {(inner.path[-1], "was still open when the region around it ended")
                           for inner in inside}
        else:
            self.cut_off.remove(call)
        if call.is_given_up:
            return 0
        call.end, call.has_ended = now, True
        while (call.children and (call := call.children[-1]) in self.cut_off
               and not call.is_given_up):
            call.end = now
        return -errno.EILSEQ if inside else 0

    def step(self, verb, name, now):
        if name in ("", "null"):
            self.slips.add(("", "is not timed: its name is null, empty or too long"))
            return -errno.EINVAL
        return self.begin(name, now) if verb == "b" else self.end(name, now)

    def end_thread(self, now):
        self.give_up_those_begun_again(self.stack, now)
        for call in self.stack:
            call.end = call.end if call.is_given_up else now
            self.slips.add((call.path[-1], "was still open when its thread ended"))
