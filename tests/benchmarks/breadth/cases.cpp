// The models of cases.yaml, through the C++ API. Prints JSON.
//   breadth_cases FAMILY VARIANT OUTPUT.npz steps=N NAME=NUMBER...   times the case
//   breadth_cases FAMILY VARIANT MODEL.yaml NAME=NUMBER...           compares its output with
//   MODEL's
#include "framework/frontends/cli/progress.hpp"

#include <nef/nef.hpp>

#include <cmath>
#include <cstdio>

namespace {

using namespace nef;

struct BenchmarkCase {
  std::string variant_name;
  std::map<std::string, Index> params{};

  Index operator[](const char* name) const { return params.at(name); }
  template <class T> T select_variant(const std::map<std::string, T>& choices) const {
    return choices.at(variant_name);
  }
};

template <class Formula> Array tabulate_array(Index rows, Index cols, Formula formula) {
  Array array = Array::zeros({rows, cols});
  const Rows values = array.edit_matrix();
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) {
      values(i, j) = static_cast<double>(formula(i, j));
    }
  }
  return array;
}

Array make_cosine_column(Index n, double divisor) {
  return tabulate_array(n, 1, [&](Index i, Index) { return std::cos(i) / divisor; });
}

Array make_input_patterns(Index n) {
  return tabulate_array(10, n, [](Index i, Index j) { return std::sin(i + j); });
}

Node add_stimulus(Model& model) {
  return model.node("stimulus", [](double t) { return std::sin(10 * t); });
}

/// Connects a source node of size `n` to `sink`, and probes `sink`.
void connect_source(Model& model, Index n, const Node& sink, const ConnectionOptions& options) {
  model.connect(model.node("source", PresentInput{make_input_patterns(n), 0.01}), sink, options);
  model.probe("out", sink, {.sample_every = 0.1});
}

void add_decoded_ensemble(Model& model, Index n, const NeuronType& type) {
  const Ensemble a = model.ensemble("a", n, 1, {.n_eval_points = 10, .neuron_type = type});
  model.connect(add_stimulus(model), a);
  model.connect(a, model.passthrough("sink", 1), {.solver = NoSolver{make_cosine_column(n, n)}});
}

void build_neuron_case(Model& model, const BenchmarkCase& benchmark_case) {
  add_decoded_ensemble(model, benchmark_case["n"],
                       benchmark_case.select_variant<NeuronType>(
                           {{"LIF", LIF{}},
                            {"LIF, dt > tau_ref", LIF{.tau_ref = 0.0005}},
                            {"LIFRate", LIFRate{}},
                            {"AdaptiveLIF", AdaptiveLIF{}},
                            {"AdaptiveLIFRate", AdaptiveLIFRate{}},
                            {"RectifiedLinear", RectifiedLinear{}},
                            {"LeakyReLU", LeakyReLU{}},
                            {"SpikingRectifiedLinear", SpikingRectifiedLinear{}},
                            {"Sigmoid", Sigmoid{}},
                            {"Tanh", Tanh{}},
                            {"Izhikevich", Izhikevich{}},
                            {"RegularSpiking", RegularSpiking{LIFRate{}}},
                            {"PoissonSpiking", PoissonSpiking{LIFRate{}}},
                            {"StochasticSpiking", StochasticSpiking{LIFRate{}}},
                            {"Direct", Direct{}}}));
  model.probe("out", model["sink"]);
}

void build_spike_probe_case(Model& model, const BenchmarkCase& benchmark_case) {
  add_decoded_ensemble(model, benchmark_case["n"], LIF{});
  model.probe("out", model["a.neurons"],
              {.synapse = benchmark_case.variant_name == "spikes" ? Synapse(none) : Synapse(0.01)});
}

void build_synapse_case(Model& model, const BenchmarkCase& benchmark_case) {
  connect_source(model, benchmark_case["n"], model.passthrough("sink", benchmark_case["n"]),
                 {.synapse = benchmark_case.select_variant<Synapse>(
                      {{"Lowpass", Lowpass{}},
                       {"Alpha", Alpha{}},
                       {"Triangle", Triangle{0.02}},
                       {"LinearFilter", LinearFilter{{1}, {1e-6, 3e-4, 0.03, 1}}},
                       {"Delay", Delay{0.02}}})});
}

void build_process_case(Model& model, const BenchmarkCase& benchmark_case) {
  const Array rows = make_input_patterns(benchmark_case["n"]);
  const auto get_row = [&](Index i) { return Array(as_matrix(rows).row(i).transpose()); };
  const auto output = benchmark_case.select_variant<Process>(
      {{"WhiteSignal", WhiteSignal{.period = 1, .high = 10}},
       {"WhiteNoise", WhiteNoise{}},
       {"FilteredNoise", FilteredNoise{}},
       {"BrownNoise", BrownNoise{}},
       {"Piecewise", Piecewise{{{0, get_row(0)}, {0.01, get_row(1)}, {1000, get_row(2)}}}},
       {"PresentInput", PresentInput{rows, 0.001}},
       {"Playback", Playback{rows}}});
  model.probe("out", model.node("sink", output, {.size_out = benchmark_case["n"]}),
              {.sample_every = 0.1});
}

