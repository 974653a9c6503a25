# Pinned from ../large-spiking.yaml.
time: 0.15
nodes:
  stimulus: {output: '[sin(30*t), cos(20*t)]'}
ensembles:
  before:
    n_neurons: 33
    dimensions: 2
    encoders: {file: arrays.npz, key: before.encoders}
    eval_points: {file: arrays.npz, key: before.eval_points}
    intercepts: {file: arrays.npz, key: before.intercepts}
    max_rates: {file: arrays.npz, key: before.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: before.voltage}
  large:
    n_neurons: 2101
    dimensions: 2
    encoders: {file: arrays.npz, key: large.encoders}
    eval_points: {file: arrays.npz, key: large.eval_points}
    intercepts: {file: arrays.npz, key: large.intercepts}
    max_rates: {file: arrays.npz, key: large.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: large.voltage}
  after:
    n_neurons: 5
    dimensions: 1
    encoders: {file: arrays.npz, key: after.encoders}
    eval_points: {file: arrays.npz, key: after.eval_points}
    intercepts: {file: arrays.npz, key: after.intercepts}
    max_rates: {file: arrays.npz, key: after.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: after.voltage}
connections:
- {pre: stimulus, post: before, transform: 0.7}
- {pre: before, post: large, transform: 0.5}
- {pre: large, post: large, transform: 0.5, synapse: 0.02}
- {pre: large, post: after, function: 'x[0]*x[1]'}
- pre: stimulus[0]
  post: large.neurons[2040:2060:10]
  transform:
  - [1]
  - [-1]
probes:
  decoded: {target: large, synapse: 0.01}
  spikes: {target: 'large.neurons[::50]'}
  voltage: {target: 'large.neurons[-3:]', attr: voltage}
  after: after.neurons
