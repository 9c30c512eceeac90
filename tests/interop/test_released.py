"""Code that was written against a release still compiles, links and runs against the installed tree.

OPSTAMP_CLI=BUILD/bin/opstamp chooses the build. tests/golden/v1/README.md describes the files.
"""

import os
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from installing import BUILD, ROOT, assert_profiled_collatz, files_under, write_project

RELEASED = ROOT / "tests/golden/v1/released"
PROBES = ROOT / "tests/interop/released_probes.hpp"
# Worth precompiling. A header is given only those that it includes anyway.
SLOW_HEADERS = {"filesystem", "functional", "map", "memory", "optional", "span", "string", "vector"}
MIN_USERS_TO_PRECOMPILE = 6


def read_release():
    """For each header, the released headers that it included, and the probes of what it declared."""
    includes, probes = {}, {}
    for section in (RELEASED / "declarations.txt").read_text().split("# ")[1:]:
        heading, *lines = section.splitlines()
        header, *included = heading.split()
        includes[header], probes[header] = included, lines
    return includes, probes


INCLUDES, PROBES_OF = read_release()
LINK_HEADERS = ["opstamp/link.h", "opstamp/link.hpp", "opstamp/launch_message.h"]


def reachable(starts, neighbours):
    found, waiting = set(), list(starts)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += neighbours(name)
    return found


def reached_in(root, headers):
    """The headers, and all that they include as installed. One of a library is named, but not followed."""

    def included(name):
        text = (root / name).read_text() if (root / name).is_file() else ""
        names = re.findall(r'^#include [<"](.*)[">]', text, re.MULTILINE)
        beside = {n: str(Path(name).parent / n) for n in names}
        return [beside[n] if (root / beside[n]).is_file() else n for n in names]

    return reachable(headers, included)


def probe_source(headers, probes):
    macros = [probe[len("MACRO(") : -1] for probe in probes if probe.startswith("MACRO(")]
    return "\n".join(
        [
            *(f"#include <{header}>" for header in headers),
            *(f"#ifndef {macro}\n#error {macro} is gone\n#endif" for macro in macros),
            f'#include "{PROBES}"',
            "namespace opstamp {\nvoid use_everything() {\nusing probe::any;",
            *(f"{probe};" for probe in probes if not probe.startswith("MACRO(")),
            "}\n}\nint main() {}\n",
        ]
    )


def probes_through(header):
    """All of its own, and the names that came with it from the headers that it included."""
    others = sorted(reachable(INCLUDES[header], INCLUDES.get))
    names = [probe for other in others for probe in PROBES_OF[other] if probe.startswith(("NAME(", "MACRO("))]
    return PROBES_OF[header] + names


