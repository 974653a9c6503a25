# k independent ensembles of 100 neurons.
time: 1
params: {k: 200}
nodes:
  stimulus: {size_out: k, output: {type: WhiteSignal, period: 1, high: 5, rms: 0.3}}
networks:
  array: {type: EnsembleArray, n_neurons: 100, n_ensembles: k}
connections:
  - {pre: stimulus, post: array.input}
probes:
  first: {target: "array.output[0]", synapse: 0.01}
