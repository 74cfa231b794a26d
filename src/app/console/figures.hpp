#pragma once

#include "guard/api.hpp"
#include "store/jobs.hpp"

// The overview's figures. Ids begin with the time, so jobs count new rows by ranges of ids, beside the writer, and
// keep one row for each quarter of an hour. An order does nothing for them.
namespace orderonce::console {

void install_figures(guard::Api& api, store::Jobs& jobs);

}  // namespace orderonce::console
