# seeded-noise.npz was written by commit 92fa684: nefsim run seeded-noise.yaml --save seeded-noise.npz
time: 0.05
networks:
  seeded:
    seed: 11
    nodes:
      drift: {output: BrownNoise}
ensembles:
  cells: {n_neurons: 3, dimensions: 1, seed: 12, noise: FilteredNoise, neuron_type: {type: PoissonSpiking, base_type: LIFRate}}
probes:
  drift: seeded.drift
  spikes: cells.neurons
