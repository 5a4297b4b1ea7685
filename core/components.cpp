#include "components.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

namespace voxpath {
namespace {

// A set of labels must fit in one 64-bit word.
constexpr Components::Label kLastLabel = 63;

}  // namespace

void Components::apply_edits(const Terrain& terrain) {
    const std::uint64_t count = terrain.change_count();
    const std::uint64_t first = std::exchange(changes_seen_, count);
    if (first == count || digits_.empty()) return;
    // The count can fall, since a search that began before an edit may bring an older terrain.
    if (count < first || count - first > Terrain::kRecentChanges) {
        clear();
        return;
    }

    const Bits& open = terrain.lattice().open();
    const Steps& steps = terrain.steps();
    const auto for_each_opened = [&](const auto& visit) {
        for (std::uint64_t change = first; change < count; ++change) {
            const Node node = terrain.changed_node(change);
            if (!open[node]) continue;
            const MoveSet moves = steps.allowed & steps.surroundings(open, node);
            for_each_bit(steps.needs_open_box ? moves & kFaces : moves,
                         [&](Move move) { visit(node, label_of(steps.after(node, move))); });
        }
    };
    // Each opened cell takes a neighbour's label. If its neighbours' labels differ, it has merged
    // two components.
    for_each_opened([&](Node node, Label beside) {
        if (beside != 0) set_label(node, beside);
    });
    bool merges_components = false;
    for_each_opened(
        [&](Node node, Label beside) { merges_components |= beside != label_of(node); });
    connected_labels_ = 0;
    if (merges_components) clear();
}

void Components::clear() {
    digits_.clear();
    last_label_ = 0;
    connected_labels_ = 0;
}

std::optional<Components::Label> Components::label_of_component(Nodes sources) const {
    const std::uint64_t labels = labels_of(sources);
    if (!std::has_single_bit(labels) || (labels & connected_labels_) == 0) return std::nullopt;
    return std::countr_zero(labels);
}

std::uint64_t Components::word_with(Label label, Node first) const {
    std::uint64_t word = ~std::uint64_t{0};
    for (std::size_t digit = 0; digit < digits_.size(); ++digit) {
        const std::uint64_t ones = digits_[digit].word_from(first);
        word &= (label >> digit & 1) != 0 ? ones : ~ones;
    }
    return word;
}

Components::Label Components::new_label(const Lattice& lattice, Nodes sources) {
    if (last_label_ == kLastLabel) clear();
    ++last_label_;
    if (last_label_ >> digits_.size() != 0) digits_.emplace_back(lattice.size());
    if (sources.size() == 1) connected_labels_ |= std::uint64_t{1} << last_label_;
    return last_label_;
}

void Components::set_label(Node node, Label label) {
    for (std::size_t digit = 0; digit < digits_.size(); ++digit) {
        digits_[digit].assign(node, (label >> digit & 1) != 0);
    }
}

void Components::set_labels(const Lattice& lattice, const Bricks& reached, Label label,
                            Monitor& monitor) {
    for_each_brick_run(lattice.whole(), [&](const Cell& corner) {
        const auto width = std::min<std::int64_t>(lattice.shape()[2] - corner[2], 64);
        const auto rows =
            reached.rows_of(corner, width, [](const Brick& brick) { return brick.reached(); });
        for (int row = 0; row < 16; ++row) {
            if (rows[row] == 0) continue;
            const Node first =
                lattice.node_of({corner[0] + row / 4, corner[1] + row % 4, corner[2]});
            for (std::size_t digit = 0; digit < digits_.size(); ++digit) {
                const std::uint64_t others = digits_[digit].word_from(first) & ~rows[row];
                digits_[digit].write(first, 64,
                                     (label >> digit & 1) != 0 ? others | rows[row] : others);
            }
        }
        monitor.worked(64);
    });
}

Components::Label Components::label_of(Node node) const {
    Label label = 0;
    for (std::size_t digit = 0; digit < digits_.size(); ++digit)
        label |= Label{digits_[digit][node]} << digit;
    return label;
}

std::uint64_t Components::labels_of(Nodes nodes) const {
    std::uint64_t labels = 0;
    for (const Node node : nodes) labels |= std::uint64_t{1} << label_of(node);
    return labels;
}

}  // namespace voxpath
