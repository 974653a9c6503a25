time: 0.6
nodes:
  input: {output: [0, 0.3]}
  ideal: {output: [0.3*(cos(10*t) - sin(10*t) - 1), 0.3*(cos(10*t) + sin(10*t))]}
  error: {size_in: 2}
networks:
  net: {type: Oscillator, recurrent_tau: 0.1, frequency: 10, n_neurons: 100}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
