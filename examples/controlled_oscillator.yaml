# An oscillator whose speed and direction are set by an input. One ensemble represents both the
# position and the speed, so that the recurrent connection can multiply them.
time: 5
params: {tau: 0.1, omega: 10}  # omega is the maximum speed, in radians per second.

nodes:
  kick: {output: "[1, 0] if t < 0.1 else [0, 0]"}
  speed: {output: {type: Piecewise, data: {0: 1, 1: 0.5, 2: 0, 3: -0.5, 4: -1}}}
ensembles:
  state: {n_neurons: 1000, dimensions: 3, radius: 1.7}
connections:
  - {pre: kick, post: "state[:2]", synapse: tau}
  - {pre: speed, post: "state[2]"}
  - pre: state
    post: state[:2]
    function: x[:2] + tau*omega*x[2]*[-x[1], x[0]]
    synapse: tau
    solver: {type: LstsqL2, reg: 0.02}
probes:
  position: {target: "state[:2]", synapse: 0.02}
  speed: speed
