downloads:                    # files to fetch; {} when the table is a local file
  iris:
    url: https://archive.ics.uci.edu/ml/machine-learning-databases/iris/iris.data
    sha256: 6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0  # null prints it
    path: data/raw/iris.data
    timeout: 15               # seconds without an answer
    retries: 2                # further tries after a failure
data:
  path: data/raw/iris.data    # CSV, TSV or spaced text (also gzipped), Parquet or xlsx
  columns: [sepal_length, sepal_width, petal_length, petal_width, class]  # if it has no header
  target: sepal_width         # the column to predict
  task: auto                  # auto (text means classes), regression or classification
  features: null              # null: every other usable column
  exclude: []                 # columns to leave out
  categorical: []             # columns to read as categories, even if they hold numbers
  missing_values: []          # further codes for "missing", such as -200
  separator: auto             # auto, whitespace, tab or one character
  decimal: auto               # auto, "." or ","; decides what 1,234 means
  day_first: null             # true or false; decides what 01/02/2024 means
  encoding: null              # null: UTF-8, UTF-16 or Windows-1252
  sheet: null                 # null: the xlsx sheet that has the target
clean:
  missing: auto               # drop, median, or auto: drop rows if that loses at most 5%
  duplicates: keep            # keep or drop
split:
  folds: 5                    # parts that the rows are cut into
  repeats: auto               # auto: 10 on small tables, falling to 1 by 100,000 rows
  seed: 0                     # another seed gives other folds
  group: null                 # a column whose groups stay on one side of each fold
  time: null                  # a column of dates or numbers; folds train on earlier rows only
models:                       # any number, with any plain names but `baseline`
  line:
    kind: ols
    features: [sepal_length]
  ols:
    kind: ols                 # ols, ridge or knn
    features: null            # null: all of data.features
    terms: []                 # further columns: "a:b", log(a), sqrt(a), weekday(d), month(d)
    target_transform: null    # log or sqrt; scores stay in the target's units
    intercept: true           # false forces the fit through the origin
    degree: 1                 # adds powers of each numeric feature, up to this one
    alpha: 0.05               # significance level of tests and intervals
    standard_errors: auto     # classical, hc3, or auto: clustered if split.group is set
  knn:
    kind: knn
    features: null
    terms: []
    target_transform: null
    k: auto                   # auto: chosen inside each training fold
    max_k: 30                 # the largest k that auto tries
    weights: uniform          # uniform or distance
    metric: euclidean         # euclidean or manhattan
    scale: true               # standardise the numeric features
gate:
  tolerance: 0.03             # allowed loss: relative for RMSE, absolute for R2 and accuracy
  metrics: {}                 # rules by metric, such as {r2: {tolerance: 0.01}}
  models: {}                  # rules by model, such as {ols: {rmse: {limit: 0.3}}}
