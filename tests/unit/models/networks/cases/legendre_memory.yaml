time: 0.6
nodes:
  input: {output: 0.8*sin(8*t)}
  ideal: {output: 0.8*sin(8*(t - 0.2))}
  error: {size_in: 1}
networks:
  net: {type: LegendreMemory, n_neurons: 50, order: 4, theta: 0.2}
connections:
  - {pre: input, post: net.input, synapse: none}
  - {pre: net.output, post: error, synapse: none}
  - {pre: ideal, post: error, transform: -1, synapse: none}
probes:
  error: {target: error, synapse: 0.02}
