# Two role-filler pairs are bound and summed into one 64-dimensional vector. Each role is then
# queried in turn: unbinding gives a noisy filler, an associative memory cleans it up, and the basal
# ganglia and thalamus select the corresponding action. Role i is bound to filler i.
time: 1.2
params:
  d: 64
  pairs: 2
  choices: 4
  turn: 0.3  # The duration of each question, in seconds.
  roles: {type: UniformHypersphere, surface: true, shape: [pairs, d]}
  fillers: {type: UniformHypersphere, surface: true, shape: [choices, d]}

nodes:
  "role{i}": {repeat: {i: pairs}, output: "roles[i]"}
  "filler{i}": {repeat: {i: pairs}, output: "fillers[i]"}
  question: {output: {type: PresentInput, inputs: roles, presentation_time: turn}}
networks:
  "bind{i}": {repeat: {i: pairs}, type: CircularConvolution, n_neurons: 100, dimensions: d}
  unbind:
    type: CircularConvolution
    n_neurons: 100
    dimensions: d
    invert_b: true
    input_magnitude: sqrt(pairs)
  clean_up: {type: AssociativeMemory, input_vectors: fillers, threshold: 0.4, wta: true}
  ganglia: {type: BasalGanglia, dimensions: choices}
  thalamus: {type: Thalamus, dimensions: choices}
connections:
  - {repeat: {i: pairs}, pre: "role{i}", post: "bind{i}.input_a"}
  - {repeat: {i: pairs}, pre: "filler{i}", post: "bind{i}.input_b"}
  - {repeat: {i: pairs}, pre: "bind{i}.output", post: unbind.input_a}
  - {pre: question, post: unbind.input_b}
  - {pre: unbind.output, post: clean_up.input}
  - {pre: clean_up.output, post: ganglia.input, transform: fillers}
  - {pre: ganglia.output, post: thalamus.input}
probes:
  recalled: {target: clean_up.utilities, synapse: 0.02}
  action: {target: thalamus.output, synapse: 0.02}
