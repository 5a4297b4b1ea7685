#include "dijkstra/tile_parent_moves.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "dijkstra/lane_steps.h"

namespace voxpath {
namespace {

// Consecutive cells of a row, one in each lane.
template <class Costs>
struct CellsFrom {
    template <class Lanes>
    VOXPATH_INLINE void distance(Lanes& value, Move move) const {
        load(value, &distances[node + offsets[move]]);
    }
    template <class Lanes>
    VOXPATH_INLINE void cost(Lanes& value, Move move) const {
        load(value, &costs[node + offsets[move]]);
    }

    const Buffer<double>& distances;
    const Costs& costs;
    const ByMove<std::ptrdiff_t>& offsets;
    std::size_t node;
};

// A cell's parent is a neighbour from which one step gives exactly its distance. Only a source has
// none.
template <class Lanes, Diagonals kDiagonals, class Costs>
VOXPATH_INLINE void derive_parent_moves(const CellsFrom<Costs>& cells, const ByMove<Lanes>& lengths,
                                        ParentMove* parent_moves) {
    Lanes here;
    cells.distance(here, kStay);
    const unsigned reached = lanes_below(here, Lanes{} + kInfinity);
    if (reached == 0) return;
    std::uint32_t known = 0;
    std::memcpy(&known, parent_moves, kLanesIn<Lanes>);
    Lanes found = Lanes{} + static_cast<double>(as_parent_move(kStay));
    VOXPATH_UNROLL
    for (Move move = 0; move < 27; ++move) {
        if ((moves_under(kDiagonals) >> move & 1) == 0) continue;
        Lanes candidate;
        distance_via<kDiagonals, !std::is_same_v<Costs, NoCosts>>(candidate, cells, lengths, move);
        found = candidate == here ? static_cast<double>(as_parent_move(reversed(move))) : found;
    }
    found = here < kInfinity ? found : 0;
    // A parent move is below 128, so adding 127 sets the top bit of each byte that holds one.
    const std::uint32_t has_parent_move = ((known + 0x7F7F7F7F) >> 7 & 0x01010101) * 0xFF;
    known |= as_bytes(found) & ~has_parent_move;
    std::memcpy(parent_moves, &known, kLanesIn<Lanes>);
}

}  // namespace

void add_missing_parent_moves(const Terrain& terrain, double unit, const Box& box,
                              const Buffer<double>& distances, Buffer<ParentMove>& parent_moves,
                              Team& team) {
    constexpr std::size_t kRun = 64;
    const Lattice& lattice = terrain.lattice();
    const auto last = [&](int axis) { return box.corner[axis] + box.shape[axis] - 1; };
    const std::size_t first_node = lattice.node_of(box.corner);
    const std::size_t end_node = lattice.node_of({last(0), last(1), last(2)}) + std::size_t{1};
    team.in_pieces(
        (end_node - first_node + kRun - 1) / kRun, kRun, [&](std::size_t first, std::size_t end) {
            with_rules(terrain, [&]<Diagonals kDiagonals, class Costs>(const Costs& costs) {
                with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
                    using Lanes = LanesFor<Instructions>;
                    const ByMove<Lanes> lengths = lengths_in_lanes<Lanes>(terrain, unit);
                    const ByMove<std::ptrdiff_t> offsets = terrain.steps().offsets;
                    const std::size_t own_end = std::min(first_node + end * kRun, end_node);
                    for (std::size_t node = first_node + first * kRun; node < own_end;
                         node += kLanesIn<Lanes>) {
                        derive_parent_moves<Lanes, kDiagonals>(
                            CellsFrom<Costs>{distances, costs, offsets, node}, lengths,
                            &parent_moves[node]);
                    }
                });
            });
        });
}

}  // namespace voxpath
