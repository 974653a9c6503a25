# Spiking neurons that integrate their input. The solved decoders only approximate an
# integrator, and drift; training through the rate curves and the synapses corrects the whole loop.
#   nefsim train examples/train_spiking.yaml --save trained.npz
#   nefsim run examples/train_spiking.yaml --load trained.npz
time: 1
params: {tau: 0.05, rate: 3e-3}

nodes:
  u: {output: {type: WhiteSignal, period: 2, high: 3, rms: 1}}
  ideal: {size_in: 1}
  result: {size_in: 1}

ensembles:
  memory: {n_neurons: 30, dimensions: 1, trainable: [bias, encoders]}

connections:
  - {pre: u, post: memory, transform: tau, synapse: tau, trainable: true}
  - {pre: memory, post: memory, synapse: tau, trainable: true}
  - {pre: memory, post: result, synapse: 0.03, trainable: true}
  - {pre: u, post: ideal, synapse: {type: LinearFilter, num: [1], den: [1, 0]}}

probes:
  result: result
  ideal: {target: ideal, synapse: 0.03}

train:
  loss: {output: result, target: ideal}
  trials: 1600
  batch: 8
  optimizer: {type: Adam, learning_rate: rate}
  relative: true          # decoders are thousands of times smaller than biases
  schedule: {type: linear, warmup: 10}
