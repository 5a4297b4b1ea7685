// Cuts a range of nodes or bricks into bands: runs of consecutive numbers, so thick that a step
// leads at most into the next band. Work in bands that are not adjacent touches different memory,
// so it can be done in either order, or on different threads.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace voxpath {

class Bands {
public:
    using Sample = std::span<const std::uint32_t>;

    // The bands repeat after each `period` numbers.
    Bands(std::size_t period, std::size_t longest_step)
        : reciprocal_(UINT64_MAX / period + 1),
          count_(std::clamp<std::size_t>(period / (longest_step + 2), 1, kMost)) {}

    // Cuts along whichever of the first two axes spreads a sample of bricks over more bands.
    // `plane` and `row` are those axes' strides, which are 0 for an axis that has no steps.
    static Bands to_spread(Sample sample, std::size_t size, std::size_t plane, std::size_t row) {
        const Bands across_planes(size, std::max(plane, row));
        if (plane == 0) return across_planes;
        const Bands across_rows(plane, row);
        return across_rows.count_used_by(sample) > across_planes.count_used_by(sample)
                   ? across_rows
                   : across_planes;
    }

    [[nodiscard]] std::ptrdiff_t count() const { return static_cast<std::ptrdiff_t>(count_); }

    // Returns a number's band without dividing. The first product is the number modulo the period,
    // as a fraction of the period (Lemire, Kaser and Kurz, 2019).
    [[nodiscard]] std::ptrdiff_t of(std::uint32_t number) const {
        return static_cast<std::ptrdiff_t>((number * reciprocal_ >> 32) * count_ >> 32);
    }

    // Returns the bands at which to cut a sample into this many even shares, or fewer if those
    // would be thin.
    [[nodiscard]] std::vector<std::ptrdiff_t> cuts_for(Sample sample, std::size_t shares) const {
        std::vector<std::ptrdiff_t> bands;
        for (const std::uint32_t brick : sample) bands.push_back(of(brick));
        std::ranges::sort(bands);
        std::vector<std::ptrdiff_t> cuts;
        for (std::size_t at = 1; at < shares; ++at) {
            const std::ptrdiff_t band = bands[at * bands.size() / shares];
            if (band >= (cuts.empty() ? bands.front() : cuts.back()) + kThinnestShare)
                cuts.push_back(band);
        }
        return cuts;
    }

private:
    static constexpr std::size_t kMost = 1024;
    static constexpr std::ptrdiff_t kThinnestShare = 3;

    [[nodiscard]] std::size_t count_used_by(Sample sample) const {
        std::bitset<kMost> used;
        for (const std::uint32_t brick : sample) used.set(of(brick));
        return used.count();
    }

    std::uint64_t reciprocal_;
    std::uint64_t count_;
};

}  // namespace voxpath
