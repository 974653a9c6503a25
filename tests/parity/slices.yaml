# Indices, strides, lists, masks and repeated indices, on pre, post and probes.
time: 0.08
defaults:
  ensemble: {neuron_type: LIFRate, n_eval_points: 80}
nodes:
  stimulus: {output: "[0.4*sin(50*t), 0.4*cos(30*t), 5*t, -0.3]"}
  out: {size_in: 6}
  halves: {size_in: 2}
ensembles:
  a: {n_neurons: 30, dimensions: 4}
connections:
  - {pre: "stimulus[::-1]", post: a}
  - {pre: "stimulus[[0, 0, 2]]", post: "a[[3, 1, 0]]", transform: 0.2, synapse: 0.01}
  - {pre: "stimulus[-1]", post: "a.neurons[::7]", transform: [[1], [-1], [0.5], [0.2], [2]]}
  - {pre: "stimulus[1:3]", post: "a.neurons[[28, 3]]", synapse: none}
  - {pre: "a[::2]", post: "out[1::3]", transform: [[1, 2], [-1, 0]]}
  - {pre: "a[[3, 1]]", post: "out[-2:]", function: "[x[0]*x[1], x[0]]"}
  - {pre: "a[-3:-1]", post: "out[[0, 0]]", synapse: none}
  - {pre: "stimulus[[True, False, False, True]]", post: "out[[False, False, True, True, False, False]]"}
  - {pre: "a.neurons[20:2:-9]", post: "out[5:0:-3]", transform: 0.001}
  - {pre: "stimulus[0]", post: "halves[0]", synapse: none}
  - {pre: "halves[0]", post: "halves[1]", transform: 2, synapse: none}
probes:
  out: out
  halves: halves
  reversed: "out[::-2]"
  picked: {target: "a[[2, 0]]", synapse: 0.01}
  cells: "a.neurons[[28, 3, 7]]"
  currents: {target: "a.neurons[-9::2]", attr: input}
