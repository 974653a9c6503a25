# Each synapse type and discretization method, on connections and on probes.
time: 0.15
nodes:
  stimulus: {output: "sin(90*t) + (1 if t > 0.0305 else 0)"}
  "out{i}": {repeat: {i: 16}, size_in: 1}
connections:
  - {pre: stimulus, post: out0, synapse: {type: Lowpass, tau: 0.0002}}
  - {pre: stimulus, post: out1, synapse: {type: Alpha, tau: 0}}
  - {pre: stimulus, post: out2, synapse: {type: Triangle, t: 0}}
  - {pre: stimulus, post: out3, synapse: {type: Triangle, t: 0.0074}}
  - {pre: stimulus, post: out4, synapse: {type: LinearFilter, num: [0.01, 1], den: [0.0002, 0.02, 1]}}
  - {pre: stimulus, post: out5, synapse: {type: LinearFilter, num: [0.01, 1], den: [0.0002, 0.02, 1], method: bilinear}}
  - {pre: stimulus, post: out6, synapse: {type: LinearFilter, num: [0.01, 1], den: [0.0002, 0.02, 1], method: euler}}
  - {pre: stimulus, post: out7, synapse: {type: LinearFilter, num: [0.01, 1], den: [0.0002, 0.02, 1], method: backward_diff}}
  - {pre: stimulus, post: out8, synapse: {type: LinearFilter, num: [0.2], den: [1, -0.8], analog: false}}
  - {pre: stimulus, post: out9, synapse: {type: LinearFilter, num: [0.3, 0.2, 0.1], den: [2, -1, 0.4], analog: false}}
  - {pre: stimulus, post: out10, synapse: {type: LinearFilter, num: [1], den: [1, 0, 0, 0], analog: false}}
  - {pre: stimulus, post: out11, synapse: {type: LinearFilter, num: [1], den: [1, 0]}}
  - {pre: stimulus, post: out12, synapse: {type: LinearFilter, num: [3], den: [2]}}
  - {pre: stimulus, post: out13, synapse: {type: LinearFilter, num: [0.0001, -0.06, 12], den: [0.0001, 0.06, 12]}}
  - {pre: stimulus, post: out14, synapse: {type: LinearFilter, num: [2], den: [0.01, 1]}}
  - {pre: stimulus, post: out15, synapse: 0.01}
  - {pre: stimulus, post: out15, synapse: 0.01, transform: -0.3}
  - {pre: stimulus, post: out15, synapse: {type: Alpha, tau: 0.01}}
probes:
  "filtered{i}": {repeat: {i: 16}, target: "out{i}"}
  through_alpha: {target: stimulus, synapse: {type: Alpha, tau: 0.004}}
  through_triangle: {target: stimulus, synapse: {type: Triangle, t: 0.01}, sample_every: 0.0025}
  through_highpass: {target: stimulus, synapse: {type: LinearFilter, num: [0.02, 0], den: [0.02, 1]}}
  through_nothing: {target: stimulus, synapse: 0}
