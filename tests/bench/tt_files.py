"""Seeded stand-ins for tt-metal's files, with the widths and the mix of rows that real ones have."""

import random

LOG_HEAD = (
    "ARCH: blackhole, CHIP_FREQ[MHz]: 1350, Max Compute Cores: 120\n"
    "PCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since reset], data, run host ID, "
    "trace id, trace id counter, zone name, type, source line, source file, meta data\n"
)
FIRMWARE = "/home/user/tt-metal-0.74/tt-metal/tt_metal/hw/firmware/src/tt-1xx"
KERNEL = "/home/user/tt-metal-0.74/tt-metal/ttnn/cpp/ttnn/operations/kernels/compute.cpp"
RISCS = ["BRISC", "NCRISC", "TRISC_0", "TRISC_1", "TRISC_2"]
CORES = [(x, y) for y in range(2, 10) for x in range(1, 9)]


def risc_template(core, risc, zones):
    """One RISC's rows for a launch, to be filled with the op id and then the times."""
    family = risc.split("_")[0]
    firmware = (51381, f"{family}-FW", f"433,{FIRMWARE}/{family.lower()}.cc")
    kernel = (31418, f"{family}-KERNEL", f"77,{FIRMWARE}/{family.lower()}k.cc")
    inner = (7210, "COMPUTE-BLOCK", f"52,{KERNEL}")
    marks = [(firmware, "START"), (kernel, "START"), *[(inner, "START"), (inner, "END")] * zones]
    marks += [(kernel, "END"), (firmware, "END")]
    return "".join(
        f"0,{core[0]},{core[1]},{risc},{timer},%d,0,ID,,,{name},ZONE_{half},{source},\n"
        for (timer, name, source), half in marks
    )


