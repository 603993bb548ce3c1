#!/usr/bin/env python3
"""Measures, by simulation, how far fitscope's intervals, tests and verdicts can be trusted.

Usage: calibrate.py path/to/fitscope [SEEDS]. The figures are quoted in fitscope-methods(7).
"""

import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROWS = 200
FRESH_ROWS = 20000


def sine(rng):
    x = rng.uniform(0, 2 * math.pi)
    return [x, math.sin(x) + rng.gauss(0, 0.3)]


def short_sine(rng):
    return sine(rng)


def parabola(rng):
    x = rng.uniform(-3, 3)
    return [x, x * x + x + 2.5 + rng.gauss(0, 1)]


def friedman(rng):
    x = [rng.random() for _ in range(10)]
    mean = 10 * math.sin(math.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return x + [mean + rng.gauss(0, 1)]


def logit(rng):
    x = [rng.gauss(0, 1) for _ in range(5)]
    return x + [int(rng.random() < 1 / (1 + math.exp(-1.5 * x[0] - x[1])))]


def noise(rng):
    return [rng.gauss(0, 1) for _ in range(6)]


def coin(rng):
    return [rng.gauss(0, 1) for _ in range(10)] + [rng.randrange(2)]


class Simulation:
    def __init__(self, binary, seeds, folder):
        self.binary, self.seeds, self.folder = binary, range(seeds), Path(folder)

    def table(self, kind, seed, rows=None):
        rows = rows or (40 if kind is short_sine else ROWS)
        path = self.folder / f"{kind.__name__}-{seed}.csv"
        if not path.exists():
            rng = random.Random(path.name)
            cells = [kind(rng) for _ in range(rows)]
            header = [f"x{i}" for i in range(len(cells[0]) - 1)] + ["y"]
            path.write_text("".join(",".join(map(str, row)) + "\n" for row in [header] + cells))
        return path

    def run(self, kind, commands, seeds=None):
        """For each seed's table, the records of the commands."""
        script = "".join(
            f"load {self.table(kind, seed)}; option seed={seed}; scheme kfold; {commands}\n"
            for seed in seeds or self.seeds
        )
        output = subprocess.run(
            [self.binary, "--json", "--threads", "1", "-f", "-"],
            input=script, capture_output=True, text=True, check=True,
        ).stdout
        records = [json.loads(line) for line in output.splitlines()]
        each = 4 + commands.count(";")
        return [records[i + 3 : i + each] for i in range(0, len(records), each)]

    def coverage(self):
        schemes = ["kfold 5", "kfold 10 repeats=3", "holdout 0.25", "holdout 0.25 repeats=10",
                   "bootstrap 100", "loo"]
        print("Intervals that cover the score of the fit to all rows on fresh ones:")
        for kind, model, metric in [(friedman, "ridge", "r2"), (sine, "tree max_depth=4", "rmse"),
                                    (logit, "logistic", "accuracy"), (logit, "tree max_depth=3", "auc")]:
            fresh = self.table(kind, "fresh", FRESH_ROWS)
            commands = f"model {model}; predict {fresh} out=/dev/null; " + "; ".join(schemes)
            covered = Counter()
            for _, truth, *results in self.run(kind, commands):
                for scheme, result in zip(schemes, results):
                    low, high = result["metrics"][metric]["ci"]
                    covered[scheme] += low <= truth["metrics"][metric]["test"] <= high
            print(f"  {model}, {metric}: "
                  + ", ".join(f"{s} {covered[s] / len(self.seeds):.1%}" for s in schemes))

    def matching_ridge(self, rival):
        """The alpha at which ridge is, on average over other tables, as good as the rival."""
        others = range(len(self.seeds), 3 * len(self.seeds))
        runs = self.run(friedman, f"model {rival}; kfold; model ridge; curve alpha 1..1000:200", others)
        goal = statistics.mean(run[1]["metrics"]["r2"]["test"] for run in runs)
        curves = [run[3]["points"] for run in runs]
        nearest = min(range(200), key=lambda i: abs(statistics.mean(c[i]["test"] for c in curves) - goal))
        return f"ridge alpha={curves[0][nearest]['value']:.3g}"

    def separations(self):
        print("Equally good models that compare tells apart:")
        for kind, a, b in [(friedman, "forest n_estimators=30", self.matching_ridge("forest n_estimators=30")),
                           (friedman, "tree max_depth=4", self.matching_ridge("tree max_depth=4")),
                           (coin, "logistic", "tree")]:
            apart = Counter()
            schemes = ["kfold 5", "kfold 10 repeats=3", "holdout 0.25"]
            for scheme in schemes:
                for _, record in self.run(kind, f"scheme {scheme}; compare ({a}) ({b})"):
                    first, second = (m for m in record["models"] if m["name"] != "baseline")
                    apart[scheme] += first["p"] is None and second["standing"] == "worse"
            print(f"  {kind.__name__}, {a} and {b}: "
                  + ", ".join(f"{s} {apart[s] / len(self.seeds):.1%}" for s in schemes))

    def verdicts(self):
        print("Right verdicts of diagnose:")
        for verdict, kind, model in [
            ("overfit", sine, "tree"),
            ("overfit", short_sine, "linear degree=15"),
            ("underfit", parabola, "linear"), ("underfit", sine, "tree max_depth=1"),
            ("balanced", parabola, "linear degree=2"), ("balanced", friedman, "forest n_estimators=30"),
            ("no-signal", noise, "tree"), ("no-signal", noise, "ridge"),
            ("no-signal", coin, "tree"), ("no-signal", coin, "logistic"),
        ]:
            given = Counter(run[1]["verdict"] for run in self.run(kind, f"model {model}; diagnose"))
            print(f"  {verdict}, {model} on {kind.__name__}: "
                  f"{given[verdict] / len(self.seeds):.1%} {dict(given)}")

    def nested_on_noise(self):
        search = "model tree; tune max_depth=1..8 select=1,2,4,8"
        records = [run[1] for run in self.run(coin, search)]
        print("Mean accuracy of tune on coin flips:")
        for key in ["nested", "score"]:
            scores = [record[key] for record in records]
            error = statistics.stdev(scores) / math.sqrt(len(scores))
            print(f"  {key}: {statistics.mean(scores):.3f} (standard error {error:.3f})")


def main():
    with tempfile.TemporaryDirectory() as folder:
        simulation = Simulation(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 300, folder)
        simulation.verdicts()
        simulation.nested_on_noise()
        simulation.separations()
        simulation.coverage()


if __name__ == "__main__":
    main()
