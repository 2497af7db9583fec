#!/bin/bash
# Usage: package.sh FOLDER. Copies what the service needs into the folder.
set -e
here=$(dirname "$0")
cp "$here/settings.py" "$here/settings.ini" "$1"
