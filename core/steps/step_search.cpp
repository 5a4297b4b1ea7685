// Searches a terrain whose movement is a set of steps: Dijkstra's algorithm (1959) for a field, and
// the same loop with a heuristic, A*, for a route. It knows nothing of walkers, leaps or portals.
//
// With any-angle steps it is Lazy Theta* (Nash, Koenig and Tovey, 2010). A cell that is about to be
// settled tries a straight leg from where each settled neighbour's own leg began.
#include "steps/step_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <variant>

#include "grid/sight.h"
#include "steps/legs.h"
#include "steps/queues.h"
#include "steps/step_estimate.h"

namespace voxpath {
namespace {

constexpr Arrival kSettled = Arrival{1} << 31;
constexpr Arrival kGoal = Arrival{1} << 30;

// Each leg that is tried is walked, so their length must be bounded. A kink every so many cells
// adds about a part in ten thousand to a length.
constexpr std::int64_t kLongestLeg = 64;
// Pulling a route taut leaves at least its length over this, so one so far past a limit may fit it.
constexpr double kMostSlack = 2;

void turn_round(Route& route) {
    std::reverse(route.cells.data(), route.cells.data() + route.cells.size());
    std::ranges::reverse(route.legs);
    for (Leg& leg : route.legs) leg.offset = negated(leg.offset);
}

}  // namespace

template <class Costs, class Queue>
class StepSearch::Run {
public:
    // Without an estimate, it floods.
    Run(StepSearch& search, const Terrain& terrain, const Costs& costs, Queue& queue,
        const FloodJob& job, const StepEstimate* estimate)
        : search_(search),
          arrivals_(search.arrivals_),
          terrain_(terrain),
          lattice_(terrain.lattice()),
          set_(*terrain.step_set()),
          table_(set_.table(arrivals_.is_backward)),
          costs_(costs),
          queue_(queue),
          job_(job),
          estimate_(estimate),
          limit_(job.limit / job.unit),
          is_any_angle_(terrain.rules().any_angle) {
        for (const Step& step : table_.steps()) lengths_.push_back(step.length / job.unit);
    }

    // Returns the first goal to be settled, or 0.
    Node until_goal(Monitor& monitor) {
        for (std::size_t at = 0; at < job_.sources.size(); ++at) {
            // Adding 0 turns -0 into 0, whose bits are in order with those of other distances.
            const double initial = job_.initial_distances.empty() ? 0 : job_.initial_distances[at];
            if (improves(job_.sources[at], initial + 0.0))
                reach(job_.sources[at], initial + 0.0, kAtSource, estimate_from(job_.sources[at]));
            monitor.worked(1);
        }
        while (const Node node = queue_.pop()) {
            if ((arrivals_.by_node[node] & kSettled) != 0) continue;
            const Cell cell = lattice_.cell_of(node);
            if (is_any_angle_ && !straighten(node, cell)) continue;
            arrivals_.by_node[node] |= kSettled;
            if ((arrivals_.by_node[node] & kGoal) != 0) return node;
            expand(node, cell);
            monitor.reached(1);
            monitor.worked(lengths_.size() / 32);
        }
        return 0;
    }

private:
    // Calls visit(its number, the node at its end) for each step that ends in an open cell.
    template <class Visit>
    void for_each_open_end(Node node, const Cell& cell, const Visit& visit) const {
        const std::size_t count = lengths_.size();
        if (!set_.is_interior(cell)) {
            for (std::size_t number = 0; number < count; ++number) {
                const Cell end = set_.cell_after(cell, table_.steps()[number].offset);
                if (set_.holds(end) && lattice_.open()[lattice_.node_of(end)])
                    visit(number, lattice_.node_of(end));
            }
            return;
        }
        // A word of bits first, since which ends are open cannot be predicted.
        for (std::size_t first = 0; first < count; first += 64) {
            const std::ptrdiff_t* const offsets = &table_.node_offsets()[first];
            std::uint64_t are_open = 0;
            for (std::size_t at = 0; at < std::min<std::size_t>(count - first, 64); ++at)
                are_open |= std::uint64_t{lattice_.open()[node + offsets[at]]} << at;
            for_each_bit(are_open,
                         [&](int at) { visit(first + at, static_cast<Node>(node + offsets[at])); });
        }
    }

