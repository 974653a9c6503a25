time: 0.3
nodes:
  input_a: {output: [sin(20*t), 0.5]}
  input_b: {output: [cos(9*t), -0.7]}
  ideal: {output: [sin(20*t)*cos(9*t), -0.35]}
  error: {size_in: 2}
networks:
  net: {type: Product, n_neurons: 80, dimensions: 2}
connections:
  - {pre: input_a, post: net.input_a, synapse: none}
  - {pre: input_b, post: net.input_b, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
