"""The `opstamp` command. All but `sql` and `firmware-dir` is the native program's."""

import os
import signal
import subprocess
import sys

from .files import FIRMWARE_DIR, PROGRAM

_MORE_HELP = """From the Python package:
  sql                         Query a profile, or a data set of many, in SQL
  firmware-dir                Print the folder of the firmware's profiler"""


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["sql"]:
        from . import shell

        return shell.main(arguments[1:])
    if arguments == ["firmware-dir"]:
        print(FIRMWARE_DIR)
        return 0
    if arguments in (["--help"], ["-h"]):
        subprocess.run(["opstamp", "--help"], executable=PROGRAM, check=False)
        print(_MORE_HELP)
        return 0
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PROGRAM, ["opstamp", *arguments])


if __name__ == "__main__":
    sys.exit(main())
