"""Runs the `console` blocks of a page of the manual, and compares what they print with what the page shows.

Lines that are shown must be printed, in that order, and one that ends in " ..." need only start the same. A
block whose first line is a comment that names a file is written to that file.
"""

import os
import re
import subprocess

from places import BUILD, CLI, ROOT

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]


def commands_of(page):
    """Each command, with the lines shown for it."""
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
    parts = [part.splitlines() for block in blocks for part in re.split(r"^\$ ", block, flags=re.M)[1:]]
    return [(command, [line for line in shown if line not in ("", "...")]) for command, *shown in parts]


def is_shown_as(printed, shown):
    return printed.startswith(shown.removesuffix(" ...")) if shown.endswith(" ...") else printed == shown


def check_page(page, folder, programs=CLI.parent):
    """Runs it in the folder, which becomes like a checkout."""
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "build").symlink_to(BUILD)
    for name, text in re.findall(
        r"^```\w+\n(?://|#) (\w+\.\w+)\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M
    ):
        (folder / name).write_text(text)
    environment = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"}
    commands = commands_of(page)
    assert commands
    for command, shown in commands:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        report = f"{command}\n{done.stdout}{done.stderr}"
        assert done.returncode == any(line.startswith("FAILED") for line in shown), report
        rest = iter(done.stdout.splitlines())
        for line in shown:
            assert any(is_shown_as(printed, line) for printed in rest), f"{line}\nis not printed by {report}"
