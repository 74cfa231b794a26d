#include "core/time.hpp"

#include <gtest/gtest.h>

namespace orderonce {
namespace {

TEST(Time, ReadsAnyOffsetAndWritesUtc) {
  EXPECT_EQ(parse_time("2030-01-01T08:00:00.5+08:00").transform(format_time), "2030-01-01T00:00:00.500Z");
  EXPECT_EQ(parse_time("2028-02-29t23:59:59z").transform(format_time), "2028-02-29T23:59:59.000Z");
}

TEST(Time, RefusesWhatIsNoInstant) {
  for (const char* text : {"", "2030-01-01", "2030-01-01T00:00:00", "2030-02-30T00:00:00Z", "2030-01-01T00:00:00.Z",
                           "2030.5-01-01T00:00:00Z", "2030-01-01T00:00.5:00Z", "9999-12-31T23:59:59-01:00"}) {
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
  }
}

TEST(Time, ReadsDurations) {
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration("15m"), 15min);
  EXPECT_EQ(parse_duration("2d"), 48h);
  for (const char* text : {"", "5", "-1s", "1.5s", "1 s", "s", "99999999999999999d"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace orderonce
