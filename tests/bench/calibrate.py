#!/usr/bin/env python3
"""Measures, by simulation, whether what fitscope says is what happens on fresh rows.

usage: calibrate.py FITSCOPE [--tables N] [--quick] [PART...]

The parts are structure, intervals, verdicts, comparisons, searches and stacks. Their figures are
quoted in fitscope-methods(7). It fails if a rate is further from its aim than chance allows; --quick
tries a few cases of each part on 40 tables.
"""

import argparse
import datetime
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

FRESH_ROWS = 10000


def normals(rng, count):
    return [rng.gauss(0, 1) for _ in range(count)]


def row(features, y, **named):
    return {**named, **{f"x{i}": round(x, 5) for i, x in enumerate(features, 1)}, "y": y}


def day(number):
    return datetime.date(2020, 1, 1) + datetime.timedelta(number)


def independent(draw_row):
    """Makes a population, which gives a table and fresh rows, of a function that draws one row."""
    def population(rng, rows, fresh=False):
        return [draw_row(rng) for _ in range(rows)]
    population.__name__ = population.__qualname__ = draw_row.__name__
    population.shared = True
    return population


def chance(rng, logit):
    return int(rng.random() < 1 / (1 + math.exp(-logit)))


@independent
def line(rng):
    x = normals(rng, 5)
    return row(x, x[0] + 0.7 * x[1] + rng.gauss(0, 1))


@independent
def weak_line(rng):
    x = normals(rng, 3)
    return row(x, 0.3 * x[0] + rng.gauss(0, 1))


@independent
def heavy_tails(rng):
    """Student's t noise with 3 degrees of freedom."""
    x = normals(rng, 5)
    return row(x, x[0] + 0.7 * x[1] + rng.gauss(0, 1) / math.sqrt(rng.gammavariate(1.5, 2) / 3))


@independent
def skewed(rng):
    x = normals(rng, 5)
    return row(x, math.exp(0.6 * x[0] + 0.3 * x[1] + rng.gauss(0, 0.6)))


@independent
def sine(rng):
    x = rng.uniform(0, 2 * math.pi)
    return row([x], math.sin(x) + rng.gauss(0, 0.3))


@independent
def parabola(rng):
    x = rng.uniform(-3, 3)
    return row([x], x * x + x + 2.5 + rng.gauss(0, 1))


