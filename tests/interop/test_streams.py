"""Streams of opstamp_drain(), several dumps, and `opstamp watch`, with firmware that ran under QEMU."""

import gzip
import os
import random
import signal
import subprocess
import time

import pytest
from standalone import CLI, CURSORS, PORT, drained, dump, offset_of

pytest_plugins = ["standalone"]

MAGIC = b"\xc7OPF"
DRAIN = "-DDRAIN=1000000"
OP_MARKERS = 4 + 2 + 3 * 3  # in an op of launches.c
SLOTS, END = 6, 7


def frames_in(stream):
    frames = []
    while stream:
        size = 20 + int.from_bytes(stream[10:12], "little")
        assert stream.startswith(MAGIC)
        frames.append(stream[:size])
        stream = stream[size:]
    return frames


def write_list(path, op_ids, **columns):
    rows = [["GLOBAL CALL COUNT", "OP CODE", *(name.replace("_", " ") for name in columns)]]
    rows += [[op_id, f"op{op_id}", *columns.values()] for op_id in op_ids]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def contents(out):
    """Of its tables, without the numbers that depend on the order of reading."""
    tracks = {track["track"]: track["name"] for track in out.table("tracks")}
    return {
        name: sorted(
            [tracks.get(row.get("track"), "")]
            + [cell for column, cell in row.items() if column not in ("zone", "parent", "track")]
            for row in out.table(name)
        )
        for name in ("ops", "zones", "points", "sums", "findings")
    }


def all_passes(op_ids, passes=3):
    return [1000 * op_id + number for op_id in op_ids for number in range(passes)]


@pytest.fixture
def launches(build):
    def run(*flags, name="firmware.elf", mib=2):
        elf = build("launches.c", *flags, port=PORT, name=name)
        return elf, dump(elf, mib=mib)

    return run


@pytest.mark.parametrize(
    ("program", "flags"),
    [
        ("tasks.c", ["-DOPSTAMP_PORT_TASKS=3", "-DWAITS"]),
        ("tasks.c", ["-DOPSTAMP_PORT_TASKS=3", "-DOWN_OPS", *CURSORS["tp"]]),
        ("interrupts.c", []),
    ],
)
def test_a_stream_gives_what_a_dump_of_the_same_run_does(build, decode, program, flags):
    elf = build(program, "-DDRAIN=8000000", *flags, port=PORT)
    memory = dump(elf, shift=10, mib=16)
    expected = contents(decode(memory, elf))
    assert len(expected["zones"]) > 10
    assert contents(decode(drained(elf, memory), elf)) == expected


