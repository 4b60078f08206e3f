"""KNN beside other libraries, and `k: auto` beside a fixed k."""

from functools import partial

import numpy as np

from benchmarks.case import Case

K = 10
MAX_K = 30
TREES = ["nearline", "pykdtree", "scikit-learn"]  # a flat index would need minutes
FLAT = ["nearline", "faiss", "scikit-learn"]  # and here a tree would
EVERY = ["nearline", "pykdtree", "faiss", "scikit-learn"]


def normal(rng, n_rows, width):
    return rng.normal(size=(n_rows, width)), []


def correlated(rng, n_rows, width):
    """Columns that correlate at 0.8, in different units, and lie far from zero."""
    shared, own = rng.normal(size=(n_rows, 1)), rng.normal(size=(n_rows, width))
    standard = np.sqrt(0.8) * shared + np.sqrt(0.2) * own
    return (standard + rng.uniform(3, 10, width)) * rng.uniform(1, 5, width), []


def with_categories(rng, n_rows, width, levels):
    """The n-th level of a category is 1/n times as common as the first."""
    shares = [1 / np.arange(1, count + 1) for count in levels]
    codes = [rng.choice(len(share), n_rows, p=share / share.sum()) for share in shares]
    return rng.normal(size=(n_rows, width)), codes


def make_table(make, n_rows, width):
    """Numbers, each category's codes, and a target that depends on all of them."""
    rng = np.random.default_rng(0)
    numbers, categories = make(rng, n_rows, width)
    y = numbers @ rng.normal(size=width) + rng.normal(size=n_rows)
    for codes in categories:
        y += rng.normal(size=codes.max() + 1)[codes]
    return numbers, categories, y


def as_frame(numbers, categories):
    if not categories:
        return numbers
    import pandas as pd

    columns = {f"c{at}": pd.Categorical(codes.astype(str)) for at, codes in enumerate(categories)}
    return pd.DataFrame(numbers).add_prefix("x").assign(**columns)


def fixed_k(make, n_rows, width, n_queries, contender):
    """A fit and predictions. The peers get categories as 0/1 columns."""
    numbers, categories, y = make_table(make, n_rows + n_queries, width)
    y = y[:n_rows]
    if contender == "nearline":
        from nearline import KNN

        table = as_frame(numbers, categories)
        return lambda: KNN(k=K, scale=False).fit(table[:n_rows], y).predict(table[n_rows:])
    dense = np.hstack([numbers, *(np.eye(codes.max() + 1)[codes] for codes in categories)])
    X, queries = dense[:n_rows], dense[n_rows:]
    if contender == "pykdtree":
        from pykdtree.kdtree import KDTree

        return lambda: y[KDTree(X).query(queries, K)[1]].mean(axis=1)
    if contender == "faiss":
        import faiss

        # Uncentred, single precision would lose neighbours.
        X, queries = ((rows - dense.mean(axis=0)).astype(np.float32) for rows in (X, queries))
        return lambda: y[faiss.knn(queries, X, K)[1]].mean(axis=1)
    from sklearn.neighbors import KNeighborsRegressor

    algorithm = "kd_tree" if X.shape[1] < 8 else "brute"  # the faster one for each case
    return lambda: KNeighborsRegressor(K, algorithm=algorithm, n_jobs=-1).fit(X, y).predict(queries)


def auto_k(make, n_rows, width, n_queries, contender):
    """A fit and predictions by nearline alone. The answer is their RMSE."""
    from nearline import KNN

    numbers, categories, y = make_table(make, n_rows + n_queries, width)
    table, rows = as_frame(numbers, categories), np.arange(n_rows)
    dependence = {
        "auto, pairs of rows": {"groups": rows // 2},
        "auto, 30 groups": {"groups": rows % 30},
        "auto, times": {"times": rows},
    }.get(contender, {})
    model = KNN(k=K if contender == "fixed k" else "auto")

    def work():
        predicted = model.fit(table[:n_rows], y[:n_rows], **dependence).predict(table[n_rows:])
        return np.sqrt(np.mean((predicted - y[n_rows:]) ** 2))

    return work


def choose_k(n_rows, width, contender):
    X, _, y = make_table(normal, n_rows, width)
    if contender == "nearline":
        from nearline import KNN

        return lambda: (KNN(scale=False).fit(X, y).k_, X, y)
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsRegressor

    grid = {"n_neighbors": range(1, MAX_K + 1)}
    search = GridSearchCV(KNeighborsRegressor(), grid, scoring="neg_mean_squared_error", n_jobs=-1)
    return lambda: (search.fit(X, y).best_params_["n_neighbors"], X, y)


def error_of_choice(choice):
    """Contenders may pick different k, so the answer is its leave-one-out RMSE, found by SciPy."""
    from scipy.spatial import cKDTree

    k, X, y = choice
    neighbours = y[cKDTree(X).query(X, k + 1)[1][:, 1:]]
    return np.sqrt(np.mean((neighbours.mean(axis=1) - y) ** 2))


def _levels(*levels):
    return partial(with_categories, levels=levels)


def _fixed(contenders, *shape):
    return Case(contenders, partial(fixed_k, *shape))


CASES = {
    "knn 500,000 x 4": _fixed(TREES, normal, 500_000, 4, 200_000),
    "knn 1,000,000 x 3, correlated": _fixed(TREES, correlated, 1_000_000, 3, 200_000),
    "knn 500,000 x 5, correlated": _fixed(TREES, correlated, 500_000, 5, 100_000),
    "knn 100,000 x 10": _fixed(EVERY, normal, 100_000, 10, 20_000),
    "knn 100,000 x 10, correlated": _fixed(EVERY, correlated, 100_000, 10, 20_000),
    "knn 50,000 x 25, correlated": _fixed(FLAT, correlated, 50_000, 25, 10_000),
    "knn 50,000 x 50": _fixed(FLAT, normal, 50_000, 50, 10_000),
    "knn 50,000 x 6 and 3 categories": _fixed(FLAT, _levels(5, 7, 8), 50_000, 6, 10_000),
    "knn 50,000 x 12 and 6 categories": _fixed(
        FLAT, _levels(2, 3, 5, 8, 12, 50), 50_000, 12, 10_000
    ),
    "knn 200,000 x 5 and 1,500 levels": _fixed(FLAT[:2], _levels(1500), 200_000, 5, 2_000),
    "knn choose k 20,000 x 6": Case(
        ["nearline", "GridSearchCV"], partial(choose_k, 20_000, 6), error_of_choice, tolerance=0.01
    ),
    "knn auto k 50,000 x 6 and 3 categories": Case(
        ["fixed k", "auto", "auto, pairs of rows", "auto, 30 groups", "auto, times"],
        partial(auto_k, _levels(5, 7, 8), 50_000, 6, 10_000),
        tolerance=0.05,
    ),
}