void build_expression_case(Model& model, const BenchmarkCase& benchmark_case) {
  const auto evaluate_arithmetic = [](double t, VectorView x, MutableVectorView y) {
    y = x.array().square() + t * x.array() - 1;
  };
  const auto evaluate_sin_exp = [](double t, VectorView x, MutableVectorView y) {
    y = (x.array() + t).sin() * (-x.array().square()).exp();
  };
  const auto normalize_input = [](double, const VectorView& x, MutableVectorView y) {
    y = x / (1 + x.norm());
  };
  const auto output =
      benchmark_case.select_variant<NodeOutput>({{"arithmetic", evaluate_arithmetic},
                                                 {"sin and exp", evaluate_sin_exp},
                                                 {"norm", normalize_input}});
  const Index n = benchmark_case["n"];
  connect_source(model, n, model.node("sink", output, {.size_in = n, .size_out = n}),
                 {.synapse = none});
}

Transform make_square_transform(const BenchmarkCase& benchmark_case) {
  const Index n = benchmark_case["n"];
  const Uniform weight_distribution{.low = -1e-4, .high = 1e-4};
  const Array indices = tabulate_array(
      n * n / 20, 2, [&](Index i, Index j) { return j == 0 ? i % n : i * i % 100003 % n; });
  return benchmark_case.select_variant<Transform>(
      {{"scalar", 0.5},
       {"diagonal", make_cosine_column(n, 1).reshape({n})},
       {"Dense", Dense{{n, n}, weight_distribution}},
       {"Sparse", Sparse{{n, n}, indices, weight_distribution}}});
}

void build_transform_case(Model& model, const BenchmarkCase& benchmark_case) {
  connect_source(model, benchmark_case["n"], model.passthrough("sink", benchmark_case["n"]),
                 {.transform = make_square_transform(benchmark_case), .synapse = none});
}

void build_convolution_case(Model& model, const BenchmarkCase& benchmark_case) {
  const Index image_size = benchmark_case["side"];
  const Index channel_count = benchmark_case["channels"];
  const Shape shape{image_size, image_size, channel_count};
  const auto convolution = benchmark_case.select_variant<Transform>(
      {{"Convolution",
        Convolution{.n_filters = 2 * channel_count, .input_shape = shape, .padding = "same"}},
       {"ConvolutionTranspose",
        ConvolutionTranspose{.n_filters = channel_count,
                             .input_shape = shape,
                             .output_shape = {2 * image_size, 2 * image_size, channel_count},
                             .strides = {2, 2},
                             .padding = "same"}}});
  const Index n = count_elements(shape);
  connect_source(
      model, n,
      model.passthrough("sink", (benchmark_case.variant_name == "Convolution" ? 2 : 4) * n),
      {.transform = convolution, .synapse = none});
}

void add_two_ensembles(Model& model, const BenchmarkCase& benchmark_case) {
  model.connect(add_stimulus(model),
                model.ensemble("a", benchmark_case["n"], 1, {.n_eval_points = 50}));
  model.probe("out", model.ensemble("b", benchmark_case["n"], 1, {.n_eval_points = 50}));
}

void build_neuron_to_neuron_case(Model& model, const BenchmarkCase& benchmark_case) {
  add_two_ensembles(model, benchmark_case);
  model.connect(model["a.neurons"], model["b.neurons"],
                {.transform = make_square_transform(benchmark_case)});
}

void build_connection_case(Model& model, const BenchmarkCase& benchmark_case) {
  add_two_ensembles(model, benchmark_case);
  model.connect(
      model["a"], model["b"],
      {.solver = LstsqL2{.weights = benchmark_case["full"] != 0},
       .learning_rule_type = benchmark_case.select_variant<LearningRuleTypes>(
           {{"full weights", {}}, {"BCM", BCM{1e-12}}, {"Oja", Oja{1e-9}}, {"Voja", Voja{}}})});
}

void build_error_rule_case(Model& model, const BenchmarkCase& benchmark_case) {
  add_two_ensembles(model, benchmark_case);
  const Connection learned_connection = model.connect(
      model["a"], model["b"],
      {.name = "c",
       .solver = LstsqL2{.weights = benchmark_case["full"] != 0},
       .learning_rule_type = benchmark_case.variant_name == "RLS" ? LearningRuleTypes(RLS{})
                                                                  : LearningRuleTypes(PES{})});
  model.connect(model["b"], learned_connection.learning_rule());
  model.connect(model["stimulus"], learned_connection.learning_rule(), {.transform = -1});
}

