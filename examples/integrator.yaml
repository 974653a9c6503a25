# Working memory: dx/dt = u. With a synapse of time constant tau, this requires the feedback x and
# the input tau*u. The value rises to 0.8, holds, falls to -0.4, and holds.
time: 3
params: {n: 400, tau: 0.1}

nodes:
  velocity: {output: {type: Piecewise, data: {0.2: 2, 0.6: 0, 1.6: -3, 2: 0}}}
ensembles:
  memory: {n_neurons: n, dimensions: 1}
connections:
  - {pre: velocity, post: memory, transform: tau, synapse: tau}
  - {pre: memory, post: memory, synapse: tau}
probes:
  velocity: velocity
  position: {target: memory, synapse: 0.02}
