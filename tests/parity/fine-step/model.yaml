# Pinned from ../fine-step.yaml.
time: 0.06
dt: 0.0001
nodes:
  stimulus: {output: cos(90*t)}
ensembles:
  a:
    n_neurons: 20
    dimensions: 1
    encoders: {file: arrays.npz, key: a.encoders}
    eval_points: {file: arrays.npz, key: a.eval_points}
    intercepts: {file: arrays.npz, key: a.intercepts}
    max_rates: {file: arrays.npz, key: a.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: a.voltage}
  b:
    n_neurons: 12
    dimensions: 1
    neuron_type:
      type: AdaptiveLIF
      initial_state:
        voltage: {file: arrays.npz, key: b.voltage}
    encoders: {file: arrays.npz, key: b.encoders}
    eval_points: {file: arrays.npz, key: b.eval_points}
    intercepts: {file: arrays.npz, key: b.intercepts}
    max_rates: {file: arrays.npz, key: b.max_rates}
connections:
- {pre: stimulus, post: a, synapse: 0.002}
- pre: a
  post: b
  synapse: {type: Alpha, tau: 0.002}
probes:
  spikes: b.neurons
  decoded: {target: b, synapse: 0.005, sample_every: 0.00025}
