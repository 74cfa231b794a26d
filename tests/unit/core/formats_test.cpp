#include <gtest/gtest.h>

#include <set>

#include "core/crypto.hpp"
#include "core/csv.hpp"
#include "core/encoding.hpp"
#include "core/ids.hpp"
#include "core/server_url.hpp"
#include "core/text.hpp"
#include "http/address.hpp"
#include "support/property.hpp"

namespace orderonce {
namespace {

TEST(Crypto, SignsAsRfc4231Does) {
  const Mac mac("Jefe");
  for (int use = 0; use < 2; ++use) {
    EXPECT_EQ(to_hex(mac.sign("what do ya want for nothing?")),
              "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  }
}

TEST(Crypto, ASealedTextOpensOnlyWholeInItsPlaceAndUnderItsKey) {
  const MasterKey master("master");
  const Sealer sealer = master.sealer("one purpose");
  expect_property([&](const std::string& text) {
    std::string sealed = sealer.seal(text, "row 1");
    RC_ASSERT(sealer.open(sealed, "row 1") == text);
    RC_ASSERT(!sealer.open(sealed, "row 2"));
    RC_ASSERT(!master.sealer("another purpose").open(sealed, "row 1"));
    sealed[*rc::gen::inRange<std::size_t>(0, sealed.size())] ^= 1;
    RC_ASSERT(!sealer.open(sealed, "row 1"));
  });
}

TEST(Encoding, AnyBytesComeBack) {
  expect_property([](const std::string& bytes) {
    RC_ASSERT(from_base64(to_base64(bytes)) == bytes);
    RC_ASSERT(percent_decode(percent_encode(bytes)) == bytes);
  });
  EXPECT_EQ(percent_decode("100% a+b %zz %4"), "100% a+b %zz %4");
  for (const char* text : {"A", "====", "A===", "AA!A", "2==4", "9=9=", "AA==AAAA"})
    EXPECT_EQ(from_base64(text), std::nullopt) << text;
}

TEST(Text, BlanksOfAnyWidthAreTrimmedFromTheEndsOnly) {
  EXPECT_EQ(trim_unicode("\uFEFF \u3000卡 密\u00A0\u200B\t\r\n"), "卡 密");
  EXPECT_EQ(trim_unicode(" \u3000"), "");
  // The last byte of the first two would be a no-break space by itself, in Latin-1.
  for (const std::string_view whole : {"à", "a \xA0", "\x80", "a\u3000\x80", "a\xE3\x80"}) {
    EXPECT_EQ(trim_unicode(whole), whole);
  }
}

TEST(Ids, RiseAndCarryTheirTime) {
  const Instant start = now();
  Id last = first_id_at(start) - 1;
  std::set<std::string> endings;
  for (int i = 0; i < 1000; ++i) {
    const Id id = new_id();
    const std::string number = new_public_number(id);
    ASSERT_GT(id, std::exchange(last, id));
    ASSERT_EQ(id_in_public_number(number), id);
    endings.insert(number.substr(13));
  }
  EXPECT_GE(time_of(last), start);
  EXPECT_EQ(endings.size(), 1000U);
  EXPECT_EQ(parse_id("ZZZZZZZZZZZZZ"), std::nullopt);
}

TEST(Csv, AQuoteIsTextInsideACellButAStrayOpeningOneIsRefused) {
  std::vector<std::string> cells;
  const auto collect = [&](const csv::Row& row) {
    cells.insert(cells.end(), row.cells.begin(), row.cells.end());
    return true;
  };
  ASSERT_TRUE(csv::read("5\" disk,=\"007\"\n" + csv::text_cell("=1+\"2\",3"), ',', collect));
  EXPECT_EQ(cells, (std::vector<std::string>{"5\" disk", "=\"007\"", "=1+\"2\",3"}));
  EXPECT_TRUE(csv::read("a\n\"open\nb\n\"c\"\n", ',', collect).error().detail.starts_with("line 2 "));
}

TEST(ServerUrl, TakesSeveralHostsAndAPasswordAsTyped) {
  const auto url = parse_server_url("mysql://shop:p@ss:w/rd#?%40@db1,[::1]:3307/name", 3306).value();
  EXPECT_EQ(url.password, "p@ss:w/rd#?@");
  EXPECT_EQ(url.hosts.at(0).text() + ' ' + url.hosts.at(1).text() + ' ' + url.path, "db1:3306 [::1]:3307 name");
  for (const char* text : {"db1/name", "mysql://", "mysql://db:99999/name", "mysql://db/name?ssl=true",
                           "mysql://[[a]/name", "mysql://d b/name"}) {
    EXPECT_FALSE(parse_server_url(text, 3306)) << text;
  }
}

TEST(TrustedProxies, TheClientIsTheLastHopThatIsNoProxyOfOurs) {
  http::TrustedProxies proxies;
  ASSERT_TRUE(proxies.add("10.0.0.0/9"));
  const auto client = [&](const char* peer, const char* forwarded) {
    return proxies.client_of(http::Address::parse(peer).value(), {{"X-Forwarded-For", forwarded}}).subscriber();
  };
  EXPECT_EQ(client("10.1.0.1", "192.0.2.66, 192.0.2.1:4711, 10.127.0.1"), "192.0.2.1");
  EXPECT_EQ(client("10.128.0.1", "192.0.2.66"), "10.128.0.1");
  EXPECT_EQ(client("10.1.0.1", "2001:db8::1:2"), "2001:db8::/64");
  EXPECT_EQ(client("10.1.0.1", "unknown"), "10.1.0.1");
}

}  // namespace
}  // namespace orderonce
