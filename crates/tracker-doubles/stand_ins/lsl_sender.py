"""A gaze stream in the XDF convention. Arguments: NAME RATE_HZ STEP_US STATE_FILE."""

import itertools
import random
import sys
import time
from pathlib import Path

import pylsl
from lifetime import exit_when_stdin_closes

LATENCY_S = 0.003
STATE_INTERVAL_S = 0.005
CHANNELS = [
    ("ScreenX", "normalized"),
    ("ScreenY", "normalized"),
    ("Diameter", "mm"),
    ("Confidence", "normalized"),
]


def open_outlet(name, rate_hz):
    info = pylsl.StreamInfo(name, "Gaze", 2 * len(CHANNELS), rate_hz, "double64", name)
    channels = info.desc().append_child("channels")
    for index, (eye, (kind, unit)) in enumerate(
        itertools.product(["left", "right"], CHANNELS)
    ):
        channel = channels.append_child("channel")
        fields = {"label": f"c{index}", "eye": eye, "type": kind, "unit": unit}
        for key, value in fields.items():
            channel.append_child_value(key, value)
    return pylsl.StreamOutlet(info)


def eye(x, y, pupil_mm, closed):
    noisy = [at + random.uniform(-0.001, 0.001) for at in (x, y)]
    return [*noisy, pupil_mm, 1 - closed]


def main(name, rate_hz, step_us, state_file):
    exit_when_stdin_closes()
    outlet = open_outlet(name, rate_hz)
    print("ready")
    dropped = read_s = 0
    # Keeps to the clock: after a delay it sends everything that became due.
    for stamp_us in itertools.count(round(pylsl.local_clock() * 1e6), step_us):
        stamp_s = stamp_us / 1e6
        wait_s = stamp_s + LATENCY_S - pylsl.local_clock()
        if wait_s > 0:
            time.sleep(wait_s)
        # Reading for every sample would keep a late sender from catching up.
        if stamp_s - read_s > STATE_INTERVAL_S:
            state, read_s = list(map(float, state_file.read_text().split())), stamp_s
        x, y, to_drop, _, unplugged, stalled, left_closed, right_closed, *_ = state
        if unplugged:
            outlet = None
        elif outlet is None:
            outlet = open_outlet(name, rate_hz)
        elif dropped < to_drop:
            dropped += 1
        elif not stalled:
            sample = eye(x, y, 3, left_closed) + eye(x, y, 4, right_closed)
            outlet.push_sample(sample, stamp_s)


main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
