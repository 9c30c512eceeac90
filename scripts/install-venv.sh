#!/usr/bin/env bash
# Makes a virtual environment with pinned packages from PyPI, unless it is there already.
#   install-venv.sh FOLDER REQUIREMENTS
set -euo pipefail
venv=$1
wanted=$2

# The copy is made last, so an install that was cut short is done again.
cmp -s "$wanted" "$venv/requirements.txt" && exit
"$(dirname "$0")/install-packages.sh" python
python3 -m venv --clear "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$wanted"
cp "$wanted" "$venv/requirements.txt"
