// All that a search needs to know of one grid: its open cells, its rules and its costs.
//
// Searches only read a terrain, so threads may share one. It must not be edited while a search or a
// predecessor map uses it: edit a copy instead.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <variant>

#include "grid/lattice.h"
#include "grid/least_cost.h"
#include "grid/moves.h"
#include "support/buffer.h"

namespace voxpath {

class StepSet;

// Stands in for a Buffer of costs. The compiler drops all the arithmetic on it.
struct NoCosts {
    constexpr double operator[](std::size_t /*node*/) const { return 1; }
    void prefetch(std::size_t /*node*/) const {}
};

class Terrain {
public:
    // By node. A rock cell's cost may be anything, even NaN.
    using Costs = std::variant<NoCosts, Buffer<float>, Buffer<double>>;

    // How many of the latest cells that opened or closed are remembered.
    static constexpr std::uint64_t kRecentChanges = 1024;

    Terrain(std::shared_ptr<Lattice> lattice, const Rules& rules)
        : lattice_(std::move(lattice)), rules_(rules), steps_(*lattice_, rules) {}
    // Makes a copy on a copy of the lattice. The two share their costs until those change.
    Terrain(const Terrain& other, std::shared_ptr<Lattice> lattice) : Terrain(other) {
        lattice_ = std::move(lattice);
    }

    [[nodiscard]] const Lattice& lattice() const { return *lattice_; }
    [[nodiscard]] const Rules& rules() const { return rules_; }
    [[nodiscard]] const Steps& steps() const { return steps_; }
    [[nodiscard]] const Costs& costs() const { return *costs_; }

    // If there is a set of steps, it takes the place of the steps to neighbours.
    [[nodiscard]] const StepSet* step_set() const { return step_set_.get(); }
    // The cells that those steps may sweep. For a walker that is more than those it can stand in.
    [[nodiscard]] const Lattice& room() const { return *room_; }
    void use_step_set(std::shared_ptr<const StepSet> step_set,
                      std::shared_ptr<const Lattice> room) {
        step_set_ = std::move(step_set);
        room_ = std::move(room);
    }

    [[nodiscard]] bool has_costs() const { return !std::holds_alternative<NoCosts>(*costs_); }
    [[nodiscard]] double least_cost() const { return least_cost_.value(); }
    [[nodiscard]] const Metric& metric() const { return rules_.metric; }
    // Without costs. Under shear, a diagonal step may be shorter than any side.
    [[nodiscard]] double shortest_step() const { return steps_.shortest; }
    [[nodiscard]] double longest_side() const { return std::ranges::max(metric().sides()); }
    [[nodiscard]] bool has_even_spacing() const {
        return std::ranges::min(metric().sides()) == longest_side();
    }
    [[nodiscard]] bool has_equal_steps() const {
        return rules_.neighbours == 6 && has_even_spacing() && !has_costs() && !step_set_;
    }

    // A log of the cells that opened or closed, numbered from 0, from which routers update their
    // cached components.
    [[nodiscard]] std::uint64_t change_count() const { return change_count_; }
    [[nodiscard]] Node changed_node(std::uint64_t change) const {
        return changed_[change % kRecentChanges];
    }

    // Copies the costs if another terrain shares them. A later edit then allocates nothing.
    void unshare_costs();
    // Opens or closes some nodes, and gives some a new cost. If it throws, nothing has changed.
    void edit(Nodes nodes, std::span<const std::uint8_t> is_open, Nodes costed,
              std::span<const double> costs);

    // Keeps costs in this type from now on. A terrain without any begins with 1 everywhere.
    template <class Real>
    void convert_costs() {
        auto converted = Buffer<Real>::uninitialised(lattice_->size());
        const auto fill = [&](const auto& costs) {
            for (std::size_t node = 0; node < converted.size(); ++node)
                converted[node] = static_cast<Real>(costs[node]);
        };
        std::visit(fill, *costs_);
        costs_ = std::make_shared<Costs>(std::move(converted));
        find_least_cost();
    }

    // Call this when all the cells and costs have been copied in.
    void find_least_cost();

    // Copies in the costs of a box, given in index order. The first call chooses their type.
    template <class Real>
    void set_costs(const Box& box, const Real* values) {
        if (!has_costs()) costs_ = std::make_shared<Costs>(Buffer<Real>::zeroed(lattice_->size()));
        auto& costs = std::get<Buffer<Real>>(*costs_);
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            std::copy_n(values + position, box.shape[2], &costs[lattice_->node_of(first)]);
        });
    }

    template <class Real>
    void get_costs(const Box& box, Real* values) const {
        const auto& costs = std::get<Buffer<Real>>(*costs_);
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            std::copy_n(&costs[lattice_->node_of(first)], box.shape[2], values + position);
        });
    }

private:
    Terrain(const Terrain&) = default;

    std::shared_ptr<Lattice> lattice_;
    Rules rules_;
    Steps steps_;
    std::shared_ptr<const StepSet> step_set_;
    std::shared_ptr<const Lattice> room_;
    std::shared_ptr<Costs> costs_ = std::make_shared<Costs>();
    LeastCost least_cost_;
    std::uint64_t change_count_ = 0;
    std::array<Node, kRecentChanges> changed_{};
};

}  // namespace voxpath
