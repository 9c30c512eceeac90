"""A Parquet data set of many runs. Each run is one folder, which appears by one rename or not at all."""

from __future__ import annotations

import dataclasses
import errno
import glob
import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from ._core import TABLES, Error
from .files import StrPath

if TYPE_CHECKING:
    import duckdb
    import pyarrow

    from .profile import Profile

# It rises only if a column goes or changes its meaning. New columns and tables may come without that.
SCHEMA_VERSION = 1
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


def write_run(
    profile: Profile, lake: Path, run: str | None, labels: Mapping[str, object], time: datetime | None
) -> str:
    time = time or datetime.now(timezone.utc)
    run = f"{time:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:12]}" if run is None else str(run)
    if not run:
        raise Error("a run's name cannot be empty")
    target = lake / f"run={quote(run, safe='')}"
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


def is_lake(folder: StrPath) -> bool:
    return any(Path(folder).glob("run=*/runs.parquet"))


def open_lake(folder: StrPath) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with a view of each table, over the runs that are there now."""
    import duckdb

    runs = sorted(path.parent.absolute() for path in Path(folder).glob("run=*/runs.parquet"))
    if not runs:
        raise Error(f"{folder}: there is no run here; Profile.write_parquet adds one")
    connection = duckdb.connect()
    for name in LAKE_TABLES:
        if files := [glob.escape(str(file)) for run in runs if (file := run / f"{name}.parquet").exists()]:
            connection.read_parquet(files, union_by_name=True, hive_partitioning=False).create_view(name)
    newer = connection.sql(
        "SELECT run, schema_version FROM runs WHERE schema_version > ?", params=[SCHEMA_VERSION]
    )
    for later, version in newer.fetchall():
        raise Error(f'{folder}: run "{later}" has schema version {version}, which needs a newer opstamp')
    return connection
