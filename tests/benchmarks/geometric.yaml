# The memory model, solved by Geometric. Nengo has no such solver, and uses LstsqL2.
time: 3
params: {n: 5000, d: 16}
defaults: {connection: {solver: Geometric}, probe: {solver: Geometric}}
nodes:
  stimulus: {size_out: d, output: {type: WhiteSignal, period: 3, high: 2, rms: 0.5}}
ensembles:
  memory: {n_neurons: n, dimensions: d}
connections:
  - {pre: stimulus, post: memory, transform: 0.1, synapse: 0.1}
  - {pre: memory, post: memory, synapse: 0.1}
probes:
  held: {target: memory, synapse: 0.01}
