# Pinned from ../oscillator.yaml.
time: 0.8
nodes:
  kick: {output: '[1, 0] if t < 0.1 else [0, 0]'}
  stop: {output: 1 if t > 0.6 else 0}
ensembles:
  state:
    n_neurons: 50
    dimensions: 2
    encoders: {file: arrays.npz, key: state.encoders}
    eval_points: {file: arrays.npz, key: state.eval_points}
    intercepts: {file: arrays.npz, key: state.intercepts}
    max_rates: {file: arrays.npz, key: state.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: state.voltage}
connections:
- {pre: kick, post: state}
- pre: state
  post: state
  transform:
  - [1, 1]
  - [-1, 1]
  synapse: 0.1
- pre: stop
  post: state.neurons[:3]
  transform:
  - [-2]
  - [-2]
  - [-2]
probes:
  decoded: {target: state, synapse: 0.03, sample_every: 0.004}
  current: {target: state.neurons, attr: input}
