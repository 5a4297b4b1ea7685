// Sets up a flood or the search for a route. theta_star_loop.h settles the cells.
#include "any_angle/theta_star.h"

#include <algorithm>
#include <numbers>
#include <variant>

#include "any_angle/corridor.h"
#include "any_angle/theta_star_loop.h"
#include "support/processor.h"

namespace voxpath {
namespace {

// A flood's buckets are a third of a step wide, so that the four cells which prove a cell's line of
// sight to its parent are settled before that cell.
constexpr double kBucketsPerStep = 3;
// A route's heuristic lies this fraction of the way from the straight line to the octile distance.
// On game maps that is up to 20 times quicker than the straight line, for routes about 0.4% longer.
// The corridor wins most of that back.
constexpr double kOctileWeight = 0.55;

// A key never exceeds the route's length with 26 neighbours. Grid steps can follow any clear
// segment at no more than this many times its length, so a search with a limit must look that much
// farther. With costs there is no such bound, as a segment may only clip an expensive cell: see
// is_worth_expanding.
double longest_detour(const Metric& metric) {
    if (!metric.is_sheared()) return std::numbers::sqrt3;
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) sum += metric.sides()[axis] / metric.heights()[axis];
    return sum;
}

}  // namespace

ThetaStar::ThetaStar(const Terrain& terrain, Use use)
    : terrain_(&terrain),
      lattice_(&terrain.lattice()),
      heuristic_(terrain),
      is_goal_(lattice_->size()),
      keys_per_unit_(heuristic_.keys_per_unit()),
      distances_(Buffer<double>::zeroed(lattice_->size(), use)),
      parents_(Parents::zeroed(lattice_->size(), use)),
      log_(lattice_->size()) {}

void ThetaStar::set_unit(double unit) {
    metric_ = terrain_->metric().in_units_of(unit);
    std::ranges::copy(geometric_lengths(metric_), lengths_.begin());
}

AnyAngleFlood ThetaStar::flood(const Terrain& terrain, const FloodJob& job, const Reach& reach,
                               Monitor& monitor) {
    ThetaStar search(terrain, reach.use());
    search.set_unit(job.unit);
    search.keys_per_unit_ =
        kBucketsPerStep * job.unit / (terrain.shortest_step() * terrain.least_cost());
    search.limit_ = job.limit / job.unit;
    const auto is_first = [&](Node source) { return source == job.sources[0]; };
    const auto initial = [&](std::size_t at) {
        return job.initial_distances.empty() ? 0 : job.initial_distances[at];
    };
    if (!job.sources.empty() && std::ranges::all_of(job.sources, is_first) &&
        initial(0) <= search.limit_) {
        search.view_ = std::make_unique<View>(view_from(terrain, job.sources[0], reach.boxes[0],
                                                        job.unit, search.distances_, monitor));
    }
    for (std::size_t at = 0; at < job.sources.size(); ++at) {
        search.distances_[job.sources[at]] = initial(at);
        search.add_source(job.sources[at], key_of(initial(at) * search.keys_per_unit_));
        monitor.worked(1);
    }
    search.go_on_from(job.settled, monitor);
    const auto run = [&]<class Costs>(const Costs& costs) {
        with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
            Loop<Costs, Instructions>(search, costs, monitor).flood();
        });
    };
    std::visit(run, terrain.costs());
    reach.for_each_run(
        tuning.cells_between_checks + 1, monitor, [&](const Cell& cell, std::size_t count) {
            const std::size_t first = terrain.lattice().node_of(cell);
            for (std::size_t node = first; node < first + count; ++node) {
                if (search.view_ && search.parents_[node] == 0)
                    search.reach_straight(static_cast<Node>(node));
                if (search.parents_[node] == 0 || -search.distances_[node] > search.limit_) {
                    if (search.parents_[node] != 0) search.parents_[node] = 0;
                    search.distances_[node] = kInfinity;
                }
            }
        });
    return {std::move(search.distances_), std::move(search.parents_)};
}

