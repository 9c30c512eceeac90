"""The README and the manual: their commands print what they show, and their links lead somewhere."""

import re
import shutil
import subprocess

import pytest
from manual import PAGES, check_page, commands_of
from places import BUILD, ROOT

# These need a model or a package that another test builds, so that test runs them.
RUN_ELSEWHERE = ["docs/testbench.md", "docs/stamp-unit-design.md", "docs/python.md"]


@pytest.fixture(scope="module")
def out(opstamp, tmp_path_factory):
    """What scripts/demo.sh writes."""
    folder = tmp_path_factory.mktemp("out")
    opstamp("run", ROOT / "examples/demo/demo.toml", "-o", folder, "--audit", "--explain")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if page not in RUN_ELSEWHERE])
def test_commands_print_what_is_shown(page, out, tmp_path):
    shutil.copytree(out, tmp_path / "out")
    check_page(page, tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_a_page_starts_with_a_command_and_its_output(page):
    assert "```console" in (ROOT / page).read_text().split("\n## ")[0]
    assert any(shown for _, shown in commands_of(page))


def test_building_only_the_program_builds_its_firmware():
    """scripts/demo.sh builds no more than that."""
    commands = subprocess.check_output(["ninja", "-C", BUILD, "-t", "commands", "opstamp"], text=True)
    assert "lib/kernel.ld" in commands and "tile.elf" in commands


def test_the_readme_lists_every_page():
    manual = (ROOT / "README.md").read_text().split("## Manual")[1]
    assert sorted(re.findall(r"\]\((docs/.*?)\)", manual)) == PAGES[1:]


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"```.*?```", "", (ROOT / page).read_text(), flags=re.S)
    ):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{file}#{anchor}"
