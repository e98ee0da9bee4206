// Seeded networks of layers on images and signals that are long enough to run in bands.
#pragma once

#include <memory>

#include "ir/graph.h"

namespace ptekit::testing {

// Each layer is an operator of its own, named for its kind. The same seed gives the same network.
std::unique_ptr<ir::Graph> random_network(uint64_t seed);

}  // namespace ptekit::testing
