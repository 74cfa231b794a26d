#include "core/json.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/fields.hpp"
#include "core/json_writer.hpp"
#include "core/text.hpp"
#include "support/property.hpp"

namespace orderonce::json {
namespace {

using testing::HasSubstr;

std::string by_value(std::string_view text) { return canonical(parse(text).value()); }

TEST(Json, EqualValuesHaveOneCanonicalText) {
  EXPECT_EQ(by_value(R"({"b":[1,{"y":null,"x":true}],"a":"中"})"),
            by_value(R"( {"a":"\u4e2d", "b":[1.0, {"x":true,"y":null}]} )"));
  for (const char* number : {"1200", "1200.00", "12e2", "1.2E+3", "120000e-2", "0.0012e6"}) {
    EXPECT_EQ(by_value(number), "12e2") << number;
  }
  EXPECT_EQ(by_value("-0.0"), by_value("0"));
}

// Stored fingerprints are made of this text.
TEST(Json, TheCanonicalTextIsFixed) {
  EXPECT_EQ(by_value(R"({"z":[-7,70,0,-0,1.50,1e1],"\u4e2d":"文\"\\\n","a\tb":{"":"é","a":2,"A":{},"a":1}})"),
            R"({"a\tb":{"":"é","A":{},"a":2,"a":1},"z":[-7,7e1,0,0,15e-1,1e1],"中":"文\"\\\n"})");
  // The parser hands a long text with escapes over in parts.
  const std::string text = '"' + std::string(9000, 'x') + R"(\n)" + std::string(9000, 'y') + '"';
  const std::string document = fmt::format(R"({{{0}:{0},"z":[{0},"a"]}})", text);
  EXPECT_EQ(by_value(document), document);
}

TEST(Json, DifferentValuesNeverShareOne) {
  for (const auto& [left, right] : {std::pair("9007199254740992", "9007199254740993"),
                                    {"123456789012345678901234567890", "123456789012345678901234567891"},
                                    {"0.1", "0.10000000000000000001"},
                                    {"-1", "1"},
                                    {"1", R"("1")"},
                                    {"[1,2]", "[2,1]"},
                                    {R"({"a":1,"a":2})", R"({"a":2,"a":1})"},
                                    {R"({"a":null})", "{}"}}) {
    EXPECT_NE(by_value(left), by_value(right)) << left;
  }
}

TEST(Json, AWholeNumberIsReadHoweverItIsWritten) {
  expect_property([](std::int64_t number) {
    RC_ASSERT(parse(fmt::format("{}", number))->integer() == number);
    RC_ASSERT(parse(fmt::format("{}.000", number))->integer() == number);
    RC_ASSERT(parse(fmt::format("{}.5", number))->integer() == std::nullopt);
  });
  for (const char* text : {"1e30", "9223372036854775808", "1e-1", "1e2000000000", R"("1")"}) {
    EXPECT_EQ(parse(text).value_or(Value{}).integer(), std::nullopt) << text;
  }
}

TEST(Json, AnyBytesAreWrittenAsAStringThatReadsBack) {
  expect_property([](const std::string& bytes) {
    RC_ASSERT(parse(Writer().value(bytes).take()).value().text == to_valid_utf8(bytes));
  });
}

TEST(Json, BrokenTextNamesItsCause) {
  EXPECT_THAT(parse(std::string(65, '[')).error().detail, HasSubstr("nested more than 64"));
  EXPECT_THAT(parse("{} x").error().detail, HasSubstr("at byte 3"));
  EXPECT_FALSE(parse("\"\xFF\""));
  EXPECT_TRUE(parse("[1,[]]", 3));
  EXPECT_THAT(parse("[1,[2]]", 3).error().detail, HasSubstr("more than 3 values"));
}

TEST(Fields, AMisspeltNameIsReportedBeforeTheFieldThatItLeavesMissing) {
  const auto fault_in = [](std::string_view text) {
    const Value body = parse(text).value();
    Fields fields(body);
    fields.each_object("items", 2, [](Fields& item) { item.integer("quantity", {1, 9}); });
    const auto checked = fields.finish();
    return checked ? "none" : checked.error().detail;
  };
  EXPECT_EQ(fault_in(R"({"items":[{"quantity":9}]})"), "none");
  EXPECT_EQ(fault_in(R"({"items":[{"quantity":1},{"quantty":1}]})"), "items[1].quantty is not a known field");
  EXPECT_EQ(fault_in(R"({"items":[{"quantity":1,"quantity":2}]})"), "items[0].quantity is given twice");
  EXPECT_EQ(fault_in(R"({"items":[{"quantity":10}]})"), "items[0].quantity must be a whole number from 1 to 9");
}

}  // namespace
}  // namespace orderonce::json
