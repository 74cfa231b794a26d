#pragma once

#include "guard/gate.hpp"
#include "guard/redis.hpp"

namespace orderonce::guard {

// For several nodes. While Redis is off the path, each node's own memory stands in for it.
std::unique_ptr<Gate> make_redis_gate(Redis& redis);

}  // namespace orderonce::guard
