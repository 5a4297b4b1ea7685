// The any-angle flood. theta_flood.cpp has the method.
#pragma once

#include "any_angle/waypoints.h"
#include "grid/flood_job.h"
#include "grid/reach.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/team.h"

namespace voxpath {

struct AnyAngleFlood {
    Buffer<double> distances;  // by node in the reach, with either sign; infinite where unreached
    Parents parents;
};

AnyAngleFlood flood_at_any_angle(const Terrain& terrain, const FloodJob& job, const Reach& reach,
                                 Team& team);

}  // namespace voxpath
