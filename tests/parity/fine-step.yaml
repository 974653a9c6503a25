# dt = 0.1 ms, and a sampling period that is not an integer multiple of dt.
time: 0.06
dt: 0.0001
nodes:
  stimulus: {output: cos(90*t)}
ensembles:
  a: {n_neurons: 20, dimensions: 1, n_eval_points: 50}
  b: {n_neurons: 12, dimensions: 1, n_eval_points: 50, neuron_type: AdaptiveLIF}
connections:
  - {pre: stimulus, post: a, synapse: 0.002}
  - {pre: a, post: b, synapse: {type: Alpha, tau: 0.002}}
probes:
  spikes: b.neurons
  decoded: {target: b, synapse: 0.005, sample_every: 0.00025}
