"""Random programs of markers, in C that is also C++. Each marker's name is its own."""

import os
import random

FIRST_SEED = int(os.environ.get("OPSTAMP_SEED", "1"))
SEEDS = range(FIRST_SEED, FIRST_SEED + 3)


def random_body(seed, markers=40, named=True):
    """Statements that use `seed`, a uint32_t that they change."""
    chance = random.Random(seed)
    left = markers

    def statement(depth, loops):
        nonlocal left
        left -= 1
        name = f'"m{left}"'
        kind = chance.choice(
            ["zone"] * 5 + ["event", "data", "wide", "signed", "sum", "named", "work", "loop", "if"]
        )
        if kind in ("zone", "sum", "named", "loop", "if") and depth < 7:
            inner = block(depth + 1, loops + (kind == "loop"))
            if kind == "loop" and loops < 2:
                return f"for (int i = 0; i < {chance.choice([2, 7, 25])}; ++i) {{ {inner} }}"
            if kind == "if":
                return f"if ((seed = seed * 1664525 + 1013904223) >> 31) {{ {inner} }}"
            if kind == "named" and named:
                return f"OPSTAMP_BEGIN({name}); {inner} OPSTAMP_END({name});"
            return f"{{ OPSTAMP_{'SUM_' * (kind == 'sum')}ZONE({name}); {inner} }}"
        return {
            "data": f"OPSTAMP_DATA({name}, seed += 0x9E3779B9);",
            "wide": f"OPSTAMP_DATA({name}, (uint64_t)seed << 32 | ~seed);",
            "signed": f"OPSTAMP_DATA({name}, -(int32_t)(seed % 100));",
            "work": f'for (int j = 0; j < {chance.randint(1, 30)}; ++j) __asm__ volatile("");',
        }.get(kind, f"OPSTAMP_EVENT({name});")

    def block(depth, loops):
        return "\n".join(statement(depth, loops) for _ in range(chance.choice([0, 1, 1, 2, 3])) if left > 0)

    parts = []
    while left > 0:
        parts.append(statement(0, 0))
    return "\n".join(parts)
