"""scripts/tidy.py, on a small project with planted faults. Neither its groups nor its cache may hide one."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FOLDER = "host/stage/x86_64"


class Project:
    def __init__(self, root):
        self.root = root
        (root / FOLDER).mkdir(parents=True)
        shutil.copy(ROOT / ".clang-tidy", root)
        self.write("inner.hpp", "#pragma once\nnamespace n {\nstruct Big { Big(const Big&); int x; };\n}")
        self.write("outer.hpp", '#pragma once\n#include "inner.hpp"')
        self.write(
            "a.cpp", '#include "outer.hpp"\nint only_in_a();\nusing n::Big;\nint a(Big* b) { return b->x; }'
        )
        self.write("b.cpp", '#include "outer.hpp"\n#ifdef FAULT\nint* flagged = 0;\n#endif')
        self.write("c.cpp", "int c();")

    def write(self, name, text, mode="w"):
        with open(self.root / FOLDER / name, mode) as file:
            print(text, file=file)

    def tidy(self, flags=""):
        files = sorted(map(str, (self.root / FOLDER).glob("*.cpp")))
        entries = [{"file": file, "command": f"c++ {flags} -std=c++20 -o x.o -c '{file}'"} for file in files]
        (self.root / "compile_commands.json").write_text(json.dumps(entries))
        done = subprocess.run(
            [sys.executable, ROOT / "scripts/tidy.py", ".", *files],
            cwd=self.root,
            env=os.environ | {"XDG_CACHE_HOME": str(self.root.parent / "cache")},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.stderr == ""
        self.output = done.stdout
        findings = set(re.findall(r"(\w+\.[ch]pp):\d+:\d+: error: .* \[([\w.-]+)", done.stdout))
        assert done.returncode == bool(findings), done.stdout
        return findings


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a checkout")


@pytest.mark.parametrize(
    ("check", "fault"),
    [
        ("modernize-use-nullptr", "int* p = 0;"),
        ("bugprone-macro-parentheses", "#define TWICE(x) x * 2"),
        ("bugprone-integer-division", "double f(int x) { return 1.0 * (x / 2); }"),
        ("bugprone-suspicious-include", '#include "c.cpp"'),
        ("misc-redundant-expression", "bool f(int x) { return x == x; }"),
        ("misc-unused-using-decls", "using n::Big;"),
        ("performance-unnecessary-value-param", "int f(n::Big b) { return b.x; }"),
        ("readability-duplicate-include", '#include "outer.hpp"'),
        ("readability-redundant-control-flow", "void f() { return; }"),
        ("clang-analyzer-core.DivideZero", "int f(int x) { int zero = 0; return x / zero; }"),
        ("clang-analyzer-cplusplus.NewDelete", "void f(int* p) { delete p; delete p; }"),
        ("clang-analyzer-deadcode.DeadStores", "void f(int x) { x = 1; }"),
        ("clang-diagnostic-error", "int f() { return only_in_a(); }"),
    ],
)
def test_each_kind_of_check_names_the_file_at_fault(project, check, fault):
    project.write("b.cpp", fault, "a")
    assert project.tidy() == {("b.cpp", check)}


def test_a_precompiled_header_hides_neither_a_fault_nor_a_missing_include(project):
    for name in "abc":
        project.write(f"{name}.cpp", "#include <optional>\n#include <string>\n#include <vector>")
    project.write("c.cpp", "int f(std::string s) { int zero = 0; s += 'x'; return 1 / zero; }", "a")
    project.write("d.cpp", "#include <optional>\nstd::vector<int> g();")
    assert project.tidy() == {
        ("c.cpp", "clang-analyzer-core.DivideZero"),
        ("d.cpp", "clang-diagnostic-error"),
    }


def test_names_that_clash_only_between_files_are_no_fault(project):
    for name in "a.cpp", "b.cpp":
        project.write(name, "static int twin() { return 1; }", "a")
    assert project.tidy() == set()


def test_a_clean_file_is_not_checked_again_even_in_another_checkout(project, tmp_path):
    assert project.tidy() == set()
    assert project.output == "clang-tidy: 3 to check, 0 known to be clean\n"
    other = Project(tmp_path / "another")
    assert other.tidy() == set()
    assert other.output == "clang-tidy: 0 to check, 3 known to be clean\n"


def test_a_changed_header_is_checked_again_until_it_is_clean(project):
    assert project.tidy() == set()
    project.write("inner.hpp", "inline int* p = 0;", "a")
    for _ in range(2):
        assert project.tidy() == {("inner.hpp", "modernize-use-nullptr")}
        assert "2 to check, 1 known" in project.output


def test_other_flags_or_another_configuration_are_checked_again(project):
    assert project.tidy() == set()
    assert project.tidy("-DFAULT") == {("b.cpp", "modernize-use-nullptr")}
    config = project.root / ".clang-tidy"
    config.write_text(config.read_text().replace("use-override", "use-trailing-return-type"))
    assert ("c.cpp", "modernize-use-trailing-return-type") in project.tidy()
