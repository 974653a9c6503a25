#include "tests/unit/engine/random_model.hpp"

#include "tests/support/matrices.hpp"

#include <nef/graph.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/learning_rules.hpp>
#include <nef/parts/processes.hpp>
#include <nef/parts/synapses.hpp>
#include <nef/solvers.hpp>

namespace nef::test {
namespace {

struct GeneratedObject {
  Endpoint handle;
  Index size_in = 0;
  Index size_out = 0;
  Index n_neurons = 0;
  bool is_passthrough = false;
};

class RandomModelGenerator {
public:
  RandomModelGenerator(std::uint64_t seed, bool with_extended_features)
      : random_(seed), with_extended_features_(with_extended_features) {
    model_.settings().seed = static_cast<Index>(seed);
    model_.defaults().ensemble.n_eval_points = 40;
  }

  RandomModel generate() {
    objects_.push_back({model_.node("", "[sin(90*t), cos(70*t), 0.5]"), 0, 3});
    objects_.push_back({model_.node("", {0.3, -0.2}), 0, 2});
    for (Index count = 3 + random_.below(7); count > 0; --count) {
      objects_.push_back(draw_bernoulli(0.55) ? add_random_ensemble(1100) : add_random_node());
    }
    for (Index count = std::ssize(objects_) * (1 + random_.below(3)); count > 0; --count) {
      add_random_connection(random_.below(std::ssize(objects_)),
                            2 + random_.below(std::ssize(objects_) - 2));
    }
    for (Index chain_length = draw_bernoulli(0.25) ? 24 : 0; chain_length > 0; --chain_length) {
      objects_.push_back(add_random_ensemble(100));
      add_random_connection(std::ssize(objects_) - 2, std::ssize(objects_) - 1);
    }
    RandomModel result{model_, {}};
    for (const GeneratedObject& object : objects_) {
      result.topological_order.push_back(object.handle);
      if (draw_bernoulli(0.7) || &object == &objects_.back()) {
        model_.probe("", draw_slice(object.handle, object.size_out).first,
                     {.synapse = draw_synapse(true)});
      }
      if (object.n_neurons > 0 && draw_bernoulli(0.3)) {
        model_.probe("", draw_slice(object.handle.neurons(), object.n_neurons).first);
      }
    }
    return result;
  }

private:
  bool draw_bernoulli(double probability) { return random_.uniform() < probability; }
  template <class T> T draw_choice(std::vector<T> options) {
    return options[random_.below(std::ssize(options))];
  }
  Index draw_size() { return draw_choice<Index>({1, 1, 2, 3, 4, 5, 9, 17, 40}); }

  Array draw_matrix(Index rows, Index cols, double scale) {
    Array values = make_random_matrix(rows, cols, random_.below(1 << 30));
    for (double& value : values.edit()) {
      value *= scale;
    }
    return values;
  }

  GeneratedObject add_random_node() {
    const Index vector_size = draw_size();
    if (draw_bernoulli(0.7)) {
      return {model_.passthrough("", vector_size), vector_size, vector_size, 0, true};
    }
    return {model_.node("", "tanh(x) + t", {.size_in = vector_size}), vector_size, vector_size};
  }

  GeneratedObject add_random_ensemble(Index max_neurons) {
    const Index dimensions = draw_size();
    const auto n_neurons =
        std::min(max_neurons, draw_choice<Index>({1, 7, 16, 33, 100, 100, 530, 1100}));
    std::vector<double> voltages(n_neurons);
    random_.fill_uniform(voltages);
    const LIF spiking{.initial_state = {{"voltage", Array(voltages)}}};
    EnsembleOptions options{
        .radius = 0.5 + random_.uniform(),
        .intercepts = Uniform{.low = -0.9, .high = -0.1},
        .neuron_type = draw_choice<NeuronType>({spiking, spiking, LIFRate{}, Sigmoid{}, Direct{}})};
    if (with_extended_features_ && draw_bernoulli(0.5)) {
      options.neuron_type = draw_choice<NeuronType>({AdaptiveLIF{}, PoissonSpiking{LIFRate{}}});
      options.noise = draw_choice<Process>({none, WhiteNoise{.scale = false}, FilteredNoise{}});
    }
    return {model_.ensemble("", n_neurons, dimensions, options), dimensions, dimensions,
            options.neuron_type->direct() ? 0 : n_neurons};
  }

