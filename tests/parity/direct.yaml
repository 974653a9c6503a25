# Direct ensembles: exact functions, no radius, and a loop.
time: 0.2
nodes:
  stimulus: {output: "[3*sin(30*t), 2]"}
ensembles:
  pair: {n_neurons: 1, dimensions: 2, radius: 0.5, neuron_type: Direct}
  memory: {n_neurons: 1, dimensions: 1, neuron_type: Direct}
  cells: {n_neurons: 15, dimensions: 1, n_eval_points: 40, neuron_type: LIFRate}
connections:
  - {pre: stimulus, post: pair, synapse: none}
  - {pre: pair, post: memory, function: "x[0]*x[1]", transform: 0.1, synapse: 0.05}
  - {pre: memory, post: memory, function: x - 0.2*x**3, synapse: 0.05}
  - {pre: "pair[0]", post: cells, transform: 0.3}
  - {pre: cells, post: "pair[1]"}
probes:
  pair: pair
  memory: {target: memory, synapse: 0.01}
  input: {target: memory, attr: input}
