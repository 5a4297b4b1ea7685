#include "any_angle/batch.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace voxpath {
namespace {

bool has_parent_in_second_plane(const Tree& tree, Node node, Node parent, const Offset& offset) {
    const std::int64_t longest = longest_run(offset);
    std::ptrdiff_t corner = node;
    std::array<std::ptrdiff_t, 3> across{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::ptrdiff_t stride = tree.terrain->lattice().strides()[axis];
        const std::int64_t run = kSecondPlane * offset[axis];
        corner += run / longest * stride;
        if (run % longest != 0) across[axis] = run < 0 ? -stride : stride;
    }
    const auto [a, b, c] = across;  // one at least is 0
    const auto has_it = [&](std::ptrdiff_t part) { return tree.parents[corner + part] == parent; };
    return has_it(0) && has_it(a + b + c) && has_it(a) && has_it(b) && has_it(c);
}

}  // namespace

bool sees_by_walking(const Tree& tree, Node node, Node parent, std::int64_t longest_walked,
                     Monitor& monitor) {
    const Terrain& terrain = *tree.terrain;
    const Cell from = terrain.lattice().cell_of(node);
    const Cell to = terrain.lattice().cell_of(parent);
    const Offset offset = offset_between(from, to);
    if (has_parent_in_second_plane(tree, node, parent, offset))
        return Segment(terrain, node, offset).is_clear_for(kSecondPlane);
    if (longest_run(offset) > longest_walked) return false;
    monitor.worked(longest_run(offset));
    // A parent mostly lies by rock, so a leg that is blocked is mostly so at that end.
    return Segment(terrain, parent, offset_between(to, from)).is_clear();
}

}  // namespace voxpath