def write_device_log(path, rows, by_core, zones=1, cores=CORES, patterns=61):
    """At least `rows` from those cores: firmware and kernel zones on five RISCs, and `zones` more on one."""
    rng = random.Random(1)
    counts = [4 + 2 * zones * (risc == "TRISC_1") for risc in RISCS]
    templates = {
        core: "".join(risc_template(core, risc, zones * (risc == "TRISC_1")) for risc in RISCS)
        for core in cores
    }
    span = 10_000 * max(counts)
    # A prime number of patterns, so that neither a core nor a launch repeats its neighbour's.
    times_by_pattern = [
        [time for count in counts for time in sorted(rng.sample(range(span), count))] for _ in range(patterns)
    ]
    launches = range(-(-rows // (sum(counts) * len(cores))))
    if by_core:
        order = ((launch, core) for core in cores for launch in launches)
    else:
        order = ((launch, core) for launch in launches for core in cores)
    with path.open("w") as file:
        file.write(LOG_HEAD)
        for launch, core in order:
            start = 388_889_935_988 + 2 * span * launch
            times = times_by_pattern[(launch * 7 + core[0] * 8 + core[1]) % patterns]
            text = templates[core].replace(",ID,", f",{(launch + 1) << 10},")
            file.write(text % tuple(start + time for time in times))


TENSORS = ["INPUT_0", "INPUT_1", "INPUT_2", "INPUT_3", "INPUT_4", "OUTPUT_0"]
TENSOR_CELLS = [*(f"{axis}_PAD[LOGICAL]" for axis in "WZYX"), "LAYOUT", "DATATYPE", "MEMORY"]
DURATIONS = [
    *(
        f"DEVICE KERNEL DURATION {kind}"
        for kind in ["DM START", "PER CORE MIN", "PER CORE MAX", "PER CORE AVG"]
    ),
    *(f"DEVICE {risc} KERNEL DURATION" for risc in ["BRISC", "NCRISC", "TRISC0", "TRISC1", "TRISC2"]),
    *(f"PM {kind}" for kind in ["IDEAL", "COMPUTE", "BANDWIDTH"]),
]
MEMORY_CONFIG = (
    "MemoryConfig(memory_layout=TensorMemoryLayout::HEIGHT_SHARDED;buffer_type=BufferType::L1;shard_spec="
    "ShardSpec(grid={[(x=0;y=0) - (x=10;y=9)]};shape={4767; 8};orientation=ShardOrientation::ROW_MAJOR);"
    "nd_shard_spec=NdShardSpec(shard_shape=Shape([4767; 8]);grid={[(x=0;y=0) - (x=10;y=9)]};orientation="
    "ShardOrientation::ROW_MAJOR;shard_distribution_strategy=ShardDistributionStrategy::ROUND_ROBIN_1D);"
    "created_with_nd_shard_spec=0)"
)
WINDOW = (
    "SlidingWindowConfig(batch_size=1; input_hw=(512;1024); window_hw=(3;3); stride_hw=(2;2); "
    "padding=((1; 1); (1; 1)); output_padding = (0; 0); dilation_hw=(1;1); num_cores_nhw=110)"
)
PROGRAM = (
    "MatmulMultiCoreReuseMultiCastProgramConfig(compute_with_storage_grid_size=(x=11;y=10);in0_block_w=4;"
    "out_subblock_h=1;out_subblock_w=4;per_core_M=8;per_core_N=8;transpose_mcast=0;fuse_batch=1)"
)
OPS = {
    "MatmulDeviceOperation": f"'program_config': '{PROGRAM}'",
    "HaloDeviceOperation": f"'config': '{WINDOW}'",
    "BinaryNgDeviceOperation": "'binary_op_type': 'BinaryOpType::ADD'",
    "LayerNormDeviceOperation": "'eps': '1e-05'",
    "InterleavedToShardedDeviceOperation": "'keep_l1_aligned': 'false'",
}


def op_cells(rng, index):
    name = rng.choice(list(OPS))
    ns = rng.randrange(2_000, 200_000)
    cycle = 6_831_673_963_631 + 400_000 * index
    host_ns = 4_276_594_672 + 300_000 * index
    sources = "; ".join(
        f"'ttnn/cpp/ttnn/operations/{name}/device/kernels/{k}.cpp'" for k in ["reader", "writer"]
    )
    configs = f"'memory_config': '{MEMORY_CONFIG}'; 'output_config': '{MEMORY_CONFIG}'"
    cells = {
        "OP CODE": name,
        "OP TYPE": "tt_dnn_device",
        "GLOBAL CALL COUNT": (index + 1) << 10,
        "DEVICE ID": 0,
        "DEVICE ARCH": "blackhole",
        "ATTRIBUTES": f"{{{OPS[name]}; {configs}}}",
        "MATH FIDELITY": rng.choice(["LoFi", "HiFi2", "HiFi4"]),
        "CORE COUNT": rng.choice([32, 64, 110]),
        "AVAILABLE WORKER CORE COUNT": 110,
        "HOST START TS": host_ns,
        "HOST END TS": host_ns + 91_449,
        "HOST DURATION [ns]": 91_449,
        "DEVICE FW START CYCLE": cycle,
        "DEVICE FW END CYCLE": cycle + (ns + 600) * 27 // 20,
        "OP TO OP LATENCY [ns]": rng.randrange(500, 9_000),
        "DEVICE FW DURATION [ns]": ns + 600,
        "DEVICE KERNEL DURATION [ns]": ns,
    }
    cells |= {f"{column} [ns]": ns - rng.randrange(1_000) for column in DURATIONS}
    memory = rng.choice(["DEV_0_L1_HEIGHT_SHARDED", "DEV_0_DRAM_INTERLEAVED"])
    size = 32 * rng.randrange(1, 17)
    tensor = ["1[1]", "1[1]", f"{size}[{size}]", f"{size}[{size}]", "TILE", "BFLOAT16", memory]
    for prefix in TENSORS:
        is_used = prefix in ("INPUT_0", "INPUT_1", "OUTPUT_0")
        for suffix, cell in zip(TENSOR_CELLS, tensor, strict=True):
            cells[f"{prefix}_{suffix}"] = cell if is_used else ""
    cells |= {"METAL TRACE ID": "", "METAL TRACE REPLAY SESSION ID": ""}
    for kind in ["COMPUTE", "DATA MOVEMENT"]:
        cells[f"{kind} KERNEL SOURCE"] = f"[{sources}]"
        cells[f"{kind} KERNEL HASH"] = f"['reader/{rng.getrandbits(64)}/'; 'writer/{rng.getrandbits(64)}/']"
    cells |= {f"KERNEL {number} MAX SIZE [B]": 1592 for number in range(9)}
    cells |= {"PM FPU UTIL (%)": f"{rng.uniform(0, 100):.3f}"}
    return cells | {f"UNIT {number} UTIL (%)": "" for number in range(24)}


def write_ops_csv(path, rows):
    rng = random.Random(1)
    with path.open("w") as file:
        for index in range(rows):
            cells = op_cells(rng, index)
            if index == 0:
                file.write(",".join(cells) + "\n")
            file.write(",".join(map(str, cells.values())) + "\n")
