# A recurrent rate ensemble of 18 dimensions, which exceeds the SIMD lane count.
time: 0.08
params:
  phase: {shape: [18], formula: i*i}
  mix: {shape: [18, 18], formula: 0.1*sin(i*j + j)}
nodes:
  stimulus: {output: 0.2*sin(phase + 50*t)}
ensembles:
  wide: {n_neurons: 210, dimensions: 18, n_eval_points: 260, neuron_type: LIFRate}
connections:
  - {pre: stimulus, post: wide}
  - {pre: wide, post: wide, transform: mix, synapse: 0.02}
probes:
  decoded: wide
