# Nested networks, in which the innermost defaults take precedence.
time: 0.15
defaults:
  ensemble: {n_eval_points: 50, radius: 1.2}
  connection: {synapse: 0.01}
  probe: {synapse: 0.02}
nodes:
  stimulus: {output: sin(30*t)}
networks:
  outer:
    defaults:
      connection: {solver: {type: LstsqL2, reg: 0.02}}
    nodes:
      input: {size_in: 1}
    ensembles:
      a: {n_neurons: 15, dimensions: 1}
    networks:
      inner:
        defaults:
          ensemble: {radius: 0.7, neuron_type: SpikingRectifiedLinear}
          connection: {synapse: {type: Alpha, tau: 0.003}}
        nodes:
          output: {size_in: 1}
        ensembles:
          a: {n_neurons: 12, dimensions: 1}
        connections:
          - {pre: a, post: output, function: x**2}
        probes:
          decoded: a
    connections:
      - {pre: input, post: a}
      - {pre: a, post: inner.a, transform: 0.5}
connections:
  - {pre: stimulus, post: outer.input}
  - {pre: outer.inner.output, post: outer.a, transform: -0.5}
probes:
  squared: outer.inner.output
  spikes: {target: outer.a.neurons, synapse: none}
