"""The RTL under the Verilators of newer systems. scripts/test.sh --interop installs them from conda-forge."""

import shutil
from pathlib import Path

import pytest
from installing import BUILD, ROOT

VERSIONS = Path(__file__).with_name("verilator-versions.txt").read_text().split()


@pytest.mark.parametrize("version", VERSIONS)
def test_every_model_verilates_and_has_the_memories_that_the_harness_reads(run, tmp_path, version):
    prefix = BUILD / "verilators" / version
    if not prefix.exists() and not shutil.which("micromamba"):
        pytest.skip("micromamba is not on PATH")
    # Left to itself, 5.020's CMake package would find the system's program.
    program = prefix / "bin/verilator_bin"
    assert run(program, "--version").startswith(f"Verilator {version} ")
    options = [f"-Dverilator_DIR={prefix}/share/verilator", f"-DVERILATOR_BIN={program}"]
    models = ["Vtile", "VtileTraced"]
    if (BUILD / "cores").exists():
        (tmp_path / "cores").symlink_to(BUILD / "cores")
        options.append("-DOPSTAMP_OTHER_CORES=ON")
        models += ["VtileIbex", "VtileIbexFull", "VtilePicorv32", "VtilePicorv32Full"]
    run("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", *options)
    run("cmake", "--build", tmp_path, "--target", "verilate", "--parallel", 1)
    for model in models:
        members = (tmp_path / "sim" / model / f"{model}___024root.h").read_text()
        assert "tile__DOT__u_l1__DOT__words_q;" in members
        assert "tile__DOT__g_risc__BRA__4__KET____DOT__u_bus__DOT__local_ram_q;" in members
