"""A Parquet data set of many runs. Each run is one folder, which appears by one rename or not at all."""

from __future__ import annotations

import dataclasses
import errno
import glob
import os
import re
import shutil
import uuid
import warnings
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from ._core import TABLES, Error
from .files import StrPath
from .verdict import FindingsWarning

if TYPE_CHECKING:
    import duckdb
    import pyarrow

    from .profile import Profile

Time = date | str | float

# It rises only if a column goes or changes its meaning. New columns and tables may come without that.
SCHEMA_VERSION = 1
# Not `run`: pyarrow refuses a folder's key that is also a column, and a key alone would turn "007" into 7.
_RUN_KEY = "run_key"
LAKE_TABLES = ("runs", "labels", *TABLES)
QUERIES = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("queries").glob("*.sql"))}


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _write_table(
    path: Path, run: str, schema: pyarrow.Schema, batches: Iterable[pyarrow.RecordBatch]
) -> None:
    import pyarrow
    import pyarrow.parquet

    name = pyarrow.array([run])
    whole = schema.insert(0, pyarrow.field("run", pyarrow.dictionary(pyarrow.int8(), pyarrow.string())))
    # Times and keys rise by small steps, and have too many values for a dictionary.
    steps = [
        field.name for field in whole if field.name in ("zone", "parent") or field.name.endswith("cycle")
    ]
    with pyarrow.parquet.ParquetWriter(
        path,
        whole,
        compression="zstd",
        store_schema=False,
        use_dictionary=[column for column in whole.names if column not in steps],
        column_encoding=dict.fromkeys(steps, "DELTA_BINARY_PACKED"),
    ) as writer:
        for batch in batches:
            runs = pyarrow.DictionaryArray.from_arrays(
                pyarrow.repeat(pyarrow.scalar(0, "int8"), len(batch)), name
            )
            writer.write_batch(pyarrow.record_batch([runs, *batch.columns], schema=whole))
    _sync(path)


def _about(profile: Profile, labels: Mapping[str, object], time: datetime) -> dict[str, pyarrow.RecordBatch]:
    import pyarrow

    facts = dataclasses.asdict(profile.verdict)
    facts["clock_mhz"] = pyarrow.scalar(facts["clock_mhz"], "float64")
    facts["verdict"] = facts.pop("text")
    time_us = pyarrow.scalar(time.astimezone(timezone.utc), pyarrow.timestamp("us", "UTC"))
    facts = {"schema_version": SCHEMA_VERSION, "time": time_us, "source": profile.source, **facts}
    texts = {
        "name": list(labels),
        "value": [None if value is None else str(value) for value in labels.values()],
    }
    return {
        "runs": pyarrow.record_batch({column: pyarrow.array([value]) for column, value in facts.items()}),
        "labels": pyarrow.record_batch(
            {column: pyarrow.array(values, "string") for column, values in texts.items()}
        ),
    }


def _moment(time: Time | None) -> datetime:
    if time is None:
        return datetime.now(timezone.utc)
    if isinstance(time, int | float):
        return datetime.fromtimestamp(time, timezone.utc)
    try:
        return time if isinstance(time, datetime) else datetime.fromisoformat(str(time))
    except ValueError:
        raise Error(f"the time {time!r} is neither in ISO 8601 form nor a number of seconds") from None


def write_run(
    profile: Profile, folder: StrPath, run: str | None, labels: Mapping[str, object], when: Time | None
) -> str:
    if re.match(r"\w+://", os.fspath(folder)):
        raise Error(f"{folder}: a data set is written to a folder, not to a URL; upload its runs afterwards")
    lake, time = Path(folder), _moment(when)
    run = f"{time:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:12]}" if run is None else str(run)
    if not run:
        raise Error("a run's name cannot be empty")
    target = lake / f"{_RUN_KEY}={quote(run, safe='')}"
    taken = Error(f'{lake}: it has a run "{run}" already; give another name, or remove {target}')
    if target.exists():
        raise taken
    # Its files have no .parquet in their names until all are whole, so no reader's pattern finds half of one.
    stage = lake / ".unfinished" / uuid.uuid4().hex
    try:
        stage.mkdir(parents=True)
        for name, batch in _about(profile, labels, time).items():
            _write_table(stage / name, run, batch.schema, [batch])
        for name in TABLES:
            _write_table(stage / name, run, profile.schema(name), profile.batches(name))
        for name in LAKE_TABLES:
            (stage / name).rename(stage / f"{name}.parquet")
        _sync(stage)
        stage.rename(target)
        _sync(lake)
    except OSError as error:
        if error.errno == errno.ENOTEMPTY:
            raise taken from None
        raise Error(f"{lake}: cannot write the run: {error.strerror or error}") from None
    finally:
        shutil.rmtree(stage, ignore_errors=True)
    return run


def _run_folders(folder: StrPath) -> list[Path]:
    return sorted(path.parent.absolute() for path in Path(folder).glob(f"{_RUN_KEY}=*/runs.parquet"))


def is_lake(folder: StrPath) -> bool:
    return bool(_run_folders(folder))


def open_lake(folder: StrPath) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with a view of each table, over the runs that are there now.

    It warns if any has error findings."""
    import duckdb

    if not (runs := _run_folders(folder)):
        raise Error(f"{folder}: there is no run here; Profile.write_parquet adds one")
    connection = duckdb.connect()
    for name in LAKE_TABLES:
        files = [run / f"{name}.parquet" for run in runs]
        if missing := [file for file in files if not file.exists()]:
            raise Error(f"{missing[0]}: it is missing; copy the whole run, or remove its folder")
        patterns = [glob.escape(str(file)) for file in files]
        connection.read_parquet(patterns, union_by_name=True, hive_partitioning=False).create_view(name)
    failed = []
    for run, version, ok in connection.sql(
        "SELECT run, schema_version, ok FROM runs ORDER BY run"
    ).fetchall():
        if version > SCHEMA_VERSION:
            raise Error(f'{folder}: run "{run}" has schema version {version}, which needs a newer opstamp')
        if not ok:
            failed.append(run)
    if failed:
        text = f'{folder}: runs with error findings: {len(failed)}, such as "{failed[0]}"; see runs.ok'
        warnings.warn(text, FindingsWarning, stacklevel=2)
    return connection