@pytest.mark.parametrize(("arch", "compiler"), [("rv32ec", "gcc"), ("rv64imac", "clang")])
def test_a_uart_carries_every_op_of_a_small_buffer_among_console_text(build, tmp_path, arch, compiler):
    elf = build("launches.c", "-DUART", "-DPASSES=25", "-DOPS=40", port=PORT, arch=arch, compiler=compiler)
    expected = write_list(tmp_path / "sent.csv", range(1, 41), HARTS=0)
    board = [f"qemu-system-riscv{arch[2:4]}", "-machine", "virt", "-bios", "none", "-kernel", elf]
    board += ["-display", "none", "-nic", "none", "-monitor", "none", "-serial", "stdio", "-icount", "0"]
    with subprocess.Popen(board, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as qemu:
        command = [CLI, "decode", "-", "--elf", elf, "--expect", expected, "--strict", "-o", tmp_path / "out"]
        text = subprocess.check_output(command, stdin=qemu.stdout, text=True)
    assert "OK: 40 launches, 3,240 markers, none lost. Every op id matches the host's.\n" in text
    assert "checked on each hart: 40 runs of 40 listed launches, joined by op id.\n" in text


def test_a_stream_as_it_is_saved_gives_the_same_profile(launches, decode, tmp_path):
    elf, memory = launches(DRAIN)
    clean = drained(elf, memory).read_bytes()
    expected = contents(decode(drained(elf, memory), elf))
    assert len(expected["ops"]) == 200 and expected["findings"] == []
    chatter = b"".join(frame + b"\xc7 log \xc7OP\n" for frame in frames_in(clean))
    forms = {"returns": clean.replace(b"\n", b"\r\n"), "chatter": chatter, "packed.gz": gzip.compress(clean)}
    for name, saved in forms.items():
        (tmp_path / name).write_bytes(saved)
        assert contents(decode(tmp_path / name, elf)) == expected, name
    parts = [tmp_path / "log.0", tmp_path / "log.1"]
    parts[0].write_bytes(clean[:30001])
    parts[1].write_bytes(clean[30001:])
    assert contents(decode(parts, elf)) == expected
    os.mkfifo(tmp_path / "fifo")
    with subprocess.Popen(["cp", drained(elf, memory), tmp_path / "fifo"]):
        assert contents(decode(tmp_path / "fifo", elf)) == expected


def test_lost_bytes_cost_only_their_frames(launches, decode, tmp_path):
    elf, memory = launches(DRAIN, "-DPASSES=25", "-DOPS=30")
    whole = decode(drained(elf, memory), elf)
    times = {op["GLOBAL CALL COUNT"]: op["DEVICE KERNEL DURATION [ns]"] for op in whole.ops}
    zones = {
        (zone["name"], zone["op_id"], zone["begin_cycle"], zone["cycles"]) for zone in whole.table("zones")
    }
    frames = frames_in(drained(elf, memory).read_bytes())
    expected = write_list(tmp_path / "sent.csv", range(1, 31), HARTS=0)
    chance = random.Random(1)
    for lost in [0, len(frames) - 1, *chance.sample(range(len(frames)), 20)]:
        at = chance.randrange(len(frames[lost]) - 3)
        hurt = frames[lost][:at] + frames[lost][at + 3 :]
        (tmp_path / "hurt").write_bytes(b"".join([*frames[:lost], hurt, *frames[lost + 1 :]]))
        out = decode(tmp_path / "hurt", elf, "--expect", expected, status=1)
        assert set(out.kinds) <= {"corrupt_data", "truncated", "markers_dropped"}, (lost, out.messages)
        assert {op["GLOBAL CALL COUNT"]: op["DEVICE KERNEL DURATION [ns]"] for op in out.ops} == times
        assert out.verdict["markers"] + out.verdict["markers_lost"] == whole.verdict["markers"], lost
        # A zone that has one marker in the frame loses its other too.
        slots = (len(frames[lost]) - 56) // 8 if frames[lost][5] == SLOTS else 0
        assert out.verdict["markers_lost"] <= slots + (4 if slots else 0), lost
        assert {(z["name"], z["op_id"], z["begin_cycle"], z["cycles"]) for z in out.table("zones")} <= zones


def test_a_stream_that_is_joined_late_or_left_early_keeps_the_rest(launches, decode, tmp_path):
    elf, memory = launches(DRAIN)
    stream = drained(elf, memory).read_bytes()
    (tmp_path / "middle").write_bytes(stream[len(stream) // 4 : len(stream) // 2])
    out = decode(tmp_path / "middle", elf, status=1)
    assert set(out.kinds) <= {"corrupt_data", "truncated", "markers_dropped", "hang"}
    assert set(all_passes(range(53, 98))) <= set(out.values("pass")) <= set(all_passes(range(48, 103)))


def test_a_cut_stream_misses_no_launch_that_it_did_not_reach(launches, decode, tmp_path):
    elf, memory = launches(DRAIN, "-DOPS=20")
    frames = frames_in(drained(elf, memory).read_bytes())
    ends = [number for number, frame in enumerate(frames) if frame[5] == END]
    (tmp_path / "cut").write_bytes(b"".join(frames[: ends[8]]))
    out = decode(tmp_path / "cut", elf, "--expect", write_list(tmp_path / "sent.csv", range(1, 21)), status=1)
    assert set(out.kinds) == {"truncated"}
    assert "The capture ends before 11 launches." in out.text


def test_a_reboot_that_garbles_its_first_frame_keeps_its_ops(launches, decode, tmp_path):
    elf, memory = launches(DRAIN)
    stream = drained(elf, memory).read_bytes()
    (tmp_path / "twice").write_bytes(stream + stream[10:])
    out = decode(tmp_path / "twice", elf, status=1)
    assert "it called opstamp_start() again" in out.messages
    assert out.values("pass") == all_passes(range(1, 201)) * 2


def test_a_stream_and_a_dump_of_one_run_are_not_two_harts(launches, opstamp, tmp_path):
    elf, memory = launches(DRAIN, "-DOPS=3")
    text = opstamp("decode", drained(elf, memory), memory, "--elf", elf, "-o", tmp_path / "out", status=2)
    assert "are of one run of hart 0, and would count its ops twice" in text


def test_a_list_of_one_device_or_one_column_is_checked(launches, decode, tmp_path):
    elf, memory = launches("-DOPS=3")
    out = decode(memory, elf, "--expect", write_list(tmp_path / "sent.csv", [1, 2, 3], DEVICE_ID=1, HARTS=0))
    assert "Every op id matches" in out.text
    out = decode(memory, elf, "--expect", write_list(tmp_path / "sent.csv", [1, 2, 3], SERIAL=5, HARTS=0))
    assert "Its SERIAL column was not used" in out.text
    (tmp_path / "ids.csv").write_text("GLOBAL CALL COUNT\n1\n2\n3\n4\n")
    assert decode(memory, elf, "--expect", tmp_path / "ids.csv", status=1).kinds == {"missing_launch": 1}


@pytest.mark.parametrize("headers", [["launch_message", "profiler"], ["profiler", "launch_message"]])
def test_the_launch_message_has_the_fence_of_the_port_in_any_order_of_includes(profiler, tmp_path, headers):
    fence = '#define OPSTAMP_PORT_FENCE() __asm__ __volatile__("fence iorw, iorw" ::: "memory")\n'
    (tmp_path / "opstamp_port.h").write_text(fence + (PORT / "opstamp_port.h").read_text())
    source = "".join(f"#include <opstamp/{name}.h>\n" for name in headers)
    source += "uint32_t wait(struct opstamp_launch_message* m) { return opstamp_await_launch(m, 0); }"
    command = [
        "riscv64-unknown-elf-gcc",
        "-ffreestanding",
        "-O2",
        "-Werror",
        f"-I{tmp_path}",
        f"-I{profiler}",
    ]
    assert "fence iorw" in subprocess.check_output(
        [*command, "-xc", "-S", "-o-", "-"], input=source, text=True
    )


def test_input_with_no_frame_is_refused_with_the_cause(launches, opstamp, tmp_path):
    elf, memory = launches(DRAIN, "-DOPS=3")
    stream = drained(elf, memory).read_bytes()
    for saved, cause in [
        (b"boot\n", "no frame of opstamp_drain()"),
        (stream.replace(b"\0", b""), "all 8 bits"),
        (gzip.compress(stream), "packed with gzip"),
    ]:
        (tmp_path / "bad").write_bytes(saved)
        assert cause in opstamp("decode", tmp_path / "bad", "--elf", elf, "-o", tmp_path / "out", status=2)
    assert "--elf FIRMWARE" in opstamp("decode", drained(elf, memory), "-o", tmp_path / "out", status=2)


@pytest.mark.parametrize("columns", [{}, {"HARTS": 0}, {"CORE_COUNT": 1}])
def test_launches_that_the_ring_overwrote_are_loss_and_not_missing(launches, decode, tmp_path, columns):
    elf, memory = launches()
    expected = write_list(tmp_path / "sent.csv", range(1, 201), **columns)
    out = decode(memory, elf, "--expect", expected)
    assert set(out.kinds) == {"markers_dropped"}
    assert out.verdict["markers"] + out.verdict["markers_lost"] == 200 * OP_MARKERS
    assert "Every op id matches" not in out.text
    assert (
        f"Of {200 - len(out.ops)} more runs that the buffers lost, only the number was checked." in out.text
    )
    for skipped in (7, 198):
        elf, memory = launches(f"-DSKIP={skipped}")
        out = decode(memory, elf, "--expect", expected, status=1)
        (missing,) = [finding for finding in out.verdict["findings"] if finding["kind"] == "missing_launch"]
        assert missing["hart"] == 0
        assert missing.get("op_id") == (198 if skipped == 198 else None), missing


def test_a_folder_keeps_its_verdict_on_each_hart(launches, decode, opstamp, tmp_path):
    elf, memory = launches("-DSKIP=198")
    out = decode(memory, elf, "--expect", write_list(tmp_path / "sent.csv", range(1, 201), HARTS=0), status=1)
    again = opstamp("decode", out.folder, "-o", tmp_path / "again", status=1)
    assert again.partition("Wrote")[0] == out.text.partition("Wrote")[0]
    assert {op["HARTS"] for op in out.ops} == {"0"}


def snapshots_of(elf, memory, folder):
    image = memory.read_bytes()
    count = int.from_bytes(image[offset_of(elf, "snapshot_count") :][:4], "little")
    first = offset_of(elf, "snapshots")
    for number in range(count):
        (folder / f"snapshot{number}").write_bytes(image[first + 4096 * number :][:4096])
    return [folder / f"snapshot{number}" for number in range(count)]


def test_successive_snapshots_give_every_marker_once_in_any_order(launches, decode, tmp_path):
    elf, memory = launches("-DSNAPSHOTS=100", "-DPASSES=25", "-DOPS=30")
    files = snapshots_of(elf, memory, tmp_path)
    out = decode(sorted([*files, *files[:5]]), elf)
    assert (out.kinds, out.values("pass")) == ({}, all_passes(range(1, 31), 25))
    zones = {
        (zone["name"], zone["op_id"], zone["begin_cycle"], zone["cycles"]) for zone in out.table("zones")
    }
    for step in (4, 5, 29):
        few = decode([*files[::step], files[-1]], elf)
        assert set(few.kinds) == {"markers_dropped"}
        assert ("but share no buffer page" in few.messages) or step < 29
        assert few.verdict["markers"] + few.verdict["markers_lost"] == out.verdict["markers"]
        assert {(z["name"], z["op_id"], z["begin_cycle"], z["cycles"]) for z in few.table("zones")} <= zones


def write_hex(path, image, word_bytes):
    words = [image[at : at + word_bytes][::-1].hex() for at in range(0, len(image), word_bytes)]
    path.write_text("// memory\n@0\n" + "\n".join(words[:-1]) + "\n" + "x" * 2 * word_bytes + "\n")
    return path


@pytest.mark.parametrize("word_bytes", [1, 4, 16])
def test_writememh_files_of_any_width_are_dumps(launches, decode, tmp_path, word_bytes):
    elf, memory = launches("-DOPS=5")
    expected = contents(decode(memory, elf))
    text = write_hex(tmp_path / "ram.hex", memory.read_bytes()[:65536], word_bytes)
    assert contents(decode(text, elf)) == expected
    text.write_text(text.read_text().upper().replace("\n", "\r\n") + "oops\n", encoding="utf-16", newline="")
    out = decode(text, elf, status=1)
    assert f'ram.hex:{65536 // word_bytes + 3}: "oops" is not a hexadecimal word' in out.messages
    assert out.values("pass") == all_passes(range(1, 6))


@pytest.mark.parametrize("ops", [3, 200])
def test_unknown_digits_matter_only_where_the_firmware_recorded(launches, decode, tmp_path, ops):
    def buffer_over(stale):
        elf, memory = launches(f"-DSTALE={stale}", f"-DOPS={ops}")
        return elf, memory.read_bytes()[offset_of(elf, "buffer") :][:4096]

    # The bytes that the firmware never wrote are those that differ.
    (_, one), (elf, other) = buffer_over(1), buffer_over("~1U")
    words = [f"{a:02x}" if a == b else "xx" for a, b in zip(one, other, strict=True)]
    assert "xx" in words
    (tmp_path / "ram.hex").write_text("\n".join(words))
    out = decode(tmp_path / "ram.hex", elf)
    at = other.rindex(out.values("pass")[-1].to_bytes(4, "little"))
    words[at] = words[at][0] + "z"
    (tmp_path / "ram.hex").write_text("\n".join(words))
    assert (
        "has x or z digits in what the firmware recorded"
        in decode(tmp_path / "ram.hex", elf, status=1).messages
    )


@pytest.mark.parametrize("as_streams", [False, True])
def test_cores_with_their_own_images_and_memories_share_a_profile(launches, decode, tmp_path, as_streams):
    elves, inputs = [], []
    for hart, name in enumerate(["left", "right"]):
        numbering = ["-DOPSTAMP_PORT_HARTS=2", f"-DOPSTAMP_PORT_HART()={hart}"]
        elf, memory = launches(DRAIN, "-DOPS=4", f'-DNAME="{name}"', *numbering, name=f"{name}.elf")
        elves.append(elf)
        inputs.append(drained(elf, memory) if as_streams else memory)
    expected = write_list(tmp_path / "sent.csv", range(1, 5), HARTS="0-1")
    out = decode(inputs, elves[1], "--elf", elves[0], "--expect", expected, "--strict")
    harts = {track["track"]: track["hart"] for track in out.table("tracks")}
    assert [{harts[zone["track"]] for zone in out.zones(name)} for name in ("left", "right")] == [
        {"0"},
        {"1"},
    ]
    assert [op["CORE COUNT"] for op in out.ops] == ["2"] * 4
    assert "symbols_mismatch" in decode(inputs, elves[0], status=1).kinds


def test_two_cores_that_both_claim_hart_0_are_kept_apart(launches, decode):
    elf, first = launches("-DOPS=4", name="first.elf")
    other, second = launches("-DOPS=4", "-DFIRST=11", name="second.elf")
    out = decode([first, second], elf, "--elf", other)
    assert [(finding["kind"], finding["hart"]) for finding in out.verdict["findings"]] == [
        ("renumbered_hart", 1)
    ]
    assert sorted(int(op["GLOBAL CALL COUNT"]) for op in out.ops) == [1, 2, 3, 4, 11, 12, 13, 14]


def read_until(process, wanted):
    lines = []
    while not lines or wanted not in lines[-1]:
        lines.append(process.stdout.readline())
        assert lines[-1], "".join(lines)
    return "".join(lines)


def verdict_in(text):
    return text[text.index("  id  op") :].partition("\nWrote")[0]


@pytest.mark.parametrize("ending", ["pipe", "idle", "signal"])
def test_watch_shows_a_stream_as_it_grows_and_ends_as_decode_does(launches, decode, tmp_path, ending):
    elf, memory = launches(DRAIN, "-DPASSES=25", "-DOPS=6", "-DSKIP=5")
    frames = frames_in(drained(elf, memory).read_bytes())
    expected = write_list(tmp_path / "sent.csv", range(1, 7), HARTS=0)
    # An op is drained three times, so this is in the middle of the second.
    split = [number for number, frame in enumerate(frames) if frame[5] == END][3] + 1
    path = tmp_path / "growing"
    os.mkfifo(path) if ending == "pipe" else path.touch()
    idle = "1" if ending == "idle" else "0"
    command = [CLI, "watch", path, "--elf", elf, "--expect", expected, "--idle", idle]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        with path.open("ab", buffering=0) as file:
            file.write(b"".join(frames[:split]))
            shown = read_until(watch, 'hart 0: in op 2 "op2" > outer > work')
            assert 'op 1 "op1" on hart 0: ' in shown and "top zones" in shown
            assert "so far: 1 op finished, 0 markers lost, 0 errors" in shown
            time.sleep(1.5 if ending == "idle" else 0)  # a file that has a writer is not idle
            file.write(b"".join(frames[split:]))
        if ending == "signal":
            read_until(watch, "hart 0: between ops")
            watch.send_signal(signal.SIGINT)
        rest = watch.stdout.read()
    assert watch.returncode == 1
    assert verdict_in(rest) == verdict_in(
        decode(drained(elf, memory), elf, "--expect", expected, status=1).text
    )


@pytest.mark.parametrize("event", ["interrupted", "started again"])
def test_watch_that_ends_early_says_why_and_misses_no_launch(launches, tmp_path, event):
    elf, memory = launches(DRAIN, "-DOPS=3")
    path = drained(elf, memory)
    command = [CLI, "watch", path, "--elf", elf, "--expect", write_list(tmp_path / "sent.csv", range(1, 9))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watch:
        read_until(watch, "hart 0: between ops")
        watch.send_signal(signal.SIGINT) if event == "interrupted" else path.write_bytes(b"boot")
        rest = watch.stdout.read()
    assert f"was {event}" in rest and "missing_launch" not in rest
    assert watch.returncode == (1 if event == "interrupted" else 2)


def test_watch_follows_a_run_on_our_own_model(opstamp, demo, tmp_path):
    capture = (demo / "capture.opstamp").read_bytes()
    (tmp_path / "live").mkdir()
    with subprocess.Popen([CLI, "watch", tmp_path / "live"], stdout=subprocess.PIPE, text=True) as watch:
        with (tmp_path / "live/capture.opstamp").open("wb", buffering=0) as file:
            file.write(capture[: len(capture) // 2])
            assert " on device 0, " in read_until(watch, "top zones")
            file.write(capture[len(capture) // 2 :])
        rest = watch.stdout.read()
    assert watch.returncode == 0
    assert verdict_in(rest) == verdict_in(opstamp("decode", demo, "-o", tmp_path / "out"))
