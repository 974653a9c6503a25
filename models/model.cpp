#include <nef/model.hpp>

#include <nef/geometric.hpp>
#include <nef/networks.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/parts/learning_rules.hpp>
#include <nef/parts/optimizers.hpp>
#include <nef/parts/processes.hpp>
#include <nef/parts/synapses.hpp>
#include <nef/parts/transforms.hpp>
#include <nef/place_cells.hpp>
#include <nef/solvers.hpp>

namespace nef {
namespace {

Defaults make_nengo_defaults() {
  return {.ensemble = {.radius = 1,
                       .encoders = ScatteredHypersphere{.surface = true},
                       .intercepts = Uniform{.low = -1, .high = 0.9},
                       .max_rates = Uniform{.low = 200, .high = 400},
                       .eval_points = ScatteredHypersphere{},
                       .neuron_type = LIF{},
                       .normalize_encoders = true},
          .connection = {.synapse = 0.005, .solver = LstsqL2{}, .scale_eval_points = true}};
}

} // namespace

Catalogue standard_catalogue() {
  Catalogue catalogue;
  catalogue.defaults() = make_nengo_defaults();
  add_neuron_types(catalogue);

  add_solvers(catalogue);
  add_geometric_solvers(catalogue);

  add_synapses(catalogue);

  add_distributions(catalogue);
  add_processes(catalogue);
  add_transforms(catalogue);
  add_learning_rules(catalogue);
  add_networks(catalogue);
  add_optimizers(catalogue);
  add_place_cell_processes(catalogue);

  return catalogue;
}

Model::Model(const Settings& settings) : Network(make_nengo_defaults()) {
  this->settings() = settings;
}

Model Model::load(const std::filesystem::path& file, const ReadOptions& options,
                  const Catalogue& catalogue) {
  return Model(read_model(file, catalogue, options));
}

} // namespace nef
