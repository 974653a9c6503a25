time: 0.3
nodes:
  u: {output: [0.8*sin(9*t), 0.5*cos(7*t), -0.4, t]}
  ideal: {output: [0.64*sin(9*t)**2, 0.25*cos(7*t)**2, 0.16, t**2]}
  error: {size_in: 4}
networks:
  net: {type: EnsembleArray, n_neurons: 50, n_ensembles: 2, ens_dimensions: 2, radius: 1.1,
        outputs: {square: x**2}}
connections:
  - {pre: u, post: net.input, synapse: none}
  - {pre: net.square, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
