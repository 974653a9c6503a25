time: 0.6
nodes:
  input: {output: 0.4}
  ideal: {output: 0.4*(1 - cos(10*t))}
  error: {size_in: 1}
networks:
  net: {type: LinearSystem, n_neurons: 60, A: [[0, 10], [-10, 0]], B: [[0], [10]], C: [[1, 0]]}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
