# Outputs with `cache: false` go to git, and hold only scores, counts and column names.
# The others can show rows or levels, and stay in the DVC cache.
stages:
  check:  # stops on a mistake in the names or the gate's rules
    cmd: python -m stages.check
    params: [downloads, models, gate]
    deps:
      - requirements.txt
      - stages/__init__.py
      - stages/check.py
      - nearline

  download:  # fetches each file, and checks it against its checksum
    foreach: ${downloads}
    do:
      cmd: python -m stages.download
      params:
        - downloads.${key}
      deps:
        - requirements.txt
        - stages/__init__.py
        - stages/download.py
        - nearline
      outs:
        - ${item.path}:
            persist: true  # a failed download must not cost the copy that is here

  clean:  # reads the table, adds derived columns and makes the folds
    cmd: python -m stages.clean
    params: [data, clean, split]
    deps:
      - ${data.path}
      - requirements.txt
      - stages/__init__.py
      - stages/clean.py
      - stages/features.py
      - nearline
    outs:
      - data/clean
      - metrics/data.json: {cache: false}

  fit:  # fits each model on every fold, and on all rows
    foreach: ${models}
    do:
      cmd: python -m stages.fit
      params:
        - models.${key}
      deps:
        - data/clean
        - requirements.txt
        - stages/__init__.py
        - stages/fit.py
        - stages/features.py
        - nearline
      outs:
        - models/${key}/model.npz
        - models/${key}/result.json
        - models/${key}/rows.parquet
        - models/${key}/terms.parquet

  evaluate:  # compares the models
    cmd: python -m stages.evaluate
    params: [downloads, data, models]
    deps:
      - data/clean
      - metrics/data.json
      - models
      - requirements.txt
      - stages/__init__.py
      - stages/evaluate.py
      - nearline
    outs:
      - metrics/coefficients.csv
      - metrics/comparison.json: {cache: false}
      - metrics/findings.json
      - metrics/folds.json: {cache: false}
      - metrics/models.json
      - plots/series: {cache: false}
    metrics:
      - metrics/metrics.json: {cache: false}

  plot:  # draws the figures and writes the report
    cmd: python -m stages.plot
    params: [data, clean, split, models]
    deps:
      - data/clean
      - metrics/comparison.json
      - metrics/data.json
      - metrics/findings.json
      - metrics/metrics.json
      - models
      - requirements.txt
      - stages/__init__.py
      - stages/plot.py
      - nearline
    outs:
      - plots/figures
      - plots/report.html

plots:
  - plots/figures
  - plots/series/error_by_k.csv:
      template: plots/by_model.json
      x: k
      y: rmse
      title: Error against k
  - plots/series/fold_scores.csv:
      template: plots/by_model.json
      x: fold
      y: score
      title: Score in each fold
