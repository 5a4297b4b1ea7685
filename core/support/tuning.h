// The thresholds at which a search changes its way of working. None changes a length.
// They are variables so that tests can send small grids down every path; nothing else sets them.
#pragma once

#include <cstdint>

namespace voxpath {

struct Tuning {
    // Use AVX2 where the processor has it.
    bool use_avx2 = true;

    // Look at the clock after about this many cells, and report if this much time has passed.
    std::int64_t cells_between_checks = 1 << 16;
    double seconds_between_reports = 0.2;

    // Float32 holds every whole number up to 2^24, so BFS levels are exact that far.
    double last_exact_level = 1 << 24;

    // Planes of at least this many bytes may be padded, which costs them 0.4% at most.
    std::uint32_t least_staggered_bytes = 1 << 17;

    // A flood whose limit lets it touch this fraction of the grid sets up all of it.
    double least_whole_share = 0.25;

    // A queue begins with room for this many blocks of cells.
    std::uint32_t first_slab = 128;

    // A pass over an array is shared among threads in pieces of about this many cells.
    std::uint32_t cells_per_piece = 1 << 19;
    // A thread gets a share of a frontier only if that holds this many bricks.
    std::uint32_t least_share = 256;

    // Dijkstra's search sweeps in bands once a bucket holds this many cells.
    std::uint32_t wide_bucket = 512;
    // Past this bucket, rounding could keep a step inside one bucket, which a sweep cannot allow.
    std::uint64_t last_swept_bucket = 1 << 30;
    // It takes this many cells from a bucket at once, so that it can prefetch for later ones.
    std::uint32_t batch_size = 256;
    // It hands over to tiles once its frontier holds this many cells.
    std::uint32_t least_tiled_frontier = 2048;
    // And only if each tile that the frontier meets holds this many of them, on average.
    std::uint32_t least_cells_per_tile = 8;
    // And if this fraction of their faces is open. In tighter rock, routes wind too much for tiles.
    double least_open_faces = 0.5;
    // Tiles give up once they are behind the queue by the time that it takes for this many cells.
    std::uint32_t tile_allowance = 100'000;

    // Theta* logs the cells that it touches, up to one in this many. Past that it clears them all.
    std::uint32_t cells_per_log_entry = 32;
    // The cells that A* may settle from each end of a route, in the first trial.
    std::uint32_t first_trial = 200;
    // The round in which A*'s budget reaches this, or 1/64 of the grid if more, is the last.
    std::uint32_t least_last_budget = 50'000;
    // A flood fill of this many cells, amid rock, takes about as long as A* on one.
    std::uint32_t filled_per_settled_cell = 128;
    // A search whose frontier holds fewer cells is in narrow passages, and skips the flood fill.
    std::uint32_t least_frontier_for_fill = 1024;
};

inline Tuning tuning;

}  // namespace voxpath
