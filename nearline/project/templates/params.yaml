downloads:                    # files to fetch; {} when the table is a local file
  iris:
    url: https://archive.ics.uci.edu/ml/machine-learning-databases/iris/iris.data
    sha256: 6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0  # null prints it
    path: data/raw/iris.data
    timeout: 15               # seconds without an answer
    retries: 2                # further tries after a failure
data:
  path: data/raw/iris.data    # text such as CSV (also packed), a workbook, Parquet and more
  columns: null               # the names, if the file has no header
  target: sepal_width         # the column to predict
  task: auto                  # auto (text means classes), regression or classification
  metric: auto                # ranks and gates: rmse (auto), mae; log_loss, auc, accuracy
  features: null              # null: every other usable column
  exclude: []                 # columns to leave out
  categorical: []             # columns to read as categories, even if they hold numbers
  numeric: []                 # columns that hold quantities, however much they look like codes
  missing_values: []          # further codes for "missing": [-200], or {depth: [-9.99]}
  skip_lines: []              # line numbers, from 1, that are no data
  separator: auto             # auto, whitespace, tab or one character
  decimal: auto               # auto, "." or ","; decides what 1,234 means
  day_first: null             # true or false; decides what 01/02/2024 means
  encoding: null              # null: UTF-8, UTF-16 or Windows-1252
  sheet: null                 # null: the workbook's sheet that has the target
clean:
  missing: auto               # drop, median, regression, or auto: drop up to 5%, else regression
  duplicates: keep            # keep: judge if equal rows are copies; together, independent, drop
split:
  folds: 5                    # parts that the rows are cut into
  repeats: auto               # auto: 10 on small tables, falling to 1 on large ones
  seed: 0                     # another seed gives other folds
  group: null                 # a column whose groups stay on one side of each fold
  time: null                  # a column of dates or numbers; folds train on earlier rows only
  id: null                    # a key column, on which folds and test rows then depend
  test: 0                     # the share of rows kept out of every fit
models:                       # any number, with any plain names but `baseline`
  line:
    kind: ols
    features: [sepal_length]
  ols:
    kind: ols                 # ols, ridge, logistic, knn, hybrid or sklearn
    features: null            # null: all of data.features
    terms: []                 # further columns: a^2, a*b, "a:b", log(a), trend(date), month(date)
    target_transform: null    # log or sqrt; scores stay in the target's units
    back_transform: mean      # what a prediction then estimates: mean or median
    intercept: true           # false forces the fit through the origin
    degree: 1                 # adds powers of each numeric feature, up to this one
    reference: null           # the level that the others are compared with: {region: north}
    alpha: 0.05               # significance level of tests and intervals
    standard_errors: auto     # auto chooses among classical, hc3, clustered and serial
  logistic:
    kind: logistic            # ols, ridge, logistic, knn, hybrid or sklearn
    features: null            # null: all of data.features
    terms: []                 # further columns: a^2, a*b, "a:b", log(a), trend(date), month(date)
    reference: null           # the level that the others are compared with: {region: north}
    alpha: 0.05               # significance level of tests and intervals
    standard_errors: auto     # auto chooses among classical, hc3, clustered and serial
  knn:
    kind: knn
    features: null
    terms: []
    target_transform: null
    back_transform: mean
    k: auto                   # auto: chosen inside each training fold
    max_k: 30                 # the largest k that auto tries
    weights: uniform          # uniform or distance
    metric: euclidean         # euclidean or manhattan
    scale: true               # standardise the numeric features
  hybrid:                     # a curve for each feature, corrected by neighbours
    kind: hybrid
    features: null
    terms: []
    target_transform: null
    back_transform: mean
gate:
  tolerance: 0.03             # allowed loss: relative for errors, absolute for R2, AUC and accuracy
  metrics: {}                 # rules by metric, such as {r2: {tolerance: 0.01}}
  models: {}                  # rules by model, such as {ols: {rmse: {limit: 0.3}}}
