"""Times reading and classifying 1000 Hz gaze, beside pymovements: one thread each, in CPU time.

terragaze is the whole process of `terragaze gaze classify FILE > /dev/null`: it starts, reads, classifies
and prints a row per sample. pymovements reads and detects events in this process, and is charged neither for
starting Python, nor for its imports, nor for any output.
"""

import argparse
import itertools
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
SCREEN_OPTIONS = ["--screen-px", "1920x1080", "--screen-mm", "597x336", "--distance-mm", "600"]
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


WRITERS: dict[str, Callable[[Path, Points], None]] = {"csv": write_csv, "asc": write_asc}


def run_terragaze(program: Path, path: Path) -> Run:
    """The labels are counted in a run of their own, since a pipe adds to the time."""
    command: list[str | Path] = [program, "gaze", "classify", path, *SCREEN_OPTIONS]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    rows = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[1:]
    runs = itertools.groupby(row.endswith(b",saccade") for row in rows)
    return Run(cpu_s, len(rows), sum(is_saccade for is_saccade, _ in runs))


def run_pymovements(path: Path) -> Run:
    """Fixations by I-VT and saccades by Engbert's detector."""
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
    parser.add_argument("program", type=Path, help="the terragaze binary, built in release")
    parser.add_argument("--seconds", type=float, nargs="+", default=[10.0, 3600.0], help="of each recording")
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="pymovements")

    print("format\tseconds\tterragaze_s\tpymovements_s\tratio\tterragaze_saccades\tpymovements_saccades")
    with tempfile.TemporaryDirectory() as folder:
        for seconds, suffix in itertools.product(arguments.seconds, arguments.formats):
            path = Path(folder, f"gaze.{suffix}")
            WRITERS[suffix](path, make_gaze(round(seconds * RATE_HZ)))
            # In turns, so that other load on the computer meets both alike.
            turns = [
                (run_terragaze(arguments.program, path), run_pymovements(path))
                for _ in range(arguments.repeats)
            ]
            ours, theirs = (min(runs) for runs in zip(*turns, strict=True))
            if ours.samples != theirs.samples or abs(ours.saccades - theirs.saccades) > 0.1 * theirs.saccades:
                raise SystemExit(f"the two programs disagree on {path.name}: {ours} and {theirs}")
            times = f"{ours.cpu_s:.4f}\t{theirs.cpu_s:.4f}\t{theirs.cpu_s / ours.cpu_s:.1f}"
            print(f"{suffix}\t{seconds:g}\t{times}\t{ours.saccades}\t{theirs.saccades}", flush=True)


if __name__ == "__main__":
    main()
