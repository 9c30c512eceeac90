"""`opstamp sql`: one query on a profile or a data set, from the shell."""

import argparse
import csv
import json
import math
import signal
import sys
import warnings
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

from . import QUERIES, TABLES, Error, FindingsWarning, load, open_lake
from .lake import is_lake

_FETCHED_ROWS = 10_000
_TABLE_ROWS = 200


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "opstamp sql",
        description="Query a profile, or a data set of many, in SQL",
        epilog=f"The tables are {', '.join(TABLES)}. A data set also has runs and labels.",
    )
    parser.add_argument(
        "input", nargs="+", help="all that `decode` reads, or a folder that write_parquet made"
    )
    parser.add_argument("query", help=f"DuckDB's SQL; for a data set, also one of {', '.join(QUERIES)}")
    parser.add_argument(
        "--format", choices=["table", "csv", "json"], help="a table on a terminal, and else CSV"
    )
    parser.add_argument(
        "--elf", action="append", type=Path, help="the firmware of a dump, stream or log; repeats"
    )
    parser.add_argument("--expect", type=Path, help="check op ids against this list, and take its names")
    parser.add_argument("--strict", action="store_true", help="make warnings errors")
    return parser


def _rows(result: duckdb.DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    for batch in result.to_arrow_reader(_FETCHED_ROWS):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _json_value(value: object) -> object:
    # DuckDB's sums of integers arrive as decimals.
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _print(result: duckdb.DuckDBPyRelation, form: str) -> None:
    if form == "table":
        result.show(max_rows=_TABLE_ROWS)
    elif form == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(result.columns)
        writer.writerows(_rows(result))
    else:
        names = result.columns
        keys = [
            f"{name}_{count}" if (count := names[:i].count(name)) else name for i, name in enumerate(names)
        ]
        rows = [dict(zip(keys, map(_json_value, row), strict=True)) for row in _rows(result)]
        print(json.dumps(rows, default=str))


def _query_lake(given: argparse.Namespace) -> tuple[duckdb.DuckDBPyRelation | None, bool]:
    if given.expect or given.elf:
        raise Error("--expect and --elf are for one profile; a data set's runs are as they were written")
    lake = open_lake(given.input[0])
    is_clean = True
    for kind, fails in ("errors", True), ("warnings", given.strict):
        if runs := lake.sql(f"SELECT run FROM runs WHERE {kind} > 0 ORDER BY run").fetchall():
            print(f'Runs with {kind}: {len(runs)}, such as "{runs[0][0]}"; see `findings`.', file=sys.stderr)
            is_clean = is_clean and not fails
    return lake.sql(QUERIES.get(given.query, given.query)), is_clean


def _query_profile(given: argparse.Namespace) -> tuple[duckdb.DuckDBPyRelation | None, bool]:
    if given.query in QUERIES:
        raise Error(
            f"{given.query} is a query for a data set of many runs, which Profile.write_parquet makes"
        )
    profile = load(given.input, expect=given.expect, elf=given.elf, strict=given.strict)
    if profile.verdict.errors or profile.verdict.warnings:
        print(profile.verdict.text.rstrip(), file=sys.stderr)
    return profile.sql(given.query), profile.verdict.ok


def main(arguments: list[str]) -> int:
    """Returns 0 if clean, 1 with an error finding, and 2 for wrong usage or nothing read."""
    given = _parser().parse_args(arguments)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    warnings.simplefilter("ignore", FindingsWarning)
    query = _query_lake if len(given.input) == 1 and is_lake(given.input[0]) else _query_profile
    try:
        result, is_clean = query(given)
        if result is not None:
            _print(result, given.format or ("table" if sys.stdout.isatty() else "csv"))
    except (Error, duckdb.Error, OSError) as error:
        print(f"opstamp: {error}", file=sys.stderr)
        return 2
    return 0 if is_clean else 1
