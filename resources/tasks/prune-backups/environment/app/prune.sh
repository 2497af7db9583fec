#!/bin/bash
# Usage: prune.sh FOLDER KEEP
folder=$1
keep=$2

cd $folder || exit 1
shopt -s nullglob
backups=(*)
for ((i = 0; i < ${#backups[@]} - keep; i++)); do
    rm -f -- ${backups[i]}
done
