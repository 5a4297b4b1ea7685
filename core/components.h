// A router's cache of connected components, which answers hopeless queries without a search.
//
// The cells that a failed search or a flood fill has reached get a new label; all others have 0.
// Cells whose labels differ are not connected. When the labels run out, the cache is cleared.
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

class Components {
public:
    using Label = int;

    // Applies the terrain's edits since the last call. If they may merge components, it clears all.
    void apply_edits(const Terrain& terrain);
    void clear();

    [[nodiscard]] bool are_apart(Nodes starts, Nodes goals) const {
        return (labels_of(starts) & labels_of(goals)) == 0;
    }
    [[nodiscard]] bool are_connected(Nodes starts, Nodes goals) const {
        return (labels_of(starts) & labels_of(goals) & connected_labels_) != 0;
    }
    // Returns the label of exactly the cells that these sources reach, if one is known.
    [[nodiscard]] std::optional<Label> label_of_component(Nodes sources) const;
    // Returns a bit for each of 64 nodes in a row, set where it has the label.
    [[nodiscard]] std::uint64_t word_with(Label label, Node first) const;

    // Returns a label for all the cells that these sources reach.
    Label new_label(const Lattice& lattice, Nodes sources);
    void set_label(Node node, Label label);
    void set_labels(const Lattice& lattice, const Bricks& reached, Label label, Monitor& monitor);

private:
    [[nodiscard]] Label label_of(Node node) const;
    [[nodiscard]] std::uint64_t labels_of(Nodes nodes) const;

    // Array i has bit i of each node's label. Arrays are added as needed, and most routers need
    // few.
    std::vector<Bits> digits_;
    Label last_label_ = 0;
    std::uint64_t connected_labels_ = 0;  // a bit for each label that is a single component
    std::uint64_t changes_seen_ = 0;
};

}  // namespace voxpath
