#include "grid/terrain.h"

namespace voxpath {
namespace {

// Calls visit(buffer), if there are costs.
template <class Visit>
void with_buffer(Terrain::Costs& costs, const Visit& visit) {
    if (auto* const narrow = std::get_if<Buffer<float>>(&costs)) visit(*narrow);
    if (auto* const wide = std::get_if<Buffer<double>>(&costs)) visit(*wide);
}

}  // namespace

void Terrain::find_least_cost() {
    with_buffer(*costs_, [&](const auto& buffer) { least_cost_.build(*lattice_, buffer); });
}

void Terrain::unshare_costs() {
    if (costs_.use_count() == 1) return;
    const std::shared_ptr<Costs> shared = costs_;
    with_buffer(*shared,
                [&](const auto& buffer) { costs_ = std::make_shared<Costs>(buffer.copy()); });
}

void Terrain::edit(Nodes nodes, std::span<const std::uint8_t> is_open, Nodes costed,
                   std::span<const double> costs) {
    if (!costs.empty()) unshare_costs();
    for (std::size_t at = 0; at < is_open.size(); ++at) {
        if (lattice_->open()[nodes[at]] == (is_open[at] != 0)) continue;
        lattice_->set_open(nodes[at], is_open[at] != 0);
        changed_[change_count_++ % kRecentChanges] = nodes[at];
    }
    with_buffer(*costs_, [&]<class Real>(Buffer<Real>& buffer) {
        for (std::size_t at = 0; at < costs.size(); ++at)
            buffer[costed[at]] = static_cast<Real>(costs[at]);
        least_cost_.update(*lattice_, buffer, nodes);
        least_cost_.update(*lattice_, buffer, costed.first(costs.size()));
    });
}

}  // namespace voxpath
