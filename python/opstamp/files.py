"""Where the package keeps what is not Python."""

import os
from pathlib import Path

from . import _core

StrPath = str | os.PathLike[str]

_PREFIX = Path(_core.__file__).parent
PROGRAM = _PREFIX / "bin/opstamp"
LINK_LIBRARY = _PREFIX / "lib/libopstamp_link.so"
# Give it to the compiler with -I, and compile its opstamp.c.
FIRMWARE_DIR = _PREFIX / "share/opstamp/profiler"
