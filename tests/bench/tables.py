"""The benchmark's tables: non-linear targets over skewed, few-valued and correlated columns."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray


def make_columns(random: np.random.Generator, rows: int, count: int) -> NDArray[np.float64]:
    values = random.normal(size=(rows, count))
    for column in range(count):
        shape = column % 5
        if shape == 1:
            values[:, column] = np.exp(0.7 * values[:, column])
        elif shape == 2:
            values[:, column] = random.integers(0, 2 + column % 7, rows)
        elif shape == 3:
            values[:, column] = 0.8 * values[:, column - 3] + 0.6 * values[:, column]
        elif shape == 4:
            values[:, column] = random.uniform(-2, 2, rows)
    return values


def table_path(folder: Path, rows: int, count: int, classes: bool) -> Path:
    """Writes the table unless it is there already. Its target, y, is the last column."""
    path = folder / f"{'classes' if classes else 'numbers'}-{rows}x{count}.csv"
    if path.exists():
        return path
    random = np.random.default_rng(rows + count)
    x = make_columns(random, rows, count)
    slopes = random.normal(size=count) / np.sqrt(count)
    y = x @ slopes + 2 * np.sin(x[:, 0] * x[:, 4]) + np.log(x[:, 1]) * (x[:, 2] - 1)
    y += np.abs(x[:, 5]) + random.normal(scale=0.7, size=rows)
    table = pl.DataFrame({f"x{column}": x[:, column].round(4) for column in range(count)})
    target = (y > np.median(y)).astype(np.int64) if classes else y.round(4)
    table.with_columns(y=target).write_csv(path)
    return path
