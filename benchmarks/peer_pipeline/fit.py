import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import PARAMS, TARGET
from sklearn.model_selection import RepeatedKFold

name, split = sys.argv[1], PARAMS["split"]
settings, table = PARAMS["models"][name], pd.read_parquet("data/clean.parquet")
y, is_ols = table.pop(TARGET).to_numpy(), settings["kind"] == "ols"
X = pd.get_dummies(table[settings["features"] or table.columns], drop_first=is_ols, dtype=float)
result, X = {"terms": list(X.columns)}, X.to_numpy()
del table

if is_ols:
    import statsmodels.api as sm
    from sklearn.linear_model import LinearRegression

    model, fit = LinearRegression(), sm.OLS(y, sm.add_constant(X)).fit()
    influence, fitted = fit.get_influence(), fit.fittedvalues
    result |= {
        "intervals": np.c_[fit.params, fit.conf_int()][1:],
        "leverage": influence.hat_matrix_diag,
        "standardised": influence.resid_studentized_internal,
    }
    if X.shape[1] == 1:
        grid = np.linspace(X.min(), X.max(), 200)
        band = fit.get_prediction(sm.add_constant(grid))
        result["band"] = np.c_[grid, band.predicted_mean, band.conf_int()]
    del fit, influence
else:
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = make_pipeline(StandardScaler(), KNeighborsRegressor(settings["k"]))
    fitted = model.fit(X, y).predict(X)

predicted, errors = np.empty_like(y), []
folds = RepeatedKFold(n_splits=split["folds"], n_repeats=split["repeats"], random_state=0)
for train, test in folds.split(X):
    predicted[test] = model.fit(X[train], y[train]).predict(X[test])
    errors.append(np.mean((predicted[test] - y[test]) ** 2))
result |= {"y": y, "fitted": fitted, "predicted": predicted, "errors": np.array(errors)}
Path("models").mkdir(exist_ok=True)
Path(f"models/{name}.pickle").write_bytes(pickle.dumps(result))
