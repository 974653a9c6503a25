# Pinned from ../hebbian.yaml.
time: 0.5
nodes:
  stimulus: {output: sin(10*t)}
ensembles:
  a:
    n_neurons: 25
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
    n_neurons: 20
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
    n_neurons: 15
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
- name: first
  pre: a
  post: b
  solver: {type: LstsqL2, weights: true}
  learning_rule_type: BCM
- name: second
  pre: b
  post: c
  solver: {type: LstsqL2, weights: true}
  learning_rule_type: Oja
probes:
  bcm_weights: {target: first, attr: weights, sample_every: 0.25}
  oja_weights: {target: second, attr: weights, sample_every: 0.25}
  decoded: {target: c, synapse: 0.01}
