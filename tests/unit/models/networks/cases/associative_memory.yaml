time: 0.2
nodes:
  input: {output: [0.8, 0.2]}
  ideal: {output: [0, 1]}
  error: {size_in: 2}
networks:
  net: {type: AssociativeMemory, input_vectors: [[1, 0], [0, 1]], output_vectors: [[0, 1], [-1, 0]],
        n_neurons: 30}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
