# versionN.npz is this model saved after 0.1 s, in double precision, in that version of the format.
# versionN-unbroken.npz holds the probes of the same release's run of 0.15 s.
params: {n: 20, tau: 0.01}
nodes:
  wander: {output: BrownNoise}
  bias: {output: {type: External, initial: 0.5}}
  error: {size_in: 1}
ensembles:
  cells: {n_neurons: n, dimensions: 1, noise: {type: FilteredNoise, scale: false}}
  random: {n_neurons: 10, dimensions: 1, neuron_type: {type: PoissonSpiking, base_type: LIFRate}}
connections:
  - {name: tuned, pre: wander, post: cells, learning_rule_type: Voja}
  - {pre: bias, post: cells}
  - {pre: cells, post: random, synapse: {type: Delay, delay: 0.007}}
  - {name: learned, pre: cells, post: error, learning_rule_type: RLS}
  - {pre: random, post: error, transform: -2, synapse: {type: Alpha, tau: tau}}
  - {pre: error, post: learned.learning_rule}
probes:
  residual: {target: error, synapse: 0.01}
  spikes: random.neurons
