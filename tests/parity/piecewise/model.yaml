# Pinned from ../piecewise.yaml.
time: 0.12
nodes:
  held:
    output:
      type: Piecewise
      data:
        0.0104: [1, 2]
        0.0306: [-1, 0.5]
        0.08: [0, 3]
  shaped:
    output:
      type: Piecewise
      data: {0: 0.5, 0.02: sin(100*t), 0.07: t**2}
  linear:
    output:
      type: Piecewise
      interpolation: linear
      data:
        0.0105: [0, 1]
        0.04: [2, -1]
        0.0995: [-1, 0]
  slinear:
    output:
      type: Piecewise
      interpolation: slinear
      data: {0.0105: 1, 0.04: 2, 0.0995: -1}
  nearest:
    output:
      type: Piecewise
      interpolation: nearest
      data: {0.0105: 1, 0.04: 2, 0.0995: -1}
  quadratic:
    output:
      type: Piecewise
      interpolation: quadratic
      data: {0.0105: 1, 0.03: 2, 0.04: 0, 0.075: 0.5, 0.0995: -1}
  cubic:
    output:
      type: Piecewise
      interpolation: cubic
      data: {0: 1, 0.03: 2, 0.04: 0, 0.06: -2, 0.075: 0.5, 0.1105: -1}
  shown:
    output:
      type: PresentInput
      inputs:
      - [1, 2]
      - [3, 4]
      - [5, 6]
      presentation_time: 0.007
  images:
    output:
      type: PresentInput
      inputs:
      - - [1, 2]
        - [3, 4]
      - - [5, 6]
        - [7, 8]
      presentation_time: 0.0125
probes: {held: held, shaped: shaped, linear: linear, slinear: slinear, nearest: nearest, quadratic: quadratic,
  cubic: cubic, shown: shown, images: images}
