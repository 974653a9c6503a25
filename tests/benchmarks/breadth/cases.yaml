# Each family is a model, and the params that make it small or large. A case is the value of the
# param `part`, or else a map of `params`, `small` and `large`, which override the family's.
# `nengo` holds params for Nengo alone, where it lacks the type. cases.cpp builds the same in C++.

neuron:
  small: {n: 100}
  large: {n: 10000}
  model: &population
    nodes:
      stimulus: {output: sin(10*t)}
      sink: {size_in: 1}
    ensembles:
      a: {n_neurons: n, dimensions: 1, neuron_type: part, n_eval_points: 10}
    connections:
      - {pre: stimulus, post: a}
      - {pre: a, post: sink, solver: {type: NoSolver, values: {shape: [n, 1], formula: cos(i)/n}}}
    probes: {out: sink}
  cases:
    LIF: LIF
    LIF, dt > tau_ref: {type: LIF, tau_ref: 0.0005}
    LIFRate: LIFRate
    AdaptiveLIF: AdaptiveLIF
    AdaptiveLIFRate: AdaptiveLIFRate
    RectifiedLinear: RectifiedLinear
    LeakyReLU: {params: {part: LeakyReLU}, nengo: {part: RectifiedLinear}}
    SpikingRectifiedLinear: SpikingRectifiedLinear
    Sigmoid: Sigmoid
    Tanh: Tanh
    Izhikevich: Izhikevich
    RegularSpiking: {type: RegularSpiking, base_type: LIFRate}
    PoissonSpiking: {type: PoissonSpiking, base_type: LIFRate}
    StochasticSpiking: {type: StochasticSpiking, base_type: LIFRate}
    Direct: {params: {part: Direct}, large: null}

probe:
  small: {n: 100}
  large: {n: 10000}
  params: {part: LIF}
  model: &recorded
    <<: *population
    probes:
      out: {target: a.neurons, synapse: filter}
  cases:
    spikes: {params: {filter: none}}
    filtered spikes: {params: {filter: 0.01}}

file:
  small: {n: 10}
  large: {n: 1000}
  params: {part: LIF, filter: 0.01}
  model: *recorded
  cases:
    npz: {}
    csv: {}

synapse:
  small: {n: 1}
  large: {n: 1000}
  params: {m: n}
  model:
    nodes: &source_and_sink
      source: {output: {type: PresentInput, presentation_time: 0.01, inputs: {shape: [10, n], formula: sin(i + j)}}}
      sink: {size_in: m}
    connections:
      - {pre: source, post: sink, synapse: part}
    probes: &seldom
      out: {target: sink, sample_every: 0.1}
  cases:
    Lowpass: {type: Lowpass, tau: 0.005}
    Alpha: {type: Alpha, tau: 0.005}
    Triangle: {type: Triangle, t: 0.02}
    LinearFilter: {type: LinearFilter, num: [1], den: [1.0e-6, 3.0e-4, 0.03, 1]}
    Delay: {params: {part: {type: Delay, delay: 0.02}}, nengo: {part: 0.005}}

process:
  small: {n: 1}
  large: {n: 1000}
  params: {rows: {shape: [10, n], formula: sin(i + j)}}
  model:
    nodes:
      sink: {size_out: n, output: part}
    probes: *seldom
  cases:
    WhiteSignal: {type: WhiteSignal, period: 1, high: 10}
    WhiteNoise: WhiteNoise
    FilteredNoise: FilteredNoise
    BrownNoise: BrownNoise
    Piecewise: {type: Piecewise, data: {0: "rows[0]", 0.01: "rows[1]", 1000: "rows[2]"}}
    PresentInput: &slides {type: PresentInput, inputs: rows, presentation_time: 0.001}
    Playback: {params: {part: {type: Playback, data: rows}}, nengo: {part: *slides}}

expression:
  small: {n: 1}
  large: {n: 1000}
  params: {m: n}
  model:
    nodes:
      <<: *source_and_sink
      sink: {size_in: n, output: part}
    connections:
      - {pre: source, post: sink, synapse: none}
    probes: *seldom
  cases:
    arithmetic: x*x + t*x - 1
    sin and exp: sin(x + t)*exp(-x*x)
    norm: x/(1 + norm(x))

