"""Measures the error of key time stamps in a real session that draws at a low frame rate.

Usage: xvfb-run -a -s "-screen 0 960x540x24" python3 benches/key_stamps.py PATH/TO/terragaze
"""

import csv
import ctypes
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

PRESSES = 400
SPACE_KEYCODE = 65


def rows(log: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(log.read_text().splitlines())) if log.exists() else []


def press_at_random() -> list[float]:
    """Returns the wall-clock time at which each press was handed to the X server."""
    xlib, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(xlib.XOpenDisplay(None))
    rng, sent_s = random.Random(1), []
    for _ in range(PRESSES):
        for down in (True, False):
            time.sleep(rng.uniform(0.02, 0.08))
            xtest.XTestFakeKeyEvent(display, SPACE_KEYCODE, down, 0)
            if down:
                sent_s.append(time.time())
            xlib.XFlush(display)
    return sent_s


def main(terragaze: str, study: Path) -> None:
    subprocess.run([terragaze, "new", study, "--from", "quick"], check=True, stdout=subprocess.DEVNULL)
    protocol = json.loads((study / "protocol.json").read_text())
    protocol["steps"] = [{"each_condition": [{"flight": {"duration_s": 600}}]}]
    (study / "protocol.json").write_text(json.dumps(protocol))
    folder = study / "sessions" / "keys"
    with subprocess.Popen(
        [terragaze, "run", study, "--participant", "keys", "--gaze", "simulated"]
    ) as session:
        while len(rows(folder / "frames.csv")) < 3 and session.poll() is None:
            time.sleep(0.2)
        sent_s = press_at_random()
        time.sleep(2)
        session.kill()

    started_s = datetime.fromisoformat(
        json.loads((folder / "session.json").read_text())["started"]
    ).timestamp()
    stamps_s = [int(row["t_us"]) / 1e6 for row in rows(folder / "inputs.csv") if row["input"] == "key_down"]
    errors_ms = [1e3 * (started_s + stamp_s - sent) for stamp_s, sent in zip(stamps_s, sent_s, strict=True)]
    frames_us = [int(row["presented_us"]) for row in rows(folder / "frames.csv")]
    rate_hz = 1e6 * (len(frames_us) - 1) / (frames_us[-1] - frames_us[0])
    percentiles_ms = statistics.quantiles(errors_ms, n=100)
    print(
        f"{PRESSES} presses at {rate_hz:.1f} frames a second: median error {percentiles_ms[49]:.2f} ms, "
        f"95th percentile {percentiles_ms[94]:.2f} ms, worst {max(errors_ms):.2f} ms"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        main(sys.argv[1], Path(home) / "study")
