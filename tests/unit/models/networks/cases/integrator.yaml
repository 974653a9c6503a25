time: 0.6
nodes:
  input: {output: [3.2*cos(4*t), -0.5]}
  ideal: {output: [0.8*sin(4*t) + 0.32*cos(4*t), -0.5*t - 0.05]}  # Unfiltered input adds tau*u.
  error: {size_in: 2}
networks:
  net: {type: Integrator, recurrent_tau: 0.1, n_neurons: 100, dimensions: 2}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
