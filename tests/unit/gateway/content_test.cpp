#include "gateway/content.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gateway/multipart.hpp"
#include "gateway/path.hpp"

namespace orderonce::gateway {
namespace {

using testing::ElementsAre;

constexpr std::string_view kForm = "application/x-www-form-urlencoded";
constexpr std::string_view kUploadType = "multipart/form-data; charset=utf-8; boundary=\"a;b\"";
constexpr std::string_view kUpload =
    "--a;b\r\ncontent-disposition: form-data; filename=\"x; name=\\\"y\"; name=file\r\n\r\n--a;\r\n\r\n"
    "--a;b\r\nContent-Disposition: form-data; name=\"empty\"\r\n\r\n\r\n--a;b--";

Content content_of(std::string_view body, std::string_view type = "application/json", std::string target = "/") {
  return Content({"POST", std::move(target), {{"Content-Type", std::string(type)}}, std::string(body)});
}

Pointer pointer(std::string_view text) { return Pointer::parse(text).value(); }

TEST(GatewayPath, ReadsEachSpellingAsOnePath) {
  EXPECT_THAT(segments_of("/../a//%62/./c;v=1/../d%2Fe/"), ElementsAre("a", "b", "d/e"));
  EXPECT_EQ(without_origin("HTTP://shop:80?a=/b"), "/?a=/b");
  EXPECT_EQ(without_origin("/go?to=http://shop/"), "/go?to=http://shop/");
}

TEST(GatewayContent, KeepsApartWhatABackendCouldTellApart) {
  const std::vector<Content> all{
      content_of("a=1&a=2", kForm),   content_of("a=2&a=1", kForm),  content_of("a=%FF", kForm),
      content_of("a=%FE", kForm),     content_of("a=%01ff", kForm),  content_of("a=1", kForm),
      content_of(R"({"a":"1"})"),     content_of(R"({"a":1})"),      content_of("{\"a\":\"\xFF\"}"),
      content_of("{\"a\":\"\xFE\"}"), content_of("a=1", "text/xml"), content_of("")};
  for (const Content& one : all) {
    EXPECT_EQ(std::ranges::count(all, one.body_text(), &Content::body_text), 1) << one.body_text();
  }
}

TEST(GatewayContent, FollowsPointersIntoArraysEscapedNamesAndTheQuery) {
  Content content = content_of(R"({"a/b":{"~":[5,6]},"nonce":1})", "text/plain", "/?t=9&sku=x");
  EXPECT_EQ(content.at(pointer("/a~1b/~0/1")).at(0)->text, "6");
  EXPECT_EQ(content.at(pointer("?sku")).at(0)->text, "x");
  EXPECT_FALSE(content.values_at({pointer("/nonce"), pointer("/nonce/deeper")}));
  for (const auto* text : {"/nonce", "/a~1b/~0/0", "?t", "/absent/too"}) content.leave_out(pointer(text));
  EXPECT_EQ(content.body_text(), content_of(R"({"a/b":{"~":[null,6]}})").body_text());
  EXPECT_EQ(content.query_text(), R"({"sku":"x"})");
  for (const auto* text : {"", "a", "/a~", "/a~2", "?"}) EXPECT_FALSE(Pointer::parse(text)) << text;
}

TEST(GatewayMultipart, ReadsQuotedParametersAndEmptyParts) {
  const auto parts = parse_multipart(kUploadType, kUpload).value();
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(parts[0].name, "file");
  EXPECT_EQ(parts[0].bytes, "--a;\r\n");
  EXPECT_EQ(parts[1].name, "empty");
  EXPECT_EQ(parts[1].bytes, "");
}

TEST(GatewayMultipart, TakesNoCutUploadForWhole) {
  for (std::size_t size = 0; size < kUpload.size(); ++size) {
    EXPECT_FALSE(parse_multipart(kUploadType, kUpload.substr(0, size))) << size;
  }
}

}  // namespace
}  // namespace orderonce::gateway
