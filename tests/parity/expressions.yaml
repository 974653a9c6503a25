# Node and connection functions of vectors, params and time.
time: 0.05
params: {gain: 1.5, m: [[1, 2, 0], [0, -1, 0.5]], v: [0.3, -0.2, 0.9]}
nodes:
  source: {output: [sin(70*t), 40*t - 1, 0.5]}
  constant: {output: gain*v}
  mixed: {size_in: 3, output: "[dot(v, x), norm(x), max(x), min(x[0], t), sum(x[1:])*prod(x)]"}
  mapped: {size_in: 3, output: "m @ clip(x, -0.5, 0.5)"}
  stepped: {size_in: 1, output: "[floor(3*x[0]), x[0] % 0.3, x[0] // 0.4, sign(x[0])*sqrt(abs(x[0])), exp(-x[0]) if 0 < x[0] < 0.6 else log(2 + x[0])]"}
  out: {size_in: 2}
connections:
  - {pre: source, post: mixed, synapse: none}
  - {pre: constant, post: mixed, transform: 0.1}
  - {pre: source, post: mapped}
  - {pre: "source[0]", post: stepped, synapse: none}
  - {pre: "source[:2]", post: out, function: "[x[0]*x[1], gain*x[1]**2]", transform: [[1, 1], [0, 2]]}
  - {pre: constant, post: "out[0]", function: sum(x), synapse: none}
probes: {mixed: mixed, mapped: mapped, stepped: stepped, out: out, constant: constant}
