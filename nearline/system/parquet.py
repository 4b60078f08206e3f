"""Tables between the stages."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nearline.system.files import atomic_write


def write_parquet(path: Path, table: pd.DataFrame) -> None:
    """Measured numbers hardly compress, and trying takes several times as long as writing."""
    with atomic_write(path) as file:
        pq.write_table(
            pa.Table.from_pandas(table),
            file,
            compression="none",
            use_dictionary=list(table.select_dtypes("category")),
            write_statistics=False,
        )


def read_parquet(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
        table = file.read().to_pandas(self_destruct=True)
    pa.default_memory_pool().release_unused()  # or the table would be in memory twice
    return table
