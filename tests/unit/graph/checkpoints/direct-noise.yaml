# direct-noise.npz was written by commit 92fa684: nefsim run direct-noise.yaml --save direct-noise.npz
time: 0.05
ensembles:
  exact: {n_neurons: 1, dimensions: 1, neuron_type: Direct, noise: {type: BrownNoise, dist: {type: Choice, options: [1]}}}
probes:
  value: exact
