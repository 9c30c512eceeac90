"""One profile: its verdict, its tables, and the reports on it."""

from __future__ import annotations

import functools
import html
import json
import os
import re
import shutil
import sys
import tempfile
import threading
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _core, commands, lake
from ._core import TABLES, Error
from .files import StrPath
from .verdict import FindingsWarning, Verdict

if TYPE_CHECKING:
    import duckdb
    import pyarrow

BATCH_ROWS = 1 << 18


@dataclass(frozen=True)
class _Unbuilt:
    """A table that is read from the store at each use."""

    store: _core.Store
    name: str
    rows: int = BATCH_ROWS

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.store.stream(self.name, self.rows)


class _Table:
    """A table as an attribute of a profile."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, profile: Profile | None, owner: type) -> pyarrow.Table:
        return self if profile is None else profile.table(self.name)


class Profile:
    """Made by `load`. Each table is built when it is first used, and then kept."""

    ops = _Table()
    arguments = _Table()
    tracks = _Table()
    zones = _Table()
    points = _Table()
    sums = _Table()
    findings = _Table()
    counters = _Table()
    transfers = _Table()
    waits = _Table()
    queues = _Table()
    buffers = _Table()
    hotspots = _Table()

    def __init__(self, path: Path, expect: Path | None, strict: bool, source: str, scratch: object) -> None:
        self._store = _core.Store(path, expect, strict)
        self._path = path.absolute()
        self._stamps = {file.absolute(): _stamp_of(file) for file in (self._store.file(), expect) if file}
        self._options = {"expect": expect and expect.absolute(), "strict": strict}
        self._scratch = scratch
        self._tables: dict[str, pyarrow.Table] = {}
        self._thread = threading.local()
        self.source = source
        self.verdict = Verdict(**self._store.verdict())

    def __repr__(self) -> str:
        state = "OK" if self.verdict.ok else "FAILED"
        return f"<opstamp.Profile of {self.source}: {state}, launches: {self.verdict.launches:,}>"

    def _reader(self, name: str, rows: int) -> pyarrow.RecordBatchReader:
        import pyarrow

        if name not in TABLES:
            raise Error(f'there is no table "{name}"; there are {", ".join(TABLES)}')
        if rows < 1:
            raise ValueError("a batch needs at least one row")
        return pyarrow.RecordBatchReader.from_stream(_Unbuilt(self._store, name, rows))

    def schema(self, name: str) -> pyarrow.Schema:
        return self._reader(name, 1).schema

    def batches(self, name: str, rows: int = BATCH_ROWS) -> Iterator[pyarrow.RecordBatch]:
        """A table, at most `rows` at a time. None is kept, so memory does not grow with the table."""
        try:
            yield from self._reader(name, rows)
        except OSError as error:
            raise Error(str(error)) from None

    def table(self, name: str) -> pyarrow.Table:
        import pyarrow

        if name not in self._tables:
            self._tables[name] = pyarrow.Table.from_batches(self.batches(name), self.schema(name))
        return self._tables[name]

    def sql(self, query: str, params: object = None) -> duckdb.DuckDBPyRelation:
        """Runs it in DuckDB, on the tables in place. `params` fill its `?` or `$name`."""
        import duckdb

        own = self._thread
        if not hasattr(own, "connection"):
            own.connection, own.built = duckdb.connect(config={"python_enable_replacements": False}), set()
            for name in TABLES:
                own.connection.register(name, _Unbuilt(self._store, name))
        for name in set(re.findall(r"\w+", query.lower())).intersection(TABLES) - own.built:
            own.connection.register(name, self.table(name))
            own.built.add(name)
        relation: duckdb.DuckDBPyRelation = own.connection.sql(query, params=params)
        return relation

    def write_parquet(
        self,
        folder: StrPath,
        run: str | None = None,
        labels: Mapping[str, object] | None = None,
        *,
        time: lake.Time | None = None,
        **more_labels: object,
    ) -> str:
        """Adds the profile to a data set, and returns its run's name. `time` (now) orders the runs."""
        return lake.write_run(self, folder, run, {**(labels or {}), **more_labels}, time)

    def _input(self) -> str:
        for file, stamp in self._stamps.items():
            if _stamp_of(file) != stamp:
                raise Error(f"{file}: it has changed since it was loaded; load it again")
        return str(self._path)

    def _json(self, command: str, options: Mapping[str, object]) -> dict[str, Any]:
        text = commands.output_of(command, [self._input()], {**self._options, **options, "json": True})
        return dict(json.loads(text))

    def report(self, **options: object) -> dict[str, Any]:
        """What `opstamp report --json` prints. Each keyword is a flag: `op=7`, `no_advice=True`."""
        return self._json("report", options)

    def hotspot_report(self, **options: object) -> dict[str, Any]:
        """What `opstamp hotspots --json` prints, with flags such as `by="line"`."""
        return self._json("hotspots", options)

    def explain(self, **options: object) -> dict[str, Any]:
        """What `opstamp explain --json` prints, with flags such as `what_if=["buffer:0=4"]`."""
        return self._json("explain", options)

    def diff(self, new: Profile | StrPath, **options: object) -> dict[str, Any]:
        return diff(self, new, **options)

    def html(self) -> str:
        """The HTML report, as one whole document."""
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "report.html")
            commands.output_of("export", [self._input()], {**self._options, "format": "html", "output": page})
            return page.read_text(encoding="utf-8")

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        return (
            f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'
        )


