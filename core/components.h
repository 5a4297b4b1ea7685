// What a router has learnt of which cells are joined.
//
// Cells that a failed search or a flood fill has reached get a new label; all others have 0. Cells
// whose labels differ are not joined. When labels run out, all is forgotten.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bfs/bricks.h"
#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/monitor.h"

namespace voxpath {

class Parts {
public:
    using Label = int;

    // Takes in the terrain's edits since the last call. It forgets all if they may join two parts.
    void catch_up(const Terrain& terrain);
    void forget();

    [[nodiscard]] bool are_apart(Nodes starts, Nodes goals) const {
        return (labels_of(starts) & labels_of(goals)) == 0;
    }
    [[nodiscard]] bool are_joined(Nodes starts, Nodes goals) const {
        return (labels_of(starts) & labels_of(goals) & in_one_piece_) != 0;
    }
    // Returns a label that marks just the cells which these reach, if one is known.
    [[nodiscard]] std::optional<Label> label_of_part(Nodes sources) const;
    // Returns a bit for each of 64 nodes in a row, set where it has the label.
    [[nodiscard]] std::uint64_t word_with(Label label, Node first) const;

    // Returns a label for all the cells that these sources reach.
    Label new_label(const Lattice& lattice, Nodes sources);
    void set_label(Node node, Label label);
    void set_labels(const Lattice& lattice, const Bricks& reached, Label label, Monitor& monitor);

private:
    [[nodiscard]] Label label_of(Node node) const;
    [[nodiscard]] std::uint64_t labels_of(Nodes nodes) const;

    // The binary digits of each node's label. Most routers need only the first few.
    std::vector<Bits> digits_;
    Label last_label_ = 0;
    std::uint64_t in_one_piece_ = 0;  // a bit for each label whose cells are all joined
    std::uint64_t changes_seen_ = 0;
};

}  // namespace voxpath
