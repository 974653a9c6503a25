# Pinned from ../filters.yaml.
time: 0.3
nodes:
  steps:
    output:
      type: Piecewise
      data: {0.01: 1, 0.1: -0.5, 0.2: 0}
  out: {size_in: 4}
connections:
- pre: steps
  post: out[0]
  synapse: {type: Alpha, tau: 0.01}
- pre: steps
  post: out[1]
  synapse: {type: Triangle, t: 0.02}
- pre: steps
  post: out[2]
  synapse:
    type: LinearFilter
    num: [0.02, 0]
    den: [0.02, 1]
- pre: steps
  post: out[3]
  synapse:
    type: LinearFilter
    num: [1]
    den: [1.0e-06, 0.0002, 0.02, 1]
probes: {filtered: out}
