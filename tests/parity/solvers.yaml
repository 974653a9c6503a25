# The decoders of each deterministic solver, with more points than neurons and with fewer.
time: 0.05
defaults:
  ensemble: {neuron_type: LIFRate}
  connection: {synapse: none}
nodes:
  stimulus: {output: "[sin(60*t), 0.5*cos(40*t)]"}
  out: {size_in: 2}
ensembles:
  cells0: {n_neurons: 12, dimensions: 2, n_eval_points: 90}
  cells1: {n_neurons: 25, dimensions: 2, n_eval_points: 16}
connections:
  - {repeat: {i: 2}, pre: stimulus, post: "cells{i}"}
  - {repeat: {i: 2}, name: "ridge{i}", pre: "cells{i}", post: out, function: x**2, solver: {type: LstsqL2, reg: 0.03}}
  - {repeat: {i: 2}, name: "plain{i}", pre: "cells{i}", post: out, function: x**2, solver: {type: Lstsq, rcond: 0.02}}
  - {repeat: {i: 2}, name: "nonzero{i}", pre: "cells{i}", post: out, function: x**2, solver: LstsqL2nz}
  - {repeat: {i: 2}, name: "dropped{i}", pre: "cells{i}", post: out, function: x**2, solver: {type: LstsqDrop, drop: 0.4}}
  - {repeat: {i: 2}, name: "positive{i}", pre: "cells{i}", post: out, function: x**2 - 0.1, solver: NnlsL2}
  - {repeat: {i: 2}, name: "positive_nonzero{i}", pre: "cells{i}", post: out, function: x**2, solver: {type: NnlsL2nz, reg: 0.2}}
  - {name: unregularised, pre: cells0, post: out, function: x**2, solver: Nnls}
  - {name: given, pre: cells0, post: out, transform: 2, solver: {type: NoSolver, values: {shape: [12, 2], formula: 0.001*sin(i + 3*j)}}}
probes:
  "ridge{i}": {repeat: {i: 2}, target: "ridge{i}", attr: weights, sample_every: 0.05}
  "plain{i}": {repeat: {i: 2}, target: "plain{i}", attr: weights, sample_every: 0.05}
  "nonzero{i}": {repeat: {i: 2}, target: "nonzero{i}", attr: weights, sample_every: 0.05}
  "dropped{i}": {repeat: {i: 2}, target: "dropped{i}", attr: weights, sample_every: 0.05}
  "positive{i}": {repeat: {i: 2}, target: "positive{i}", attr: weights, sample_every: 0.05}
  "positive_nonzero{i}": {repeat: {i: 2}, target: "positive_nonzero{i}", attr: weights, sample_every: 0.05}
  unregularised: {target: unregularised, attr: weights, sample_every: 0.05}
  given: {target: given, attr: weights, sample_every: 0.05}
  own_solver: {target: cells0, solver: {type: LstsqL2, reg: 0.5}}
  out: out
