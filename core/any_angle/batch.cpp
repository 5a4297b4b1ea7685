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

bool sees_by_walking(const Tree& tree, Node node, Node parent, const Offset& offset, Walks walks,
                     Monitor& monitor) {
    const Segment segment(*tree.terrain, node, offset);
    if (longest_run(offset) > walks.longest_whole &&
        has_parent_in_second_plane(tree, node, parent, offset))
        return segment.is_clear_for(kSecondPlane);
    if (longest_run(offset) > walks.longest) return false;
    monitor.worked(longest_run(offset));
    return segment.is_clear();
}

}  // namespace voxpath
