// Answers one route query after another. It owns the scratch memory, so each thread needs its own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "astar.h"
#include "buffer.h"
#include "lattice.h"
#include "monitor.h"
#include "terrain.h"
#include "theta_star.h"
#include "trail.h"

namespace voxpath {

class Router {
public:
    explicit Router(std::shared_ptr<const Terrain> terrain);

    [[nodiscard]] const Terrain& terrain() const { return *terrain_; }

    // Returns a shortest route from any start to any goal, or nothing if there is none. Time
    // follows the cells that the search visits, not the grid. If it throws, the router stays
    // usable.
    std::optional<Route> route(Nodes starts, Nodes goals, Wanted wanted, Monitor& monitor);

private:
    template <class Search>
    std::optional<Route> search(std::unique_ptr<Search>& kept, Nodes starts, Nodes goals,
                                Wanted wanted, Monitor& monitor);
    std::optional<Route> search_breadth_first(Nodes starts, Nodes goals, Wanted wanted,
                                              Monitor& monitor);
    [[nodiscard]] std::uint64_t labels_of(Nodes nodes) const;
    std::uint8_t new_label();

    std::shared_ptr<const Terrain> terrain_;
    // The rules decide which of these is used.
    std::unique_ptr<AStar> astar_;
    std::unique_ptr<ThetaStar> theta_star_;

    // A search that finds nothing has flooded whole parts of the grid, and gives them a new label.
    // Cells whose labels differ are not joined. Labels are reused, which costs only another search.
    Buffer<std::uint8_t> labels_;
    std::uint8_t last_label_ = 0;
};

}  // namespace voxpath
