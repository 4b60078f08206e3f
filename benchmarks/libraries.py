"""Times one contender on one case, and prints its median seconds and its answer.

Each gets its input in its own preferred form before the clock starts.
"""

import json
import statistics
import sys
import time

import numpy as np

from benchmarks.cases import CASES

K = 10


def ols(contender, X, y, _):
    """All but scikit-learn also compute standard errors. The answer is the slopes."""
    if contender == "nearline":
        from nearline import OLS

        def run():
            model = OLS().fit(X, y)
            return model.coef_, model.std_errors_

    elif contender == "polars-ds":
        import polars as pl
        import polars_ds

        table = pl.DataFrame(X).with_columns(y=y)
        report = polars_ds.lin_reg_report(*table.columns[:-1], target="y", add_bias=True)

        def run():
            return table.select(report.alias("fit")).unnest("fit")["beta"][:-1], None

    elif contender == "scikit-learn":
        from sklearn.linear_model import LinearRegression

        def run():
            return LinearRegression().fit(X, y).coef_, None

    else:
        import statsmodels.api as sm

        design = sm.add_constant(X)

        def run():
            fit = sm.OLS(y, design).fit()
            return fit.params[1:], fit.bse

    return lambda: run()[0]


def knn(contender, X, y, queries):
    if contender == "nearline":
        from nearline import KNN

        return lambda: KNN(k=K, scale=False).fit(X, y).predict(queries)
    if contender == "pykdtree":
        from pykdtree.kdtree import KDTree

        return lambda: y[KDTree(X).query(queries, K)[1]].mean(axis=1)
    if contender == "faiss":
        import faiss

        points, asked = X.astype(np.float32), queries.astype(np.float32)
        return lambda: y[faiss.knn(asked, points, K)[1]].mean(axis=1)
    from sklearn.neighbors import KNeighborsRegressor

    algorithm = "kd_tree" if X.shape[1] < 8 else "brute"  # the faster one for each case
    return lambda: KNeighborsRegressor(K, algorithm=algorithm, n_jobs=-1).fit(X, y).predict(queries)


def choose(contender, X, y, _):
    """Leave-one-out and five folds may pick different k, so the answer is whether each is good."""
    if contender == "nearline":
        from nearline import KNN

        return lambda: KNN(scale=False).fit(X, y).k_
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsRegressor

    grid = {"n_neighbors": range(1, 31)}
    search = GridSearchCV(KNeighborsRegressor(), grid, scoring="neg_mean_squared_error", n_jobs=-1)
    return lambda: search.fit(X, y).best_params_["n_neighbors"]


def is_near_best(k, X, y):
    """Whether k is within 1% of the least leave-one-out RMSE, computed independently."""
    from scipy.spatial import cKDTree

    neighbours = y[cKDTree(X).query(X, 31)[1][:, 1:]]
    rmse = np.mean((neighbours.cumsum(axis=1) / np.arange(1, 31) - y[:, None]) ** 2, axis=0) ** 0.5
    if rmse[k - 1] > 1.01 * rmse.min():
        sys.exit(f"k = {k} is a poor choice")
    return 1


def main(name, contender):
    case, rng = CASES[name], np.random.default_rng(0)
    n_rows, width, n_queries = case["shape"]
    X, queries = rng.normal(size=(n_rows, width)), rng.normal(size=(n_queries, width))
    y = X @ rng.normal(size=width) + rng.normal(size=n_rows)
    work = {"ols": ols, "knn": knn, "choose": choose}[case["task"]](contender, X, y, queries)
    answer, seconds = work(), []  # the first call loads libraries
    while len(seconds) < 3 or sum(seconds) < 2:
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    answer = (
        [is_near_best(answer, X, y)] if case["task"] == "choose" else np.asarray(answer).tolist()
    )
    print(json.dumps([statistics.median(seconds), answer]))


if __name__ == "__main__":
    main(*sys.argv[1:])
