import hashlib
import sys
from pathlib import Path

from common import PARAMS

source = PARAMS["downloads"][sys.argv[1]]
assert hashlib.sha256(Path(source["path"]).read_bytes()).hexdigest() == source["sha256"]
