"""usage: peers.py PEER JOB TABLE

Times one peer on one job in this warm interpreter, reading the table with polars, at each way of
using the cores. Prints the best as JSON.
"""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

if sys.argv[1] == "oneDAL":
    from sklearnex import patch_sklearn

    patch_sklearn(verbose=False)

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn import ensemble, inspection, linear_model, model_selection, neighbors, neural_network, tree
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
CORES = len(os.sched_getaffinity(0))


def scaled(model: Any) -> Any:
    return make_pipeline(StandardScaler(), model)


def folds(count: int) -> Any:
    return model_selection.KFold(count, shuffle=True, random_state=0)


def class_folds(count: int) -> Any:
    return model_selection.StratifiedKFold(count, shuffle=True, random_state=0)


def mean_score(model: Any, x: Array, y: Array, splits: Any, outer: int, train: bool = False) -> float:
    scores = model_selection.cross_validate(
        model, x, y, cv=splits, n_jobs=outer, return_train_score=train
    )
    return float(scores["test_score"].mean())


def ridge(x: Array, y: Array, outer: int, inner: int) -> float:
    return mean_score(scaled(linear_model.Ridge()), x, y, folds(10), outer)


def lasso(x: Array, y: Array, outer: int, inner: int) -> float:
    search = linear_model.LassoCV(alphas=np.geomspace(1e-3, 1, 100), cv=folds(10), n_jobs=outer)
    search.fit(StandardScaler().fit_transform(x), y)
    return float(1 - search.mse_path_.mean(axis=1).min() / y.var())


def logistic(x: Array, y: Array, outer: int, inner: int) -> float:
    return mean_score(scaled(linear_model.LogisticRegression()), x, y, class_folds(5), outer)


def bootstrap(x: Array, y: Array, outer: int, inner: int) -> float:
    def replicate(drawn: NDArray[np.int64]) -> float:
        left_out = np.bincount(drawn, minlength=len(y)) == 0
        model = scaled(linear_model.Ridge()).fit(x[drawn], y[drawn])
        return float(r2_score(y[left_out], model.predict(x[left_out])))

    random = np.random.RandomState(0)
    draws = (random.randint(0, len(y), len(y)) for _ in range(200))
    return float(np.mean(Parallel(outer, prefer="threads")(delayed(replicate)(d) for d in draws)))


def knn(x: Array, y: Array, outer: int, inner: int) -> float:
    model = scaled(neighbors.KNeighborsRegressor(15, n_jobs=inner))
    return mean_score(model, x, y, folds(5), outer, train=True)


def full_tree(x: Array, y: Array, outer: int, inner: int) -> float:
    return mean_score(tree.DecisionTreeRegressor(random_state=0), x, y, folds(5), outer)


def depths(x: Array, y: Array, outer: int, inner: int) -> float:
    _, scores = model_selection.validation_curve(
        tree.DecisionTreeRegressor(random_state=0), x, y, param_name="max_depth",
        param_range=range(1, 21), cv=folds(5), n_jobs=outer,
    )  # fmt: skip
    return float(scores.mean(axis=1).max())


def holdout(x: Array, y: Array) -> Any:
    return model_selection.train_test_split(x, y, test_size=0.2, random_state=0)


def holdout_score(model: Any, x: Array, y: Array) -> float:
    x_train, x_test, y_train, y_test = holdout(x, y)
    return float(model.fit(x_train, y_train).score(x_test, y_test))


def forest(x: Array, y: Array, outer: int, inner: int) -> float:
    model = ensemble.RandomForestRegressor(max_features=1 / 3, n_jobs=inner, random_state=0)
    return holdout_score(model, x, y)


def class_forest(x: Array, y: Array, outer: int, inner: int) -> float:
    return holdout_score(ensemble.RandomForestClassifier(n_jobs=inner, random_state=0), x, y)


def booster(kind: str, threads: int) -> Any:
    if sys.argv[1] == "LightGBM":
        import lightgbm

        return getattr(lightgbm, f"LGBM{kind}")(n_estimators=200, n_jobs=threads, verbose=-1)
    return getattr(ensemble, f"HistGradientBoosting{kind}")(max_iter=200, early_stopping=False)


def boost(x: Array, y: Array, outer: int, inner: int) -> float:
    return mean_score(booster("Regressor", inner), x, y, folds(5), outer)


def class_boost(x: Array, y: Array, outer: int, inner: int) -> float:
    return mean_score(booster("Classifier", inner), x, y, class_folds(5), outer)


def network(x: Array, y: Array, outer: int, inner: int) -> float:
    layers = neural_network.MLPRegressor(hidden_layer_sizes=(64, 64), max_iter=20, random_state=0)
    model = TransformedTargetRegressor(scaled(layers), transformer=StandardScaler())
    return mean_score(model, x, y, folds(5), outer)


def bagging(x: Array, y: Array, outer: int, inner: int) -> float:
    return holdout_score(ensemble.BaggingRegressor(n_estimators=50, n_jobs=inner, random_state=0), x, y)


def bayes(x: Array, y: Array, outer: int, inner: int) -> float:
    return mean_score(scaled(linear_model.BayesianRidge()), x, y, folds(5), outer)


def products(x: Array, y: Array, outer: int, inner: int) -> float:
    model = make_pipeline(PolynomialFeatures(2, include_bias=False), scaled(linear_model.Ridge()))
    return mean_score(model, x, y, folds(10), outer)


def importance(x: Array, y: Array, outer: int, inner: int) -> float:
    """The score is the loss of the first feature."""
    x_train, x_test, y_train, y_test = holdout(x, y)
    model = booster("Regressor", inner).fit(x_train, y_train)
    losses = inspection.permutation_importance(model, x_test, y_test, n_jobs=outer, random_state=0)
    return float(losses.importances_mean.max())


def svm(x: Array, y: Array, outer: int, inner: int) -> float:
    return mean_score(scaled(SVC()), x, y, class_folds(5), outer)


def run(job: Callable[..., float], path: str, outer: int, rows: int | None = None) -> dict[str, float]:
    start = time.perf_counter()
    table = pl.read_csv(path, n_rows=rows)
    x, y = table.drop("y").to_numpy(), table["y"].to_numpy()
    with threadpool_limits(CORES // outer):
        score = job(x, y, outer, CORES // outer)
    return {"seconds": time.perf_counter() - start, "score": score}


def main() -> None:
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"
    job, path = globals()[sys.argv[2].removeprefix("wide_")], sys.argv[3]
    # Splits side by side, or one after another with threads inside; a lone split has no choice.
    settings = {forest: [1], class_forest: [1], bagging: [1], full_tree: [CORES], depths: [CORES]}
    results = []
    for outer in settings.get(job, sorted({1, CORES})):
        run(job, path, outer, rows=1000)  # loads libraries and starts worker processes
        results.append(run(job, path, outer))
        while results[-1]["seconds"] < 2 and len(results) % 3:
            results.append(run(job, path, outer))
    print(json.dumps(min(results, key=lambda result: result["seconds"])))


main()
