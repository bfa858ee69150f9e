"""Times `terragaze analyze` on 48 one-hour sessions at 600 Hz: cold, and after adding one session.

Usage: analysis.py TERRAGAZE FOLDER. FOLDER is made, needs 1 GB, and is deleted afterwards.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

SESSIONS = 48
# The others are hard links to these, under names of their own.
DISTINCT_SESSIONS = 2
GAZE_RATE_HZ = 600
SESSION_S = 3600
NOISE_PX = 1.0


def lengthen(protocol_file: Path, extra_s: float) -> None:
    """Adds the time to the flights, where it costs the analysis most."""
    protocol = json.loads(protocol_file.read_text())
    steps = next(step["each_condition"] for step in protocol["steps"] if "each_condition" in step)
    steps.insert(1, {"flight": {"duration_s": extra_s / len(protocol["conditions"])}})
    protocol_file.write_text(json.dumps(protocol))


def resample(gaze_file: Path) -> int:
    """Fills the simulated tracker's stream in to the full rate, and returns the number of samples."""
    noise = random.Random(1)
    jitter = [noise.gauss(0, NOISE_PX) for _ in range(1009)]
    header, *lines = gaze_file.read_text().splitlines()
    rows = [line.split(",") for line in lines]
    count = 0
    with gaze_file.open("w") as out:
        print(header, file=out)
        for row, following in zip(rows, rows[1:], strict=False):
            start_us, span_us = int(row[0]), int(following[0]) - int(row[0])
            steps = max(1, round(span_us * GAZE_RATE_HZ / 1e6))
            moves = [
                (at, float(row[at]), float(following[at])) for at in (3, 4, 7, 8) if row[at] and following[at]
            ]
            for step in range(steps):
                t_us = start_us + span_us * step // steps
                fields = [str(t_us), str(t_us), str(t_us + 2000), *row[3:]]
                for at, first, last in moves:
                    fields[at] = (
                        f"{first + (last - first) * step / steps + jitter[(count + 97 * at) % 1009]:.4f}"
                    )
                print(",".join(fields), file=out)
                count += 1
    return count


def copy_session(source: Path, name: str) -> None:
    target = source.with_name(name)
    shutil.copytree(source, target, copy_function=os.link, ignore=shutil.ignore_patterns("session.json"))
    header = json.loads((source / "session.json").read_text())
    (target / "session.json").write_text(json.dumps(header | {"participant": name}))


def measure(label: str, command: list[str], target_s: int) -> None:
    start = time.monotonic()
    _, status, usage = os.wait4(
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0
    )
    if status:
        sys.exit(f"{' '.join(command)} failed")
    wall_s, cpu_s = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    memory_mb = usage.ru_maxrss / 1024
    print(f"| {label} | {wall_s:.1f} s | {cpu_s:.1f} s | {memory_mb:.0f} MB | {target_s} s, 2 GB |")


def main() -> None:
    binary, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir()

    def simulate(study: Path, participants: int) -> float:
        command = [binary, "--json", "simulate", str(study), "--participants", str(participants)]
        return float(json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["simulated_s"])

    try:
        trial, study = folder / "trial", folder / "study"
        for path in (trial, study):
            subprocess.check_output([binary, "new", str(path), "--from", "terrain-lod"])
        lengthen(study / "protocol.json", SESSION_S - simulate(trial, 1))
        minutes = simulate(study, DISTINCT_SESSIONS) / DISTINCT_SESSIONS / 60
        sources = sorted((study / "sessions").iterdir())
        samples = sum(resample(source / "gaze.csv") for source in sources) // len(sources)
        for number in range(len(sources), SESSIONS):
            copy_session(sources[number % len(sources)], f"copy-{number}")
        print(f"{SESSIONS} sessions of {minutes:.0f} minutes and {samples} gaze samples.\n")
        print("| Run | Time | CPU time | Memory | Target |\n|---|---|---|---|---|")
        measure("Cold", [binary, "analyze", str(study)], 120)
        copy_session(sources[0], "added")
        measure("After adding a session", [binary, "analyze", str(study)], 10)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
