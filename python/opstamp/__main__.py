"""The `opstamp` command. All but `sql` and `firmware-dir` is the native program's."""

import os
import signal
import sys

from .files import FIRMWARE_DIR, PROGRAM


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["sql"]:
        from . import shell

        return shell.main(arguments[1:])
    if arguments == ["firmware-dir"]:
        print(FIRMWARE_DIR)
        return 0
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PROGRAM, ["opstamp", *arguments])


if __name__ == "__main__":
    sys.exit(main())
