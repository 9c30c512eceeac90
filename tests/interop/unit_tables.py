"""What the stamp unit's tests compare: a profile's tables, without the times."""

import csv
import json
from collections import defaultdict


class Tables:
    def __init__(self, opstamp, folder, status=0):
        self.verdict = json.loads((folder / "findings.json").read_text())
        opstamp("export", folder, "--format", "tables", "-o", folder / "tables", status=status)
        self.folder = folder / "tables"

    def rows(self, table, **cells):
        with open(self.folder / f"{table}.csv", newline="") as file:
            return [row for row in csv.DictReader(file) if all(row[key] == cells[key] for key in cells)]

    def kinds(self):
        return {finding["kind"] for finding in self.verdict["findings"]}

    def shape(self):
        """For each op and track: its zones' depths, its points' values, and its sums' passes."""
        shape = defaultdict(list)
        ops = {row["op"]: row["op_id"] for row in self.rows("ops")}
        tracks = {row["track"]: row["name"] for row in self.rows("tracks")}
        for table, columns in ("zones", ["depth", "state"]), ("points", ["value"]), ("sums", ["count"]):
            for row in self.rows(table):
                if row.get("role") != "stall":
                    shape[table, ops[row["op"]], tracks[row["track"]]].append(
                        [row[key] for key in ["name", *columns]]
                    )
        return {key: sorted(rows) if key[0] == "sums" else rows for key, rows in shape.items()}

    def stamped(self):
        """Kept and lost, but for stalls."""
        return (
            self.verdict["markers"] + self.verdict["markers_lost"] - 2 * len(self.rows("zones", role="stall"))
        )
