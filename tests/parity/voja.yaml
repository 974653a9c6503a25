# Voja, disabled and re-enabled, in an ensemble with a nondefault radius and a second input.
time: 0.2
nodes:
  key: {output: "[1.2*sin(20*t), 1.2*cos(20*t)]"}
  extra: {output: 0.3}
  gate: {output: -1 if 0.0805 < t < 0.1405 else 0.5}
ensembles:
  a: {n_neurons: 11, dimensions: 2, radius: 1.5, n_eval_points: 50, neuron_type: LIFRate}
connections:
  - {name: link, pre: key, post: a, learning_rule_type: {type: Voja, learning_rate: 0.02, post_synapse: 0.01}}
  - {pre: extra, post: "a[1]", synapse: 0.02}
  - {pre: gate, post: link.learning_rule, synapse: none}
probes:
  decoded: a
  encoders: {target: a, attr: scaled_encoders, sample_every: 0.025}
  rule_encoders: {target: link.learning_rule, attr: scaled_encoders, sample_every: 0.05}
  delta: {target: link.learning_rule, attr: delta, sample_every: 0.025}
  post_filtered: {target: link.learning_rule, attr: post_filtered, sample_every: 0.004}
