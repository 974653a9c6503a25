# Pinned from ../transforms.yaml.
time: 0.1
defaults:
  ensemble: {neuron_type: LIFRate, n_eval_points: 60}
nodes:
  stimulus: {output: '[0.6*sin(50*t), 0.6*cos(30*t), 5*t]'}
  out{i}:
    repeat: {i: 6}
    size_in: 3
ensembles:
  a:
    n_neurons: 20
    dimensions: 3
    encoders: {file: arrays.npz, key: a.encoders}
    eval_points: {file: arrays.npz, key: a.eval_points}
    intercepts: {file: arrays.npz, key: a.intercepts}
    max_rates: {file: arrays.npz, key: a.max_rates}
  b:
    n_neurons: 4
    dimensions: 1
    encoders: {file: arrays.npz, key: b.encoders}
    eval_points: {file: arrays.npz, key: b.eval_points}
    intercepts: {file: arrays.npz, key: b.intercepts}
    max_rates: {file: arrays.npz, key: b.max_rates}
connections:
- pre: stimulus
  post: a
  transform: [1, -1, 0.5]
- pre: a
  post: out0
  transform: [2, 0, -1]
- pre: a
  post: out1
  transform:
    type: Dense
    shape: [3, 3]
    init:
    - [1, 2, 3]
    - [0, 1, 0]
    - [-1, 0, 1]
- pre: stimulus
  post: out2
  transform:
    type: Dense
    shape: [3, 3]
    init: 0.25
- pre: stimulus
  post: out3
  transform:
    type: Sparse
    shape: [3, 3]
    indices:
    - [0, 2]
    - [2, 0]
    - [0, 2]
    - [1, 1]
    init: [1, -2, 0.5, 3]
- pre: a.neurons
  post: out4
  transform:
    type: Sparse
    shape: [3, 20]
    indices:
    - [0, 0]
    - [0, 19]
    - [2, 7]
    - [2, 8]
    - [1, 3]
    init: 0.01
- pre: a.neurons
  post: b.neurons
  transform:
    type: Sparse
    shape: [4, 20]
    indices:
    - [0, 1]
    - [1, 2]
    - [3, 17]
    - [3, 4]
    init: [0.002, -0.001, 0.003, 0.001]
- pre: a.neurons[4:7]
  post: out5
  transform: [0.01, 0.02, -0.01]
  synapse: none
probes:
  mapped{i}:
    repeat: {i: 6}
    target: out{i}
  driven: b.neurons
