# The network of place_cells.yaml and place_cells_adam.yaml, based on a notebook by Maxwell Pollack.
# It estimates an agent's position from only its own acceleration and that from wall collisions.
dt: 1
params:
  n: 256                  # hidden units
  size: 16                # grid cells along each side of the room
  initial: {type: Uniform, low: -1/sqrt(n), high: 1/sqrt(n)}
  initial_input: initial
  initial_readout: initial

defaults:
  # Input to neurons is multiplied by their gain.
  ensemble: {dimensions: 1, gain: 1, bias: initial, trainable: [bias]}
  connection: {synapse: none}

nodes:
  agent: {output: {type: Agent, size: size, acceleration: 0.1}}
  target: {output: {type: PlaceCode, size: size}, size_in: 2}
  one: {output: 1}

ensembles:
  hidden: {n_neurons: n, neuron_type: ReLU}
  places: {n_neurons: size**2, neuron_type: {type: LeakyReLU, slope: 0.01}}

connections:
  - {pre: "agent[4:]", post: target}
  - {name: input, pre: "agent[:4]", post: hidden.neurons, transform: initial_input, trainable: true}
  # A second bias, as in PyTorch's RNN.
  - {name: offset, pre: one, post: hidden.neurons, transform: initial, trainable: true}
  - {name: recurrent, pre: hidden.neurons, post: hidden.neurons, transform: initial, trainable: true, synapse: 0}
  - {name: readout, pre: hidden.neurons, post: places.neurons, transform: initial_readout, trainable: true}
