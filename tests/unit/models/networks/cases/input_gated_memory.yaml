time: 0.6
nodes:
  input: {output: [0.6 if t < 0.3 else 0, -0.3 if t < 0.3 else 0.8]}
  gate: {output: 1*(t > 0.28)}
  ideal: {output: [0.6, -0.3]}
  error: {size_in: 2}
networks:
  net: {type: InputGatedMemory, n_neurons: 50, dimensions: 2, difference_gain: 3}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: gate, post: net.gate, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
