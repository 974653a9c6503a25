# Probes of a connection's input, output and weights, with and without synapses on either.
time: 0.06
defaults:
  ensemble: {neuron_type: LIFRate, n_eval_points: 40}
nodes:
  stimulus: {output: "[sin(70*t), 0.5]"}
  out: {size_in: 2}
ensembles:
  a: {n_neurons: 6, dimensions: 2}
  b: {n_neurons: 3, dimensions: 1}
connections:
  - {name: link0, pre: stimulus, post: a, transform: [[1, 0.2], [0, -1]]}
  - {name: link1, pre: "stimulus[0]", post: "out[1]", function: x**2, transform: [[3]], synapse: none}
  - {name: link2, pre: "a[0]", post: "out[0]", transform: 2, synapse: {type: Alpha, tau: 0.004}}
  - {name: link3, pre: a, post: out, synapse: none}
  - {name: link4, pre: "a[1]", post: b.neurons, transform: [[1], [-1], [0.5]], synapse: 0.01}
  - {name: link5, pre: "a.neurons[1:3]", post: out, transform: [[0.01, 0], [0.02, -0.01]], synapse: 0}
  - {name: scalar, pre: stimulus, post: out, transform: -0.5}
  - {name: diagonal, pre: stimulus, post: out, transform: [2, 3]}
probes:
  "output{i}": {repeat: {i: 6}, target: "link{i}"}
  "filtered_output{i}": {repeat: {i: 6}, target: "link{i}", synapse: 0.003}
  "input{i}": {repeat: {i: 6}, target: "link{i}", attr: input}
  "filtered_input{i}": {repeat: {i: 6}, target: "link{i}", attr: input, synapse: 0.003, sample_every: 0.004}
  "weights{i}": {repeat: {i: 6}, target: "link{i}", attr: weights, sample_every: 0.03}
  filtered_weights: {target: link2, attr: weights, synapse: 0.02, sample_every: 0.01}
  scalar_weight: {target: scalar, attr: weights, sample_every: 0.03}
  diagonal_weights: {target: diagonal, attr: weights, sample_every: 0.03}
  out: out
  rates: b.neurons
