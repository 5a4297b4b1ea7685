// The parents that some cells might take, and what geometry tells of each leg. Every property has
// an array of its own, so that AVX2 can work out eight legs at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "any_angle/departure.h"
#include "any_angle/leg_table.h"
#include "any_angle/tree.h"
#include "grid/sight.h"
#include "support/lanes.h"
#include "support/processor.h"

namespace voxpath {

// How to find out whether a leg is clear.
// NOLINTNEXTLINE(performance-enum-size): each fills one lane of a vector.
enum class SightTest : std::int32_t { kNone, kByList, kByWalking };

// With costs, every leg must be read to know its length, so none is tried past this longest run.
inline constexpr std::int32_t kLongestCostedCandidate = 12;

// They are numbered from 1.
template <std::size_t kMost>
struct Candidates {
    template <class T>
    using Each = std::array<T, 1 + kMost + 8>;  // with room for a vector past the last

    Each<Node> node;
    Each<Node> parent;
    Each<MoveSet> legal;    // the node's steps
    Each<MoveSet> sharing;  // the node's neighbours that have this parent

    // `measure` gives the rest.
    Each<double> length;  // geometric; infinite if the leg is not worth trying
    std::array<Each<std::int32_t>, 3>
        runs;  // to the parent, along each axis, if the test is by list
    Each<SightTest> test;

    static std::int32_t longest_listed(const LegTable& legs) {
        return legs.has_costs() ? kLongestCostedCandidate : kLongestShortLeg;
    }

    void measure(Plain /*tag*/, std::size_t count, const Tree& tree, const LegTable& legs) {
        const Lattice& lattice = tree.terrain->lattice();
        const MoveSet if_wide = tree.terrain->rules().wide_sight ? ~MoveSet{0} : 0;
        for (std::size_t at = 1; at <= count; ++at) {
            const Offset offset =
                offset_between(lattice.cell_of(node[at]), lattice.cell_of(parent[at]));
            const auto [first_move, around] = departure_along(offset);
            const bool is_listed = longest_run(offset) <= longest_listed(legs);
            // Wide sight needs room for a step to each cell around. Past them, the proof holds.
            const MoveSet needed = first_move | (around & if_wide);
            // A parent that no cell along the segment has chosen is seldom both visible and best.
            const bool is_worth_trying = (around & sharing[at]) != 0 &&
                                         (needed & ~legal[at]) == 0 &&
                                         (is_listed || !legs.has_costs());
            length[at] = is_worth_trying ? tree.metric.length(offset) : kInfinity;
            for (int axis = 0; axis < 3; ++axis)
                runs[axis][at] = static_cast<std::int32_t>(offset[axis]);
            test[at] = is_listed ? SightTest::kByList : SightTest::kByWalking;
            if ((around & ~sharing[at]) == 0) test[at] = SightTest::kNone;
        }
    }

#ifdef VOXPATH_AVX2
    // The same, bit for bit. It works out each departure in place of looking it up.
    VOXPATH_AVX2 void measure(Avx2 /*tag*/, std::size_t count, const Tree& tree,
                              const LegTable& legs) {
        const Lattice& lattice = tree.terrain->lattice();
        if (count < kLeastForVectors || lattice.size() > INT32_MAX) {
            measure(Plain{}, count, tree, legs);
            return;
        }
        for (Each<Node>* const given : {&node, &parent, &legal, &sharing})
            store(*given, count + 1, Ints{});
        const std::int32_t if_wide = tree.terrain->rules().wide_sight ? -1 : 0;
        const std::int32_t if_no_costs = legs.has_costs() ? 0 : -1;
        const Metric metric = tree.metric;  // a copy, which no store below can change
        const auto origin = static_cast<std::int32_t>(lattice.node_of({0, 0, 0}));
        const Divisor plane(lattice.strides()[0]);
        const Divisor row(lattice.strides()[1]);
        const std::int32_t most = longest_listed(legs);

        for (std::size_t at = 1; at <= count; at += 8) {
            Ints from = load(node, at) - origin;
            Ints to = load(parent, at) - origin;
            const Ints a = plane.take_out_of(to) - plane.take_out_of(from);
            const Ints b = row.take_out_of(to) - row.take_out_of(from);
            const Ints c = to - from;
            const Ints longest = larger(larger(size_of(a), size_of(b)), size_of(c));

            Ints first_move = Ints{} + (1 << kStay);
            Ints around = first_move;
            const auto turn = [&](const Ints& run, int stride) VOXPATH_AVX2 {
                const Ints up = (run > 0) & stride;
                const Ints down = (run < 0) & stride;
                const Ints if_longest = size_of(run) == longest;
                first_move = first_move << (up & if_longest) >> (down & if_longest);
                around = around << up >> down | (around & ~if_longest);
            };
            turn(a, kMoveStrides[0]);
            turn(b, kMoveStrides[1]);
            turn(c, kMoveStrides[2]);

            const Ints if_listed = longest <= most;
            const Ints needed = first_move | (around & if_wide);
            const Ints shared = around & load(sharing, at);
            const Ints if_worth_trying =
                (shared != 0) & ((needed & ~load(legal, at)) == 0) & (if_listed | if_no_costs);
            for (const int half : {0, 1}) {
                FourLanes squared;
                metric.write_squared_length<FourLanes>(
                    {half_of(a, half), half_of(b, half), half_of(c, half)}, squared);
                const FourLanes geometric = _mm256_sqrt_pd(squared);
                voxpath::store(&length[at + 4 * half],
                               half_of(if_worth_trying, half) < 0 ? geometric : kInfinity);
            }
            store(runs[0], at, a);
            store(runs[1], at, b);
            store(runs[2], at, c);
            // -1 turns kByWalking into kByList, and 0 is kNone.
            const auto by_walking = static_cast<std::int32_t>(SightTest::kByWalking);
            store(test, at, (by_walking + if_listed) & (shared != around));
        }
    }

private:
    static constexpr std::size_t kLeastForVectors = 3;

