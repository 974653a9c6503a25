# The model whose training checkpoints are fuzzed.
nodes:
  u: {output: WhiteNoise, size_out: 2}
  y: {size_in: 2}
ensembles:
  a: {n_neurons: 5, dimensions: 2, n_eval_points: 10, trainable: [bias, encoders]}
connections:
  - {pre: u, post: a}
  - {pre: a, post: y, trainable: true}
probes: {u: u, y: y}
train:
  loss: {output: y, target: u}
  steps: 4
  batch: 2
  optimizer: SOAP
