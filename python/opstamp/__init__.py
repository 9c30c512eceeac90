"""Profiles of many-core RISC-V firmware, as Arrow tables and SQL. docs/python.md is the manual."""

from ._core import HAS_MODEL, TABLES, Error
from ._core import VERSION as __version__
from .files import FIRMWARE_DIR
from .lake import QUERIES, open_lake
from .link import Link
from .profile import Profile, diff, load
from .verdict import FindingsWarning, Verdict

__all__ = [
    "FIRMWARE_DIR",
    "HAS_MODEL",
    "QUERIES",
    "TABLES",
    "Error",
    "FindingsWarning",
    "Link",
    "Profile",
    "Verdict",
    "__version__",
    "diff",
    "load",
    "open_lake",
]
