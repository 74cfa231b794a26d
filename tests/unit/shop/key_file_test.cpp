#include "shop/card_keys/key_file.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "support/key_files.hpp"

namespace orderonce::shop {
namespace {

using testing::HasSubstr;
using namespace std::string_view_literals;

const KeyFileOptions kText;
const KeyFileOptions kCsv{.format = KeyFormat::csv};

std::string lines_of(const Keys& keys) {
  std::string file;
  for (const std::string& key : keys) file += key + '\n';
  return file;
}

TEST(KeyFile, APlainListKeepsEveryLine) {
  for (const Keys& keys : std::vector<Keys>{
           {"000123"},
           {"secret"},
           {"ALPHA", "BETA", "SECRET", "GAMMA"},
           {"SECRET", "ALPHA"},
           {"abc123", "password", "qwe123", "code", "TOTAL"},
           {"key-one", "key-2", "key-3"},
           {"keyboard", "abc123"},
           {"key with spaces", "key\twith\ttabs", "plain"},
           {"卡密：ABC123", "DEF456", "GHI789"},
           {"ann pw", "bo pw1", "cy pw22", "di pw3", "ed pw4", "fay pw5"},
           {"sunshine", "abc123456", "qwe1234567", "zxc1234567", "asd1234567", "wer1234567"},
           {"账号甲----密码乙", "AAA1", "BBB2"},
           {"admin----password", "user2----pw2"},
           {"admin,password", "user2,pw2"},
           {"# 1", "\"open", "=1+1", "a;b", "1E15", "+/v8AAAA"},
       }) {
    EXPECT_EQ(read(lines_of(keys), kText), keys);
  }
}

TEST(KeyFile, RandomListsKeepEveryLine) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same lists on each run
  const auto below = [&](std::size_t end) { return random() % end; };
  const std::array alphabets{"0123456789"sv, "ABCDEFGHJKLMNPQRSTUVWXYZ"sv, "abcdefkey0123456789-"sv,
                             "aB3,;|\"'#=:_.*!"sv};
  for (int list = 0; list < 2000; ++list) {
    const std::string_view alphabet = alphabets.at(below(alphabets.size()));
    const std::size_t spread = 1 + (below(2) * 8);
    Keys keys(1 + below(12));
    for (std::string& key : keys) {
      for (std::size_t size = 8 + below(spread); key.size() < size;) key += alphabet[below(alphabet.size())];
    }
    ASSERT_EQ(read(lines_of(keys), kText), keys);
  }
}

TEST(KeyFile, ATextFileGivesTheSameKeysHoweverItWasSaved) {
  for (const std::string_view file : {
           "A-1\r\nB-2"sv,
           "A-1\rB-2\r"sv,
           "\uFEFF\n  A-1\u3000\n \n\u200BB-2\t\n"sv,
           "\xFF\xFE"
           "A\0-\0001\0\n\0B\0-\0002\0"sv,
           "卡密\nA-1\n卡密\nB-2"sv,
           "Card Key:\nA-1\nB-2"sv,
           "PIN\nA-1\nB-2"sv,
           "2027年1月进货\n\n卡密\nA-1\nB-2"sv,
           "2027年1月进货\n卡密\nA-1\n卡密\nB-2"sv,
       }) {
    EXPECT_EQ(read(file, kText), (Keys{"A-1", "B-2"})) << file;
  }
  EXPECT_EQ(read("账号----密码\nann----1\n账号----密码\nbo----2", kText), (Keys{"ann----1", "bo----2"}));
  EXPECT_EQ(read("key\nA-1\ncode", kText), (Keys{"A-1", "code"}));
  EXPECT_EQ(read("\xD4\xC2\xBF\xA8-1", {.charset = "GBK"}), Keys{"月卡-1"});
}

TEST(KeyFile, ASheetGivesTheSameKeysHoweverItWasSaved) {
  for (const std::string_view file : {
           "007\nB-2"sv,
           "007,,\n,,\nB-2,,"sv,
           "007;\nB-2;"sv,
           ",007\n,B-2"sv,
           "KEY\n\"=\"\"007\"\"\"\n\"\tB-2\""sv,
           "sku;price;Card_Key\na;1,5;007\na;2,5;B-2"sv,
           "key\n=\"007\"\nB-2"sv,
           "key\n=\" 007\"\nB-2"sv,
           "sep=,\nkey\n007\nB-2"sv,
           "sep=;\nsku;key\na;007\na;B-2"sv,
           "序号\t卡密\n1\t007\n序号\t卡密\n2\tB-2"sv,
           "id|code\n1|007\n2|B-2"sv,
           "卡密,,\n日期,2027-01-02,\n序号,卡密,备注\n1,007,\"a,\nb\"\n2,B-2,"sv,
       }) {
    EXPECT_EQ(read(file, kCsv), (Keys{"007", "B-2"})) << file;
  }
  EXPECT_EQ(read("A-1\na;b\nc|d\n\"e,f\"\nsecret", kCsv), (Keys{"A-1", "a;b", "c|d", "e,f", "secret"}));
}

TEST(KeyFile, WhatIsUnclearIsAskedAboutAndTheAnswerReadsIt) {
  struct Case {
    std::string_view file;
    std::string_view hint;
    KeyFileOptions answer;
    Keys keys;
  };
  for (const Case& each : std::vector<Case>{
           {"Steam keys\n\nA-1\nB-2", "first_line=3", {.first_line = 3}, {"A-1", "B-2"}},
           {"Steam keys\nA-1\nB-2", "first_line=1", {.first_line = 1}, {"Steam keys", "A-1", "B-2"}},
           {"月卡 30元\n1\n2\n3\n4\n5", "first_line=2", {.first_line = 2}, {"1", "2", "3", "4", "5"}},
           {"一月进货\nA-1\nB-22", "first_line=2", {.first_line = 2}, {"A-1", "B-22"}},
           {"Steam keys\nA-1\nB-22", "first_line=2", {.first_line = 2}, {"A-1", "B-22"}},
           {"From Ann\nMay 2027\n1\n22\n3\n4\n5", "first_line=3", {.first_line = 3}, {"1", "22", "3", "4", "5"}},
           {"Hulu\nA-001\nB-002\nC-03X\nD-0004\nE-005", "first_line=2", {.first_line = 6}, {"E-005"}},
           {"月卡\n甲 abc123\n乙 abc1234\n丙 abc125\n丁 abc126\n戊 abc127",
            "first_line=2",
            {.first_line = 6},
            {"戊 abc127"}},
           {"ALPHA\n卡密\nB-2", "lines above it may be keys", {.first_line = 3}, {"B-2"}},
           {"ann pw1\n卡密\nbo pw22", "lines above it may be keys", {.first_line = 3}, {"bo pw22"}},
           {"卡号\t面值\n007\t50", "as CSV", {.first_line = 2}, {"007\t50"}},
           {"VOUCHER\nA-1\nB-2", "first_line=2", {.format = KeyFormat::csv, .first_line = 2}, {"A-1", "B-2"}},
           {"# Made: 2027\n# By: Ann\nA-1", "first_line=3", {.format = KeyFormat::csv, .first_line = 3}, {"A-1"}},
           {"cards_2027\nkey\nA-1", "first_line=3", {.format = KeyFormat::csv, .first_line = 3}, {"A-1"}},
           {"1,A-1\n2,B-2", "column=2", {.format = KeyFormat::csv, .columns = "2"}, {"A-1", "B-2"}},
           {"卡号,密码\n007,x", "column=1,2", {.format = KeyFormat::csv, .columns = "卡号, 密码"}, {"007----x"}},
           {"username,pwd\nann,x1", "column=1,2", {.format = KeyFormat::csv, .columns = "1,2"}, {"ann----x1"}},
           {"1,A-1\nid,key\n2,B-2", "lines above it may be keys", {.format = KeyFormat::csv, .first_line = 3}, {"B-2"}},
           {"key,n\nA-1,1\nTotal,1",
            "line 3 looks like a total",
            {.format = KeyFormat::csv, .first_line = 2},
            {"A-1", "Total"}},
       }) {
    EXPECT_THAT(refusal(each.file, {.format = each.answer.format}), HasSubstr(std::string(each.hint))) << each.file;
    EXPECT_EQ(read(each.file, each.answer), each.keys) << each.file;
  }
}

TEST(KeyFile, DamageIsRefusedByLineAndCause) {
  EXPECT_THAT(refusal("A-1\n\n6.9E+17", kText), HasSubstr("line 3 has a number that a spreadsheet rounded"));
  EXPECT_THAT(refusal("id;key\n1;6,90123E+17", kCsv), HasSubstr("line 2 has a number that a spreadsheet rounded"));
  EXPECT_THAT(refusal("A-1\n\xD4\xC2\xBF\xA8", kText), HasSubstr("line 2 is not UTF-8"));
  EXPECT_THAT(refusal("A\0B\0"sv, kText), HasSubstr("charset=UTF-16LE"));
  EXPECT_THAT(refusal("A-\uFFFD", kText), HasSubstr("earlier conversion"));
  EXPECT_THAT(refusal("```csv\nA-1\n```", kCsv), HasSubstr("line"));
  EXPECT_THAT(refusal("```\nA-1\n```", kText), HasSubstr("line 1 is a Markdown fence"));
  EXPECT_THAT(refusal("PK\x03\x04", kCsv), HasSubstr("workbook"));
  EXPECT_THAT(refusal("key\n\"A\n1\"", kCsv), HasSubstr("line 2 has a line break"));
  EXPECT_THAT(refusal("key\nA-1\n\"B-2", kCsv), HasSubstr("line 3 is not valid CSV"));
  EXPECT_THAT(refusal("key\nA,1", kCsv), HasSubstr("line 2 has more cells"));
  EXPECT_THAT(refusal("id,key\n1,A-1\n2,", kCsv), HasSubstr("line 3 has no key in column 2"));
  EXPECT_THAT(refusal("id,key\n1,A-1", {.format = KeyFormat::csv, .columns = "pin"}), HasSubstr("column must be"));
  EXPECT_THAT(refusal("卡密\n\n", kText), HasSubstr("no keys"));
  EXPECT_THAT(refusal("", kCsv), HasSubstr("no keys"));
  EXPECT_EQ(refusal(std::string(kMaxCardKeySize, 'k'), kText), "");
  EXPECT_THAT(refusal(std::string(kMaxCardKeySize + 1, 'k'), kText), HasSubstr("more than 8192 bytes"));
}

}  // namespace
}  // namespace orderonce::shop
