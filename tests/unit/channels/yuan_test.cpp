#include <gtest/gtest.h>

#include "channels/china.hpp"

namespace orderonce::channels {
namespace {

TEST(Yuan, AreWrittenWithTwoPlaces) {
  EXPECT_EQ(to_yuan(3), "0.03");
  EXPECT_EQ(to_yuan(880), "8.80");
  EXPECT_EQ(to_yuan(10'000'000'000), "100000000.00");
}

TEST(Yuan, SurviveTheRoundTrip) {
  for (Money fen = 0; fen < 20'000; ++fen) ASSERT_EQ(from_yuan(to_yuan(fen)), fen);
}

TEST(Yuan, MayHaveFewerPlaces) {
  EXPECT_EQ(from_yuan("8.8"), 880);
  EXPECT_EQ(from_yuan("20"), 2000);
}

TEST(Yuan, AreNeverRoundedOrGuessed) {
  for (const char* text : {"", ".5", "-1.00", "1.-1", "1.005", "1e2", "1,00", " 1.00", "99999999999999999999"}) {
    EXPECT_EQ(from_yuan(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace orderonce::channels
