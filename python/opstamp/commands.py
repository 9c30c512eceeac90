"""Runs the opstamp command, so that Python's reports have all its flags and its very messages."""

import os
import subprocess
from collections.abc import Iterator, Mapping

from ._core import Error
from .files import PROGRAM


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                yield flag
            elif value is not None and value is not False:
                yield from (flag, os.fspath(value) if isinstance(value, os.PathLike) else str(value))


def output_of(command: str, paths: list[str], options: Mapping[str, object]) -> str:
    """Exit status 1, for an error finding or a failed gate, is in the output and raises nothing."""
    done = subprocess.run(
        [PROGRAM, command, *paths, *_flags(options)], capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode not in (0, 1):
        raise Error(
            done.stderr.removeprefix("opstamp: ").strip() or f"opstamp {command} ended with {done.returncode}"
        )
    return done.stdout
