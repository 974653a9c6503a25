# Several rules on one connection: two that update the same weights, and PES with Voja.
time: 0.2
defaults:
  ensemble: {n_eval_points: 50}
nodes:
  stimulus: {output: sin(30*t)}
  error: {output: 0.5*cos(20*t)}
ensembles:
  a: {n_neurons: 10, dimensions: 1}
  b: {n_neurons: 8, dimensions: 1}
  c: {n_neurons: 7, dimensions: 1}
connections:
  - {pre: stimulus, post: a}
  - {name: full, pre: a, post: b, solver: {type: LstsqL2, weights: true}, learning_rule_type: [BCM, PES, Oja]}
  - {name: factored, pre: a, post: c, learning_rule_type: [PES, Voja]}
  - {pre: error, post: "full.learning_rule[1]"}
  - {pre: error, post: "factored.learning_rule[0]"}
probes:
  full_weights: {target: full, attr: weights, sample_every: 0.05}
  "delta{i}": {repeat: {i: 3}, target: "full.learning_rule[{i}]", attr: delta, sample_every: 0.05}
  factored_weights: {target: factored, attr: weights, sample_every: 0.05}
  encoders: {target: c, attr: scaled_encoders, sample_every: 0.05}
  b_spikes: b.neurons
  c_spikes: c.neurons
