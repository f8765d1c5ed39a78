"""Time for a test of something that waits."""

import time


class Clock:
    """Stands in for `time` in one module. It passes only in sleep, and each sleep takes one of the `steps`.

    Replacing `time.sleep` itself would also reach `subprocess`, which sleeps when a child is slow to end.
    """

    def __init__(self, monkeypatch, module, *steps):
        self.now = 0
        self.steps = list(steps)
        monkeypatch.setattr(module, "time", self)

    def time(self):
        return time.time() + self.now

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        if self.steps:
            self.steps.pop(0)()


def press_ctrl_c():
    raise KeyboardInterrupt
