# Pinned from ../neuron-connections.yaml.
time: 0.2
params:
  mix:
    shape: [12, 17]
    formula: 0.0004*cos(i*j + i)
nodes:
  stimulus: {output: sin(30*t)}
  total: {size_in: 1}
ensembles:
  a:
    n_neurons: 17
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
    dimensions: 2
    radius: 2
    encoders: {file: arrays.npz, key: b.encoders}
    eval_points: {file: arrays.npz, key: b.eval_points}
    intercepts: {file: arrays.npz, key: b.intercepts}
    max_rates: {file: arrays.npz, key: b.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: b.voltage}
  c:
    n_neurons: 12
    dimensions: 1
    encoders: {file: arrays.npz, key: c.encoders}
    eval_points: {file: arrays.npz, key: c.eval_points}
    intercepts: {file: arrays.npz, key: c.intercepts}
    max_rates: {file: arrays.npz, key: c.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: c.voltage}
connections:
- {pre: stimulus, post: a}
- {pre: a.neurons, post: b.neurons, transform: mix}
- {pre: b.neurons, post: b.neurons, transform: -0.0003, synapse: 0.002}
- pre: a.neurons[:2]
  post: b
  transform: 0.002
  synapse: {type: Alpha, tau: 0.003}
- {pre: b.neurons, post: c.neurons, transform: 0.0005, synapse: none}
- pre: a
  post: c.neurons[2:5]
  function: x**2
  transform:
  - [-1]
  - [0.5]
  - [1]
- pre: c.neurons[:3]
  post: total
  transform:
  - [1, 2, 3]
  synapse: 0
probes:
  b_spikes: b.neurons
  c_spikes: c.neurons
  c_current: {target: c.neurons, attr: input}
  smoothed: {target: 'a.neurons[:4]', synapse: 0.02}
  total: total
