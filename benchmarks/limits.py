"""How quickly an input past each limit is refused."""

import tempfile
from pathlib import Path

from tests.support import oversized

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        oversized.main(Path(folder))
