# Per-connection eval_points, scaled and unscaled, and a function specified as a table.
time: 0.06
params:
  grid: {shape: [30, 2], formula: sin(1.7*i + 2.3*i*j + j)}
nodes:
  stimulus: {output: "[1.5*sin(60*t), cos(40*t)]"}
  "out{i}": {repeat: {i: 3}, size_in: 1}
ensembles:
  a: {n_neurons: 24, dimensions: 2, radius: 2, n_eval_points: 50, neuron_type: Sigmoid}
connections:
  - {pre: stimulus, post: a}
  - {pre: a, post: out0, function: "x[0]*x[1]", eval_points: grid}
  - {pre: a, post: out1, function: "x[1]**2", eval_points: grid, scale_eval_points: false}
  - {pre: a, post: out2, function: {points: grid, targets: {shape: [30, 1], formula: cos(i)}}}
probes:
  "decoded{i}": {repeat: {i: 3}, target: "out{i}"}
