// Builds the network of models/place_cells.yaml in C++, trains it briefly, and then evaluates
// the pretrained weights.
#include <nef/model.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/place_cells.hpp>
#include <nef/training.hpp>

#include <cstdio>

namespace {

nef::Model make_place_cell_model() {
  const nef::Uniform initial_weights{.low = -1.0 / 16, .high = 1.0 / 16};
  nef::Model model({.dt = 1, .time = 256});
  nef::Network rnn = model.network("rnn");
  rnn.defaults().connection.synapse = nef::none;

  const nef::Node agent = rnn.node("agent", nef::Agent{});
  const nef::Node target = rnn.node("target", nef::PlaceCode{}, {.size_in = 2});
  rnn.connect(agent.range(4, 6), target);

  const auto add_layer = [&](const char* name, const nef::NeuronType& type) {
    return rnn
        .ensemble(
            name, 256, 1,
            {.neuron_type = type, .gain = 1.0, .bias = initial_weights, .trainable = {"bias"}})
        .neurons();
  };
  const nef::Endpoint hidden = add_layer("hidden", nef::RectifiedLinear{});
  const nef::Endpoint places = add_layer("places", nef::LeakyReLU{.slope = 0.01});

  rnn.defaults().connection = {
      .transform = initial_weights, .synapse = nef::none, .trainable = true};
  rnn.connect(agent.range(0, 4), hidden,
              {.name = "input", .transform = nef::Uniform{.low = -6.0 / 16, .high = 6.0 / 16}});
  rnn.connect(rnn.node("one", 1.0), hidden, {.name = "offset"});
  rnn.connect(hidden, hidden, {.name = "recurrent", .synapse = 0.0});
  rnn.connect(hidden, places,
              {.name = "readout", .transform = nef::Uniform{.low = -0.2 / 16, .high = 0.2 / 16}});

  model.probe("places", places);
  model.probe("target", target);
  return model;
}

} // namespace

int main() try {
  const nef::Model model = make_place_cell_model();
  const nef::Training training{.loss = {.output = "places", .target = "target"},
                               .trials = 400,
                               .batch = 4,
                               .optimizer = nef::Adam{.learning_rate = 5e-4}};
  nef::Trainer trainer(model, training);
  const double untrained_loss = trainer.test_loss();
  trainer.run();
  const double trained_loss = trainer.test_loss();
  const double pretrained_loss =
      nef::Trainer(model, training, {.load = NEFSIM_SOURCE_DIR "/models/place_cells.npz"})
          .test_loss();

  std::printf("Loss: %.2e untrained, %.2e after %td trials, %.2e with the pretrained weights\n",
              untrained_loss, trained_loss, trainer.trials(), pretrained_loss);
  return trained_loss < untrained_loss && pretrained_loss < 5e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
