# Pinned from ../passthroughs.yaml.
time: 0.15
nodes:
  stimulus: {output: '[sin(40*t), cos(40*t)]'}
  offset:
    output: [0.1, -0.2, 0.05]
  first: {size_in: 3}
  second: {size_in: 2}
  third: {size_in: 2}
  fourth: {size_in: 1}
  unfed: {size_in: 1}
ensembles:
  a:
    n_neurons: 20
    dimensions: 2
    neuron_type: LIFRate
    encoders: {file: arrays.npz, key: a.encoders}
    eval_points: {file: arrays.npz, key: a.eval_points}
    intercepts: {file: arrays.npz, key: a.intercepts}
    max_rates: {file: arrays.npz, key: a.max_rates}
  b:
    n_neurons: 14
    dimensions: 1
    neuron_type: ReLU
    encoders: {file: arrays.npz, key: b.encoders}
    eval_points: {file: arrays.npz, key: b.eval_points}
    intercepts: {file: arrays.npz, key: b.intercepts}
    max_rates: {file: arrays.npz, key: b.max_rates}
connections:
- pre: stimulus
  post: first
  transform:
  - [0.5, 0]
  - [0, 0.5]
  - [0.2, 0.2]
  synapse: none
- {pre: offset, post: first}
- {pre: offset, post: first, transform: -0.5, synapse: none}
- pre: first[1:]
  post: second
  transform: [1, -1]
  synapse: none
- {pre: 'first[0]', post: 'second[1]', synapse: 0.01}
- {pre: second, post: third, synapse: 0}
- {pre: third, post: a, synapse: 0.002}
- pre: a
  post: fourth
  transform:
  - [1, -1]
  synapse: none
- {pre: unfed, post: fourth}
- {pre: fourth, post: b, synapse: none}
- pre: fourth
  post: b.neurons[:2]
  transform:
  - [-0.3]
  - [0.3]
- {pre: b, post: 'first[2]', transform: 0.4, synapse: none}
probes:
  third: third
  decoded: {target: b, synapse: 0.005}
