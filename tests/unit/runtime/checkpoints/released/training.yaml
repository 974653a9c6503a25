time: 0.02
params: {intercepts: {type: Uniform, low: -0.8, high: 0.8}}
nodes:
  input: {output: {type: WhiteSignal, period: 0.1, high: 50, rms: 0.5}}
  output: {size_in: 1}
ensembles:
  hidden:
    n_neurons: 12
    dimensions: 1
    neuron_type: LIFRate
    intercepts: intercepts
    trainable: [bias, encoders]
  untrained: {n_neurons: 10, dimensions: 1, neuron_type: LIFRate}
connections:
  - {pre: input, post: untrained}
  - {pre: untrained, post: output, transform: 0.1}
  - {pre: input, post: hidden, synapse: none, trainable: true}
  - {pre: hidden, post: output, trainable: true}
probes: {output: output, target: input, value: hidden}
train:
  loss: {output: output, target: target}
  batch: 2
  optimizer: {type: Adam, learning_rate: 1e-2}
  relative: true
  test_trials: 2
