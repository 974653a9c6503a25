# Pinned from ../pes.yaml.
time: 1
nodes:
  stimulus: {output: '[sin(12*t), cos(7*t)]'}
  error: {size_in: 1}
ensembles:
  cells:
    n_neurons: 60
    dimensions: 2
    encoders: {file: arrays.npz, key: cells.encoders}
    eval_points: {file: arrays.npz, key: cells.eval_points}
    intercepts: {file: arrays.npz, key: cells.intercepts}
    max_rates: {file: arrays.npz, key: cells.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: cells.voltage}
connections:
- pre: stimulus
  post: cells
  learning_rule_type: {type: Voja, learning_rate: 0.001}
- name: learned
  pre: cells[0]
  post: error
  learning_rule_type: {type: PES, learning_rate: 0.0003}
- {pre: 'stimulus[0]', post: error, function: -x**2}
- {pre: error, post: learned.learning_rule}
probes:
  residual: error
  weights: {target: learned, attr: weights, sample_every: 0.25}
