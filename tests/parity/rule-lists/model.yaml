# Pinned from ../rule-lists.yaml.
time: 0.2
defaults:
  ensemble: {n_eval_points: 50}
nodes:
  stimulus: {output: sin(30*t)}
  error: {output: 0.5*cos(20*t)}
ensembles:
  a:
    n_neurons: 10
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
    n_neurons: 8
    dimensions: 1
    encoders: {file: arrays.npz, key: b.encoders}
    eval_points: {file: arrays.npz, key: b.eval_points}
    intercepts: {file: arrays.npz, key: b.intercepts}
    max_rates: {file: arrays.npz, key: b.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: b.voltage}
  c:
    n_neurons: 7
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
- name: full
  pre: a
  post: b
  solver: {type: LstsqL2, weights: true}
  learning_rule_type: [BCM, PES, Oja]
- name: factored
  pre: a
  post: c
  learning_rule_type: [PES, Voja]
- {pre: error, post: 'full.learning_rule[1]'}
- {pre: error, post: 'factored.learning_rule[0]'}
probes:
  full_weights: {target: full, attr: weights, sample_every: 0.05}
  delta{i}:
    repeat: {i: 3}
    target: full.learning_rule[{i}]
    attr: delta
    sample_every: 0.05
  factored_weights: {target: factored, attr: weights, sample_every: 0.05}
  encoders: {target: c, attr: scaled_encoders, sample_every: 0.05}
  b_spikes: b.neurons
  c_spikes: c.neurons
