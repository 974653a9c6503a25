time: 0.3
nodes:
  input: {output: [0.9*(t < 0.2), 0.5*(t < 0.2)]}
  ideal: {output: [1 if t < 0.22 else 0.5, 0 if t < 0.22 else -0.5]}
  error: {size_in: 2}
networks:
  net: {type: AssociativeMemory, input_vectors: [[1, 0], [0, 1]], n_neurons: 30, wta: true,
        threshold_outputs: true, default_output_vector: [0.5, -0.5]}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
