"""A compiler launcher, for another build of the same source. Usage: reuse_object.py BUILD LOG COMMAND...

Where the command preprocesses to the same text as its twin in BUILD, and has the same options but for
optimisation and warnings, the twin's object is copied, and named in LOG. Any other command is run.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path


def preprocessed(command, folder):
    """This also writes the dependency file, if the command asks for one."""
    at = command.index("-o")
    # The C library's headers look at the level of optimisation.
    words = [word for word in command[:at] + command[at + 2 :] if not word.startswith("-O")]
    return subprocess.run([*words, "-E", "-P"], cwd=folder, capture_output=True, check=False).stdout


def code_options(command):
    return [word for word in command if re.match(r"-(std=|f|m)", word)]


def twin_object(build, command, output):
    name = output.rpartition("opstamp-build/")[2]
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if f" -o {name} " in entry["command"] and (build / name).exists():
            twin = shlex.split(entry["command"])
            text = code_options(twin) == code_options(command) and preprocessed(command, ".")
            if text and text == preprocessed(twin, entry["directory"]):
                return build / name
    return None


def main(build, log, *command):
    output = command[command.index("-o") + 1]
    twin = twin_object(Path(build), command, output)
    if not twin:
        os.execvp(command[0], command)
    shutil.copyfile(twin, output)
    with open(log, "a") as file:
        print(output, file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
