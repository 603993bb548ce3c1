"""usage: arena.py FITSCOPE FOLDER [WORD...]. Sets `auto` against default CatBoost.

FOLDER holds what arena_tables.R wrote. Each result is kept in FOLDER/results as it comes, so a run
that is stopped goes on from there; fitscope's are of one build. A WORD is a table, `seen` or
`unseen`, an effort, or `catboost` for that side alone. The default is every table at every effort.
Wall times mean something only if nothing else is running; remove a result to have it taken again.
"""

import hashlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import pandas as pd

EFFORTS = ("quick", "normal", "best")


class Table(NamedTuple):
    name: str
    source: str
    unseen: bool
    target: str
    rows: int
    columns: int
    classes: int
    categories: list[str]
    dates: list[str]
    text: list[str]


class Result(NamedTuple):
    loss: float  # rmse or logloss, on the test rows
    seconds: float
    cpu_seconds: float


def read_side(folder: Path, table: Table, side: str) -> tuple[pd.DataFrame, pd.Series]:
    """The features as CatBoost takes them, with dates as days, and the target."""
    words = table.categories + table.text
    cells = pd.read_csv(
        folder / f"{table.name}-{side}.csv",
        dtype=dict.fromkeys(words + [table.target] * (table.classes > 0), str),
        keep_default_na=False,
        na_values=[""],
    )
    cells[words] = cells[words].fillna("")
    for name in table.dates:
        cells[name] = (pd.to_datetime(cells[name]) - pd.Timestamp(0)).dt.days
    return cells.drop(columns=table.target), cells[table.target]


def run_catboost(folder: Path, table: Table) -> Result:
    """Only fitting and predicting are timed."""
    import catboost

    features, target = read_side(folder, table, "train")
    new_features, truth = read_side(folder, table, "test")
    kind = catboost.CatBoostClassifier if table.classes else catboost.CatBoostRegressor
    model = kind(
        cat_features=table.categories,
        text_features=table.text or None,
        verbose=False,
        allow_writing_files=False,
    )
    start, cpu_start = time.perf_counter(), time.process_time()
    model.fit(features, target)
    predicted = model.predict_proba(new_features) if table.classes else model.predict(new_features)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    if table.classes:
        given = (predicted * (truth.to_numpy()[:, None] == model.classes_)).sum(axis=1)
        loss = -np.log(np.maximum(given, np.finfo(float).eps)).mean()
    else:
        loss = np.sqrt(np.mean((predicted - truth.to_numpy()) ** 2))
    return Result(float(loss), seconds, cpu_seconds)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_fitscope(program: Path, folder: Path, table: Table, effort: str) -> Result:
    """The whole process is timed, with its reading of both files."""
    with tempfile.TemporaryDirectory() as scratch:
        commands = (
            f"load {table.name}-train.csv; target {table.target}; structure none; "
            f"auto effort={effort}; predict {table.name}-test.csv out={scratch}/predicted.csv"
        )
        start, cpu_start = time.perf_counter(), children_cpu_seconds()
        output = subprocess.check_output([program, "--json", "-e", commands], cwd=folder, text=True)
        seconds, cpu_seconds = time.perf_counter() - start, children_cpu_seconds() - cpu_start
    scores = json.loads(output.splitlines()[-1])["metrics"]
    return Result(scores["logloss" if table.classes else "rmse"]["test"], seconds, cpu_seconds)


def cached(path: Path, run: Callable[[], Result]) -> Result:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(run()._asdict()))
    return Result(**json.loads(path.read_text()))


def print_summary(title: str, pairs: list[tuple[Result, Result]]) -> None:
    losses, walls, cpus = ([own[i] / peer[i] for own, peer in pairs] for i in range(3))
    own_total, peer_total = (sum(pair[side].seconds for pair in pairs) for side in range(2))
    print(
        f"{title}, {len(pairs)} tables: loss {geometric_mean(losses):.3f} of CatBoost's, "
        f"worst {max(losses):.3f}, lower on {sum(loss < 1 for loss in losses)}; "
        f"time {geometric_mean(walls):.2f}, CPU time {geometric_mean(cpus):.2f}; "
        f"{own_total:.1f} s against {peer_total:.1f} s"
    )


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program, folder, words = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), set(sys.argv[3:])
    tables = [Table(**facts) for facts in json.loads((folder / "tables.json").read_text())]
    efforts = [effort for effort in EFFORTS if effort in words] or list(EFFORTS)
    efforts = [] if "catboost" in words else efforts
    names = words - {*EFFORTS, "catboost"}
    if unknown := names - {"seen", "unseen", *(table.name for table in tables)}:
        sys.exit(f"no table or effort is called {', '.join(sorted(unknown))}")
    build = hashlib.sha256(program.read_bytes()).hexdigest()[:12]
    pairs: dict[tuple[str, str], list[tuple[Result, Result]]] = {}
    print(f"{'':26}{'CatBoost':>25}" + "".join(f"{effort:>23}" for effort in efforts))
    print(f"{'table':12}{'rows':>7}{'cols':>7}{'loss':>11}{'s':>7}{'CPU s':>7}", end="")
    print(f"{'ratio':>9}{'s':>7}{'CPU s':>7}" * len(efforts))
    for table in tables:
        part = "unseen" if table.unseen else "seen"
        if names and not names & {table.name, part}:
            continue
        results = folder / "results" / table.name
        peer = cached(results / "catboost.json", partial(run_catboost, folder, table))
        line = f"{table.name:12}{table.rows:7}{table.columns:7}{peer.loss:11.5g}"
        line += f"{peer.seconds:7.1f}{peer.cpu_seconds:7.1f}"
        for effort in efforts:
            run = partial(run_fitscope, program, folder, table, effort)
            own = cached(results / f"{build}-{effort}.json", run)
            line += f"{own.loss / peer.loss:9.3f}{own.seconds:7.2f}{own.cpu_seconds:7.2f}"
            for group in (part, "all"):
                pairs.setdefault((effort, group), []).append((own, peer))
        print(line, flush=True)
    for effort in efforts:
        for group in ("seen", "unseen", "all"):
            if (effort, group) in pairs:
                print_summary(f"{effort}, {group}", pairs[effort, group])


if __name__ == "__main__":
    main()