  std::pair<Endpoint, Index> draw_slice(const Endpoint& endpoint, Index vector_size) {
    const Index start = random_.below(vector_size);
    const Index length = 1 + random_.below(vector_size - start);
    const auto chosen_slice =
        draw_choice<Slice>({{}, {}, Range{start, start + length}, Range{{}, {}, -2}});
    return {endpoint.apply_slice(chosen_slice), Selection(chosen_slice, vector_size).size()};
  }

  Synapse draw_synapse(bool allow_none) {
    if (allow_none && draw_bernoulli(0.5)) {
      return none;
    }
    if (with_extended_features_ && draw_bernoulli(0.3)) {
      return draw_choice<Synapse>({Triangle{0.007}, Delay{0.005}});
    }
    return draw_choice<Synapse>({0.0, 0.005, 0.005, 0.02, Alpha{0.004}});
  }

  Transform draw_transform(Index rows, Index cols, double scale) {
    if (rows != cols || draw_bernoulli(0.3)) {
      return draw_matrix(rows, cols, scale / std::sqrt(static_cast<double>(cols)));
    }
    return draw_choice<Transform>(
        {scale, -0.5 * scale, draw_matrix(rows, 1, scale).reshape({rows})});
  }

  void add_random_connection(Index pre_index, Index post_index) {
    const GeneratedObject& pre = objects_[pre_index];
    const GeneratedObject& post = objects_[post_index];
    const bool is_small = pre.n_neurons * post.n_neurons < 60000;
    const bool from_neurons = pre.n_neurons > 0 && is_small && draw_bernoulli(0.2);
    const bool to_neurons = post.n_neurons > 0 && draw_bernoulli(0.2);
    auto [source, cols] = from_neurons ? draw_slice(pre.handle.neurons(), pre.n_neurons)
                                       : draw_slice(pre.handle, pre.size_out);
    const auto [target, rows] = to_neurons ? draw_slice(post.handle.neurons(), post.n_neurons)
                                           : draw_slice(post.handle, post.size_in);

    ConnectionOptions options{.synapse = draw_synapse(pre_index < post_index)};
    if (!from_neurons && !pre.is_passthrough && draw_bernoulli(0.3)) {
      options.function = "[sin(x), x[0]]";
      ++cols;
    }
    options.transform = draw_transform(rows, cols, from_neurons ? 1e-3 : 0.6);
    const bool is_decoded = pre.n_neurons > 0 && !from_neurons && !to_neurons;
    const bool has_learning_rule = is_decoded && draw_bernoulli(0.25);
    if (has_learning_rule) {
      options.learning_rule_type = PES{.learning_rate = 1e-3};
    } else if (is_decoded && post.n_neurons > 0 && is_small && draw_bernoulli(0.3)) {
      options.solver = LstsqL2{.weights = true};
    }
    const Connection connection = model_.connect(source, target, options);
    if (has_learning_rule) {
      const GeneratedObject error_source = draw_choice(objects_);
      model_.connect(error_source.handle, connection.learning_rule(),
                     {.transform = draw_transform(rows, error_source.size_out, 1),
                      .synapse = draw_synapse(true)});
    }
  }

  Random random_;
  bool with_extended_features_;
  Model model_;
  std::vector<GeneratedObject> objects_;
};

} // namespace

RandomModel generate_random_model(std::uint64_t seed, bool with_extended_features) {
  return RandomModelGenerator(seed, with_extended_features).generate();
}

} // namespace nef::test
