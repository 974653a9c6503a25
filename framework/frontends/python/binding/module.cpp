// The extension module nefsim._core. nefsim/_core.pyi documents its interface.
#include "framework/builder/weights.hpp"
#include "framework/frontends/python/binding/conversion.hpp"
#include "framework/frontends/python/binding/gil.hpp"
#include "framework/plan/sampling.hpp"

#include <nef/cli.hpp>
#include <nef/decoding_problem.hpp>
#include <nef/simulation.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <numeric>

namespace nef::python {
namespace {

using WithoutGil = nb::call_guard<GilRelease>;

/// A network, with the converter that all networks of its model share.
struct NetworkHandle {
  Network network;
  std::shared_ptr<const Converter> converter = std::make_shared<Converter>();
};

/// Calls `compute` without the GIL, so that any thread can run callbacks, and returns the result as
/// a NumPy array.
template <class Compute> nb::object compute_without_gil(const Compute& compute) {
  Array result;
  {
    const GilRelease gil_release;
    result = compute();
  }
  return to_numpy(result);
}

/// Recreates the decoding problem of `consumer`, a connection or probe, and returns
/// `compute(problem, solver)`. The worker threads are joined before it returns.
template <Array (*compute)(DecodingProblem&, const Solver&)>
nb::object query_problem(const BuiltModel& model, const Endpoint& consumer, Index thread_count) {
  const Graph& graph = *model.graph;
  const Index id = graph.get_id(consumer, consumer.kind);
  const bool is_probe = consumer.kind == Kind::probe;
  const Port& source = is_probe ? graph.probes.at(id).target : graph.connections.at(id).pre;
  return compute_without_gil([&] {
    ThreadPool pool(thread_count);
    DecodingProblem problem = make_decoding_problem(
        graph, consumer.kind, id, model.ensembles.at(source.id), model.seed, pool);
    return compute(problem, is_probe ? graph.probes[id].options.solver
                                     : graph.connections[id].options.solver);
  });
}

Array get_points(DecodingProblem& problem, const Solver& /*solver*/) { return problem.points(); }

Array get_targets(DecodingProblem& problem, const Solver& /*solver*/) {
  return problem.target_values();
}

Array solve_problem(DecodingProblem& problem, const Solver& solver) {
  return problem.solve(solver);
}

/// Computes the root mean square error of each output at the evaluation points of `problem`.
Array compute_rmses(DecodingProblem& problem, const Solver& solver) {
  const Array decoders = problem.solve(solver);
  const ConstRows activities = problem.activities().matrix();
  const ConstRows targets = problem.target_values().matrix();
  std::vector<double> errors;
  for (Index output = 0; output < targets.cols; ++output) {
    const std::span<const double> weights = decoders.matrix()[output];
    double sum = 0;
    for (Index point = 0; point < targets.rows; ++point) {
      const double error = std::inner_product(weights.begin(), weights.end(),
                                              activities[point].begin(), -targets(point, output));
      sum += error * error;
    }
    errors.push_back(std::sqrt(sum / static_cast<double>(targets.rows)));
  }
  return errors;
}

/// Computes the default evaluation points of the connections and probes that decode `ensemble`.
Array compute_eval_points(const BuiltModel& model, const Endpoint& ensemble) {
  const Index id = model.graph->get_id(ensemble, Kind::ensemble);
  const EnsembleData& data = model.graph->ensembles[id];
  Tuning tuning = model.ensembles[id];
  if (data.direct) { // The points depend only on the tuning's sizes.
    tuning.encoders = Array::zeros({data.n_neurons, data.dimensions});
    tuning.gain = tuning.bias = Array::zeros({data.n_neurons});
  }
  ThreadPool pool(1);
  return DecodingProblem(tuning, {Target{}}, {data.options.eval_points, data.options.n_eval_points},
                         pool, data.make_random_stream(model.seed))
      .points();
}

nb::dict get_tuning_arrays(const BuiltModel& model, const Endpoint& ensemble) {
  const Tuning& tuning = model.ensembles[model.graph->get_id(ensemble, Kind::ensemble)];
  nb::dict arrays;
  arrays["encoders"] = to_numpy(tuning.encoders);
  arrays["scaled_encoders"] =
      to_numpy(tuning.gain.has_value() ? tuning.compute_scaled_encoders() : Array());
  arrays["gain"] = to_numpy(tuning.gain);
  arrays["bias"] = to_numpy(tuning.bias);
  arrays["max_rates"] = to_numpy(tuning.max_rates);
  arrays["intercepts"] = to_numpy(tuning.intercepts);
  return arrays;
}

const BuiltConnection& get_built_connection(const BuiltModel& model, const Endpoint& connection) {
  return model.connections[model.graph->get_id(connection, Kind::connection)];
}

/// Returns a view of `row_count` samples of `probe`, or of one sample without a row axis if
/// `row_count` is empty. The view is valid until the next step.
nb::object make_sample_view(const Simulation& simulation, const Probe& probe, const double* values,
                            std::optional<Index> row_count) {
  const Shape& sample_shape = simulation.graph().probes[probe.id].shape;
  std::vector<std::size_t> shape(sample_shape.begin(), sample_shape.end());
  if (row_count) {
    shape.insert(shape.begin(), *row_count);
  }
  return NumpyArray(values, shape.size(), shape.data()).cast(nb::rv_policy::reference);
}

nb::list list_recording_probes(const Simulation& simulation) {
  nb::list probes;
  Index id = 0;
  for (const ProbeData& probe : simulation.graph().probes) {
    const Probe handle = simulation.probe(id++);
    if (probe.options.record.value_or(true)) {
      probes.append(nb::make_tuple(probe.path, Endpoint(handle), probe.options.sample_every));
    }
  }
  return probes;
}

/// Sets the Python error indicator to an instance of `type` with the message and code of `error`.
void set_python_error(nb::handle type, const Error& error) {
  // Only a ModelError's message already ends in its code.
  const std::string message =
      dynamic_cast<const ModelError*>(&error) != nullptr
          ? error.what()
          : Diagnostic{.code = error.code(), .message = error.what()}.to_string();
  // A message may quote a path that is not valid UTF-8.
  const nb::object exception =
      type(nb::bytes(message.data(), message.size()).attr("decode")("utf-8", "backslashreplace"));
  exception.attr("code") = get_error_code_name(error.code());
  PyErr_SetObject(type.ptr(), exception.ptr());
}

/// Defines the Python class `name` for `Exception`, and returns it. Bind base classes first, since
/// nanobind tries the most recently registered translator first.
template <class Exception>
nb::object bind_error(nb::module_& module, const char* name, nb::handle base) {
  nb::object type = nb::exception<Exception>(module, name, base);
  nb::register_exception_translator(
      [](const std::exception_ptr& exception, void* payload) {
        try {
          std::rethrow_exception(exception);
        } catch (const Exception& error) {
          set_python_error(static_cast<PyObject*>(payload), error);
        }
      },
      type.ptr());
  return type;
}

void bind_errors(nb::module_& module) {
  const nb::object error = bind_error<Error>(module, "Error", PyExc_RuntimeError);
  error.attr("code") = get_error_code_name(ErrorCode::unspecified);
  const nb::object model_error = bind_error<ModelError>(module, "ModelError", error);
  bind_error<SimulationError>(module, "SimulationError", model_error);
}

void bind_endpoint(nb::module_& module) {
  nb::class_<Endpoint>(module, "Endpoint")
      .def("select_neurons", &Endpoint::neurons)
      .def("select_learning_rule", &Endpoint::learning_rule)
      .def("select_indices", &Endpoint::pick)
      .def("select_range", [](const Endpoint& endpoint, Index start, Index stop) {
        return endpoint.range(start, stop);
      });
}

void bind_network(nb::module_& module) {
  using Name = std::string_view;
  nb::class_<NetworkHandle>(module, "Network")
      .def("__init__", [](NetworkHandle* self, Index seed,
                          double dt) { new (self) NetworkHandle{Model({.seed = seed, .dt = dt})}; })
      .def_static(
          "read_file",
          [](const std::filesystem::path& file,
             const std::vector<std::pair<std::string, std::string>>& params,
             std::optional<Index> seed) {
            return NetworkHandle{Model::load(file, {{params.begin(), params.end()}, seed})};
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("add_network",
           [](NetworkHandle& self, Name name, const nb::dict& entry) {
             const auto options = self.converter->to_options<NetworkOptions>(entry, {});
             return NetworkHandle{self.network.network(name, {}, options), self.converter};
           })
      .def("add_node",
           [](NetworkHandle& self, Name name, const nb::dict& entry) -> Endpoint {
             return self.network.node(
                 name, self.converter->to_node_output(entry.get("output", nb::none())),
                 self.converter->to_options<NodeOptions>(entry, {"output"}));
           })
      .def("add_ensemble",
           [](NetworkHandle& self, Name name, const nb::dict& entry) -> Endpoint {
             return self.network.ensemble(
                 name, nb::cast<Index>(entry["n_neurons"]), nb::cast<Index>(entry["dimensions"]),
                 self.converter->to_options<EnsembleOptions>(entry, {"n_neurons", "dimensions"}));
           })
      .def("add_connection",
           [](NetworkHandle& self, Name name, const Endpoint& pre, const Endpoint& post,
              const nb::dict& entry) -> Endpoint {
             ConnectionOptions options = self.converter->to_connection_options(entry);
             options.name = name;
             return self.network.connect(pre, post, std::move(options));
           })
      .def("add_probe",
           [](NetworkHandle& self, Name name, const Endpoint& target,
              const nb::dict& entry) -> Endpoint {
             return self.network.probe(name, target,
                                       self.converter->to_options<ProbeOptions>(entry, {}));
           })
      .def("find_endpoint", [](const NetworkHandle& self, Name path) { return self.network[path]; })
      .def("find_probe",
           [](const NetworkHandle& self, Name path) -> Endpoint {
             return self.network.find_probe(path);
           })
      .def("get_active_step",
           [](const NetworkHandle& self) { return self.converter->get_active_step(); })
      .def_prop_ro("time", [](NetworkHandle& self) { return self.network.graph()->settings.time; });
}

void bind_built_model(nb::module_& module) {
  nb::class_<BuiltModel>(module, "BuiltModel")
      .def("get_tuning_arrays", get_tuning_arrays)
      .def("sample_points", query_problem<get_points>)
      .def("compute_targets", query_problem<get_targets>)
      .def("solve_decoders", query_problem<solve_problem>)
      .def("compute_rmses", query_problem<compute_rmses>)
      .def("compute_eval_points",
           [](const BuiltModel& self, const Endpoint& ensemble) {
             return compute_without_gil([&] { return compute_eval_points(self, ensemble); });
           })
      .def("compute_weights",
           [](const BuiltModel& self, const Endpoint& connection) {
             return compute_without_gil(
                 [&] { return get_built_connection(self, connection).compute_weights(); });
           })
      .def("sample_transform", [](const BuiltModel& self, const Endpoint& connection) {
        const Index id = self.graph->get_id(connection, Kind::connection);
        return compute_without_gil(
            [&] { return sample_transform(self.graph->connections[id], self.seed); });
      });
}

void build_simulation(Simulation* self, const NetworkHandle& model, bool single_precision,
                      Index thread_count, std::optional<Index> noise_seed) {
  new (self) Simulation(model.network,
                        {.precision = single_precision ? Precision::single : Precision::full,
                         .threads = thread_count,
                         .noise_seed = noise_seed});
}

void bind_simulation(nb::module_& module) {
  nb::class_<Simulation>(module, "Simulation")
      .def("__init__", build_simulation, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           WithoutGil())
      .def("run_steps", &Simulation::run_steps, WithoutGil())
      .def("run_steps_with_gil", &Simulation::run_steps)
      .def(
          "reseed", [](Simulation& self, std::optional<Index> seed) { self.reseed(seed); },
          nb::arg().none(), WithoutGil())
      .def("convert_to_steps", &Simulation::convert_to_steps)
      .def("clear_probes", &Simulation::clear_probes)
      .def_prop_ro("step_count", &Simulation::steps)
      .def_prop_ro("dt", &Simulation::dt)
      .def("get_built_model", [](const Simulation& self) { return self.built(); })
      .def("list_recording_probes", list_recording_probes)
      .def("get_samples",
           [](const Simulation& self, const Endpoint& probe) {
             const ConstRows samples = self.samples(probe);
             return make_sample_view(self, probe, samples.data, samples.rows);
           })
      .def("get_latest_sample",
           [](const Simulation& self, const Endpoint& probe) {
             return make_sample_view(self, probe, self.latest(probe).data(), {});
           })
      .def("set_values", [](Simulation& self, const Endpoint& input, nb::handle values) {
        self.set_values(input, to_array(values).values());
      });
}

/// Returns the parameter names of every built-in type, keyed by (family name, type name).
nb::dict list_type_parameters() {
  const Catalogue catalogue = standard_catalogue();
  nb::dict types;
  for (const Catalogue::Entry& entry : catalogue.get_entries()) {
    entry.inspect([&](const Parameters& parameters) {
      types[nb::make_tuple(get_family_name(entry.family), entry.about.name)] =
          parameters.get_names();
    });
  }
  return types;
}

nb::object compute_sample_times(Index step_count, double dt, std::optional<double> sample_every) {
  const Sampling sampling(sample_every, dt);
  std::vector<double> times;
  for (Index step = 1; step <= step_count; ++step) {
    if (sampling.is_sample_step(step)) {
      times.push_back(static_cast<double>(step) * dt);
    }
  }
  return to_numpy(std::move(times));
}

int invoke_command_line(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> argv;
  argv.reserve(arguments.size());
  for (const nb::bytes& argument : arguments) {
    argv.push_back(argument.c_str());
  }
  return run_command_line(static_cast<int>(argv.size()), argv.data(), standard_catalogue());
}

} // namespace
} // namespace nef::python

NB_MODULE(_core, module) { // NOLINT(performance-unnecessary-value-param)
  using namespace nef::python;
  nb::set_leak_warnings(false); // Daemon threads and notebooks hold objects past finalization.
  bind_errors(module);
  bind_endpoint(module);
  bind_network(module);
  bind_built_model(module);
  bind_simulation(module);
  module.def("list_type_parameters", list_type_parameters);
  module.def("compute_sample_times", compute_sample_times, nb::arg(), nb::arg(), nb::arg().none());
  module.def("run_command_line", invoke_command_line);
}