transform:
  small: {n: 40}
  large: {n: 2000}
  params: {m: n}
  model: &mapped
    nodes: *source_and_sink
    connections:
      - {pre: source, post: sink, synapse: none, transform: part}
    probes: *seldom
  cases:
    scalar: 0.5
    diagonal: {shape: [n], formula: cos(i)}
    Dense: &dense {type: Dense, shape: [n, n], init: {type: Uniform, low: -1.0e-4, high: 1.0e-4}}
    Sparse: &sparse
      type: Sparse
      shape: [n, n]
      indices: {shape: [n*n//20, 2], formula: (1 - j)*(i % n) + j*(i*i % 100003 % n)}
      init: {type: Uniform, low: -1.0e-4, high: 1.0e-4}

image:
  small: {side: 8, channels: 2}
  large: {side: 32, channels: 16}
  params: {n: side*side*channels}
  model: *mapped
  cases:
    Convolution:
      params:
        m: 2*n
        part: {type: Convolution, n_filters: 2*channels, input_shape: [side, side, channels], padding: same}
    ConvolutionTranspose:
      params:
        m: 4*n
        part: {type: ConvolutionTranspose, n_filters: channels, input_shape: [side, side, channels],
               output_shape: [2*side, 2*side, channels], strides: [2, 2], padding: same}

neuron to neuron:
  small: {n: 100}
  large: {n: 2000}
  model:
    nodes: &stimulus
      stimulus: {output: sin(10*t)}
    ensembles: &pair
      a: {n_neurons: n, dimensions: 1, n_eval_points: 50}
      b: {n_neurons: n, dimensions: 1, n_eval_points: 50}
    connections:
      - {pre: stimulus, post: a}
      - {pre: a.neurons, post: b.neurons, transform: part}
    probes: {out: b}
  cases: {Dense: *dense, Sparse: *sparse}

connection:
  small: {n: 100}
  large: {n: 1000}
  params: {full: true}
  model:
    nodes: *stimulus
    ensembles: *pair
    connections:
      - {pre: stimulus, post: a}
      - {pre: a, post: b, solver: {type: LstsqL2, weights: full}, learning_rule_type: part}
    probes: {out: b}
  cases:
    full weights: none
    BCM: {type: BCM, learning_rate: 1.0e-12}
    Oja: {type: Oja, learning_rate: 1.0e-9}
    Voja: {params: {part: Voja, full: false}}

error rule:
  small: {n: 100}
  large: {n: 1000}
  params: {full: false}
  model:
    nodes: *stimulus
    ensembles: *pair
    connections:
      - {pre: stimulus, post: a}
      - {name: c, pre: a, post: b, solver: {type: LstsqL2, weights: full}, learning_rule_type: part}
      - {pre: b, post: c.learning_rule}
      - {pre: stimulus, post: c.learning_rule, transform: -1}
    probes: {out: b}
  cases:
    PES: {params: {part: PES}, large: {n: 10000}}
    PES, full weights: {params: {part: PES, full: true}}
    RLS: RLS

# k integrators of n LIF neurons and d dimensions. lif_jax.py runs these too.
integrators:
  model:
    defaults:
      ensemble: {n_eval_points: 200}
    nodes: *stimulus
    networks:
      array: {type: EnsembleArray, n_neurons: n, n_ensembles: k, ens_dimensions: d}
    connections:
      - {pre: stimulus, post: array.input, synapse: 0.1, transform: {shape: [k*d, 1], formula: cos(i)/sqrt(d)}}
      - {pre: array.output, post: array.input, synapse: 0.1}
    probes:
      out: {target: array.output, synapse: 0.01}
  cases:
    one: {small: {k: 1, n: 200, d: 1}, large: {k: 1, n: 20000, d: 1}}
    wide: {small: {k: 1, n: 2000, d: 3}, large: {k: 1, n: 5000, d: 16}}
    array: {small: {k: 8, n: 50, d: 1}, large: {k: 128, n: 100, d: 1}}

# These time the build.
solver:
  small: {n: 100, d: 1}
  large: {n: 1000, d: 2}
  model:
    nodes:
      sink: {size_in: d}
    ensembles:
      a: {n_neurons: n, dimensions: d}
    connections:
      - {pre: a, post: sink, function: x*x, solver: part}
    probes: {out: sink}
  cases:
    LstsqL2: LstsqL2
    LstsqL2nz: LstsqL2nz
    Lstsq: Lstsq
    Lstsq, rcond 1e-8: {type: Lstsq, rcond: 1.0e-8}
    LstsqNoise: LstsqNoise
    LstsqMultNoise: LstsqMultNoise
    LstsqL1: {params: {part: LstsqL1}, large: {n: 400}}
    LstsqDrop: LstsqDrop
    Nnls: Nnls
    NnlsL2: NnlsL2
    NnlsL2nz: NnlsL2nz
    NoSolver: NoSolver
    Geometric: {params: {part: Geometric}, nengo: {part: LstsqL2}}
    GeometricTaylor: {params: {part: GeometricTaylor}, nengo: {part: LstsqL2}, large: {d: 1}}
