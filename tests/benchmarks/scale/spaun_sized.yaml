# As large as Spaun: 2.5 million neurons, 40,000 ensembles and 150,000 connections, at k = 10,000.
time: 0.2
params: {k: 10000}
nodes:
  stimulus: {output: "[sin(6*t), cos(5*t)]"}
ensembles:
  "scalar{i}": {repeat: {i: 3*k}, n_neurons: 50, dimensions: 1}
  "pair{i}": {repeat: {i: k}, n_neurons: 100, dimensions: 2}
connections:
  - {repeat: {i: k}, pre: stimulus, post: "pair{i}", transform: 0.4}
  - {repeat: {i: k}, pre: "pair{i}", post: "pair{i}", transform: 0.3, synapse: 0.1}
  - {repeat: {i: k}, pre: "pair{i}", post: "scalar{3*i}", function: "x[0]*x[1]"}
  - {repeat: {i: 3*k}, pre: "pair{i // 3}[0]", post: "scalar{i}", transform: 0.5}
  - {repeat: {i: 3*k}, pre: "scalar{i}", post: "scalar{(7*i+1) % (3*k)}", transform: 0.3}
  - {repeat: {i: 3*k}, pre: "scalar{i}", post: "scalar{(101*i+5) % (3*k)}", transform: -0.2,
     synapse: 0.008}
  - {repeat: {i: 3*k}, pre: "scalar{i}", post: "pair{(13*i) % k}[1]", function: x**2,
     transform: 0.1}
probes:
  last: {target: "pair{k-1}", synapse: 0.01}
