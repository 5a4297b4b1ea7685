#include "bfs/brick_frontier.h"

#include <algorithm>
#include <utility>

#include "support/tuning.h"

namespace voxpath {
namespace {

// The cuts between shares are chosen from a sample of about this many bricks.
constexpr std::size_t kSampleSize = 500;

}  // namespace

Bands share_out(Frontier& whole, std::vector<Frontier>& shares, const Bricks& bricks,
                BrickDistances* distances, std::size_t threads) {
    std::vector<std::uint32_t> sample;
    for (std::size_t at = 0; at < whole.count; at += whole.count / kSampleSize + 1)
        sample.push_back(whole.listed[at].brick);
    const Bands bands =
        Bands::to_spread(sample, bricks.all().size(), bricks.strides()[0], bricks.strides()[1]);
    const std::vector<std::ptrdiff_t> cuts =
        bands.cuts_for(sample, std::min<std::size_t>(threads, whole.count / tuning.least_share));
    shares.resize(cuts.size() + 1);
    for (std::size_t at = 0; at < shares.size(); ++at) {
        if (distances != nullptr) shares[at].writer.emplace(*distances);
        shares[at].first_band = at > 0 ? cuts[at - 1] : -1;
        // The very last band counts as an end too, as it shares the grid's border with the first.
        shares[at].last_band = at < cuts.size() ? cuts[at] - 1 : bands.count() - 1;
    }
    hand_out(whole, shares, bands);
    return bands;
}

void hand_out(Frontier& whole, std::span<Frontier> shares, const Bands& bands) {
    for (const BrickAt& where : std::span(whole.listed.data(), std::exchange(whole.count, 0))) {
        Frontier* share = shares.data();
        for (std::size_t at = 1; at < shares.size(); ++at)
            share += static_cast<int>(bands.of(where.brick) >= shares[at].first_band);
        share->make_room(1);
        share->listed[share->count++] = where;
    }
}

void gather(std::span<Frontier> shares, Frontier& whole) {
    for (Frontier& share : shares) {
        if (share.writer) share.writer->finish();
        whole.make_room(share.count);
        std::copy_n(share.listed.data(), share.count, &whole.listed[whole.count]);
        whole.count += std::exchange(share.count, 0);
    }
}

}  // namespace voxpath
