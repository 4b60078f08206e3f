"""One script for each stage of dvc.yaml, run as `python -m stages.NAME`."""

import atexit
import gc
import os

# nearline runs its own threads, and idle BLAS threads spin on the same cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# On a small table a stage is mostly imports, which the collector would scan again and again.
gc.set_threshold(200_000)
atexit.register(gc.freeze)
