# Not named dvc.yaml here, where DVC would take it for part of this repository's pipeline.
stages:
  download:
    foreach: ${downloads}
    do:
      cmd: python -m download ${key}
      outs: [{"${item.path}": {persist: true}}]
  clean:
    cmd: python -m clean
    deps: ["${data.path}"]
    params: [data, split]
    outs: [data/clean.parquet]
  fit:
    foreach: ${models}
    do:
      cmd: python -m fit ${key}
      deps: [data/clean.parquet]
      params: ["models.${key}", split]
      outs: ["models/${key}.pickle"]
  evaluate:
    cmd: python -m evaluate
    deps: [models]
    outs: [{metrics/comparison.json: {cache: false}}]
    metrics: [{metrics/metrics.json: {cache: false}}]
  plot:
    cmd: python -m plot
    deps: [data/clean.parquet, models, metrics/metrics.json]
    outs: [{plots: {cache: false}}]
