// Answers one route query after another. It owns the scratch memory, so each thread needs its own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "any_angle/theta_star.h"
#include "astar/astar.h"
#include "components.h"
#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "jump/jump_race.h"
#include "steps/step_search.h"
#include "support/monitor.h"

namespace voxpath {

struct Query {
    Nodes starts{};
    Nodes goals{};
    // A longer route counts as none.
    double limit = kInfinity;
    Wanted wanted = Wanted::kCells;
};

// A router serves one terrain and its edited copies, as long as all or none of them have costs. If
// a call throws, the router stays usable.
class Router {
public:
    // Returns a shortest route from any start to any goal, or nothing if there is none. Its time
    // depends on the cells that the search visits, not on the size of the grid.
    std::optional<Route> route(const Terrain& terrain, const Query& query, Monitor& monitor);

    // Returns the shortest route to the cell within the limit that lies nearest to a goal. Goals
    // may be rock. There is none only if there are no starts or no goals.
    std::optional<Route> closest_route(const std::shared_ptr<const Terrain>& terrain,
                                       const Query& query, Monitor& monitor);

private:
    // Counts settled cells down to the next time that a flood fill is considered.
    struct FillTimer {
        std::uint64_t period;
        std::uint64_t cells_left;
    };

    std::optional<Route> route_by_steps(const Terrain& terrain, const Query& query,
                                        Monitor& monitor);
    std::optional<Route> any_angle_route(const Terrain& terrain, const Query& query,
                                         Monitor& monitor);
    template <class Search>
    std::optional<Route> search_with(std::unique_ptr<Search>& kept, const Terrain& terrain,
                                     const Query& query, Monitor& monitor);
    template <class Search>
    std::optional<Route> search(std::unique_ptr<Search>& kept, const Terrain& terrain,
                                const Query& query, Monitor& monitor);
    template <class Search>
    AStar::Outcome run_with_fill(Search& begun, std::uint64_t budget, FillTimer& timer,
                                 const Terrain& terrain, const Query& query, Monitor& monitor);
    template <class Search>
    std::optional<Route> conclude(const Search& ended, AStar::Outcome outcome, bool is_backward,
                                  const Lattice& lattice, const Query& query, Monitor& monitor);
    std::optional<Route> search_by_jumps(const Terrain& terrain, const Query& query,
                                         Monitor& monitor);
    std::optional<Route> jump(const Terrain& terrain, const Query& query, Monitor& monitor);
    std::optional<Route> search_by_flood(const Terrain& terrain, const Query& query,
                                         Monitor& monitor);
    std::optional<Route> search_breadth_first(const Terrain& terrain, const Query& query,
                                              Monitor& monitor);
    [[nodiscard]] std::uint64_t cells_before_fill(const Terrain& terrain, const Query& query) const;
    bool fill_finds_apart(const Terrain& terrain, const Query& query, Monitor& monitor);
    Components::Label label_component(const Terrain& terrain, Nodes starts, Monitor& monitor);

    // The rules decide which of these is used.
    std::unique_ptr<AStar> astar_;
    std::unique_ptr<ThetaStar> theta_star_;
    std::unique_ptr<JumpRace> jumps_;
    std::unique_ptr<StepSearch> step_search_;
    Components components_;
    std::uint64_t work_of_failed_jumps_ = 0;  // since the last flood fill that they led to
};

}  // namespace voxpath