void build_integrators_case(Model& model, const BenchmarkCase& benchmark_case) {
  model.defaults().ensemble.n_eval_points = 200;
  const Network array =
      model.network("array", EnsembleArray{.n_neurons = benchmark_case["n"],
                                           .n_ensembles = benchmark_case["k"],
                                           .ens_dimensions = benchmark_case["d"]});
  model.connect(add_stimulus(model), array["input"],
                {.transform = make_cosine_column(benchmark_case["k"] * benchmark_case["d"],
                                                 std::sqrt(benchmark_case["d"])),
                 .synapse = 0.1});
  model.connect(array["output"], array["input"], {.synapse = 0.1});
  model.probe("out", array["output"], {.synapse = 0.01});
}

void build_solver_case(Model& model, const BenchmarkCase& benchmark_case) {
  const Node sink = model.passthrough("sink", benchmark_case["d"]);
  const Function square = benchmark_case.variant_name == "GeometricTaylor" // Requires a polynomial.
                              ? Function("x*x")
                              : Function([](VectorView x) { return x.array().square().eval(); });
  model.connect(
      model.ensemble("a", benchmark_case["n"], benchmark_case["d"]), sink,
      {.function = square,
       .solver = benchmark_case.select_variant<Solver>({{"LstsqL2", LstsqL2{}},
                                                        {"LstsqL2nz", LstsqL2nz{}},
                                                        {"Lstsq", Lstsq{}},
                                                        {"Lstsq, rcond 1e-8", Lstsq{.rcond = 1e-8}},
                                                        {"LstsqNoise", LstsqNoise{}},
                                                        {"LstsqMultNoise", LstsqMultNoise{}},
                                                        {"LstsqL1", LstsqL1{}},
                                                        {"LstsqDrop", LstsqDrop{}},
                                                        {"Nnls", Nnls{}},
                                                        {"NnlsL2", NnlsL2{}},
                                                        {"NnlsL2nz", NnlsL2nz{}},
                                                        {"NoSolver", NoSolver{}},
                                                        {"Geometric", Geometric{}},
                                                        {"GeometricTaylor", GeometricTaylor{}}})});
  model.probe("out", sink);
}

Model make_case_model(const std::string& family, const BenchmarkCase& benchmark_case) {
  const std::map<std::string, void (*)(Model&, const BenchmarkCase&)> case_builders{
      {"neuron", build_neuron_case},
      {"probe", build_spike_probe_case},
      {"file", build_spike_probe_case},
      {"synapse", build_synapse_case},
      {"process", build_process_case},
      {"expression", build_expression_case},
      {"transform", build_transform_case},
      {"image", build_convolution_case},
      {"neuron to neuron", build_neuron_to_neuron_case},
      {"connection", build_connection_case},
      {"error rule", build_error_rule_case},
      {"integrators", build_integrators_case},
      {"solver", build_solver_case}};
  Model model;
  case_builders.at(family)(model, benchmark_case);
  return model;
}

Array compute_initial_output(const Model& model) {
  Simulation simulation(model);
  simulation.run_steps(20);
  return as_vector(simulation.latest(model.find_probe("out")));
}

bool have_same_output(const Model& first, const Model& second) {
  const Array a = compute_initial_output(first);
  const Array b = compute_initial_output(second);
  return a.shape() == b.shape() && as_vector(a).isApprox(as_vector(b), 1e-2);
}

Array copy_to_array(ConstRows rows) {
  return Array::from({rows.rows, rows.cols}, {rows.data, rows.data + rows.rows * rows.cols});
}

void run_timed_case(const std::string& family, const BenchmarkCase& benchmark_case,
                    const char* output) {
  const cli::Stopwatch stopwatch;
  const Model model = make_case_model(family, benchmark_case);
  Simulation simulation(model);
  const double build_seconds = stopwatch.get_elapsed_seconds();
  simulation.run_steps(benchmark_case["steps"]);
  if (family == "file") {
    const Probe out = model.find_probe("out");
    write_npz(output, {{"t", as_vector(simulation.sample_times(out))},
                       {"out", copy_to_array(simulation.samples(out))}});
  }
  std::printf("{\"build_seconds\": %g, \"run_seconds\": %g}\n", build_seconds,
              stopwatch.get_elapsed_seconds() - build_seconds);
}

} // namespace

int main(int argc, char** argv) try {
  if (argc < 4) {
    throw Error(ErrorCode::syntax,
                "usage: breadth_cases FAMILY VARIANT FILE [steps=N] NAME=NUMBER...");
  }
  BenchmarkCase benchmark_case{argv[2]};
  for (const std::string text : std::span(argv + 4, argv + argc)) {
    const std::size_t separator_index = text.find('=');
    benchmark_case.params[text.substr(0, separator_index)] =
        std::stol(text.substr(separator_index + 1));
  }
  if (benchmark_case.params.contains("steps")) {
    run_timed_case(argv[1], benchmark_case, argv[3]);
  } else {
    std::printf(
        "{\"same\": %d}\n",
        have_same_output(make_case_model(argv[1], benchmark_case), Model::load(argv[3])) ? 1 : 0);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
