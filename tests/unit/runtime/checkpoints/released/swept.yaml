# With pole=0.005 the input is infinite on step 5, so the run fails.
time: 0.01
params: {pole: 1}
nodes: {input: {output: 0.5/(t - pole)}}
ensembles: {cells: {n_neurons: 10, dimensions: 1, neuron_type: LIFRate}}
connections: [{pre: input, post: cells}]
probes: {value: cells}
