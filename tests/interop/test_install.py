"""The ways to install: `cmake --install`, the Debian package, FetchContent, and a build that only decodes."""

import os
import re
import shutil
from pathlib import Path

import pytest
from installing import (
    BUILD,
    ROOT,
    assert_profiled_collatz,
    assert_stands_alone,
    files_under,
    reusing_launcher,
    snapshot,
    write_project,
)

KERNEL = "share/doc/opstamp/examples/outside/kernels/collatz.cpp"


@pytest.fixture(scope="module")
def installed(run, tmp_path_factory):
    """Installed in one place, and then moved to another."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved, with spaces")


@pytest.fixture(scope="module")
def deb(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpack")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (package,) = folder.glob("opstamp_*.deb")
    return package


@pytest.fixture(scope="module")
def extracted(run, deb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb") / "the root"
    run("dpkg-deb", "--extract", deb, folder)
    return folder / "usr"


@pytest.fixture(params=["installed", "extracted"])
def prefix(request):
    return request.getfixturevalue(request.param)


def test_no_file_leads_back_to_the_checkout_or_the_build(prefix):
    assert_stands_alone(prefix, ROOT, BUILD, prefix.parent)


def test_everything_is_installed(prefix):
    profiler = files_under(ROOT / "firmware/profiler")
    sdk = {name for name in files_under(BUILD / "share/opstamp") if name.suffix != ".d"}
    link = {Path("link/opstamp_link_dpi.c"), Path("link/opstamp_link_pkg.sv")}
    sources = {"profiler" / name for name in profiler}
    sources |= {"stamp_unit" / name for name in files_under(ROOT / "stamp_unit")}
    assert files_under(prefix / "share/opstamp") == sdk | link | sources
    assert os.listdir(prefix / "include") == ["opstamp"]
    assert files_under(prefix / "share/doc/opstamp/docs") == files_under(ROOT / "docs")
    assert (prefix / "share/doc/opstamp/copyright").read_text() == (ROOT / "LICENSE").read_text()


def test_completions_are_where_the_shells_look(run, prefix):
    zsh_folder = "vendor-completions" if prefix.name == "usr" else "site-functions"
    for shell, name in [
        ("bash", "bash-completion/completions/opstamp"),
        ("zsh", f"zsh/{zsh_folder}/_opstamp"),
        ("fish", "fish/vendor_completions.d/opstamp.fish"),
    ]:
        assert (prefix / "share" / name).read_text() == run(prefix / "bin/opstamp", "completion", shell)


def test_the_demo_runs_through_a_link(run, prefix, tmp_path):
    (tmp_path / "link").symlink_to(prefix / "bin/opstamp")
    assert "Audit passed" in run("./link", "run", "-o", "out", "--audit", cwd=tmp_path)
    assert "matmul" in run("./link", "report", "out", cwd=tmp_path).lower()


def test_a_users_kernel_runs(run, prefix, tmp_path):
    shutil.copy(prefix / KERNEL, tmp_path / "my kernel.cpp")
    (tmp_path / "my.toml").write_text('[[step]]\nop = "mine"\nbrisc = "my kernel.cpp"\nargs = [27]\n')
    run("opstamp", "run", "my.toml", cwd=tmp_path, PATH=f"{prefix}/bin:{os.environ['PATH']}")
    assert_profiled_collatz(tmp_path / "out", cores=4)


def test_the_program_does_not_fall_back_on_the_build(run, installed, tmp_path):
    shutil.copytree(installed / "bin", tmp_path / "bin")
    assert f"{tmp_path}/share/opstamp: " in run(tmp_path / "bin/opstamp", "run", status=2)


def test_the_package_depends_on_what_it_runs_and_links(run, deb):
    depends = {entry.split()[0] for entry in run("dpkg-deb", "--field", deb, "Depends").split(",")}
    assert {"gcc-riscv64-unknown-elf", "libc6", "libstdc++6", "libdw1", "libfmt-dev"} <= depends
    assert "verilator" not in depends
    run("dpkg-query", "--show", *depends)
    version = run("dpkg-deb", "--field", deb, "Version").strip()
    assert run(BUILD / "bin/opstamp", "--version").startswith(f"opstamp {version}, format version ")
    for line in run("dpkg-deb", "--contents", deb).splitlines():
        assert re.match(r"[-d]rw.r-.r-. root/root .* \./usr/", line), line


def test_find_package_serves_a_device_of_ones_own_and_the_model(run, installed, tmp_path):
    examples = installed / "share/doc/opstamp/examples"
    write_project(
        tmp_path,
        f"""add_subdirectory("{examples}/outside" outside)
        find_package(opstamp REQUIRED COMPONENTS sim cli)
        add_executable(on_model "{examples}/host_api/main.cpp")
        target_link_libraries(on_model PRIVATE opstamp::host opstamp::sim)
        file(GENERATE OUTPUT found CONTENT "$<TARGET_FILE:opstamp::cli>\\n${{opstamp_SDK_DIR}}")""",
    )
    build = tmp_path / "build"
    run("cmake", "-GNinja", "-S", tmp_path, "-B", build, f"-DCMAKE_PREFIX_PATH={installed}")
    run("cmake", "--build", build)
    assert (build / "found").read_text() == f"{installed}/bin/opstamp\n{installed}/share/opstamp"
    assert "Audit passed" in run(build / "on_model", examples / "kernels", tmp_path / "model")
    run(build / "outside/outside", installed / KERNEL, tmp_path / "own")
    assert_profiled_collatz(tmp_path / "own", cores=2)

    (tmp_path / "trap.cpp").write_text(
        "#include <opstamp/kernel.hpp>\nvoid kernel_main() { __builtin_trap(); }\n"
    )
    assert "trap.cpp:2" in run(build / "outside/outside", tmp_path / "trap.cpp", tmp_path / "trap", status=1)


def test_find_package_serves_firmware_under_a_riscv_toolchain(run, installed, tmp_path):
    example = installed / "share/doc/opstamp/examples/qemu"
    (tmp_path / "riscv.cmake").write_text(
        """set(CMAKE_SYSTEM_NAME Generic)
        set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        set(CMAKE_C_FLAGS_INIT "-march=rv32imac -mabi=ilp32 -mcmodel=medany -ffreestanding -nostdlib")"""
    )
    shutil.copytree(example, tmp_path / "board")
    (tmp_path / "CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.21)
        project(user C)
        find_package(opstamp REQUIRED)
        set_source_files_properties(board/start.S PROPERTIES LANGUAGE C COMPILE_OPTIONS -xassembler-with-cpp)
        add_executable(firmware board/start.S board/main.c)
        target_include_directories(firmware PRIVATE board)
        target_link_options(firmware PRIVATE -T${CMAKE_SOURCE_DIR}/board/link.ld)
        target_link_libraries(firmware PRIVATE opstamp::firmware)"""
    )
    run(
        "cmake", "-GNinja", "-Bb", "--toolchain=riscv.cmake", f"-DCMAKE_PREFIX_PATH={installed}", cwd=tmp_path
    )
    run("cmake", "--build", "b", cwd=tmp_path)
    run(example / "dump.sh", "b/firmware", "memory.bin", "-icount", "shift=0", cwd=tmp_path)
    text = run(installed / "bin/opstamp", "decode", "memory.bin", "--elf", "b/firmware", cwd=tmp_path)
    assert "OK: 3 launches" in text


