# k ensembles of 100 neurons, each feeding the next.
time: 1
params: {k: 200}
nodes:
  stimulus: {output: 0.8*sin(6*t)}
ensembles:
  "e{i}": {repeat: {i: k}, n_neurons: 100, dimensions: 1}
connections:
  - {pre: stimulus, post: e0}
  - {repeat: {i: k-1}, pre: "e{i}", post: "e{i+1}", transform: 0.9}
probes:
  last: "e{k-1}"
