// All that a search needs to know of one grid: its open cells, its rules and its costs.
//
// Searches only read a terrain, so threads may share one. Nothing that is derived from the cells is
// kept here, apart from a lower bound on the costs, so changing a cell is one write.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <variant>

#include "buffer.h"
#include "lattice.h"
#include "moves.h"

namespace voxpath {

// Stands in for a Buffer of costs. The compiler drops all the arithmetic on it.
struct NoCosts {
    constexpr double operator[](std::size_t /*node*/) const { return 1; }
    void prefetch(std::size_t /*node*/) const {}
};

class Terrain {
public:
    // By node. A rock cell's cost may be anything, even NaN.
    using Costs = std::variant<NoCosts, Buffer<float>, Buffer<double>>;

    Terrain(std::shared_ptr<const Lattice> lattice, const Rules& rules)
        : lattice_(std::move(lattice)), rules_(rules), steps_(*lattice_, rules) {}

    [[nodiscard]] const Lattice& lattice() const { return *lattice_; }
    [[nodiscard]] const Rules& rules() const { return rules_; }
    [[nodiscard]] const Steps& steps() const { return steps_; }
    [[nodiscard]] const Costs& costs() const { return costs_; }

    [[nodiscard]] bool has_costs() const { return !std::holds_alternative<NoCosts>(costs_); }
    [[nodiscard]] double least_cost() const { return least_cost_; }
    [[nodiscard]] double shortest_side() const { return *std::ranges::min_element(rules_.spacing); }
    [[nodiscard]] double longest_side() const { return *std::ranges::max_element(rules_.spacing); }
    [[nodiscard]] bool has_even_spacing() const { return shortest_side() == longest_side(); }
    [[nodiscard]] bool has_equal_steps() const {
        return rules_.neighbours == 6 && has_even_spacing() && !has_costs();
    }

    // No open cell may cost less than this.
    void set_least_cost(double cost) { least_cost_ = cost; }

    // Copies in the costs of a box, given in index order. The first call chooses their type.
    template <class Real>
    void set_costs(const Box& box, const Real* values) {
        if (!has_costs()) costs_ = Buffer<Real>::zeroed(lattice_->size());
        auto& costs = std::get<Buffer<Real>>(costs_);
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            std::copy_n(values + position, box.shape[2], &costs[lattice_->node_of(first)]);
        });
    }

    template <class Real>
    void get_costs(const Box& box, Real* values) const {
        const auto& costs = std::get<Buffer<Real>>(costs_);
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            std::copy_n(&costs[lattice_->node_of(first)], box.shape[2], values + position);
        });
    }

private:
    std::shared_ptr<const Lattice> lattice_;
    Rules rules_;
    Steps steps_;
    Costs costs_;
    double least_cost_ = 1;
};

}  // namespace voxpath