def test_the_qemu_example_runs_where_it_is_installed(run, installed, tmp_path):
    assert "OK: 3 launches" in run(installed / "share/doc/opstamp/examples/qemu/run.sh", tmp_path / "out")


def test_find_package_refuses_another_version(run, installed, tmp_path):
    write_project(tmp_path, "find_package(opstamp 99 REQUIRED)")
    output = run("cmake", "-GNinja", "-B", "b", f"-DCMAKE_PREFIX_PATH={installed}", cwd=tmp_path, status=1)
    assert "opstampConfig.cmake, version: " in output


PARENT = """
foreach(name opstamp verilate verilate_Vtile lint-rtl host sim)
  add_custom_target(${name})
endforeach()
function(describe result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(CPACK_|BUILD_|CMAKE_(CXX_FLAGS|CXX_STANDARD$|BUILD_TYPE|INSTALL_|\
EXPORT_|PROJECT_VERSION|.*_OUTPUT_DIRECTORY))")
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    string(APPEND text "${name}=${${name}}\\n")
  endforeach()
  get_directory_property(options COMPILE_OPTIONS)
  file(WRITE ${CMAKE_BINARY_DIR}/${result} "${text}${options}")
endfunction()
function(check_targets folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX "^opstamp_")
  if(targets)
    message(FATAL_ERROR "these could clash: ${targets}")
  endif()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    check_targets(${child})
  endforeach()
endfunction()
enable_testing()
describe(before)
add_subdirectory(${checkout} theirs)
describe(after)
check_targets(${checkout})
add_library(mine INTERFACE)
target_link_libraries(mine INTERFACE opstamp::host opstamp::sim)
"""


