# A harmonic oscillator: dx/dt = A x, where A generates a rotation. With a synapse of time constant
# tau, this requires the feedback I + tau*A. A short input pulse starts the oscillation.
#   nefsim run examples/oscillator.yaml --set hertz=3
time: 3
params: {n: 400, tau: 0.1, hertz: 2, omega: 2*pi*hertz}

nodes:
  kick: {output: "[1, 0] if t < 0.1 else [0, 0]"}
ensembles:
  state: {n_neurons: n, dimensions: 2}
connections:
  - {pre: kick, post: state, synapse: tau}
  - {pre: state, post: state, transform: [[1, -omega*tau], [omega*tau, 1]], synapse: tau}
probes:
  position: {target: state, synapse: 0.01}
