"""usage: compare.py FITSCOPE FOLDER [JOB...]. Runs fitscope and its peers in turn; see `run`."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from tables import table_path

HERE = Path(__file__).parent
SKLEARN, ONEDAL, LIGHTGBM = "scikit-learn", "oneDAL", "LightGBM"


class Job(NamedTuple):
    name: str
    rows: int
    columns: int
    commands: str
    peers: tuple[str, ...]
    goal: float
    classes: bool = False
    slack: float = 0.005  # how far the score may fall below the peer's


class Result(NamedTuple):
    seconds: float
    score: float
    megabytes: float


BOTH = (ONEDAL, SKLEARN)
JOBS = [
    Job("cold_start", 500, 10, "model ridge; kfold 10", (SKLEARN,), 80),
    Job("ridge", 100_000, 100, "model ridge; kfold 10", BOTH, 3),
    Job("lasso", 100_000, 100, "model lasso; scheme kfold 10; curve alpha 1e-3..1:100", (SKLEARN,), 5),
    Job("logistic", 100_000, 100, "model logistic; kfold 5", BOTH, 2, classes=True),
    Job("bootstrap", 50_000, 20, "model ridge; bootstrap 200", BOTH, 5),
    Job("knn", 50_000, 20, "model knn n_neighbors=15; kfold 5", BOTH, 2),
    Job("full_tree", 50_000, 20, "model tree; kfold 5", (SKLEARN,), 5, slack=0.01),
    Job("depths", 50_000, 20, "model tree; curve max_depth 1..20", (SKLEARN,), 25),
    Job("forest", 50_000, 20, "model forest; holdout 0.2", BOTH, 2),
    Job("class_forest", 50_000, 20, "model forest; holdout 0.2 stratify=no", BOTH, 2, classes=True),
    Job("boost", 50_000, 20, "model boost; kfold 5", (LIGHTGBM, SKLEARN), 2.5),
    Job("network", 50_000, 20, "model mlp epochs=20; kfold 5", (SKLEARN,), 2.5, slack=0.01),
    Job("class_boost", 50_000, 20, "model boost; kfold 5", (LIGHTGBM, SKLEARN), 2, classes=True),
    Job("bagging", 20_000, 20, "model bagging; holdout 0.2", (SKLEARN,), 2),
    Job("bayes", 100_000, 100, "model bayes; kfold 5", (SKLEARN,), 2),
    Job("products", 20_000, 20, "model ridge degree=2; kfold 10", BOTH, 2),
    Job("importance", 20_000, 20, "model boost; scheme holdout 0.2; importance", (LIGHTGBM,), 2, slack=0.04),
    Job("wide_ridge", 300, 6_000, "model ridge; kfold 10", BOTH, 2),
    Job("wide_logistic", 5_000, 1_000, "model logistic; kfold 5", BOTH, 2, classes=True),
    Job("svm", 5_000, 20, "model svm; kfold 5", BOTH, 2, classes=True),
]


def reshaped(job: Job, seed: str) -> Job:
    """The job on a table up to a third larger or smaller each way, to which nothing was tuned."""
    draw = random.Random(f"{seed} {job.rows}")
    rows, columns = (round(size * 1.33 ** draw.uniform(-1, 1)) for size in (job.rows, job.columns))
    return job._replace(rows=rows, columns=columns)


def run_process(command: list[str], environment: dict[str, str]) -> tuple[float, Any, float]:
    """Seconds, the last line printed as JSON, and peak megabytes."""
    start = time.perf_counter()
    # A child's peak memory counts from its parent's at the fork, so a small process starts it.
    done = subprocess.run(
        ["time", "-f", "%M", *command], env=environment, capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")
    return seconds, json.loads(done.stdout.splitlines()[-1]), int(done.stderr.split()[-1]) / 1000


def run_fitscope(program: str, job: Job, table: Path) -> Result:
    results = []
    for _ in range(3):
        command = [program, "--json", str(table), "-e", job.commands]
        seconds, record, megabytes = run_process(command, dict(os.environ))
        if "points" in record:
            score = max(point["test"] for point in record["points"])
        elif "features" in record:
            score = record["features"][0]["value"]
        else:
            score = record["metrics"]["accuracy" if job.classes else "r2"]["test"]
        results.append(Result(seconds, score, megabytes))
    return min(results)


def run_peer(peer: str, job: Job, table: Path) -> Result:
    python = os.environ["ONEDAL_PYTHON"] if peer == ONEDAL else sys.executable
    # A setting that holds an old system OpenBLAS to a safe kernel would slow the peers' own.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    if job.name == "cold_start":
        runs = [run_process([python, str(HERE / "cold_start.py"), str(table)], environment) for _ in range(3)]
        return min(Result(seconds, record["score"], megabytes) for seconds, record, megabytes in runs)
    command = [python, str(HERE / "peers.py"), peer, job.name, str(table)]
    _, record, megabytes = run_process(command, environment)
    return Result(record["seconds"], record["score"], megabytes)


def main() -> None:
    program, folder, chosen = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]
    seed = os.environ.get("SHAPES")
    print(f"{'':14}{'table':>11}{'fitscope':>9}{'score':>8}{'MB':>6}  {'fastest peer':13}"
          f"{'seconds':>8}{'score':>8}{'MB':>6}{'ratio':>8}{'goal':>6}")  # fmt: skip
    for job in [reshaped(job, seed) for job in JOBS] if seed else JOBS:
        if chosen and job.name not in chosen:
            continue
        table = table_path(folder, job.rows, job.columns, job.classes)
        ours = run_fitscope(program, job, table)
        theirs, peer = min((run_peer(peer, job, table), peer) for peer in job.peers)
        ratio = theirs.seconds / ours.seconds
        faults = ["short"] * (ratio < job.goal) + ["less accurate"] * (ours.score < theirs.score - job.slack)
        print(f"{job.name:14}{f'{job.rows}x{job.columns}':>11}"
              f"{ours.seconds:9.3f}{ours.score:8.4f}{ours.megabytes:6.0f}  {peer:13}"
              f"{theirs.seconds:8.3f}{theirs.score:8.4f}{theirs.megabytes:6.0f}{ratio:8.1f}{job.goal:6g}"
              f"  {', '.join(faults)}".rstrip(), flush=True)  # fmt: skip


main()
