// What libFuzzer calls. FUZZ_TARGET names the target, and FUZZ_CORPUS the folder that its seeds are written to.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "fuzz/target.hpp"

namespace orderonce::fuzz {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): read before any thread starts
  return value != nullptr ? value : "";
}

const Target& chosen_target() {
  static const Target target = [] {
    const auto found = std::ranges::find(all_targets(), variable("FUZZ_TARGET"), &NamedTarget::name);
    if (found == all_targets().end()) throw Fatal("FUZZ_TARGET names no target; run this through scripts/fuzz");
    return found->make();
  }();
  return target;
}

void write_seeds(const Target& target, const std::string& folder) {
  for (std::size_t parser = 0; parser < target.size(); ++parser) {
    for (std::size_t seed = 0; seed < target[parser].seeds.size(); ++seed) {
      std::ofstream(fmt::format("{}/seed-{}-{}", folder, parser, seed), std::ios::binary)
          << static_cast<char>(parser) << target[parser].seeds[seed];
    }
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): named by libFuzzer
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const Target& target = chosen_target();
  if (const std::string folder = variable("FUZZ_CORPUS"); !folder.empty()) write_seeds(target, folder);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return -1;
  const Target& target = chosen_target();
  target[data[0] % target.size()].check({reinterpret_cast<const char*>(data + 1), size - 1});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace orderonce::fuzz
