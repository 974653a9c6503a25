# Solvers that compute full weights directly, not as a product of encoders and decoders.
time: 0.05
defaults:
  ensemble: {neuron_type: LIFRate, n_eval_points: 70}
nodes:
  stimulus: {output: sin(60*t)}
ensembles:
  a: {n_neurons: 10, dimensions: 1}
  b: {n_neurons: 7, dimensions: 2, radius: 1.5}
connections:
  - {pre: stimulus, post: a}
  - {name: weights0, pre: a, post: "b[0]", transform: 0.5, solver: {type: LstsqDrop, weights: true}}
  - {name: weights1, pre: a, post: b, transform: [[0.3], [-0.2]], solver: {type: NnlsL2, weights: true}}
  - {name: weights2, pre: a, post: "b[1]", function: x**2, transform: 1, solver: {type: Nnls, weights: true}}
  - {name: weights3, pre: a, post: "b[1]", solver: {type: Lstsq, weights: true}}
  - {name: weights4, pre: a, post: "b[0]", solver: {type: NoSolver, weights: true, values: {shape: [10, 1], formula: 0.0001*sin(i)}}}
probes:
  "weights{i}": {repeat: {i: 5}, target: "weights{i}", attr: weights, sample_every: 0.05}
  rates: b.neurons
