#!/bin/bash
# usage: make_samples.sh NEFSIM
# Writes the samples in this directory. NEFSIM is the command built from commit 92fa684.
set -eu
run_nefsim() { "$command" "$@" --precision double; }
command=$(realpath "$1")
cd "$(dirname "$0")"

run_nefsim run run.yaml --time 0.05 --save run.npz
run_nefsim run run.yaml --time 0.1 --out run-unbroken.npz
run_nefsim run run.yaml --time 0.05 --load run.npz --out run-loaded.npz

# The seed that sampled these neurons, 11, is in neither meta/seed nor meta/array_seed.
run_nefsim run run.yaml --time 0 --seed 11 --save reseeded.npz
python3 -c "
import numpy
arrays = dict(numpy.load('reseeded.npz'))
del arrays['meta/array_seed']
numpy.savez('reseeded.npz', **arrays)"
run_nefsim run run.yaml --time 0.01 --seed 12 --load reseeded.npz --save reseeded.npz

run_nefsim train training.yaml --trials 8 --save training.npz --weights weights.npz
run_nefsim train training.yaml --trials 16 --weights training-unbroken.npz
run_nefsim run training.yaml --load weights.npz --out weights-loaded.npz

# Run 1 fails. Removing the last two runs reproduces a sweep that was killed after run 2.
rm -rf sweep sweep-unbroken
run_nefsim sweep swept.yaml --set pole=1,0.005,2,3,4 --out sweep-unbroken || [[ $? == 2 ]]
rm sweep-unbroken/.nefsim-lock
cp -r sweep-unbroken sweep
rm sweep/summary.csv sweep/runs/00000[34].*
