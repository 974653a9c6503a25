# The place-cell network, with the fastest known training settings. See docs/training.md.
#   nefsim run models/place_cells.yaml --load models/place_cells.npz
#   nefsim train models/place_cells.yaml --save trained.npz
dt: 1
time: 256
params: {n: 256, batch: 8}

networks:
  rnn:
    file: place_cell_network.yaml
    params:
      n: n
      # Accelerations and targets are both small, so the initial input weights are large and the
      # initial readout weights are small.
      initial_input: {type: Uniform, low: -6/sqrt(n), high: 6/sqrt(n)}
      initial_readout: {type: Uniform, low: -0.2/sqrt(n), high: 0.2/sqrt(n)}

probes:
  acceleration: "rnn.agent[:4]"       # self-generated per axis, then from wall collisions
  position: "rnn.agent[4:]"
  hidden: rnn.hidden.neurons
  places: rnn.places.neurons
  target: {target: rnn.target, record: false}

train:
  loss: {output: places, target: target}
  steps: 256
  trials: 288000
  batch: batch
  optimizer: {type: SOAP, learning_rate: 2e-3, epsilon: 1e-12}
  schedule: {type: linear, warmup: 100, hold: 0.2}
  clip: 2e-3
  test_trials: 1000
