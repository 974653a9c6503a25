// Loads or resumes a simulation or training checkpoint. Checksums reject nearly every mutation of
// an archive's bytes, so input without the ZIP signature encodes mutations of a valid checkpoint.

#include "tests/fuzz/fuzz.hpp"
#include "tests/support/command.hpp"

#include <nef/array_file.hpp>
#include <nef/model.hpp>
#include <nef/training.hpp>

#include <fuzzer/FuzzedDataProvider.h>

namespace nef::fuzz {
namespace {

double consume_number(FuzzedDataProvider& input) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return input.ConsumeBool() ? input.ConsumeIntegral<std::int8_t>()
                             : input.PickValueInArray<double>(
                                   {0.5, 1e-320, 2147483648, 9007199254740991, 1e19, 1e39, 1e308,
                                    -1e308, infinity, std::numeric_limits<double>::quiet_NaN()});
}

Shape consume_shape(FuzzedDataProvider& input) {
  Shape shape(input.ConsumeIntegralInRange(0, 3));
  for (Index& extent : shape) {
    extent = input.ConsumeIntegralInRange(0, 21);
  }
  return shape;
}

enum class ArrayMutation {
  remove,
  rename,
  replace,
  flatten,
  transpose,
  set_value,
  kMaxValue = set_value
};

void mutate_one_array(NamedArrays& arrays, FuzzedDataProvider& input) {
  const auto last_index = std::ssize(arrays) - 1;
  const auto entry = std::next(arrays.begin(), input.ConsumeIntegralInRange<Index>(0, last_index));
  Array& array = entry->second;
  switch (input.ConsumeEnum<ArrayMutation>()) {
  case ArrayMutation::rename:
    arrays[entry->first.substr(0, input.ConsumeIntegralInRange(1, 20)) + "x"] = array;
    break;
  case ArrayMutation::remove:
    arrays.erase(entry);
    break;
  case ArrayMutation::replace:
    array = Array::filled(consume_shape(input), consume_number(input));
    break;
  case ArrayMutation::flatten:
    array = array.reshape({array.size()});
    break;
  case ArrayMutation::transpose:
    array = array.transpose();
    break;
  case ArrayMutation::set_value:
    if (array.size() > 0) {
      array.edit()[input.ConsumeIntegralInRange<Index>(0, array.size() - 1)] =
          consume_number(input);
    }
  }
}

/// Two small models, and a valid checkpoint of each.
struct CheckpointFixtures {
  test::Workspace workspace;
  std::filesystem::path checkpoint_path = workspace.get_path("checkpoint.npz");
  Model simulation_model = Model::load("tests/unit/engine/checkpoints/model.yaml");
  NamedArrays simulation_checkpoint = read_npz("tests/unit/engine/checkpoints/version1.npz");
  Model training_model = Model::load("tests/fuzz/trained.yaml");
  NamedArrays training_checkpoint;

  CheckpointFixtures() {
    Trainer trainer(training_model, {.threads = 1});
    trainer.update();
    trainer.save(checkpoint_path);
    training_checkpoint = read_npz(checkpoint_path);
  }
};

} // namespace

void run_fuzz_target(std::string_view bytes) {
  static const CheckpointFixtures fixtures;
  FuzzedDataProvider input(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  const bool is_archive = bytes.starts_with("PK");
  const bool is_training = !is_archive && input.ConsumeBool();
  const bool is_resuming = input.ConsumeBool();
  if (is_archive) {
    fixtures.workspace.write("checkpoint.npz", std::string(bytes));
  } else {
    NamedArrays arrays =
        is_training ? fixtures.training_checkpoint : fixtures.simulation_checkpoint;
    for (int mutation_count = input.ConsumeIntegralInRange(1, 4); mutation_count > 0;
         --mutation_count) {
      mutate_one_array(arrays, input);
    }
    arrays.erase("meta/digest");
    write_npz(fixtures.checkpoint_path, arrays);
  }
  const std::filesystem::path load_path = is_resuming ? "" : fixtures.checkpoint_path;
  const std::filesystem::path resume_path = is_resuming ? fixtures.checkpoint_path : "";
  if (is_training) {
    Trainer trainer(fixtures.training_model,
                    {.threads = 1, .load = load_path, .resume = resume_path});
    trainer.update();
    trainer.history();
  } else {
    Simulation(fixtures.simulation_model, {.threads = 1, .load = load_path, .resume = resume_path})
        .run_steps(10);
  }
}

} // namespace nef::fuzz
