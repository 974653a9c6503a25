#include <nef/neurons.hpp>

namespace nef {
namespace {

class DirectModel final : public NeuronModel {
public:
  double rate(double current) const override { return current; }
  bool direct() const override { return true; }
};

} // namespace

std::shared_ptr<const NeuronModel> Direct::make() const { return std::make_shared<DirectModel>(); }

} // namespace nef
