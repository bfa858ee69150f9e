"""Times the estimators beside lme4, psignifit and questplus, or compares them on many simulated tables."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psignifit
import questplus

SLOPE = "hit ~ ecc + size + saccade + (1 + ecc | person)"
CROSSED = "hit ~ scheme * ecc + size + (1 + ecc | person) + (1 | path)"
FORMULAS = [
    SLOPE,
    CROSSED,
    "hit ~ scheme + age + (1 | person) + (1 | path)",
    "hit ~ scheme + ecc + (1 + scheme | person)",
    "hit ~ ecc + size + (1 + ecc + size || person) + (1 + ecc | path)",
    "hit ~ 0 + scheme + scheme:ecc + I(ecc^2) + (1 | person/path)",
    "cbind(seen, shown - seen) ~ scheme + scale(age) + offset(size) + (1 | person) + (1 | row)",
]


@dataclass
class Comparison:
    job: str
    ours_s: float
    peer_s: float
    # The largest difference, as a share of its tolerance.
    gap: float
    note: str = ""


def run(command: list[str | Path], repeats: int = 1, text: str = "") -> tuple[Any, float]:
    """What a program prints as JSON, and the least CPU time of its whole process."""

    def children_s() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times_s = []
    for _ in range(repeats):
        before_s = children_s()
        output = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
        times_s.append(children_s() - before_s)
    return json.loads(output), min(times_s)


def write(path: Path, columns: dict[str, Any]) -> None:
    rows = [columns.keys(), *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def pops(rng: np.random.Generator, people: int, trials: int) -> dict[str, Any]:
    rows = people * trials
    person, path, scheme = np.arange(rows) // trials, rng.integers(8, size=rows), rng.integers(3, size=rows)
    ecc, size, saccade = (
        rng.normal(size=rows).round(3),
        rng.normal(size=rows).round(3),
        rng.random(rows) < 0.2,
    )
    eta = rng.normal(-0.4, 0.7, people)[person] + rng.normal(-0.8, 0.3, people)[person] * ecc
    eta += rng.normal(0, 0.4, 8)[path] + 0.6 * size - saccade + 0.3 * scheme
    shown = rng.integers(5, 30, rows)
    return {
        "row": np.arange(rows),
        "person": [f"P{index}" for index in person],
        "path": path,
        "scheme": np.array(["distance", "gaze", "hybrid"])[scheme],
        "age": rng.integers(18, 60, people)[person],
        "ecc": ecc,
        "size": size,
        "saccade": saccade.astype(int),
        "hit": rng.binomial(1, 1 / (1 + np.exp(-eta))),
        "seen": rng.binomial(shown, 1 / (1 + np.exp(-eta))),
        "shown": shown,
    }


def glmm(binary: Path, table: Path, formula: str, link: str, timed: bool) -> Comparison:
    arguments = ["stats", "glmm", str(table), "--formula", formula, "--link", link, "--json"]
    ours, ours_s = run([binary, *arguments], 3 if timed else 1)
    job = f"{formula}, {link}, {ours['n_rows']} rows".replace("|", "\\|")
    script = Path(__file__).with_name("glmer.R")
    try:
        peer, _ = run(["Rscript", script, table, formula, link, *([] if timed else ["tight"])])
    except subprocess.CalledProcessError:
        return Comparison(job, ours_s, np.nan, 0 if ours["converged"] else np.inf, "lme4 fails")
    sds = {f"{part['group']} {part['term']}": part["sd"] for part in ours["random"] if "sd" in part}
    gain = ours["log_lik"] - peer["log_lik"]
    gaps = {
        "log_lik": abs(gain) / 0.01,
        "flags": 2.0 * (ours["singular"] != peer["singular"] or not ours["converged"]),
    }
    gaps["fixed"] = max(abs(ours["fixed"][name] - value) / 0.003 for name, value in peer["fixed"].items())
    gaps["sd"] = max(abs(sds[name] - value) / 0.01 for name, value in peer["sd"].items())
    for kind in ["se_hessian", "se_conditional"]:
        gaps[kind] = max(abs(ours[kind][name] / value - 1) / 0.02 for name, value in peer[kind].items())
    worst = max(gaps, key=gaps.__getitem__)
    note = f"{worst}; our log-likelihood is {gain:+.4f}" + ", singular" * ours["singular"]
    return Comparison(job, ours_s, peer["cpu_s"], gaps[worst], note)


def psychometric(
    binary: Path, table: Path, rng: np.random.Generator, task: str, levels: int, trials: int
) -> Comparison:
    sigmoid = str(rng.choice(["norm", "logistic", "gumbel"]))
    level, guess = np.linspace(-2, 2, levels).round(3), 0.5 if task == "2AFC" else rng.uniform(0, 0.15)
    rise = 1 / (1 + np.exp(-(level - rng.uniform(-1.2, 1.2)) * rng.uniform(1.5, 6)))
    successes = rng.binomial(trials, guess + (1 - guess - rng.uniform(0, 0.06)) * rise)
    columns = {"level": level, "successes": successes, "trials": np.full(levels, trials)}
    write(table, columns)
    ours, ours_s = run(
        [binary, "stats", "psychometric", table, "--task", task, "--sigmoid", sigmoid, "--json"], 3
    )
    before_s = time.process_time()
    peer = psignifit.psignifit(np.column_stack(list(columns.values())), experiment_type=task, sigmoid=sigmoid)
    peer_s = time.process_time() - before_s
    gaps = {}
    for name, intervals in peer.confidence_intervals.items():
        tenth = max(np.ptp(intervals["0.95"]) / 10, 1e-12)
        gaps[f"peak {name}"] = abs(ours["map"][name] - peer.parameter_estimate_MAP[name]) / (tenth / 2)
        gaps[f"mean {name}"] = abs(ours["mean"][name] - peer.parameter_estimate_mean[name]) / tenth
        gaps[f"limits {name}"] = (
            np.abs(np.subtract(ours["credible_95"][name], intervals["0.95"])).max() / tenth
        )
    worst = max(gaps, key=gaps.__getitem__)
    return Comparison(f"{task}, {sigmoid}, {levels} levels of {trials}", ours_s, peer_s, gaps[worst], worst)


def quest_plus(example: Path, rng: np.random.Generator, scale: str, steps: int = 60) -> Comparison:
    levels = np.linspace(-2, 1, 41) if scale == "log10" else np.linspace(0.05, 2, 41)
    grid = {
        "thresholds": levels,
        "slopes": np.linspace(1, 5.5, 10),
        "guess_rates": np.linspace(0.01, 0.21, 5),
        "lapse_rates": np.linspace(0, 0.04, 5),
    }
    peer = questplus.QuestPlus(
        stim_domain={"intensity": levels},
        param_domain=dict(
            zip(["threshold", "slope", "lower_asymptote", "lapse_rate"], grid.values(), strict=True)
        ),
        outcome_domain={"response": [True, False]},
        func="weibull",
        stim_scale=scale,
    )
    stimuli, answers, before_s = [], [], time.process_time()
    for _ in range(steps):
        stimuli.append(peer.next_stim["intensity"])
        answers.append(bool(rng.random() < 0.1 + 0.88 / (1 + np.exp(-5 * (stimuli[-1] - 0.4)))))
        peer.update(stim={"intensity": stimuli[-1]}, outcome={"response": answers[-1]})
    peer_s = (time.process_time() - before_s) / steps
    lists = {name: values.tolist() for name, values in {**grid, "stimuli": levels}.items()}
    ours, _ = run([example], text=json.dumps([{**lists, "scale": scale}, answers]))
    gap = (
        abs(ours["threshold"] - peer.param_estimate["threshold"]) / 1e-8
        if ours["stimuli"] == stimuli
        else np.inf
    )
    return Comparison(f"QUEST+ step, {scale}, 41 stimuli x 10,250 points", ours["step_s"], peer_s, gap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="terragaze, with examples/quest_plus beside it")
    parser.add_argument("--tables", type=int, help="compare this many tables of each kind, and time nothing")
    arguments = parser.parse_args()
    if os.environ.get("OMP_NUM_THREADS") != "1":
        sys.exit("set OMP_NUM_THREADS=1, so that every side has one thread")
    warnings.simplefilter("ignore")
    binary, rng, gaps = arguments.binary, np.random.default_rng(1), []

    def report(row: Comparison) -> None:
        times = f"{row.ours_s * 1e3:.3f} ms | {row.peer_s * 1e3:.1f} ms | {row.peer_s / row.ours_s:.0f}x"
        print(f"| {row.job} | {times} | {row.gap:.3f} {row.note} |", flush=True)
        gaps.append(row.gap)

    print("| Job | Ours | Peer | Ratio | Largest difference, in tolerances |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        for index in range(arguments.tables or 0):
            write(table, pops(rng, int(rng.integers(8, 25)), int(rng.integers(20, 60))))
            report(glmm(binary, table, FORMULAS[index % 7], ["logit", "probit", "cloglog"][index % 3], False))
            task, trials = "2AFC" if index % 7 else "yes/no", int(rng.choice([5, 20, 60, 400]))
            report(psychometric(binary, table, rng, task, int(rng.integers(4, 12)), trials))
        if not arguments.tables:
            for people, trials, formula, link in [
                (48, 1000, SLOPE, "logit"),
                (24, 200, CROSSED, "probit"),
                (12, 40, SLOPE, "logit"),
            ]:
                write(table, pops(rng, people, trials))
                report(glmm(binary, table, formula, link, True))
            for task, levels, trials in [("2AFC", 13, 90), ("2AFC", 5, 1000), ("yes/no", 9, 40)]:
                report(psychometric(binary, table, rng, task, levels, trials))
            for scale in ["log10", "linear"]:
                report(quest_plus(binary.parent / "examples" / "quest_plus", rng, scale))
    sys.exit(0 if all(gap <= 1 for gap in gaps) else "some results differ by more than their tolerance")


if __name__ == "__main__":
    main()
