#pragma once

#include "fuzz/target.hpp"

namespace orderonce::fuzz {

// The three channels' notices. Each input is signed as its channel would, so that it gets past the signature.
Target notice_parsers();

}  // namespace orderonce::fuzz
