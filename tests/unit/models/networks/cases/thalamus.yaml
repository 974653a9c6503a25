time: 0.2
nodes:
  input: {output: [0, -0.5, -0.7]}
  ideal: {output: [1, 0, 0]}
  error: {size_in: 3}
networks:
  net: {type: Thalamus, dimensions: 3}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
