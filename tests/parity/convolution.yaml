# Convolution in one and two dimensions: strides, padding, channel order and groups.
time: 0.02
params:
  phase: {shape: [60], formula: 0.37*i*i}
nodes:
  image: {output: sin(phase + 200*t)}
  valid: {size_in: 36}
  same: {size_in: 18}
  channels_first: {size_in: 30}
  line: {size_in: 16}
  grouped: {size_in: 24}
ensembles:
  cells: {n_neurons: 36, dimensions: 1, n_eval_points: 20, neuron_type: ReLU}
connections:
  - pre: image
    post: valid
    transform: &valid
      {type: Convolution, n_filters: 3, input_shape: [5, 6, 2], init: {shape: [3, 3, 2, 3], formula: cos(i + 2*j*j + 3*k + 5*l)}}
  - {pre: image, post: cells.neurons, transform: *valid, synapse: none}
  - pre: image
    post: same
    transform: {type: Convolution, n_filters: 2, input_shape: [5, 6, 2], kernel_size: [2, 3], strides: [2, 2], padding: same,
                init: {shape: [2, 3, 2, 2], formula: cos(i + 2*j*j + 3*k + 5*l)}}
  - pre: image
    post: channels_first
    transform: {type: Convolution, n_filters: 2, input_shape: [2, 6, 5], kernel_size: [2, 1], strides: [2, 1], channels_last: false,
                init: {shape: [2, 1, 2, 2], formula: cos(i + 3*k + 5*l)}}
  - pre: image
    post: line
    transform: {type: Convolution, n_filters: 2, input_shape: [15, 4], kernel_size: [4], strides: [2], padding: same,
                init: {shape: [4, 4, 2], formula: cos(i + 2*j*j + 3*k)}}
  - pre: image
    post: grouped
    transform: {type: Convolution, n_filters: 2, input_shape: [5, 6, 2], groups: 2, init: {shape: [3, 3, 1, 2], formula: cos(i + 2*j*j + 5*l)}}
probes: {valid: valid, same: same, channels_first: channels_first, line: line, grouped: grouped, rates: cells.neurons}
