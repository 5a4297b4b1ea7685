// The module voxpath._core, whose signatures are in src/voxpath/_core.pyi. This is the only file
// that knows of Python.
//
// Users' arguments are checked in Python, with messages meant for users. The checks here only keep
// a bug there from reading or writing outside an array.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "bfs/dungeon.h"
#include "bfs/flood_fill.h"
#include "flood.h"
#include "grid/clearance.h"
#include "grid/lattice.h"
#include "grid/reach.h"
#include "grid/sight.h"
#include "grid/step_set.h"
#include "grid/terrain.h"
#include "router.h"
#include "steps/legs.h"
#include "support/tuning.h"

namespace nb = nanobind;

namespace voxpath {
namespace {

template <class T>
using List = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
template <class T>
using Array3d = nb::ndarray<T, nb::ndim<3>, nb::c_contig, nb::device::cpu>;
using CellList = nb::ndarray<const std::int64_t, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;
using CellArray3d =
    nb::ndarray<std::int32_t, nb::shape<-1, -1, -1, 3>, nb::c_contig, nb::device::cpu>;

void require(bool holds, const char* fault) {
    if (!holds) throw std::invalid_argument(fault);
}

// Releases the GIL while it exists. Its monitor takes the GIL back briefly to report progress and
// to check for Ctrl-C.
class WithoutGil {
public:
    explicit WithoutGil(nb::handle report)
        : monitor([this](std::uint64_t cells) { call_back(cells); }),
          report_(report),
          thread_(PyEval_SaveThread()) {}
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil() {
        if (thread_ != nullptr) take_gil_and([] {});
    }

    Monitor monitor;

private:
    // Python ends a daemon thread that wants the GIL at exit by unwinding its stack, which would
    // abort the process. Such a thread sleeps instead, as it does by itself from Python 3.14 on.
    template <class Work>
    void take_gil_and(const Work& work) noexcept {
        try {
            PyEval_RestoreThread(std::exchange(thread_, nullptr));
            work();
        } catch (...) {
            while (true) std::this_thread::sleep_for(std::chrono::hours(1));
        }
    }

    void call_back(unsigned long long cells) {
        take_gil_and([&] {
            if (PyErr_CheckSignals() != 0 || report_.is_none()) return;
            Py_XDECREF(PyObject_CallFunction(report_.ptr(), "K", cells));
        });
        if (PyErr_Occurred() != nullptr) throw nb::python_error();
        thread_ = PyEval_SaveThread();
    }

