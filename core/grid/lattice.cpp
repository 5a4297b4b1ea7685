#include "grid/lattice.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace voxpath {
namespace {

// Vector code reads a row of three neighbours as four values.
constexpr Node kOverread = 4;
// A word with the lowest bit of each byte set.
constexpr std::uint64_t kEachByte = 0x0101010101010101;

Shape checked(const Shape& shape) {
    double nodes = 1;
    for (const std::int64_t side : shape) {
        if (side < 1) throw std::invalid_argument("a grid's sides must be at least 1");
        if (side > 1) nodes *= static_cast<double>(side) + 2;
    }
    if (nodes > 4.2e9) throw std::invalid_argument("the grid has too many cells to number");
    return shape;
}

Node with_border(std::int64_t side) { return static_cast<Node>(side > 1 ? side + 1 : 1); }

// Turns each byte of a word that is not 0 into 1.
std::uint64_t nonzero_bytes(std::uint64_t word) {
    // Adding 127 to the low seven bits carries into the eighth unless they are all 0.
    constexpr std::uint64_t kLowSeven = 0x7F * kEachByte;
    return (((word & kLowSeven) + kLowSeven) | word) >> 7 & kEachByte;
}

// Returns a bit for each of eight bytes, set where it is not `rock`.
std::uint64_t pack_eight(const std::uint8_t* bytes, std::uint8_t rock) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, 8);
    // The product adds a shifted copy every 7 bits, which gathers the eight bits in its top byte.
    return nonzero_bytes(word ^ rock * kEachByte) * 0x0102040810204080 >> 56;
}

// Returns a byte, 0 or 1, for each of eight bits.
std::uint64_t unpack_eight(std::uint64_t bits) {
    // Each byte gets a copy of the bits, and keeps its own.
    return nonzero_bytes(bits * kEachByte & 0x8040201008040201);
}

// Like pack_eight, for 1 to 64 bytes.
std::uint64_t pack(Plain /*tag*/, const std::uint8_t* bytes, std::size_t count, std::uint8_t rock) {
    std::uint64_t word = 0;
    if (count < 8) {
        for (std::size_t at = 0; at < count; ++at) word |= std::uint64_t{bytes[at] != rock} << at;
        return word;
    }
    for (std::size_t at = 0; at + 8 < count; at += 8) word |= pack_eight(bytes + at, rock) << at;
    return word | pack_eight(bytes + count - 8, rock) << (count - 8);
}

#ifdef VOXPATH_AVX2
VOXPATH_AVX2 std::uint64_t pack(Avx2 /*tag*/, const std::uint8_t* bytes, std::size_t count,
                                std::uint8_t rock) {
    if (count < 64) return pack(Plain{}, bytes, count, rock);
    const auto* const halves = reinterpret_cast<const __m256i*>(bytes);
    const __m256i all_rock = _mm256_set1_epi8(static_cast<char>(rock));
    const std::uint32_t low =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), all_rock));
    const std::uint32_t high =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), all_rock));
    return ~(std::uint64_t{high} << 32 | low);
}
#endif

// Calls visit(instructions, first node, its position in the box, count) for runs of up to 64 cells
// in a row.
template <class Visit>
void for_each_run(const Lattice& lattice, const Box& box, const Visit& visit) {
    const auto width = static_cast<std::size_t>(box.shape[2]);
    with_best_instructions([&](auto instructions) {
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            const std::size_t node = lattice.node_of(first);
            std::size_t at = 0;
            for (; at + 64 <= width; at += 64) visit(instructions, node + at, position + at, 64);
            if (at < width) visit(instructions, node + at, position + at, width - at);
        });
    });
}

}  // namespace

Lattice::Lattice(const Shape& shape)
    : shape_(checked(shape)),
      row_(with_border(shape[2])),
      plane_(
          static_cast<Node>(staggered(std::size_t{row_} * with_border(shape[1]), sizeof(double)))),
      origin_((shape[0] > 1 ? plane_ : 0) + (shape[1] > 1 ? row_ : 0) + 1),
      size_(shape[0] * plane_ + 2 * std::size_t{origin_} + kOverread),
      open_(size_) {}

bool Lattice::holds(const Box& box) const {
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t first = box.corner[axis];
        if (first < 0 || box.shape[axis] < 0 || box.shape[axis] > shape_[axis] - first)
            return false;
    }
    return true;
}

Box Lattice::widened(const Box& box, const std::array<double, 3>& margins) const {
    Box wide{};
    for (int axis = 0; axis < 3; ++axis) {
        const auto margin =
            static_cast<std::int64_t>(std::min(margins[axis], static_cast<double>(shape_[axis])));
        wide.corner[axis] = std::max<std::int64_t>(box.corner[axis] - margin, 0);
        wide.shape[axis] =
            std::min(box.corner[axis] + box.shape[axis] + margin, shape_[axis]) - wide.corner[axis];
    }
    return wide;
}

void Lattice::set_open(const Box& box, const std::uint8_t* bytes, std::uint8_t rock) {
    for_each_run(*this, box,
                 [&](auto instructions, std::size_t node, std::size_t position, std::size_t count) {
                     open_.write(node, count, pack(instructions, bytes + position, count, rock));
                 });
}

void Lattice::get_open(const Box& box, std::uint8_t* bytes) const {
    for_each_run(*this, box, [&](auto, std::size_t node, std::size_t position, std::size_t count) {
        const std::uint64_t word = open_.word_from(node);
        std::array<std::uint64_t, 8> unpacked{};
        for (int at = 0; at < 8; ++at) unpacked[at] = unpack_eight(word >> 8 * at & 0xFF);
        std::memcpy(bytes + position, unpacked.data(), count);
    });
}

std::vector<Node> Lattice::nodes_in(const Box& box, const std::uint8_t* bytes,
                                    bool keeps_rock) const {
    std::vector<Node> nodes;
    for_each_run(*this, box,
                 [&](auto instructions, std::size_t node, std::size_t position, std::size_t count) {
                     const std::uint64_t named = pack(instructions, bytes + position, count, 0);
                     for_each_bit(keeps_rock ? named : named & open_.word_from(node),
                                  [&](int at) { nodes.push_back(static_cast<Node>(node + at)); });
                 });
    return nodes;
}

}  // namespace voxpath
