"""The help's examples, completion in a real bash, and the report on a terminal."""

import os
import pty
import re
import select
import shlex
import subprocess

import pytest
from places import CLI

USAGE_ERROR = "Run with --help"


@pytest.fixture(scope="module")
def helps(opstamp):
    listing = opstamp("--help").split("Subcommands:\n")[1]
    commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert {"run", "decode", "completion"} <= set(commands)
    return {command: opstamp(command, "--help") for command in commands}


def test_version_names_the_program_and_the_format(opstamp):
    assert re.fullmatch(r"opstamp \d+\.\d+\.\d+, format version \d+\n", opstamp("--version"))


def test_every_command_has_examples_that_parse(helps, tmp_path):
    def errors_of(arguments):
        # With no SDK and no input files, whatever parses fails soon afterwards.
        environment = os.environ | {"OPSTAMP_SDK": str(tmp_path)}
        return subprocess.run(
            [CLI, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        ).stderr

    for command, text in helps.items():
        examples = re.findall(rf"^  opstamp ({command}\b[^|>\n]*)", text, re.MULTILINE)
        assert examples, command
        for example in examples:
            assert USAGE_ERROR not in errors_of(shlex.split(example)), example
            assert USAGE_ERROR in errors_of([*shlex.split(example), "--no-such-flag"]), example


@pytest.fixture(scope="module")
def press(opstamp, tmp_path_factory):
    """Types a line and some keys into bash, and returns the arguments that opstamp would then get."""
    folder = tmp_path_factory.mktemp("bash")
    (folder / "results").mkdir()
    for name in ("my workload.toml", "readme"):
        (folder / name).touch()
    startup = tmp_path_factory.mktemp("startup") / "bashrc"
    startup.write_text(opstamp("completion", "bash") + "opstamp() { printf '<%s>' \"$@\"; echo END$?; }\n")
    ours, theirs = pty.openpty()
    shell = subprocess.Popen(
        ["bash", "--rcfile", startup, "-i"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=folder,
        env={"PATH": os.environ["PATH"], "TERM": "dumb", "INPUTRC": os.devnull, "HOME": str(startup.parent)},
        start_new_session=True,
    )

    def type_line(line):
        os.write(ours, f"opstamp {line}\n".encode())
        output = b""
        while b"END0" not in output:
            assert select.select([ours], [], [], 20)[0], output
            output += os.read(ours, 4096)
        return re.findall(r"<(.*?)>", output.decode())

    yield type_line
    shell.kill()
    shell.wait()
    os.close(ours)
    os.close(theirs)


INSERT_ALL = "\x1b*"


@pytest.mark.parametrize(
    ("typed", "last"),
    [
        ("dec\t", "decode"),
        ("--v\t", "--version"),
        ("run --au\t", "--audit"),
        ("run --dispatch s\t", "slow"),
        ("run --dispatch=f\t", "--dispatch=fast"),
        ("run --inject st\t7", "stale-id@7"),
        ("run my\t", "my workload.toml"),
        ("run --inject=stale-id@2 --seed 3 --audit my\t", "my workload.toml"),
        ("run -o re\t", "results/"),
        ("run --firmware=rea\t", "--firmware=readme"),
        ("run --seed rea\t", "rea"),
        ("report one two rea\t", "readme"),
        ("graph --max-level 2 'a b' le\t", "levels"),
        ("export out --format pe\t", "perfetto"),
        ("completion z\t", "zsh"),
        ("nonsense rea\t", "rea"),
    ],
)
def test_bash_completes(press, typed, last):
    assert press(typed)[-1] == last


def test_bash_offers_every_command_and_flag_in_the_help(press, helps):
    assert set(press(INSERT_ALL)) == set(helps)
    for command, text in helps.items():
        flags = ",".join(re.findall(r"^  (-\S+)", text, re.MULTILINE)).split(",")
        assert set(press(f"{command} -{INSERT_ALL}")[1:]) == set(flags)


@pytest.mark.parametrize("line", ["graph {}", "zones {} --by", "zones {} --risc", "report {} --arch"])
def test_bash_offers_the_values_that_a_command_checks_for_itself(press, demo, line):
    start = line.format(demo).split()

    def errors_for(value):
        return subprocess.run([CLI, *start, value], capture_output=True, text=True, check=False).stderr

    offered = press(f"{shlex.join(start)} {INSERT_ALL}")[len(start) :]
    assert set(errors_for("zzzzzz").strip().split("the choices are ")[1].split(", ")) <= set(offered)
    for value in offered:
        assert f'"{value}"' not in errors_for(value)


def test_a_report_on_a_terminal_is_brief_unless_all_is_asked_for(opstamp, tmp_path):
    rows = "".join(f"Op{number:03},{number},{1000 * number}\n" for number in range(1, 201))
    (tmp_path / "ops.csv").write_text("OP CODE,GLOBAL CALL COUNT,DEVICE KERNEL DURATION [ns]\n" + rows)

    def on_terminal(*flags):
        command = shlex.join([str(CLI), "report", str(tmp_path / "ops.csv"), *flags])
        return subprocess.check_output(
            ["script", "-qec", command, "/dev/null"], stdin=subprocess.DEVNULL, text=True
        )

    brief = on_terminal()
    assert len(brief.splitlines()) < 60 and "Op200" in brief and "Op001" not in brief
    assert "Op001" in on_terminal("--all") and "Op001" in opstamp("report", tmp_path / "ops.csv")
