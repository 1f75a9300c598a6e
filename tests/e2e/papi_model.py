"""A naive model of PAPI's rules for event sets. It answers the lines of programs/papi/script.c."""

from dataclasses import dataclass, field

OK, EINVAL, ENOEVNT, ECNFLCT, ENOTRUN, EISRUN, ENOEVST = 0, -1, -7, -8, -9, -10, -11
EMISC, ENOINIT, ENOCMP, ENOSUPP = -14, -16, -17, -18
STOPPED, RUNNING, OVERFLOWING, MULTIPLEXING, FORCE_SW = 1, 2, 0x10, 0x40, 0x40

OWN_EVENTS = [f"sde:::test::c{i}" for i in range(3)]
KERNEL_EVENTS = ["perf::TASK-CLOCK", "perf::PAGE-FAULTS"]
MISSING = "PAPI_CSR_FAL"


class Anything:
    """The value of a kernel event."""

    def __eq__(self, other):
        return isinstance(other, int)


class Refusal(Exception):
    pass


def demand(condition, error):
    if not condition:
        raise Refusal(error)


@dataclass
class EventSet:
    component: str = ""
    counts: dict = field(default_factory=dict)
    armed: dict = field(default_factory=dict)
    running: bool = False
    multiplexed: bool = False

    def values(self, plus=0):
        return [n + plus if name in OWN_EVENTS else Anything() for name, n in self.counts.items()]

    def zero(self):
        self.counts = dict.fromkeys(self.counts, 0)


class Model:
    def __init__(self):
        self.sets = {}

    def answer(self, call, handle, event, number, flags):
        """The result, and then the values."""
        self.handle, self.event, self.number, self.flags = handle, event, number, flags
        try:
            return [OK, *(getattr(self, call)() or [])]
        except Refusal as refusal:
            return list(refusal.args)

    def find(self, tied=False, stopped=False):
        demand(self.handle in self.sets, ENOEVST)
        found = self.sets[self.handle]
        demand(found.component or not tied, ENOCMP)
        demand(not (found.running and stopped), EISRUN)
        return found

    def create(self):
        demand(self.handle == -1, EINVAL)
        handle = min(set(range(len(self.sets) + 1)) - set(self.sets))
        self.sets[handle] = EventSet()
        return [handle]

    def destroy(self):
        demand(not self.find(stopped=True).counts, EINVAL)
        del self.sets[self.handle]
        return [-1]

    def cleanup(self):
        self.find(stopped=True)
        self.sets[self.handle] = EventSet()

    def assign(self):
        demand(not self.find().component, EINVAL)
        self.find().component = self.event

    def add(self):
        found = self.find(stopped=True)
        component = "sde" if self.event in OWN_EVENTS else "perf_event"
        demand(self.event != MISSING, ENOEVNT)
        demand(found.component in ("", component), EINVAL)
        demand(self.event not in found.counts, ECNFLCT)
        found.component = component
        found.counts[self.event] = 0
        found.zero()

    def remove(self):
        found = self.find(stopped=True)
        demand(self.event in found.counts, EINVAL)
        del found.counts[self.event]
        found.armed.pop(self.event, None)
        found.zero()

    def multiplex(self):
        found = self.find(tied=True, stopped=True)
        demand(not found.multiplexed, EINVAL)
        found.multiplexed = True

    def overflow(self):
        found = self.find(tied=True, stopped=True)
        demand(self.event in found.counts, ENOEVNT)
        demand(self.number > 0 or self.number == 0 and self.event in found.armed, EINVAL)
        others = {name: mode for name, mode in found.armed.items() if name != self.event}
        demand(not self.number or set(others.values()) <= {self.flags}, ECNFLCT)
        found.armed = {**others, self.event: self.flags} if self.number else others
        found.zero()

    def state(self):
        found = self.find()
        return [(RUNNING if found.running else STOPPED) + OVERFLOWING * bool(found.armed)
                + MULTIPLEXING * found.multiplexed]

    def start(self):
        found = self.find(tied=True)
        busy = [other.component for other in self.sets.values() if other.running]
        demand(found.component not in busy, EISRUN)
        demand(found.counts, EINVAL)
        found.running = True
        found.zero()

    def stop(self):
        found = self.find(tied=True)
        demand(found.running, ENOTRUN)
        found.running = False
        return found.values()

    def read(self):
        return self.find(tied=True).values()

    def reset(self):
        self.find(tied=True).zero()

    def accum(self):
        values = self.find(tied=True).values(self.number)
        self.reset()
        return values

    def bump(self):
        for found in self.sets.values():
            if found.running and OWN_EVENTS[self.handle] in found.counts:
                found.counts[OWN_EVENTS[self.handle]] += self.number