@pytest.fixture(scope="module")
def prefix(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def root(prefix):
    return prefix / "include/opstamp"


@pytest.fixture(scope="module")
def verilator(run):
    """The flags for Verilator's headers, which some of sim/ include."""
    folder = Path(run("verilator", "--getenv", "VERILATOR_ROOT").strip()) / "include"
    return [f"-isystem{folder}", f"-isystem{folder}/vltstd"]


@pytest.fixture(scope="module")
def errors_of(run, root, verilator, tmp_path_factory):
    """Compiles probes after one header alone, and gives the errors."""
    folder = tmp_path_factory.mktemp("precompiled")
    compiler = ["clang++", "-std=c++20", "-w", f"-I{root}", *verilator]
    slow = {header: frozenset(reached_in(root, [header]) & SLOW_HEADERS) for header in INCLUDES}
    precompiled = {}
    for names, users in Counter(slow.values()).most_common():
        if names and users >= MIN_USERS_TO_PRECOMPILE:
            source = folder / f"{len(precompiled)}.hpp"
            source.write_text("".join(f"#include <{name}>\n" for name in sorted(names)))
            precompiled[names] = source.with_suffix(".pch")
            run(*compiler, "-fpch-instantiate-templates", source, "-o", precompiled[names])

    def compile_alone(header, probes):
        usable = [names for names in precompiled if names <= slow[header]]
        best = max(usable, key=lambda names: ("filesystem" in names, len(names)), default=None)
        options = ["-include-pch", precompiled[best]] if best else []
        done = subprocess.run(
            [*compiler, *options, "-fsyntax-only", "-fmacro-backtrace-limit=1", "-xc++", "-"],
            input=probe_source([header], probes),
            capture_output=True,
            text=True,
            check=False,
        )
        return f"{header}:\n{done.stderr}" if done.returncode else ""

    return compile_alone


def test_every_header_is_at_its_path(root):
    assert len(INCLUDES) == 175
    assert [header for header in INCLUDES if not (root / header).is_file()] == []


def test_every_header_compiles_alone_and_gives_what_it_gave(errors_of):
    """OPSTAMP_HEADERS=REGEX narrows this to some of them."""
    headers = [header for header in INCLUDES if re.search(os.environ.get("OPSTAMP_HEADERS", ""), header)]
    assert headers
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        errors = "".join(pool.map(lambda header: errors_of(header, probes_through(header)), headers))
    if errors:
        pytest.fail(errors, pytrace=False)


@pytest.mark.parametrize(
    "probe",
    [
        "NAME(::opstamp::Gone)",
        "MACRO(OPSTAMP_GONE)",
        "VALUE(CoreCoord::x, double)",
        "ORDER(offsetof(CoreCoord, y), offsetof(CoreCoord, x))",
        "ENUMERATOR(Risc::kBrisc, 1)",
        "FUNCTION(index_of, void (Risc))",
        "CONSTRUCTOR(CoreCoord, const char *)",
    ],
)
def test_a_probe_fails_if_the_declaration_differs(errors_of, probe):
    assert errors_of("host/model/chip.hpp", []) == ""
    assert "error: " in errors_of("host/model/chip.hpp", [probe])


def test_no_internal_header_is_installed(root):
    installed = set(map(str, files_under(root)))
    assert installed - reached_in(root, [*INCLUDES, *LINK_HEADERS]) == set()
    assert not [name for name in installed if name.startswith("host/cli/")]


@pytest.fixture(scope="module")
def build(run, prefix, verilator, tmp_path_factory):
    """Configures a project of the released examples, and of one program that uses every declaration."""
    folder = tmp_path_factory.mktemp("project")
    everything = [probe for probes in PROBES_OF.values() for probe in probes]
    (folder / "everything.cpp").write_text(probe_source(INCLUDES, everything))
    write_project(
        folder,
        f"""add_subdirectory("{RELEASED}/examples/outside" outside)
        find_package(opstamp 0.1 REQUIRED COMPONENTS sim)
        foreach(name host_api graph)
          add_executable(${{name}} "{RELEASED}/examples/${{name}}/main.cpp")
          target_link_libraries(${{name}} PRIVATE opstamp::host opstamp::sim)
        endforeach()
        add_executable(everything everything.cpp)
        target_compile_options(everything PRIVATE -w {" ".join(verilator)})
        target_link_libraries(everything PRIVATE opstamp::host opstamp::sim)
        get_directory_property(targets IMPORTED_TARGETS)
        file(WRITE ${{CMAKE_BINARY_DIR}}/targets "${{targets}}")""",
    )
    run("cmake", "-GNinja", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    return folder / "build"


def test_every_cmake_target_is_there(build):
    released = set((RELEASED / "targets.txt").read_text().split())
    assert released - set((build / "targets").read_text().split(";")) == set()


def test_everything_that_was_declared_links(run, build):
    run("cmake", "--build", build, "--target", "everything")


def test_the_host_api_example_runs(run, build, tmp_path):
    run("cmake", "--build", build, "--target", "host_api")
    output = run(build / "host_api", RELEASED / "examples/kernels", tmp_path)
    assert re.search("sums to 1536.*OK: 3 launches.*Audit passed", output, re.DOTALL), output


def test_the_graph_example_runs(run, build):
    run("cmake", "--build", build, "--target", "graph")
    output = run(build / "graph")
    assert re.search("LayerOptions.shift=2.*Peak L1 per core", output, re.DOTALL), output


def test_the_outside_example_runs(run, build, tmp_path):
    run("cmake", "--build", build, "--target", "outside")
    run(build / "outside/outside", RELEASED / "examples/outside/kernels/collatz.cpp", tmp_path)
    assert_profiled_collatz(tmp_path, cores=2)
