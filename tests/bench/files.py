"""usage: files.py FITSCOPE FOLDER. Times reading a million rows, and scoring them file to file."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
from lightgbm import LGBMRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import table_path

PROGRAM, FOLDER = sys.argv[1], Path(sys.argv[2])
TRAINING = table_path(FOLDER, 50_000, 20, classes=False)
LARGE = table_path(FOLDER, 1_000_000, 20, classes=False)


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def fitscope(commands: str) -> None:
    subprocess.run([PROGRAM, "-e", commands], cwd=FOLDER, check=True, capture_output=True)


def show(name: str, commands: str, peer: Callable[[], object]) -> None:
    ours, theirs = best_seconds(lambda: fitscope(commands)), best_seconds(peer)
    print(f"{name:15}{ours:7.3f}  peer {theirs:7.3f}  ratio {theirs / ours:5.1f}", flush=True)


def time_predictions(name: str, model: Any) -> None:
    training = pl.read_csv(TRAINING)
    model.fit(training.drop("y").to_numpy(), training["y"].to_numpy())
    fitscope(f"load {TRAINING.name}; model {name}; save model {name}.fsm")

    def peer() -> None:
        table = pl.read_csv(LARGE)
        predictions = model.predict(table.drop("y").to_numpy())
        table.with_columns(prediction=predictions).write_csv(FOLDER / "predictions.csv")

    show(f"predict {name}", f"predict {LARGE.name} model={name}.fsm out=predictions.csv", peer)


show("load", f"load {LARGE.name}", lambda: pl.read_csv(LARGE))
time_predictions("ridge", make_pipeline(StandardScaler(), Ridge()))
time_predictions("boost", LGBMRegressor(n_estimators=200, verbose=-1))
