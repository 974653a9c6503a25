# Learns to recall a value for each of five keys. Voja moves each neuron's encoder toward the key
# that activates it, so that no two keys share a neuron, and PES learns each key's value from that
# key's neurons. Learning stops at `training` seconds, and the keys are then presented once more.
time: 4.5
params:
  count: 5
  showing: 0.3
  training: 2*count*showing
  keys: {shape: [count, 2], formula: "cos(2*pi*i/count - j*pi/2)"}
  values: [[0.8, 0.1], [-0.5, 0.6], [0.2, -0.9], [-0.7, -0.4], [0.4, 0.7]]

nodes:
  key: {output: {type: PresentInput, inputs: keys, presentation_time: showing}}
  value: {output: {type: PresentInput, inputs: values, presentation_time: showing}}
  stop: {output: t > training}
  recall: {size_in: 2}
ensembles:
  # With these intercepts, each neuron fires only for its nearest key.
  memory: {n_neurons: 200, dimensions: 2, intercepts: cos(pi/count)}
  error: {n_neurons: 200, dimensions: 2}
connections:
  - name: encode
    pre: key
    post: memory
    synapse: none
    learning_rule_type: {type: Voja, learning_rate: 5e-2, post_synapse: none}
  - name: decode
    pre: memory
    post: recall
    solver: NoSolver
    learning_rule_type: {type: PES, learning_rate: 4e-4}
  - {pre: recall, post: error, synapse: none}
  - {pre: value, post: error, transform: -1}
  - {pre: error, post: decode.learning_rule}
  - {pre: stop, post: error.neurons, transform: -10, synapse: none}
  - {pre: stop, post: encode.learning_rule, transform: -1, synapse: none}
probes:
  value: {target: value, synapse: 0.01}
  recall: {target: recall, synapse: 0.01}
  encoders: {target: memory, attr: scaled_encoders, sample_every: showing}