    void expand(Node node, const Cell& cell) {
        const double here = search_.distance_at(node);
        for_each_open_end(node, cell, [&](std::size_t number, Node end) {
            const double distance = after(here, lengths_[number] * cost_of_step(node, end));
            if (!improves(end, distance)) return;
            const Step& step = table_.steps()[number];
            if (!step.sweeps.empty() && !set_.has_room(terrain_.room(), cell, step)) return;
            reach(end, distance, static_cast<Arrival>(kFirstStep + number),
                  estimate_ != nullptr ? estimate_->from(set_.cell_after(cell, step.offset)) : 0);
        });
        table_.for_each_link(node, [&](std::size_t number, const Link& link) {
            const double distance = after(here, link.length / job_.unit);
            if (lattice_.open()[link.to] && improves(link.to, distance))
                reach(link.to, distance,
                      static_cast<Arrival>(kFirstStep + lengths_.size() + number),
                      estimate_from(link.to));
        });
    }

    [[nodiscard]] double cost_of_step(Node node, Node end) const {
        if (set_.charges_on_entry()) return costs_[arrivals_.is_backward ? node : end];
        return step_length(1, costs_[node], costs_[end]);
    }

    [[nodiscard]] double after(double distance, double length) const {
        const double sum = distance + length;
        return job_.always_rises && sum <= distance ? std::nextafter(distance, kInfinity) : sum;
    }

    [[nodiscard]] bool improves(Node node, double distance) const {
        if (nearness_of(distance) <= search_.nearness_[node]) return false;
        return !Queue::kIsInOrder || (arrivals_.by_node[node] & kSettled) == 0;
    }

    [[nodiscard]] double estimate_from(Node node) const {
        return estimate_ != nullptr ? estimate_->from(lattice_.cell_of(node)) : 0;
    }

    void reach(Node node, double distance, Arrival arrival, double estimate) {
        // An any-angle distance may yet fall, so `straighten` applies the limit to those.
        if (distance + estimate > limit_ && !is_any_angle_) return;
        if (search_.nearness_[node] == 0) search_.touched_.push_back(node);
        search_.nearness_[node] = nearness_of(distance);
        arrivals_.by_node[node] = (arrivals_.by_node[node] & kGoal) | arrival;
        queue_.push(distance, estimate, node);
    }

    // A cell from which a straight leg may begin, and the least distance that it could give.
    struct Corner {
        double least;
        Offset leg;
    };

    // Takes the best straight leg to a cell. Returns false if the cell is stale or past the limit.
    bool straighten(Node node, const Cell& cell) {
        if (arrivals_.at(node) == kNotReached) return false;
        corners_.clear();
        for_each_open_end(node, cell, [&](std::size_t number, Node neighbour) {
            if ((arrivals_.by_node[neighbour] & kSettled) != 0)
                note_corner(cell,
                            sum_of(leg_to(neighbour), negated(table_.steps()[number].offset)));
        });
        if (job_.sources.size() == 1)
            note_corner(cell, set_.shorter_offset(lattice_.cell_of(job_.sources.front()), cell));
        std::ranges::sort(corners_, {}, &Corner::least);
        // Of distances that are equal but for rounding, that of the straight leg is kept.
        double to_beat = search_.distance_at(node) * (1 + 1e-14);
        for (const Corner& corner : corners_) {
            if (corner.least >= to_beat) break;
            const Cell first = set_.cell_after(cell, negated(corner.leg));
            const double distance = after(search_.distance_at(lattice_.node_of(first)),
                                          leg_length(terrain_, first, corner.leg) / job_.unit);
            if (distance >= to_beat) continue;
            to_beat = distance;
            search_.nearness_[node] = nearness_of(distance);
            arrivals_.by_node[node] = (arrivals_.by_node[node] & kGoal) | kByLeg;
            arrivals_.legs[node] = Route::waypoint(corner.leg);
        }
        if (search_.distance_at(node) + estimate_from(node) <= limit_) return true;
        search_.nearness_[node] =
            nearness_of(kInfinity);  // so that another step may queue it again
        arrivals_.by_node[node] &= kGoal;
        return false;
    }

