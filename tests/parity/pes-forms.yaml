# PES on decoders with a transform, from neurons, to neurons and on full weights.
time: 0.2
defaults:
  ensemble: {n_eval_points: 50, neuron_type: LIFRate}
nodes:
  stimulus: {output: "[0.7*sin(30*t), 0.7*cos(20*t)]"}
  error: {output: "[0.5*cos(25*t), 0.2 - 3*t]"}
  "out{i}": {repeat: {i: 3}, size_in: 2}
ensembles:
  a: {n_neurons: 9, dimensions: 2}
  b: {n_neurons: 5, dimensions: 2, radius: 2}
  c: {n_neurons: 6, dimensions: 3, radius: 1.5}
connections:
  - {pre: stimulus, post: a}
  - {name: link0, pre: a, post: out0, function: "x[0]*x[1]", transform: [[1], [-2]], learning_rule_type: {type: PES, learning_rate: 0.001, pre_synapse: 0.02}}
  - {name: link1, pre: "a.neurons[2:7]", post: out1, transform: {shape: [2, 5], formula: 0.001*(i - j)}, synapse: none, learning_rule_type: {type: PES, pre_synapse: none}}
  - {name: link2, pre: a.neurons, post: b.neurons, transform: {shape: [5, 9], formula: 0.0001*(i - j)}, learning_rule_type: {type: PES, learning_rate: 0.00002}}
  - {name: link3, pre: a, post: "c[1:]", solver: {type: LstsqL2, weights: true}, learning_rule_type: {type: PES, pre_synapse: {type: Alpha, tau: 0.003}}}
  - {name: link4, pre: a, post: out2, solver: NoSolver, learning_rule_type: PES}
  - {repeat: {i: 4}, pre: error, post: "link{i}.learning_rule"}
  - {pre: out2, post: link4.learning_rule, synapse: none}
  - {pre: "stimulus[0]", post: "link4.learning_rule[1]", transform: -1, synapse: none}
probes:
  "weights{i}": {repeat: {i: 5}, target: "link{i}", attr: weights, sample_every: 0.05}
  "delta{i}": {repeat: {i: 5}, target: "link{i}.learning_rule", attr: delta, sample_every: 0.025}
  "out{i}": {repeat: {i: 3}, target: "out{i}"}
  error: {target: link0.learning_rule, attr: error}
  activities: {target: link0.learning_rule, attr: activities, sample_every: 0.004}
  b_rates: {target: b.neurons, sample_every: 0.002}
  c_rates: {target: c.neurons, sample_every: 0.002}
