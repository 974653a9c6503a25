# weights: true, with slices, a radius, a function and recurrence.
time: 0.2
defaults:
  ensemble: {n_eval_points: 80}
nodes:
  stimulus: {output: "[sin(30*t), 0.5]"}
ensembles:
  a: {n_neurons: 21, dimensions: 2}
  b: {n_neurons: 18, dimensions: 3, radius: 2}
connections:
  - {pre: stimulus, post: a}
  - {name: forward, pre: a, post: "b[[2, 0]]", function: "[x[0]*x[1], x[0]]", transform: [[1, 0.5], [0, -1]], solver: {type: LstsqL2, weights: true}}
  - {name: back, pre: "b[0]", post: "b[1]", transform: 0.8, synapse: 0.05, solver: {type: LstsqL2nz, weights: true}}
probes:
  spikes: b.neurons
  decoded: {target: b, synapse: 0.01}
  input: {target: b, attr: input}
  sent: {target: forward, sample_every: 0.01}
  forward_weights: {target: forward, attr: weights, sample_every: 0.2}
  back_weights: {target: back, attr: weights, sample_every: 0.2}
