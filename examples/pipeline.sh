#!/bin/bash
# Three jobs, each of which starts when the one before has succeeded. Run it as it is:    ./pipeline.sh
set -euo pipefail

stage() { sbatch --parsable --job-name="$1" --output=pipeline.out --open-mode=append --wrap "echo $1" "${@:2}"; }

prepare=$(stage prepare)
train=$(stage train --dependency="afterok:$prepare")
stage evaluate --dependency="afterok:$train" --wait >/dev/null
cat pipeline.out