// A cell may be seen through a gap, and so lie within the limit when none of its neighbours does.
void ThetaStar::reach_straight(Node node) {
    const double lower_bound = distances_[node];
    if (!view_->is_plain[node] && (lower_bound == 0 || lower_bound > limit_ * kLooseTie)) return;
    const auto straight = [&](const auto& costs) {
        return straight_distance(node, lattice_->cell_of(node), costs);
    };
    distances_[node] = -std::visit(straight, terrain_->costs());
    parents_[node] = view_->source;
}

void ThetaStar::clear() {
    if (log_.is_complete()) {
        for (const Node node : log_.nodes()) {
            distances_[node] = 0;
            parents_[node] = 0;
        }
    } else {
        // Fresh memory is clear already, and takes no room until it is touched.
        distances_ = {};
        parents_ = {};
        distances_ = Buffer<double>::zeroed(lattice_->size());
        parents_ = Parents::zeroed(lattice_->size());
    }
    for (const Node goal : std::exchange(goals_, {})) is_goal_.clear(goal);
    log_.clear();
    heap_.clear();
    overdue_ = {};
}

void ThetaStar::begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit,
                      Monitor& monitor) {
    terrain_ = &terrain;
    lattice_ = &terrain.lattice();
    clear();
    const double unit = terrain.shortest_step() * terrain.least_cost();
    set_unit(unit);
    last_key_ = heuristic_.key_past(longest_detour(metric_) * limit / unit);
    heuristic_.clear_goals();
    goals_ = goals;
    for (const Node goal : goals) {
        is_goal_.set(goal);
        heuristic_.add_goal(lattice_->cell_of(goal));
        monitor.worked(1);
    }
    for (const Node start : starts) {
        log_.add(start);
        add_source(start, key_at(lattice_->cell_of(start), 0));
        monitor.worked(1);
    }
}

ThetaStar::Outcome ThetaStar::run(std::uint64_t budget, Monitor& monitor) {
    const auto run = [&]<class Costs>(const Costs& costs) {
        return with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
            return Loop<Costs, Instructions>(*this, costs, monitor).find_goal(budget);
        });
    };
    return std::visit(run, terrain_->costs());
}

Route ThetaStar::route(Wanted /*wanted*/, Monitor& monitor) const {
    const double unit = terrain_->shortest_step() * terrain_->least_cost();
    const SearchTree tree{distances_, parents_, unit,         goals_,
                          is_goal_,   found_,   log_.count(), heuristic_};
    return straightened_route(*terrain_, shortest_in_corridor(*terrain_, tree, monitor), monitor);
}

void ThetaStar::add_source(Node node, Key key) {
    parents_[node] = node;
    enqueue(key, node);
}

void ThetaStar::go_on_from(const Settled& settled, Monitor& monitor) {
    for (std::size_t at = 0; at < settled.cells.size(); ++at) {
        const Node node = settled.cells[at];
        distances_[node] = -settled.distances[at];
        parents_[node] = settled.parents[at] == 0 ? node : settled.parents[at];
    }
    const Steps& steps = terrain_->steps();
    const auto step_from = [&](Node node, const auto& costs) {
        for_each_bit(steps.legal_moves(steps.surroundings(lattice_->open(), node)), [&](Move move) {
            const Node next = steps.after(node, move);
            const double distance =
                step_length(lengths_[move], costs[node], costs[next]) - distances_[node];
            if (parents_[next] != 0 && distance >= distances_[next]) return;
            distances_[next] = distance;
            parents_[next] = node;
            enqueue(key_of(distance * keys_per_unit_), next);
        });
    };
    for (std::size_t at = 0; at < settled.cells.size(); ++at) {
        if (settled.parents[at] == 0) continue;
        std::visit([&](const auto& costs) { step_from(settled.cells[at], costs); },
                   terrain_->costs());
        monitor.worked(1);
    }
}

Key ThetaStar::key_at(const Cell& cell, double distance) const {
    const double straight = heuristic_.straight_line(cell);
    return key_of((distance + straight + kOctileWeight * (heuristic_.estimate(cell) - straight)) *
                  keys_per_unit_);
}

void ThetaStar::enqueue(Key key, Node node) {
    if (key < heap_.key()) {
        overdue_.emplace(key, node);
    } else {
        heap_.push(key, node);
    }
}

}  // namespace voxpath
