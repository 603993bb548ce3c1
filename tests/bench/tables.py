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


def messy_path(folder: Path, rows: int, count: int) -> Path:
    """A table with missing cells, two categories, and a target `kind` of 12 classes before y."""
    path = folder / f"messy-{rows}x{count}.csv"
    if path.exists():
        return path
    random = np.random.default_rng(rows - count)
    table = pl.read_csv(table_path(folder, rows, count, classes=False))
    city, grade = random.integers(0, 80, rows), random.integers(0, 5, rows)
    y = table["y"].to_numpy() + np.sin(city) + grade / 4
    kind = np.argsort(np.argsort(y + random.normal(scale=0.3, size=rows))) * 12 // rows
    holed = [table[name].scatter(np.flatnonzero(random.random(rows) < 0.05), None) for name in table.columns[:-1:3]]
    table.drop("y").with_columns(
        *holed,
        city="city " + pl.Series(city).cast(pl.String),
        grade=pl.Series(list("ABCDE")).gather(grade),
        kind="k" + pl.Series(kind).cast(pl.String),
        y=y.round(4),
    ).write_csv(path)
    return path