    // A comparison gives -1 where it holds, and 0 elsewhere.
    using Ints = std::int32_t __attribute__((vector_size(32)));

    template <class T>
    VOXPATH_AVX2 static Ints load(const Each<T>& values, std::size_t first) {
        Ints lanes;
        std::memcpy(&lanes, &values[first], sizeof(Ints));
        return lanes;
    }
    template <class T>
    VOXPATH_AVX2 static void store(Each<T>& values, std::size_t first, Ints lanes) {
        std::memcpy(&values[first], &lanes, sizeof(Ints));
    }

    VOXPATH_AVX2 static Ints larger(Ints one, Ints other) { return one > other ? one : other; }
    VOXPATH_AVX2 static Ints size_of(Ints lanes) { return lanes < 0 ? -lanes : lanes; }
    VOXPATH_AVX2 static FourLanes half_of(Ints lanes, int half) {
        const auto all = reinterpret_cast<__m256i>(lanes);
        return _mm256_cvtepi32_pd(half == 0 ? _mm256_castsi256_si128(all)
                                            : _mm256_extracti128_si256(all, 1));
    }

    // Vectors cannot divide whole numbers.
    struct Divisor {
        explicit Divisor(Node divisor)
            : whole(static_cast<std::int32_t>(divisor)), reciprocal(1.0 / divisor) {}

        // Returns the quotients, and leaves the remainders.
        VOXPATH_AVX2 Ints take_out_of(Ints& numbers) const {
            // The half keeps a product well away from whole numbers, so rounding does no harm.
            const auto quotients = reinterpret_cast<Ints>(
                _mm256_setr_m128i(_mm256_cvttpd_epi32((half_of(numbers, 0) + 0.5) * reciprocal),
                                  _mm256_cvttpd_epi32((half_of(numbers, 1) + 0.5) * reciprocal)));
            numbers -= quotients * whole;
            return quotients;
        }

        std::int32_t whole;
        double reciprocal;
    };
#endif
};

}  // namespace voxpath
