"""Corrected times against --no-profile. With OPSTAMP_TEST_DATA, the public slow kernels are run too."""

import statistics
import sys
from functools import partial

from harness import OPSTAMP, ROOT, figure, output_of

sys.path.append(str(ROOT / "tests/interop"))
from corrections import corrections, examples, slow_kernels  # noqa: E402


def run(scratch):
    errors = []
    for workload in [*examples(), *slow_kernels()]:
        for op in corrections(partial(output_of, OPSTAMP), workload, scratch):
            error, bound = op.corrected_ns / op.true_ns - 1, op.bound_ns / op.true_ns
            errors.append(abs(error))
            text = f"raw {op.raw_ns / op.true_ns - 1:+.1%}, corrected {error:+.1%}"
            what = f"{workload.parent.name}/{workload.stem}, {op.op}"
            figure(what, text, f"{op.true_ns:,} ns", f"its bound, {bound:.1%}", abs(error) <= bound)
    close = sum(error <= 0.02 for error in errors)
    text = f"median {statistics.median(errors):.2%}, worst {max(errors):.1%}, {close} within 2%"
    figure(f"the error of {len(errors)} ops", text)
