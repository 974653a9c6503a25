# The place-cell network, with the original notebook's training settings. See docs/training.md.
#   nefsim train models/place_cells_adam.yaml --save trained.npz
dt: 1
time: 256
params: {n: 256, batch: 1, test_trials: 1000}

networks:
  rnn: {file: place_cell_network.yaml, params: {n: n}}

probes:
  acceleration: "rnn.agent[:4]"       # self-generated per axis, then from wall collisions
  position: "rnn.agent[4:]"
  hidden: rnn.hidden.neurons
  places: rnn.places.neurons
  target: {target: rnn.target, record: false}

train:
  loss: {output: places, target: target}
  steps: 256
  trials: 500000
  batch: batch
  optimizer: {type: Adam, learning_rate: 1e-4}
  test_trials: test_trials
