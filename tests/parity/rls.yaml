# Recursive least squares in closed loops, on decoders and on connections from neurons.
time: 0.25
nodes:
  stimulus: {output: sin(25*t)}
  "error{i}": {repeat: {i: 2}, size_in: 2}
ensembles:
  a: {n_neurons: 14, dimensions: 1, n_eval_points: 50}
connections:
  - {pre: stimulus, post: a}
  - {name: link0, pre: a, post: error0, transform: [[0.5], [0]], learning_rule_type: RLS}
  - {name: link1, pre: a.neurons, post: error1, transform: {shape: [2, 14], formula: 0*i}, learning_rule_type: {type: RLS, learning_rate: 0.005, pre_synapse: 0.01}}
  - {repeat: {i: 2}, pre: stimulus, post: "error{i}", function: "[-x[0]**2, x[0]]"}
  - {repeat: {i: 2}, pre: "error{i}", post: "link{i}.learning_rule", synapse: none}
probes:
  "error{i}": {repeat: {i: 2}, target: "error{i}"}
  "weights{i}": {repeat: {i: 2}, target: "link{i}", attr: weights, sample_every: 0.05}
  delta: {target: link0.learning_rule, attr: delta, sample_every: 0.025}
  rule_error: {target: link0.learning_rule, attr: error}
  pre_filtered: {target: link1.learning_rule, attr: pre_filtered, sample_every: 0.01}
