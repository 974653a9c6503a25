# Feedback loops through higher-order synapses, one with direct feedthrough.
time: 0.2
nodes:
  kick: {output: "[1, -0.5] if t < 0.0205 else [0, 0]"}
  first: {size_in: 2}
  second: {size_in: 2, output: tanh(x)}
connections:
  - {pre: kick, post: first, synapse: none}
  - {pre: first, post: second, transform: [[0.9, 0.6], [-0.6, 0.9]], synapse: {type: Alpha, tau: 0.005}}
  - {pre: second, post: first, synapse: {type: Triangle, t: 0.005}}
  - {pre: second, post: second, transform: 0.2, synapse: {type: LinearFilter, num: [0.01, 0], den: [0.01, 1]}}
probes: {first: first, second: second}
