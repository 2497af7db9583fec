#!/bin/bash
set -e
cd /app

# step: spaces
sed -i 's/cd $folder/cd -- "$folder"/; s/-- ${backups\[i\]}/-- "${backups[i]}"/' prune.sh

# step: backups
sed -i 's/^backups=(\*)/backups=(*.tar.gz)/' prune.sh

# step: dry-run
sed -i '/^for /a\    if [[ $DRY_RUN == 1 ]]; then echo "${backups[i]}"; continue; fi' prune.sh

# step: count
sed -i '/^keep=/a[[ $keep =~ ^[1-9][0-9]*$ ]] || { echo "KEEP must be 1 or more" >\&2; exit 2; }' prune.sh