    nb::handle report_;
    PyThreadState* thread_;  // null while this thread holds the GIL
};

template <class Search>
auto without_gil(nb::handle report, const Search& search) {
    WithoutGil released(report);
    return search(released.monitor);
}

// Arguments from Python.

template <class Array>
Box box_of(const Lattice& lattice, const Cell& corner, const Array& block) {
    const std::int64_t* const sides = block.shape_ptr();
    const Box box{corner, {sides[0], sides[1], sides[2]}};
    require(lattice.holds(box) && block.size() > 0, "the block is empty or outside the grid");
    return box;
}

Nodes open_nodes(const Lattice& lattice, const List<const Node>& list) {
    const Nodes nodes(list.data(), list.size());
    const auto is_open = [&](Node node) { return node < lattice.size() && lattice.open()[node]; };
    require(std::ranges::all_of(nodes, is_open), "a node is not an open cell");
    return nodes;
}

// These may be rock, but not the border.
Nodes cell_nodes(const Lattice& lattice, const List<const Node>& list) {
    const Nodes nodes(list.data(), list.size());
    const auto is_cell = [&](Node node) {
        return lattice.holds({lattice.cell_of(node), {1, 1, 1}});
    };
    require(std::ranges::all_of(nodes, is_cell), "a node is not a cell");
    return nodes;
}

// Returns an array's values, of which there must be one for each node, or none.
template <class T>
std::span<const T> one_each(Nodes nodes, const List<const T>& list) {
    require(list.size() == nodes.size() || list.size() == 0, "each node needs one value");
    return {list.data(), list.size()};
}

using SettledLists = std::tuple<List<const Node>, List<const double>, List<const Node>>;

Settled checked_settled(const Lattice& lattice, const SettledLists& lists) {
    const auto& [cells, distances, parents] = lists;
    const Settled settled{open_nodes(lattice, cells),
                          {distances.data(), distances.size()},
                          {parents.data(), parents.size()}};
    require(distances.size() == cells.size() && parents.size() == cells.size(),
            "each settled cell needs one distance and one parent");
    require(std::ranges::all_of(settled.distances, [](double distance) { return distance >= 0; }),
            "a settled cell's distance is out of range");
    Bits is_settled(lattice.size());
    for (const Node node : settled.cells) is_settled.set(node);
    const auto is_parent = [&](Node node) {
        return node == 0 || (node < lattice.size() && is_settled[node]);
    };
    require(std::ranges::all_of(settled.parents, is_parent), "a parent is not a settled cell");
    return settled;
}

bool is_length(double value) { return value > 0 && value < kInfinity; }

// Results for Python.

// Returns an array that keeps `owner`, which holds its values, alive.
template <class T, class Owner>
nb::object to_numpy(Owner owner, std::initializer_list<std::size_t> shape) {
    auto kept = std::make_unique<Owner>(std::move(owner));
    void* const values = kept->data();
    const nb::capsule keeper(kept.get(),
                             [](void* held) noexcept { delete static_cast<Owner*>(held); });
    kept.release();  // NOLINT(bugprone-unused-return-value): the capsule owns it now.
    return nb::cast(nb::ndarray<nb::numpy, T>(values, shape, keeper));
}

nb::object to_python(std::optional<Route> route) {
    if (!route) return nb::none();
    const std::size_t count = route->cells.size();
    const std::size_t bytes = route->legs.size() * sizeof(Leg);
    return nb::make_tuple(
        to_numpy<std::int32_t>(std::move(route->cells), {count, 3}), route->length,
        bytes == 0 ? nb::none() : to_numpy<std::uint8_t>(std::move(route->legs), {bytes}));
}

template <class T>
nb::object to_python(Buffer<T> values, const Shape& shape) {
    const auto side = [&](int axis) { return static_cast<std::size_t>(shape[axis]); };
    return to_numpy<T>(std::move(values), {side(0), side(1), side(2)});
}

// Returns an array of value_at(node).
template <class T, class ValueAt>
nb::object gathered(Nodes nodes, const ValueAt& value_at) {
    auto values = Buffer<T>::uninitialised(nodes.size());
    std::ranges::transform(nodes, values.data(), value_at);
    return to_numpy<T>(std::move(values), {nodes.size()});
}

// The module.

void bind_lattice(nb::module_& module) {
    nb::class_<Lattice>(module, "Lattice")
        .def(nb::init<const Shape&>())
        .def("copy", [](const Lattice& self) { return Lattice(self); })
        .def("open_at",
             [](const Lattice& self, const List<const Node>& list) {
                 return gathered<bool>(cell_nodes(self, list),
                                       [&](Node node) { return self.open()[node]; });
             })
        .def("edit",
             [](Lattice& self, const List<const Node>& list,
                const List<const std::uint8_t>& is_open) {
                 const Nodes nodes = cell_nodes(self, list);
                 const auto values = one_each(nodes, is_open);
                 for (std::size_t at = 0; at < values.size(); ++at)
                     self.set_open(nodes[at], values[at] != 0);
             })
        .def("count_open", [](const Lattice& self) { return self.open().count(); })
        .def("set_open",
             [](Lattice& self, const Cell& corner, const Array3d<const std::uint8_t>& block) {
                 self.set_open(box_of(self, corner, block), block.data(), 0);
             })
        .def("get_open",
             [](const Lattice& self, const Cell& corner, const Array3d<std::uint8_t>& block) {
                 self.get_open(box_of(self, corner, block), block.data());
             })
        .def("nodes_in",
             [](const Lattice& self, const Cell& corner, const Array3d<const std::uint8_t>& mask,
                bool keeps_rock) {
                 auto nodes = self.nodes_in(box_of(self, corner, mask), mask.data(), keeps_rock);
                 const std::size_t count = nodes.size();
                 return to_numpy<Node>(std::move(nodes), {count});
             })
        .def("nodes_of",
             [](const Lattice& self, const CellList& cells, bool keeps_rock) {
                 auto nodes = Buffer<Node>::uninitialised(cells.shape(0));
                 std::size_t count = 0;
                 for (; count < nodes.size(); ++count) {
                     const Cell cell{cells(count, 0), cells(count, 1), cells(count, 2)};
                     if (!self.holds({cell, {1, 1, 1}})) break;
                     if (!keeps_rock && !self.open()[self.node_of(cell)]) break;
                     nodes[count] = self.node_of(cell);
                 }
                 return to_numpy<Node>(std::move(nodes), {count});
             })
        .def("node_of",
             [](const Lattice& self, const Cell& cell, bool keeps_rock) {
                 const bool is_kept = self.holds({cell, {1, 1, 1}}) &&
                                      (keeps_rock || self.open()[self.node_of(cell)]);
                 return is_kept ? self.node_of(cell) : 0;
             })
        .def("cells_of", [](const Lattice& self, const List<const Node>& list) {
            const Nodes nodes = cell_nodes(self, list);
            auto cells = Buffer<Cell>::uninitialised(nodes.size());
            for (std::size_t at = 0; at < nodes.size(); ++at) cells[at] = self.cell_of(nodes[at]);
            return to_numpy<std::int64_t>(std::move(cells), {nodes.size(), 3});
        });
}

template <class Real>
void bind_costs(nb::class_<Terrain>& terrain) {
    terrain.def(
        "set_costs",
        [](Terrain& self, const Cell& corner, const Array3d<const Real>& block) {
            self.set_costs(box_of(self.lattice(), corner, block), block.data());
        },
        nb::arg(), nb::arg().noconvert());
    terrain.def(
        "get_costs",
        [](const Terrain& self, const Cell& corner, const Array3d<Real>& block) {
            self.get_costs(box_of(self.lattice(), corner, block), block.data());
        },
        nb::arg(), nb::arg().noconvert());
}

void bind_metric(nb::module_& module) {
    nb::class_<Metric>(module, "Metric")
        .def("__init__",
             [](Metric* self, const Spacing& spacing, const Shear& shear) {
                 const Metric metric(spacing, shear);
                 require(std::ranges::all_of(metric.heights(), is_length),
                         "the cells have no volume");
                 new (self) Metric(metric);
             })
        .def("move_lengths", &geometric_lengths)
        .def("clearance", [](const Metric& self, const Array3d<const std::uint8_t>& is_open,
                             const Walls& walls, bool is_rock_solid) {
            require(is_open.size() > 0, "there are no cells");
            const std::int64_t* const sides = is_open.shape_ptr();
            const Shape shape{sides[0], sides[1], sides[2]};
            auto lengths = Buffer<float>::uninitialised(is_open.size());
            without_gil(nb::none(), [&](Monitor& monitor) {
                find_clearance({shape, is_open.data(), walls, is_rock_solid}, self, lengths.data(),
                               monitor);
            });
            return to_python(std::move(lengths), shape);
        });
}

void bind_step_set(nb::module_& module) {
    using GivenStep = std::tuple<Offset, double, std::vector<std::pair<Cell, Shape>>>;
    nb::class_<StepSet>(module, "StepSet")
        .def("__init__", [](StepSet* self, const Lattice& lattice,
                            const std::vector<GivenStep>& given, const List<const Node>& from,
                            const List<const Node>& to, const List<const double>& lengths,
                            const Wraps& wraps, bool charges_on_entry) {
            require(from.size() == lengths.size() && to.size() == lengths.size(),
                    "the lists differ in length");
            require(given.size() + lengths.size() < kArrivalBits - kFirstStep, "too many steps");
            std::vector<Step> steps;
            for (const auto& [offset, length, sweeps] : given) {
                require(longest_run(offset) <= INT32_MAX && length >= 0, "a step is out of range");
                steps.push_back({offset, length, {}});
                for (const auto& [corner, shape] : sweeps)
                    steps.back().sweeps.push_back({corner, shape});
            }
            const Nodes firsts = cell_nodes(lattice, from);
            const Nodes lasts = cell_nodes(lattice, to);
            std::vector<Link> links(lengths.size());
            for (std::size_t at = 0; at < links.size(); ++at)
                links[at] = {firsts[at], lasts[at], lengths(at)};
            new (self) StepSet(lattice, steps, links, wraps, charges_on_entry);
        });
}

bool sees(const Terrain& terrain, const Cell& first, const Cell& last) {
    const Node node = terrain.lattice().node_of(first);
    if (!terrain.lattice().open()[node]) return false;
    const StepSet* const set = terrain.step_set();
    const Offset offset = offset_between(first, last);
    if (Segment(terrain, node, offset).is_clear()) return true;
    if (set == nullptr || set->shorter_offset(first, last) == offset) return false;
    return leg_length(terrain, first, set->shorter_offset(first, last)) < kInfinity;
}

void bind_terrain(nb::module_& module) {
    nb::class_<Terrain> terrain(module, "Terrain");
    terrain.def("__init__", [](Terrain* self, std::shared_ptr<Lattice> lattice, int neighbours,
                               bool cut_corners, const Metric& metric, bool any_angle,
                               bool wide_sight) {
        require(!any_angle || neighbours == 26, "any-angle steps need all 26 neighbours");
        require(!wide_sight || !cut_corners, "wide sight cuts no corners");
        new (self)
            Terrain(std::move(lattice), {neighbours, cut_corners, metric, any_angle, wide_sight});
    });
    terrain.def("sees", [](const Terrain& self, const CellList& from, const CellList& to,
                           const List<std::uint8_t>& answers, nb::handle report) {
        require(from.shape(0) == answers.size() && to.shape(0) == answers.size(),
                "the lists differ in length");
        const Lattice& lattice = self.lattice();
        without_gil(report, [&](Monitor& monitor) {
            for (std::size_t at = 0; at < answers.size(); ++at) {
                const Cell first{from(at, 0), from(at, 1), from(at, 2)};
                const Cell last{to(at, 0), to(at, 1), to(at, 2)};
                require(lattice.holds({first, {1, 1, 1}}) && lattice.holds({last, {1, 1, 1}}),
                        "a cell is outside the grid");
                answers(at) = sees(self, first, last);
                monitor.worked(1 + longest_run(offset_between(first, last)));
            }
        });
    });
    terrain.def(
        "__init__", [](Terrain* self, const Terrain& other, std::shared_ptr<Lattice> lattice) {
            require(lattice->shape() == other.lattice().shape(), "the lattices differ in shape");
            new (self) Terrain(other, std::move(lattice));
        });
    terrain.def("edit", [](Terrain& self, const List<const Node>& switched,
                           const List<const std::uint8_t>& is_open,
                           const List<const Node>& repriced, const List<const double>& costs) {
        const Nodes nodes = cell_nodes(self.lattice(), switched);
        const Nodes costed = cell_nodes(self.lattice(), repriced);
        require(costs.size() == 0 || self.has_costs(), "the terrain has no costs");
        self.edit(nodes, one_each(nodes, is_open), costed, one_each(costed, costs));
    });
    terrain.def("costs_at", [](const Terrain& self, const List<const Node>& list) {
        const auto gather = [&](const auto& costs) {
            return gathered<double>(cell_nodes(self.lattice(), list),
                                    [&](Node node) { return costs[node]; });
        };
        return std::visit(gather, self.costs());
    });
    terrain.def("convert_costs", [](Terrain& self, bool to_float64) {
        to_float64 ? self.convert_costs<double>() : self.convert_costs<float>();
    });
    terrain.def("use_step_set", &Terrain::use_step_set);
    terrain.def("unshare_costs", &Terrain::unshare_costs);
    terrain.def("find_least_cost", &Terrain::find_least_cost);
    terrain.def_prop_ro("least_cost", &Terrain::least_cost);
    bind_costs<float>(terrain);
    bind_costs<double>(terrain);
    module.def("fit_float32", [](const List<const double>& values) {
        return std::all_of(values.data(), values.data() + values.size(), [](double value) {
            return !std::isfinite(value) || (std::abs(value) <= std::numeric_limits<float>::max() &&
                                             static_cast<float>(value) == value);
        });
    });
}

void bind_router(nb::module_& module) {
    nb::class_<Router>(module, "Router")
        .def(nb::init<>())
        .def("route",
             [](Router& self, const Terrain& terrain, const List<const Node>& starts,
                const List<const Node>& goals, double limit, nb::handle report) {
                 const Query query{open_nodes(terrain.lattice(), starts),
                                   open_nodes(terrain.lattice(), goals), limit};
                 return to_python(without_gil(report, [&](Monitor& monitor) {
                     return self.route(terrain, query, monitor);
                 }));
             })
        .def("closest_route",
             [](Router& self, const std::shared_ptr<const Terrain>& terrain,
                const List<const Node>& starts, const List<const Node>& goals, double limit,
                nb::handle report) {
                 const Query query{open_nodes(terrain->lattice(), starts),
                                   cell_nodes(terrain->lattice(), goals), limit};
                 return to_python(without_gil(report, [&](Monitor& monitor) {
                     return self.closest_route(terrain, query, monitor);
                 }));
             })
        .def("measure", [](Router& self, const Terrain& terrain, const List<const Node>& starts,
                           const List<const Node>& goals, double limit, const List<double>& lengths,
                           nb::handle report) {
            const Nodes from = open_nodes(terrain.lattice(), starts);
            const Nodes to = open_nodes(terrain.lattice(), goals);
            const std::size_t count = lengths.size();
            without_gil(report, [&](Monitor& monitor) {
                for (std::size_t query = 0; query < count; ++query) {
                    const auto share = [&](Nodes nodes) {
                        return nodes.subspan(query * (nodes.size() / count), nodes.size() / count);
                    };
                    const auto route = self.route(
                        terrain, {share(from), share(to), limit, Wanted::kLength}, monitor);
                    lengths(query) = route ? route->length : kInfinity;
                }
            });
        });
}

void bind_flood(nb::module_& module) {
    nb::enum_<Precision>(module, "Precision")
        .value("FLOAT32", Precision::kFloat32)
        .value("FLOAT64", Precision::kFloat64);
    nb::class_<PredecessorMap>(module, "PredecessorMap")
        .def("cells_before",
             [](const PredecessorMap& self, const CellList& cells) {
                 auto before = Buffer<Route::Waypoint>::uninitialised(cells.shape(0));
                 for (std::size_t at = 0; at < before.size(); ++at) {
                     const Cell cell{cells(at, 0), cells(at, 1), cells(at, 2)};
                     require(self.terrain().lattice().holds({cell, {1, 1, 1}}),
                             "a cell is outside the grid");
                     before[at] = Route::waypoint(self.cell_before(cell));
                 }
                 return to_numpy<std::int32_t>(std::move(before), {cells.shape(0), 3});
             })
        .def("nearest_sources",
             [](const PredecessorMap& self, const List<const Node>& list, nb::handle report) {
                 const Lattice& lattice = self.terrain().lattice();
                 const Nodes named = cell_nodes(lattice, list);
                 require(named.size() <= INT32_MAX,
                         "there are too many sources to number in int32");
                 return to_python(without_gil(report,
                                              [&](Monitor& monitor) {
                                                  return self.source_numbers(named, monitor);
                                              }),
                                  lattice.shape());
             })
        .def("route_to",
             [](const PredecessorMap& self, const List<const Node>& end, nb::handle report) {
                 require(end.size() == 1, "a route has one end");
                 const Node node = open_nodes(self.terrain().lattice(), end).front();
                 return to_python(without_gil(
                     report, [&](Monitor& monitor) { return self.route_to(node, monitor); }));
             })
        .def(
            "get_parent_moves",
            [](const PredecessorMap& self, const Cell& corner, const Array3d<std::uint8_t>& block) {
                const Box box = box_of(self.terrain().lattice(), corner, block);
                without_gil(nb::none(), [&](Monitor&) {
                    self.get_parent_moves(box, reinterpret_cast<ParentMove*>(block.data()));
                });
            })
        .def("get_parents",
             [](const PredecessorMap& self, const Cell& corner, const CellArray3d& block) {
                 const Box box = box_of(self.terrain().lattice(), corner, block);
                 without_gil(nb::none(), [&](Monitor&) { self.get_parents(box, block.data()); });
             });

    module.def(
        "flood",
        [](const std::shared_ptr<const Terrain>& terrain, const List<const Node>& sources,
           const List<const double>& initial_distances, double unit, double limit,
           bool always_rises, std::size_t threads, bool needs_predecessors, bool is_backward,
           const std::optional<SettledLists>& settled, Precision precision, nb::handle report) {
            const FloodJob job{open_nodes(terrain->lattice(), sources),
                               {initial_distances.data(), initial_distances.size()},
                               unit,
                               limit,
                               always_rises,
                               threads,
                               needs_predecessors,
                               is_backward,
                               settled ? checked_settled(terrain->lattice(), *settled) : Settled{}};
            require(!settled || (terrain->rules().any_angle && limit == kInfinity),
                    "settled cells need an any-angle flood with no limit");
            const bool counts_levels =
                terrain->has_equal_steps() && precision == Precision::kFloat32;
            const double largest = counts_levels ? 0x1p53 : std::numeric_limits<double>::max();
            const auto is_in_range = [&](double initial) {
                return initial >= 0 && initial <= largest;
            };
            require(is_length(unit), "the unit is not a length");
            require(threads > 0, "a flood needs a thread");
            require(
                job.initial_distances.empty() || job.initial_distances.size() == job.sources.size(),
                "each source needs one initial distance");
            require(std::ranges::all_of(job.initial_distances, is_in_range),
                    "an initial distance is out of range");
            Flood found = without_gil(
                report, [&](Monitor& monitor) { return flood(terrain, job, precision, monitor); });
            const auto convert = [&](auto& values) {
                return to_python(std::move(values), terrain->lattice().shape());
            };
            return nb::make_tuple(std::visit(convert, found.distances), found.predecessors,
                                  found.fits, found.is_exact);
        },
        nb::arg("terrain"), nb::arg("sources"), nb::arg("initial_distances"), nb::arg("unit") = 1.0,
        nb::arg("limit") = kInfinity, nb::arg("always_rises") = false, nb::arg("threads") = 1,
        nb::arg("needs_predecessors") = true, nb::arg("is_backward") = false,
        nb::arg("settled") = nb::none(), nb::kw_only(), nb::arg("precision"), nb::arg("report"));

    module.def("share_in_reach",
               [](const Terrain& terrain, const List<const Node>& sources, double limit) {
                   const Nodes nodes = open_nodes(terrain.lattice(), sources);
                   return without_gil(nb::none(), [&](Monitor& monitor) {
                       return Reach::around(terrain, nodes, limit, monitor).fraction;
                   });
               });
    module.def("count_joined",
               [](const Terrain& terrain, const List<const Node>& sources, nb::handle report) {
                   const Nodes nodes = open_nodes(terrain.lattice(), sources);
                   return without_gil(report, [&](Monitor& monitor) {
                       return flood_fill(terrain, nodes, monitor).cells_reached;
                   });
               });
    module.def("joins", [](const Terrain& terrain, const List<const Node>& starts,
                           const List<const Node>& goals, nb::handle report) {
        const Nodes from = open_nodes(terrain.lattice(), starts);
        const Nodes to = open_nodes(terrain.lattice(), goals);
        return without_gil(report,
                           [&](Monitor& monitor) { return joins(terrain, from, to, monitor); });
    });
}

void bind_tuning(nb::module_& module) {
    nb::class_<Tuning>(module, "Tuning")
        .def_rw("use_avx2", &Tuning::use_avx2)
        .def_rw("cells_between_checks", &Tuning::cells_between_checks)
        .def_rw("seconds_between_reports", &Tuning::seconds_between_reports)
        .def_rw("last_exact_level", &Tuning::last_exact_level)
        .def_rw("least_whole_share", &Tuning::least_whole_share)
        .def_rw("filled_per_settled_cell", &Tuning::filled_per_settled_cell)
        .def_rw("least_frontier_for_fill", &Tuning::least_frontier_for_fill)
        .def_rw("first_slab", &Tuning::first_slab)
        .def_rw("least_staggered_bytes", &Tuning::least_staggered_bytes)
        .def_rw("cells_per_piece", &Tuning::cells_per_piece)
        .def_rw("least_share", &Tuning::least_share)
        .def_rw("least_tiled_frontier", &Tuning::least_tiled_frontier)
        .def_rw("least_cells_per_tile", &Tuning::least_cells_per_tile)
        .def_rw("least_open_faces", &Tuning::least_open_faces)
        .def_rw("tile_allowance", &Tuning::tile_allowance)
        .def_rw("wide_bucket", &Tuning::wide_bucket)
        .def_rw("last_swept_bucket", &Tuning::last_swept_bucket)
        .def_rw("batch_size", &Tuning::batch_size)
        .def_rw("cells_per_log_entry", &Tuning::cells_per_log_entry)
        .def_rw("first_trial", &Tuning::first_trial)
        .def_rw("least_last_budget", &Tuning::least_last_budget);
    module.attr("tuning") = nb::cast(&tuning, nb::rv_policy::reference);
}

}  // namespace
}  // namespace voxpath

NB_MODULE(_core, module) {
    using namespace voxpath;
    // A grid that is still alive at exit, in a daemon thread or a traceback, is not a leak.
    nb::set_leak_warnings(false);
    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const std::bad_alloc&) {
            PyErr_SetString(PyExc_MemoryError, "out of memory");
        }
    });
    bind_lattice(module);
    bind_metric(module);
    bind_step_set(module);
    bind_terrain(module);
    bind_router(module);
    bind_flood(module);
    bind_tuning(module);
    module.def("escape_minutes", [](const Shape& shape, std::string_view cells) {
        return without_gil(nb::none(),
                           [&](Monitor& monitor) { return escape_minutes(shape, cells, monitor); });
    });
}
