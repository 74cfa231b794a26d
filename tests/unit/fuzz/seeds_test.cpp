#include <gtest/gtest.h>

#include "fuzz/target.hpp"

namespace orderonce::fuzz {
namespace {

// A seed that is refused would leave the fuzzer outside the code that it is meant for.
TEST(FuzzSeeds, AreAcceptedAndKeepTheirPropertiesWhenCutShort) {
  for (const NamedTarget& target : all_targets()) {
    for (const Parser& parser : target.make()) {
      for (const std::string_view seed : parser.seeds) {
        SCOPED_TRACE(testing::Message() << target.name << ", " << parser.name << ": " << testing::PrintToString(seed));
        EXPECT_TRUE(parser.check(seed));
        for (std::size_t part = 0; part < 8; ++part)
          EXPECT_NO_THROW(parser.check(seed.substr(0, seed.size() * part / 8)));
      }
    }
  }
}

}  // namespace
}  // namespace orderonce::fuzz
