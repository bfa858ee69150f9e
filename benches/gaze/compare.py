"""Times reading and classifying 1000 Hz gaze, beside pymovements: one thread each, in CPU time."""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# Thread pools take their size when they are imported.
os.environ.update(POLARS_MAX_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
import numpy.typing as npt
import pymovements as pm

RATE_HZ = 1000
PX_PER_DEG = 33.7
Points = npt.NDArray[np.float64]


class Run(NamedTuple):
    """What one program found in a file, and how long it took."""

    cpu_s: float
    samples: int
    saccades: int


def make_gaze(count: int) -> Points:
    """Seeded fixations and saccades with noise, and a blink every five seconds."""
    rng = np.random.default_rng(1)
    pieces = []
    here = np.array([960.0, 540.0])
    for _ in range(count // 150):
        there = np.clip(here + rng.normal(0, 5 * PX_PER_DEG, 2), [100, 100], [1820, 980])
        phase = np.linspace(0, 1, round(21 + 2.2 * float(np.linalg.norm(there - here)) / PX_PER_DEG))
        minimum_jerk = 10 * phase**3 - 15 * phase**4 + 6 * phase**5
        pieces += [
            np.tile(here, (int(rng.integers(150, 450)), 1)),
            here + np.outer(minimum_jerk, there - here),
        ]
        here = there
    points = np.concatenate(pieces)[:count] + rng.normal(0, 0.02 * PX_PER_DEG, (count, 2))
    points[np.arange(count) % 5000 >= 4880] = np.nan
    return np.asarray(points, dtype=np.float64)


def write_csv(path: Path, points: Points) -> None:
    rows = (f"{t_ms},{x:.1f},{y:.1f}\n".replace("nan", "") for t_ms, (x, y) in enumerate(points.tolist()))
    path.write_text("t_ms,x_px,y_px\n" + "".join(rows))


def write_asc(path: Path, points: Points) -> None:
    header = (
        "MSG\t999999 DISPLAY_COORDS 0 0 1919 1079\n"
        "MSG\t999999 RECCFG CR 1000 2 1 L\n"
        "MSG\t999999 GAZE_COORDS 0.00 0.00 1919.00 1079.00\n"
        "START\t1000000 \tLEFT\tSAMPLES\tEVENTS\n"
        "SAMPLES\tGAZE\tLEFT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n"
    )
    rows = (
        f"{t_ms}\t{x:7.1f}\t{y:7.1f}\t 1063.0\t...\n".replace("nan", "  .")
        for t_ms, (x, y) in enumerate(points.tolist(), start=1_000_000)
    )
    footer = f"END\t{1_000_000 + len(points)} \tSAMPLES\tEVENTS\tRES\t  33.70\t  33.70\n"
    path.write_text(header + "".join(rows) + footer)


def run_terragaze(program: Path, path: Path) -> Run:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = json.loads(subprocess.run([program, path], check=True, stdout=subprocess.PIPE).stdout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(cpu_s, result["info"]["samples"], result["events"]["saccade"])


def run_pymovements(path: Path) -> Run:
    """Fixations by I-VT and saccades by Engbert's detector; the time to import is not counted."""
    experiment = pm.Experiment(1920, 1080, 59.7, 33.6, 60.0, "upper left", RATE_HZ)
    start_s = time.process_time()
    if path.suffix == ".asc":
        gaze = pm.gaze.from_asc(path, experiment=experiment)
    else:
        gaze = pm.gaze.from_csv(path, experiment, time_column="t_ms", pixel_columns=["x_px", "y_px"])
    gaze.pix2deg()
    gaze.pos2vel()
    gaze.detect("ivt")
    gaze.detect("microsaccades")
    cpu_s = time.process_time() - start_s
    return Run(cpu_s, len(gaze.samples), int((gaze.events.frame["name"] == "saccade").sum()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "program", type=Path, help="the gaze_file example of terragaze-gaze, built in release"
    )
    parser.add_argument("--minutes", type=float, default=60.0)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="pymovements")

    points = make_gaze(round(arguments.minutes * 60 * RATE_HZ))
    writers: dict[str, Callable[[Path, Points], None]] = {"csv": write_csv, "asc": write_asc}
    print("format\tterragaze_s\tpymovements_s\tratio\tterragaze_saccades\tpymovements_saccades")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, write in writers.items():
            path = Path(folder, f"gaze.{suffix}")
            write(path, points)
            ours = min(run_terragaze(arguments.program, path) for _ in range(arguments.repeats))
            theirs = min(run_pymovements(path) for _ in range(arguments.repeats))
            if ours.samples != theirs.samples or abs(ours.saccades - theirs.saccades) > 0.1 * theirs.saccades:
                raise SystemExit(f"the two programs disagree on {path.name}: {ours} and {theirs}")
            times = f"{ours.cpu_s:.2f}\t{theirs.cpu_s:.2f}\t{theirs.cpu_s / ours.cpu_s:.1f}"
            print(f"{suffix}\t{times}\t{ours.saccades}\t{theirs.saccades}", flush=True)


if __name__ == "__main__":
    main()
