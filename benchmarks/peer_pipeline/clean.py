import pandas as pd
from common import PARAMS

data = PARAMS["data"]
options = {"names": data["columns"]} if data["columns"] else {"engine": "pyarrow"}
pd.read_csv(data["path"], **options).dropna().to_parquet("data/clean.parquet", compression=None)