def test_a_subproject_leaves_its_parent_alone(run, tmp_path):
    write_project(tmp_path, PARENT)
    build = tmp_path / "build"
    run("cmake", "-GNinja", "-S", tmp_path, "-B", build, f"-Dcheckout={ROOT}")
    assert "CMAKE_CXX_FLAGS_RELEASE=" in (build / "before").read_text()
    assert (build / "after").read_text() == (build / "before").read_text()
    assert not [*build.rglob("CPack*"), *build.rglob("compile_commands.json")]
    assert "Total Tests: 0" in run("ctest", "--show-only", cwd=build)
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_only_the_decoder_preset_configures_without_the_tools(run, without, tmp_path):
    path, hidden = without("riscv")
    configure = ["cmake", "-S", ROOT, "-B", tmp_path, *hidden]
    run(*configure, "--preset", "decoder", PATH=path)
    assert "riscv64" not in (tmp_path / "CPackConfig.cmake").read_text()
    assert "riscv64-unknown-elf-gcc" in run(*configure, "-DOPSTAMP_MODEL=ON", PATH=path, status=1)
    assert "verilator" in run(*configure, "-DOPSTAMP_MODEL=ON", PATH=without()[0], status=1)


@pytest.fixture(scope="module")
def fetched(run, without, tmp_path_factory):
    """One unoptimised build of examples/outside, which fetches the working tree from a git URL.

    It is made with neither tool, and installed as a decoder. Then it gains the cross compiler and the SDK.
    Where a file preprocesses to the same text as in the main build, it takes that build's object.
    """
    folder = tmp_path_factory.mktemp("fetch")
    origin, build = folder / "origin", folder / "build"
    snapshot(run, origin)
    shutil.copytree(ROOT / "examples/outside", folder / "project")

    path, hidden = without("riscv")
    configure = ["cmake", "-GNinja", "-S", folder / "project", "-B", build]
    options = ["-DOPSTAMP_UNITY=ON", "-DOPSTAMP_PROGRAM=ON", "-DOPSTAMP_INSTALL=ON", "-DOPSTAMP_FIRMWARE=OFF"]
    options += [
        f"-DCMAKE_CXX_COMPILER_LAUNCHER={reusing_launcher(folder / 'reused')}",
        "-DCMAKE_CXX_FLAGS=-DNDEBUG",
    ]
    run(*configure, f"-DOPSTAMP_GIT_URL={origin.as_uri()}", *options, *hidden, PATH=path)
    run("cmake", "--build", build, PATH=path)
    run("cmake", "--install", build, "--prefix", folder / "decoder", PATH=path)

    path = f"{path}:{without()[0]}"
    run(*configure, "-UOPSTAMP_FIRMWARE", PATH=path)
    run("cmake", "--build", build, "--target", "outside", PATH=path)
    shutil.rmtree(origin)
    return folder


def test_fetch_content_builds_a_kernel_without_verilator(run, fetched, tmp_path):
    run(fetched / "build/outside", fetched / "project/kernels/collatz.cpp", tmp_path)
    assert_profiled_collatz(tmp_path, cores=2)


def test_fetch_content_does_not_compile_the_host_again(fetched):
    reused = (fetched / "reused").read_text()
    for library in "base", "capture", "record", "ingest", "query", "render":
        assert f"/opstamp_{library}.dir/" in reused


def test_the_decoder_decodes_and_says_what_it_lacks(run, fetched, tmp_path):
    prefix = fetched / "decoder"
    assert_stands_alone(prefix, fetched, ROOT)
    assert sorted(os.listdir(prefix / "share/opstamp")) == ["link", "profiler", "stamp_unit"]
    assert list(prefix.glob("lib*/**/libopstamp_link.so"))
    golden = ROOT / "tests/golden/v1/clean"
    run(prefix / "bin/opstamp", "decode", golden / "capture.opstamp", "-o", tmp_path, PATH="")
    assert (tmp_path / "profile_log_device.csv").read_text() == (
        golden / "profile_log_device.csv"
    ).read_text()
    assert "-DOPSTAMP_MODEL=ON" in run(prefix / "bin/opstamp", "run", status=2)

    write_project(tmp_path, "find_package(opstamp REQUIRED COMPONENTS ${wanted})")
    configure = [
        "cmake",
        "-GNinja",
        "-S",
        tmp_path,
        "-B",
        tmp_path / "build",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    ]
    run(*configure, "-Dwanted=host")
    assert 'without the component "sim"' in run(*configure, "-Dwanted=sim", status=1)
