time: 0.2
nodes:
  input: {output: [0.7, 0.3, 0.2]}
  ideal: {output: [0, -0.97121, -1.25921]}  # The steady state in direct mode.
  error: {size_in: 3}
networks:
  net: {type: BasalGanglia, dimensions: 3, n_neurons_per_ensemble: 40, input_bias: 0.1}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
