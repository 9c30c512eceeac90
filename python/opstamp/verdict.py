"""Whether a profile can be trusted."""

from dataclasses import dataclass


class FindingsWarning(UserWarning):
    """The profile has error findings, so some of its figures are missing or cannot be trusted."""


@dataclass(frozen=True)
class Verdict:
    """What `opstamp decode` says at its end. The `findings` table has each finding."""

    ok: bool
    errors: int
    warnings: int
    launches: int
    markers: int
    lost_markers: int
    ids_checked: bool
    chip: str
    clock_mhz: float | None
    text: str
