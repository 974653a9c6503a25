# k ensembles of 100 neurons in one recurrent web: a million neurons by default.
time: 1
params: {k: 10000}
nodes:
  stimulus: {output: sin(6*t)}
ensembles:
  "e{i}": {repeat: {i: k}, n_neurons: 100, dimensions: 1}
connections:
  - {pre: stimulus, post: e0, transform: 0.3}
  - {repeat: {i: k}, pre: "e{i}", post: "e{(i+1) % k}", transform: 0.7}
  - {repeat: {i: k}, pre: "e{i}", post: "e{(37*i+11) % k}", transform: -0.25}
probes:
  last: "e{k-1}"
