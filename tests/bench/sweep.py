#!/usr/bin/env python3
"""Times every command and model on tables of many shapes, to find what is slow or large.

Each job is a process of its own. Its row gives the CPU seconds beyond loading the table, and the
peak memory, also as a multiple of the table's 8 bytes a cell. A job that passes the limit is
interrupted: its row gives any estimate that it announced, and how long it took to stop. The exit
status is 1 if a job crashed or stopped late. Needs Linux, and numpy and polars to make the tables.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

STOP_SECONDS = 0.2
POLL_SECONDS = 0.02
ESTIMATE = re.compile(r"may take about ([^;]+);")


class Table(NamedTuple):
    kind: str
    rows: int
    columns: int

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.rows}x{self.columns}"


class Outcome(NamedTuple):
    seconds: float
    megabytes: float
    said: str
    status: int
    stopping: float | None  # CPU seconds for each thread, after the interrupt


# What each kind of table needs after loading.
SET_UP = {"numbers": "", "classes": "", "messy": "features -kind", "many": "target kind; features -y"}
TABLES = [Table(kind, rows, 20) for rows in (1_000, 100_000, 1_000_000) for kind in SET_UP]
TABLES += [Table(kind, 200, 5_000) for kind in ("numbers", "classes")]

MODELS = ["baseline", "knn", "svm", "tree", "bagging", "forest", "boost", "mlp epochs=5", "vote tree baseline"]
REGRESSORS = ["linear", "ridge", "lasso", "elasticnet", "subset", "bayes"]
CLASSIFIERS = ["logistic", "logistic penalty=l1", "logistic penalty=none", "tree criterion=entropy"]
COMMANDS = [
    "describe", "describe x1", "rows", "derive z = log(x1) * x0", "filter x0 > 0; fit", "type x2 category",
    "fit", "holdout", "kfold 10 repeats=5", "kfold time=x0", "kfold group=duplicates", "loo", "bootstrap",
    "curve", "learning", "biasvar", "compare", "auto", "tune", "diagnose", "importance", "seal; final",
    "set degree=2; holdout", "set pca=5; kfold", "set select=5; kfold", "set augment=2; holdout",
    "save model saved; predict $DATA model=saved out=scored.csv", "kfold; save script saved.fsc",
    "kfold; export predictions held.csv", "kfold; export splits splits.csv",
    "plot scatter x0 x1; export plot plot.svg",
]  # fmt: skip
PLOTS = ["scatter x0 x1", "hist x1", "scores", "coef"]
REGRESSION_PLOTS = ["fit x0", "fits x0", "residuals", "actual", "qq"]
CLASS_PLOTS = ["boundary", "roc", "pr", "calibration", "confusion"]


def jobs(table: Table) -> Iterator[str]:
    """Commands, led by --json where that is the output."""
    classes = table.kind in ("classes", "many")
    for model in (CLASSIFIERS if classes else REGRESSORS) + MODELS:
        yield f"model {model}; kfold"
    for model in ["knn"] if classes else ["knn", "lasso", "subset", "bayes"]:
        yield f"model {model}; loo"
    yield from COMMANDS
    for plot in PLOTS + (CLASS_PLOTS if classes else REGRESSION_PLOTS):
        yield f"plot {plot}"
    for command in ("describe", "plot scatter x0 x1", "plot roc" if classes else "plot residuals", "loo"):
        yield f"--json {command}"


def make_table(folder: Path, table: Table) -> Path:
    from tables import messy_path, table_path

    if table.kind in ("messy", "many"):
        return messy_path(folder, table.rows, table.columns)
    return table_path(folder, table.rows, table.columns, table.kind == "classes")


def cpu_seconds(process: int) -> float:
    """With those of its children, in which support vector machines are fitted."""
    ticks = 0
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            fields = Path("/proc", name, "stat").read_text().rpartition(")")[2].split()
            if process in (int(name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def run(command: list[str], limit: float, threads: int) -> Outcome:
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "said"), "w") as said:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=said)
        interrupted = None
        due = time.monotonic() + limit / threads
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if interrupted is None and time.monotonic() > due:
                used = cpu_seconds(process.pid)
                due = time.monotonic() + max(limit - used, limit / 10) / threads
                if used > limit:
                    interrupted = used
                    os.kill(process.pid, signal.SIGINT)
            time.sleep(POLL_SECONDS)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        seconds = ended[2].ru_utime + ended[2].ru_stime
        stopping = None if interrupted is None else (seconds - interrupted) / threads
        return Outcome(seconds, ended[2].ru_maxrss / 1000, Path(said.name).read_text(), process.returncode, stopping)


def judge(outcome: Outcome) -> tuple[bool, str]:
    estimate = ESTIMATE.search(outcome.said)
    remark = f"said {estimate[1]}" if estimate else ""
    if outcome.stopping is not None and outcome.status:
        remark = f"{remark or 'gave no estimate'}; stopped in {outcome.stopping * 1000:.0f} ms"
        return outcome.stopping <= STOP_SECONDS, remark
    if outcome.status:
        # A refusal in words is an answer; a signal is not.
        return outcome.status == 1, outcome.said.strip().rpartition("\n")[2]
    return True, remark


def sweep(options: argparse.Namespace, table: Table) -> bool:
    # A child's peak memory counts from its parent's, so numpy stays out of this process.
    with ProcessPoolExecutor(1) as pool:
        path = str(pool.submit(make_table, options.folder, table).result().resolve())
    start = [str(options.program.resolve()), "--threads", str(options.threads), "-D", f"DATA={path}", path]
    start += ["-e", SET_UP[table.kind]]
    loading = min((run(start, float("inf"), options.threads) for _ in range(3)), key=lambda outcome: outcome.seconds)
    print(f"\n{table.name}: loads in {loading.seconds:.2f} s and {loading.megabytes:.0f} MB", flush=True)
    passed = loading.status == 0
    for job in filter(re.compile(options.jobs).search, jobs(table)):
        words = ["--json", "-e", job.removeprefix("--json")] if job.startswith("--json") else ["-e", job]
        outcome = run(start + words, loading.seconds + options.limit, options.threads)
        good, remark = judge(outcome)
        passed &= good
        multiple = outcome.megabytes * 1e6 / (8 * table.rows * (table.columns + 1))
        print(f"{' ' if good else '!'} {job:44.44}{max(outcome.seconds - loading.seconds, 0):6.2f} s"
              f"{outcome.megabytes:6.0f} MB{multiple:6.1f}x  {remark}", flush=True)  # fmt: skip
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path, help="where the tables are kept")
    parser.add_argument("--tables", default="", help="a pattern for names such as messy-100000x20")
    parser.add_argument("--jobs", default="", help="a pattern for the commands")
    parser.add_argument("--limit", type=float, default=3, help="CPU seconds for each job")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    results = [sweep(options, table) for table in TABLES if re.search(options.tables, table.name)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
