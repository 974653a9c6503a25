# A recurrent ensemble of several tiles, and small ensembles of the same neuron type.
time: 0.15
nodes:
  stimulus: {output: "[sin(30*t), cos(20*t)]"}
ensembles:
  before: {n_neurons: 33, dimensions: 2, n_eval_points: 60}
  large: {n_neurons: 2101, dimensions: 2, n_eval_points: 150}
  after: {n_neurons: 5, dimensions: 1, n_eval_points: 30}
connections:
  - {pre: stimulus, post: before, transform: 0.7}
  - {pre: before, post: large, transform: 0.5}
  - {pre: large, post: large, transform: 0.5, synapse: 0.02}
  - {pre: large, post: after, function: "x[0]*x[1]"}
  - {pre: "stimulus[0]", post: "large.neurons[2040:2060:10]", transform: [[1], [-1]]}
probes:
  decoded: {target: large, synapse: 0.01}
  spikes: {target: "large.neurons[::50]"}
  voltage: {target: "large.neurons[-3:]", attr: voltage}
  after: after.neurons
