time: 0.2
nodes:
  input_a: {output: [0.5, -0.5, 0.5, 0.5]}
  input_b: {output: [0.1, 0.7, -0.7, 0.1]}
  ideal: {output: [0, 0, -0.6, 0.8]}
  error: {size_in: 4}
networks:
  net: {type: CircularConvolution, n_neurons: 40, dimensions: 4}
connections:
  - {pre: input_a, post: net.input_a, synapse: none}
  - {pre: input_b, post: net.input_b, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
