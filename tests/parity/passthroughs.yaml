# A loop of passthrough chains with fan-in and fan-out, and synapses on different connections.
time: 0.15
nodes:
  stimulus: {output: "[sin(40*t), cos(40*t)]"}
  offset: {output: [0.1, -0.2, 0.05]}
  first: {size_in: 3}
  second: {size_in: 2}
  third: {size_in: 2}
  fourth: {size_in: 1}
  unfed: {size_in: 1}
ensembles:
  a: {n_neurons: 20, dimensions: 2, n_eval_points: 60, neuron_type: LIFRate}
  b: {n_neurons: 14, dimensions: 1, n_eval_points: 60, neuron_type: ReLU}
connections:
  - {pre: stimulus, post: first, transform: [[0.5, 0], [0, 0.5], [0.2, 0.2]], synapse: none}
  - {pre: offset, post: first}
  - {pre: offset, post: first, transform: -0.5, synapse: none}
  - {pre: "first[1:]", post: second, transform: [1, -1], synapse: none}
  - {pre: "first[0]", post: "second[1]", synapse: 0.01}
  - {pre: second, post: third, synapse: 0}
  - {pre: third, post: a, synapse: 0.002}
  - {pre: a, post: fourth, transform: [[1, -1]], synapse: none}
  - {pre: unfed, post: fourth}
  - {pre: fourth, post: b, synapse: none}
  - {pre: fourth, post: "b.neurons[:2]", transform: [[-0.3], [0.3]]}
  - {pre: b, post: "first[2]", transform: 0.4, synapse: none}
probes:
  third: third
  decoded: {target: b, synapse: 0.005}