@independent
def friedman(rng):
    x = [rng.random() for _ in range(10)]
    mean = 10 * math.sin(math.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return row(x, mean + rng.gauss(0, 1))


@independent
def two_classes(rng):
    x = normals(rng, 5)
    return row(x, chance(rng, 1.5 * x[0] + x[1]))


@independent
def rare_class(rng):
    x = normals(rng, 5)
    return row(x, chance(rng, 1.5 * x[0] - 3.6))


@independent
def ten_classes(rng):
    kind = rng.randrange(10)
    x = normals(rng, 4)
    return row([x[0] + 3 * math.cos(kind * 0.63), x[1] + 3 * math.sin(kind * 0.63), *x[2:]], f"k{kind}")


@independent
def noise(rng):
    return row(normals(rng, 5), rng.gauss(0, 1))


@independent
def coins(rng):
    return row(normals(rng, 10), rng.randrange(2))


@independent
def rare_coins(rng):
    return row(normals(rng, 5), int(rng.random() < 0.06))


@independent
def survey(rng):
    """Eight answers that follow one opinion, so that many rows agree by chance."""
    opinion = rng.choice([-2, 2])
    return row([chance(rng, opinion) for _ in range(8)], chance(rng, opinion))


@independent
def birthdays(rng):
    age = rng.uniform(0, 3)
    return row(normals(rng, 3), age + rng.gauss(0, 1), date_of_birth=day(-int(age * 7000)))


@independent
def dated(rng):
    x = normals(rng, 3)
    return row(x, x[0] + rng.gauss(0, 1), date=day(rng.randrange(900)))


@independent
def shops(rng):
    shop = rng.randrange(30)
    return row([math.sin(7 * shop), *normals(rng, 3)], math.cos(5 * shop) + rng.gauss(0, 0.5), shop_id=shop)


def sorted_by_class(rng, rows, fresh=False):
    table = [row(normals(rng, 3), rng.choice("abc"), date=day(rng.randrange(200))) for _ in range(rows)]
    return sorted(table, key=lambda cells: cells["y"])


def subjects(rng, rows, visits, column, label):
    table = []
    for subject in range(rows // visits):
        traits, effect = normals(rng, 4), rng.gauss(0, 1)
        for _ in range(visits):
            x = [trait + rng.gauss(0, 0.3) for trait in traits]
            table.append(row(x, label(x, effect), **{column: subject}))
    rng.shuffle(table)
    return table


def panel(rng, rows, fresh=False):
    """Patients with 8 visits each; a fresh one has a single visit."""
    return subjects(rng, rows, 1 if fresh else 8, "patient", lambda x, effect: x[0] + effect + rng.gauss(0, 0.5))


def panel_coins(rng, rows, fresh=False):
    """Nothing in the name of the subjects' column says what it is."""
    return subjects(rng, rows, 1 if fresh else 8, "v", lambda x, effect: int(effect > 0))


panel.shared = panel_coins.shared = True


def series(rng, rows, memory, slope):
    table, state = [], normals(rng, 4)
    for today in range(rows):
        state = [memory * value + rng.gauss(0, math.sqrt(1 - memory**2) or 1) for value in state]
        table.append(row(state[:3], slope * state[0] + state[3], date=day(today)))
    return table


def autoregressive(rng, rows, fresh=False):
    return series(rng, rows, 0.9, 1)


autoregressive.shared = True


def walks(rng, rows, fresh=False):
    """Its fresh rows are those of the next stretch, a sixth as long as the table."""
    return series(rng, rows, 1, 0)


def copied(rng, rows, fresh=False):
    table = coins(rng, rows * 4 // 5)
    return table + table[: rows // 5]


def write(path, table):
    lines = [table[0].keys(), *(cells.values() for cells in table)]
    path.write_text("".join(",".join(map(str, cells)) + "\n" for cells in lines))


def run_table(job):
    binary, folder, name, rows, commands, seed = job
    population, path = globals()[name], Path(folder, f"{seed}.csv")
    shared = hasattr(population, "shared")
    table = population(random.Random(f"{name} {rows} {seed}"), rows if shared else rows + rows // 6)
    write(path, table if "$FRESH" not in commands else table[:rows])
    fresh = Path(folder, f"{name}.csv" if shared else f"later-{seed}.csv")
    if not shared:
        write(fresh, table[rows:] or table)
    done = subprocess.run([binary, path, "--json", "--threads", "1", "-D", f"FRESH={fresh}", "-e", commands],
                          capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise RuntimeError(f"{name}, seed {seed}: {done.stdout.splitlines()[-1]}")
    return [json.loads(record) for record in done.stdout.splitlines()[1:]]


class Simulation:
    def __init__(self, binary, tables, quick, folder, pool):
        self.binary, self.tables, self.quick, self.folder, self.pool = binary, tables, quick, folder, pool
        self.misses = []

    def cases(self, *cases):
        return cases[::3] if self.quick else cases

    def run(self, population, rows, commands):
        """For each table, the records of the commands."""
        name = population.__name__
        fresh = Path(self.folder, f"{name}.csv")
        if "$FRESH" in commands and hasattr(population, "shared") and not fresh.exists():
            write(fresh, population(random.Random(name), FRESH_ROWS, fresh=True))
        jobs = [(self.binary, self.folder, name, rows, commands, seed) for seed in range(self.tables)]
        return list(self.pool.map(run_table, jobs, chunksize=5))

    def rate(self, what, outcomes, least=0, most=1):
        """Formats a share, and keeps it if it misses its aim by over three standard errors."""
        share = statistics.mean(outcomes)
        aim = min(max(share, least), most)
        if abs(share - aim) > 3 * math.sqrt(aim * (1 - aim) / len(outcomes)):
            self.misses.append(f"{what}: {share:.0%}")
        return f"{share:4.0%}"

    def mean(self, what, values, aim, slack):
        mean = statistics.mean(values)
        if abs(mean - aim) > slack + 3 * statistics.stdev(values) / math.sqrt(len(values)):
            self.misses.append(f"{what}: {mean:.3f}")
        return f"{mean:6.3f}"

    def structure(self):
        print("How often the structure is the designed one:")
        for population, rows, kind in self.cases(
            (panel_coins, 320, "group"), (panel, 320, "group"), (walks, 100, "time"),
            (autoregressive, 300, "time"), (copied, 200, "duplicates"), (dated, 300, "rows"),
            (survey, 500, "rows"), (shops, 600, "rows"), (birthdays, 300, "rows"), (sorted_by_class, 300, "rows"),
        ):
            right = [records[0]["kind"] == kind for records in self.run(population, rows, "structure")]
            print(f"  {population.__name__:16}{kind:11}{self.rate(population.__name__, right, least=0.95)}")

    def intervals(self):
        schemes = ["kfold", "kfold 10 repeats=3", "holdout", "bootstrap 50"]
        print("How often the interval holds the score on fresh rows; kfold's misses on the worse side,")
        print("its median half width, and its bias; then the same score's mean on fresh rows.")
        print(f"{'':40}kfold 10x3 hold boot final  worse  half    bias   fresh")
        for population, rows, model, metric, least in self.cases(
            (line, 50, "linear", "r2", 0.9), (line, 50, "linear", "rmse", 0.9), (line, 1000, "linear", "mae", 0.9),
            (rare_class, 400, "logistic", "recall", 0.9), (line, 200, "linear", "medae", 0.9),
            (noise, 200, "ridge", "r2", 0.9), (panel, 320, "ridge", "r2", 0.9),
            (heavy_tails, 200, "linear", "rmse", 0.85), (skewed, 200, "linear", "rmse", 0.85),
            (walks, 300, "ridge", "rmse", 0.85), (autoregressive, 300, "linear", "rmse", 0.9),
            (friedman, 200, "forest n_estimators=30", "r2", 0.9), (ten_classes, 300, "knn", "balanced_accuracy", 0.9),
            (friedman, 500, "boost n_estimators=60", "rmse", 0.9), (sine, 200, "tree", "rmse", 0.9),
            (two_classes, 50, "logistic", "accuracy", 0.9), (two_classes, 200, "tree max_depth=3", "auc", 0.9),
            (two_classes, 200, "logistic", "ks", 0.9), (rare_class, 400, "logistic", "logloss", 0.9),
            (rare_class, 400, "logistic", "auc", 0.9), (coins, 100, "logistic", "accuracy", 0.9),
            (panel_coins, 320, "knn", "accuracy", 0.9),
        ):
            commands = f"model {model}; {'; '.join(schemes)}; predict $FRESH"
            if population is not walks:
                commands += "; seal; final; predict $FRESH"
            what = f"{population.__name__} {rows}, {model.split()[0]}, {metric}"
            pairs = []
            for records in self.run(population, rows, commands):
                scores = [record["metrics"][metric] for record in records if "metrics" in record]
                pairs.append([(said, scores[4]["test"]) for said in scores[:4]] +
                             [(said, scores[6]["test"]) for said in scores[5:6]])
            cells = [self.rate(what, [said["ci"][0] <= truth <= said["ci"][1] for said, truth in column if said["ci"]],
                               least) for column in zip(*pairs)]
            kfolds = [table[0] for table in pairs]
            worse = statistics.mean(truth > said["ci"][1] if metric.endswith(("e", "loss")) else truth < said["ci"][0]
                                    for said, truth in kfolds)
            half = statistics.median((said["ci"][1] - said["ci"][0]) / 2 for said, _ in kfolds)
            truths = [truth for _, truth in kfolds]
            slack = 0.04 if max(truths) <= 1 else 0.08 * statistics.mean(truths)
            bias = self.mean(f"{what}: bias", [said["expect"] - truth for said, truth in kfolds], 0, slack)
            print(f"  {what:39}{' '.join(cells):26}{worse:4.0%}{half:7.3f}  {bias}{statistics.mean(truths):8.3f}", flush=True)

    def verdicts(self):
        print("How often diagnose gives the designed verdict:")
        signal, none = ("overfit", "underfit", "balanced"), ("no-signal", "inconclusive")
        for name, verdicts, population, rows, model, least in self.cases(
            ("signal", signal, weak_line, 200, "linear", 0.75), ("signal", signal, rare_class, 400, "logistic", 0.9),
            ("signal", signal, autoregressive, 300, "linear", 0.9), ("none", none, coins, 200, "tree", 0.92),
            ("none", none, noise, 50, "ridge", 0.92), ("none", none, noise, 200, "knn", 0.92),
            ("none", none, walks, 300, "linear", 0.92), ("none", none, rare_coins, 300, "logistic", 0.92),
            ("none", none, coins, 100, "svm", 0.92), ("overfit", ["overfit"], sine, 200, "tree", 0.9),
            ("none", none, panel_coins, 320, "knn", 0.92), ("no-signal", ["no-signal"], noise, 1000, "linear", 0.9),
            ("underfit", ["underfit"], parabola, 200, "linear", 0.9),
            ("overfit", ["overfit"], sine, 40, "linear degree=15", 0.8),
            ("underfit", ["underfit"], sine, 200, "tree max_depth=1", 0.9),
            ("balanced", ["balanced"], parabola, 200, "linear degree=2", 0.9),
            ("balanced", ["balanced"], two_classes, 200, "logistic", 0.9),
        ):
            given = [records[1]["verdict"] in verdicts for records in self.run(population, rows, f"model {model}; diagnose")]
            what = f"{name:10}{population.__name__} {rows}, {model}"
            print(f"  {what:45}{self.rate(what, given, least)}", flush=True)

    def comparisons(self):
        print("How often compare marks some model worse, the baseline aside:")
        for population, rows, models, least, most in self.cases(
            (coins, 100, "logistic knn tree svm", 0, 0.05), (panel_coins, 320, "logistic knn tree", 0, 0.05),
            (rare_coins, 300, "(logistic C=0.01) (logistic C=0.02)", 0, 0.08),
            (friedman, 100, "(forest n_estimators=30) tree", 0.5, 1), (line, 100, "linear knn", 0.3, 1),
        ):
            worse = [any(m["standing"] == "worse" and m["name"] != "baseline" for m in records[0]["models"])
                     for records in self.run(population, rows, f"compare {models}")]
            what = f"{population.__name__} {rows}: {models}"
            print(f"  {what:55}{self.rate(what, worse, least, most)}", flush=True)

    def searches(self):
        print("The winner's mean accuracy: its test score, what to expect, and on fresh rows:")
        for population, search in self.cases(
            (coins, "model tree; tune max_depth=1..8 select=1,2,4,8"), (two_classes, "model knn; tune"),
            (two_classes, "model tree; tune"),
        ):
            runs = self.run(population, 100, f"{search}; kfold; predict $FRESH")
            said, fresh = ([records[i]["metrics"]["accuracy"] for records in runs] for i in (-2, -1))
            truth = statistics.mean(score["test"] for score in fresh)
            expect = self.mean(search, [score["expect"] for score in said], truth, 0.02)
            print(f"  {population.__name__:12}{search:48}{statistics.mean(s['test'] for s in said):6.3f}{expect}{truth:6.3f}")

    def stacks(self):
        print("How often auto's interval holds the score on fresh rows; its mean expect, and theirs:")
        for population, rows, metric, least in self.cases(
            (coins, 100, "logloss", 0.9), (friedman, 200, "rmse", 0.85), (rare_class, 400, "logloss", 0.9),
            (panel, 320, "rmse", 0.9), (walks, 300, "rmse", 0.85), (skewed, 200, "rmse", 0.85),
        ):
            what = f"{population.__name__} {rows}, {metric}"
            pairs = [(said["metrics"][metric], fresh["metrics"][metric]["test"])
                     for said, fresh in self.run(population, rows, "auto; predict $FRESH")]
            held = self.rate(what, [said["ci"][0] <= truth <= said["ci"][1] for said, truth in pairs], least)
            truth = statistics.mean(truth for _, truth in pairs)
            expect = self.mean(what, [said["expect"] for said, _ in pairs], truth, 0.08 * truth)
            print(f"  {what:30}{held}  {expect} {truth:6.3f}", flush=True)


def main():
    parts = ["structure", "intervals", "verdicts", "comparisons", "searches", "stacks"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--tables", type=int)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("parts", nargs="*", default=parts)
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        tables = arguments.tables or (40 if arguments.quick else 200)
        simulation = Simulation(arguments.binary, tables, arguments.quick, folder, pool)
        for part in arguments.parts:
            getattr(simulation, part)()
    for miss in simulation.misses:
        print(f"short: {miss}")
    return 1 if simulation.misses else 0


if __name__ == "__main__":
    sys.exit(main())
