// The straight legs from a flood's only source to the cells that it sees, which Theta* may miss.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>

#include "any_angle/tree.h"
#include "any_angle/view.h"
#include "any_angle/waypoints.h"

namespace voxpath {

class SourceLegs {
public:
    // The source must have its distance, and not be settled yet.
    SourceLegs(const Tree& tree, View view)
        : tree_(tree), view_(std::move(view)), at_source_(tree.distances[view_.source]) {}

    [[nodiscard]] const View& view() const { return view_; }

    // Nothing can beat a straight leg through the cheapest cells.
    template <class Member, class Costs>
    void take_unbeatable(std::span<Member> members, const Costs& costs) const {
        if (tree_.terrain->has_costs()) {
            for (const Member& member : members) view_.bounds.prefetch(member.node);  // for later
        }
        if (costs[view_.source] != tree_.terrain->least_cost()) return;
        for (Member& member : members) {
            if (view_.is_plain[member.node] && take_unless_longer(member, costs))
                member.untried = 0;
        }
    }

    // Tells whether a batch's member took its leg.
    template <class Member, class Costs>
    bool take_unless_longer(Member& member, const Costs& costs) const {
        const double most = member.distance() * kTie;
        const double straight = distance_to(member.node, costs, most);
        if (straight > most || straight == kInfinity) return false;
        member.least = std::min(straight, member.least);
        member.parent = view_.source;
        return true;
    }

    // It may give infinity past `most`.
    template <class Costs>
    [[nodiscard]] double distance_to(Node node, const Costs& costs, double most) const {
        const Lattice& lattice = tree_.terrain->lattice();
        const Offset offset = offset_between(lattice.cell_of(node), view_.cell);
        const double length = tree_.metric.length(offset);
        if (view_.is_plain[node]) return at_source_ + length * costs[node];
        if constexpr (!std::is_same_v<Costs, NoCosts>) {
            const double bound = view_.least_mean_cost(node);
            if (bound < kInfinity && at_source_ + length * bound <= most * kLooseTie)
                return at_source_ + length * mean_cost_of_clear_leg(lattice, costs, node, offset);
        }
        return kInfinity;
    }

private:
    const Tree& tree_;
    View view_;
    double at_source_;  // its distance
};

}  // namespace voxpath