def _stamp_of(file: Path) -> tuple[int, int, int] | None:
    if not file.exists():
        return None
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _paths(given: StrPath | Sequence[StrPath] | None) -> list[Path]:
    if given is None:
        return []
    return (
        [Path(one) for one in given]
        if isinstance(given, Sequence) and not isinstance(given, str)
        else [Path(given)]
    )


def _spooled(path: Path, scratch: _Scratch, number: int) -> Path:
    """A pipe can be read only once, and a profile is read again for each report."""
    if str(path) != "-" and not path.is_fifo():
        return path
    copy = scratch.path / f"input-{number}"
    with (
        open(sys.stdin.fileno(), "rb", closefd=False) if str(path) == "-" else path.open("rb") as pipe,
        copy.open("wb") as file,
    ):
        shutil.copyfileobj(pipe, file)
    return copy


def load(
    path: StrPath | Sequence[StrPath],
    *,
    expect: StrPath | None = None,
    elf: StrPath | Sequence[StrPath] | None = None,
    strict: bool = False,
) -> Profile:
    """Reads an output folder, a capture, a device log or an ops CSV; or with `elf`, any number of dumps,
    streams or instruction logs. Raises `Error` if nothing can be read, and warns of error findings."""
    given, elves = _paths(path), _paths(elf)
    if not given:
        raise Error("there is no input to load")
    if len(given) > 1 and not elves:
        raise Error("several inputs must be dumps, streams or instruction logs, which need elf=")
    scratch = _Scratch()
    inputs = [_spooled(one, scratch, i) for i, one in enumerate(given)]
    first = scratch.path / "capture.opstamp" if elves else inputs[0]
    source = os.fsencode(", ".join(map(str, given))).decode(errors="backslashreplace")
    try:
        if elves:
            _core.convert(inputs, elves, first)
        profile = Profile(first, Path(expect) if expect else None, strict, source, scratch)
    except Error as error:
        message = str(error)
        for read, named in zip(inputs, given, strict=True):
            message = message.replace(str(read), str(named))
        raise Error(message) from None
    if not profile.verdict.ok:
        warnings.warn(f"{profile.source}:\n{profile.verdict.text.rstrip()}", FindingsWarning, stacklevel=2)
    return profile


class _Scratch:
    """A temporary folder that is made at its first use, and lasts as long as this does."""

    @functools.cached_property
    def path(self) -> Path:
        folder = tempfile.mkdtemp(prefix="opstamp-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


def diff(
    base: Profile | StrPath | Sequence[Profile | StrPath], new: Profile | StrPath, **options: object
) -> dict[str, Any]:
    """What `opstamp diff --format json` prints, with flags such as `max_regression=5`. See its `passes`."""
    bases = list(base) if isinstance(base, Sequence) and not isinstance(base, str) else [base]
    flags: dict[str, object] = {}
    for flag, side in (("expect_base", bases[0]), ("expect_new", new)):
        if isinstance(side, Profile):
            flags[flag] = side._options["expect"]
            flags["strict"] = flags.get("strict") or side._options["strict"]
    paths = [
        side._input() if isinstance(side, Profile) else str(Path(side).absolute()) for side in [*bases, new]
    ]
    return dict(json.loads(commands.output_of("diff", paths, {**flags, **options, "format": "json"})))