    // Returns the straight leg that ends at a node. A source has none, nor has the end of a link.
    [[nodiscard]] Offset leg_to(Node node) const {
        const Arrival arrival = arrivals_.at(node);
        if (arrival == kByLeg) return arrivals_.leg_to(node);
        const bool is_step = arrival >= kFirstStep && arrival - kFirstStep < lengths_.size();
        return is_step ? table_.steps()[arrival - kFirstStep].offset : Offset{};
    }

    void note_corner(const Cell& cell, const Offset& leg) {
        if (longest_run(leg) < 2 || longest_run(leg) > kLongestLeg) return;
        if (std::ranges::find(corners_, leg, &Corner::leg) != corners_.end()) return;
        const Node first = lattice_.node_of(set_.cell_after(cell, negated(leg)));
        const double length = terrain_.metric().length(leg) * terrain_.least_cost() / job_.unit;
        if ((arrivals_.by_node[first] & kSettled) != 0)
            corners_.push_back({search_.distance_at(first) + length, leg});
    }

    StepSearch& search_;
    Arrivals& arrivals_;
    const Terrain& terrain_;
    const Lattice& lattice_;
    const StepSet& set_;
    const StepTable& table_;
    const Costs& costs_;
    Queue& queue_;
    const FloodJob& job_;
    const StepEstimate* estimate_;
    double limit_;  // in units, like the lengths
    bool is_any_angle_;
    std::vector<double> lengths_;  // by step
    std::vector<Corner> corners_;
};

StepSearch::StepSearch(const Terrain& terrain, bool is_backward, Use use)
    : nearness_(Buffer<std::uint64_t>::zeroed(terrain.lattice().size(), use)),
      arrivals_(terrain, is_backward, use) {}

std::optional<Route> StepSearch::route(const Terrain& terrain, Nodes starts, Nodes goals,
                                       double limit, Monitor& monitor) {
    if (starts.empty() || goals.empty()) return std::nullopt;
    // An any-angle length depends on the end that it is searched from, so that is always the same.
    const bool may_turn =
        terrain.rules().any_angle && terrain.step_set()->table(false).links().empty();
    const bool is_turned = may_turn && std::ranges::min(goals) < std::ranges::min(starts);
    if (is_turned) std::swap(starts, goals);
    for (const Node goal : goals) arrivals_.by_node[goal] = kGoal;
    const StepEstimate estimate(terrain, goals);
    const FloodJob job{.sources = starts,
                       .limit = terrain.rules().any_angle ? kMostSlack * limit : limit};
    OrderedQueue queue;
    const auto search = [&]<class Costs>(const Costs& costs) {
        return Run<Costs, OrderedQueue>(*this, terrain, costs, queue, job, &estimate)
            .until_goal(monitor);
    };
    std::optional<Route> route;
    if (const Node end = std::visit(search, terrain.costs())) {
        route = arrivals_.trace(terrain, end, monitor);
        if (terrain.rules().any_angle) pull_taut(terrain, *route, monitor);
        if (is_turned) turn_round(*route);
        if (route->length > limit) route.reset();
    }
    for (const Node node : touched_) nearness_[node] = arrivals_.by_node[node] = 0;
    for (const Node goal : goals) arrivals_.by_node[goal] = 0;
    touched_.clear();
    return route;
}

void StepSearch::flood(const Terrain& terrain, const FloodJob& job, Monitor& monitor) {
    const auto search_with = [&]<class Queue>(Queue queue) {
        const auto search = [&]<class Costs>(const Costs& costs) {
            Run<Costs, Queue>(*this, terrain, costs, queue, job, nullptr).until_goal(monitor);
        };
        std::visit(search, terrain.costs());
    };
    double shortest = terrain.step_set()->shortest_real_link() / job.unit;
    for (const Step& step : terrain.step_set()->table(false).steps())
        shortest = std::min(shortest, step.length * terrain.least_cost() / job.unit);
    const bool fits_buckets = shortest > 0 && shortest < kInfinity && !terrain.rules().any_angle;
    fits_buckets ? search_with(BucketQueue(shortest)) : search_with(OrderedQueue());
}

}  // namespace voxpath
