#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "shop/card_keys/xlsx/package.hpp"
#include "support/key_files.hpp"
#include "support/workbooks.hpp"

namespace orderonce::shop {
namespace {

using testing::HasSubstr;

std::string row_of(const std::string& cells) { return "<row>" + cells + "</row>"; }

std::string times(std::size_t count, const std::string& text) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

// A column of cells that hold these numbers, in one number format: a code, or the id of one that is built in.
std::string numbers_in(const Keys& numbers, std::string_view code, std::string_view id = "164") {
  WorkbookXml xml{.styles = fmt::format(R"(<numFmts><numFmt numFmtId="164" formatCode='{}'/></numFmts>)"
                                        R"(<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>)"
                                        R"(<cellXfs><xf numFmtId="14"/><xf numFmtId="{}"/></cellXfs>)",
                                        code, id)};
  for (const std::string& number : numbers) xml.rows += row_of(R"(<c s="1"><v>)" + number + "</v></c>");
  return workbook_of(xml);
}

TEST(Workbook, ReadsSharedInlineRichAndComputedText) {
  const std::string file = workbook_of({
      .rows = R"(<row><c t="s"><v>1</v></c></row> <row><c t="s"><v>0</v></c></row>)" +
              row_of(inline_cell(" a&amp;b ")) +
              R"(<x:row><x:c t="str"><x:f>"K-"&amp;4</x:f><x:v>K-4</x:v></x:c></x:row>)" +
              row_of(inline_cell("_x005F_x0041__x5361__x")),
      .shared_texts = "<si><t>12345678901234567890</t></si>"
                      "<si><r><rPr><b/></rPr><t>00</t></r>\n<r><t>7 卡</t></r><rPh><t>ka</t></rPh></si>",
  });
  EXPECT_EQ(read(file), (Keys{"007 卡", "12345678901234567890", "a&b", "K-4", "_x0041_卡_x"}));
}

TEST(Workbook, FindsTheColumnUnderATitleAmongSparseCells) {
  const std::string file = workbook_of({
      .rows = R"(<row r="2"><c r="B2" t="s"><v>0</v></c><c r="C2" s="9"/></row>
                 <row r="4"><c r="B4" t="s"><v>1</v></c><c r="AA4" t="s"><v>2</v></c></row>
                 <row r="5"><c r="B5"><v>9.9</v></c><c r="AA5" t="s"><v>3</v></c></row>
                 <row r="6"><c r="AA6" t="s"><v>5</v></c></row>
                 <row r="900"><c r="AA900" t="s"><v>4</v></c></row>)",
      .shared_texts = "<si><t>一月进货</t></si><si><t>面值</t></si><si><t>卡密</t></si>"
                      "<si><t>A-1</t></si><si><t>B-2</t></si><si/>",
  });
  std::vector<std::size_t> lines;
  KeyFileView view;
  ASSERT_TRUE(read_key_file(file, {}, view, [&](std::size_t line, std::string_view) { lines.push_back(line); }));
  EXPECT_EQ(view.first_keys, (Keys{"A-1", "B-2"}));
  EXPECT_THAT(lines, testing::ElementsAre(5, 900));
  EXPECT_THAT(view.table.columns, testing::ElementsAre(26));
}

TEST(Workbook, ReadsTheFirstVisibleSheetOrTheChosenOne) {
  WorkbookXml xml{.rows = row_of(inline_cell("A-1")),
                  .sheets = R"(<sheet name="Chart" r:id="c"/><sheet name="Old" state="hidden" r:id="a"/>
                               <sheet name="2" r:id="b"/><sheet name="一月" r:id="a"/>)",
                  .rows_of_b = row_of(inline_cell("key")) + row_of(inline_cell("B-2"))};
  const std::string file = workbook_of(xml);
  for (const auto* sheet : {"", "1", "2"}) EXPECT_EQ(read(file, {.sheet = sheet}), Keys{"B-2"}) << sheet;
  for (const auto* sheet : {"一月", "old"}) EXPECT_EQ(read(file, {.sheet = sheet}), Keys{"A-1"}) << sheet;
  EXPECT_THAT(refusal(file, {.sheet = "3"}), HasSubstr("one of the 2 that are visible"));
  EXPECT_THAT(refusal("A-1", {.sheet = "1"}), HasSubstr("sheet is for a workbook"));
  xml.rows_of_b.clear();
  EXPECT_THAT(refusal(workbook_of(xml), {.sheet = "1"}), HasSubstr("the sheet holds no keys"));
}

TEST(Workbook, ACoverSheetIsNotTakenForKeys) {
  WorkbookXml xml{.rows = row_of(inline_cell("Exported on 2027-01-02")),
                  .sheets = R"(<sheet name="Sheet1" r:id="a"/><sheet name="Sheet2" r:id="b"/>)",
                  .rows_of_b = row_of(inline_cell("B-2"))};
  EXPECT_THAT(refusal(workbook_of(xml)), HasSubstr("sheet=1 or sheet=2"));
  EXPECT_EQ(read(workbook_of(xml), {.sheet = "2"}), Keys{"B-2"});
  xml.rows = std::exchange(xml.rows_of_b, "");
  EXPECT_EQ(read(workbook_of(xml)), Keys{"B-2"});
}

TEST(Workbook, ANumberIsTheDigitsThatItShows) {
  for (const auto* code : {"General", "G/通用格式", "0", "#", "@", "0_ ", R"(0_);[Red]\(0\))"}) {
    EXPECT_EQ(read(numbers_in({"999999999999999", "1.23456789012345E+14", "100000000000000.0"}, code)),
              (Keys{"999999999999999", "123456789012345", "100000000000000"}))
        << code;
  }
  EXPECT_EQ(read(numbers_in({"123", "45678", "0"}, "000000")), (Keys{"000123", "045678", "000000"}));
  EXPECT_EQ(read(numbers_in({"123"}, "", "49")), Keys{"123"});
}

TEST(Workbook, ANumberThatMayNotBeWhatWasTypedIsRefused) {
  for (const auto* number : {"1000000000000000", "6901234567890120000", "6.90123456789012E+18"}) {
    EXPECT_THAT(refusal(numbers_in({"1", number}, "0")), HasSubstr("line 2 has a number of more than 15 digits"));
  }
  for (const auto* number : {"1.1", "-5", "1e-3", "nan", "12x"}) {
    EXPECT_THAT(refusal(numbers_in({number}, "General")), HasSubstr("line 1 has a date, a fraction")) << number;
  }
  for (const auto* code : {"yyyy-mm-dd", "0000-0000", R"("VIP"0)", "0.00", "0%", "#,##0", "0.00E+00", "[&lt;9]00;0"}) {
    EXPECT_THAT(refusal(numbers_in({"46000"}, code)), HasSubstr("or a formatted number")) << code;
  }
  EXPECT_THAT(refusal(numbers_in({"46000"}, "", "14")), HasSubstr("has a date"));
  EXPECT_THAT(refusal(numbers_in({"812345", "12345", "912345"}, "General")),
              HasSubstr("line 2 has a number with fewer"));
}

TEST(Workbook, ACellOrRowThatMayNotBeAKeyIsRefused) {
  const auto refusal_of = [](const std::string& row) {
    return refusal(workbook_of({.rows = row_of(inline_cell("000123")) + row,
                                .styles = R"(<numFmts><numFmt numFmtId="9" formatCode='"AB"@'/></numFmts>
                                             <cellXfs><xf/><xf numFmtId="9"/></cellXfs>)"}));
  };
  EXPECT_THAT(refusal_of(row_of("<c><v>456</v></c>")), HasSubstr("line 2 has a number with fewer digits"));
  EXPECT_THAT(refusal_of(row_of(R"(<c t="e"><v>#N/A</v></c>)")), HasSubstr("an error in place of a key"));
  EXPECT_THAT(refusal_of(row_of(R"(<c t="b"><v>1</v></c>)")), HasSubstr("a truth value"));
  EXPECT_THAT(refusal_of(row_of("<c><f>B2</f><v/></c>")), HasSubstr("has a formula"));
  EXPECT_THAT(refusal_of(row_of(R"(<c s="1" t="str"><v>C-3</v></c>)")), HasSubstr("shows more than the cell holds"));
  EXPECT_THAT(refusal_of(row_of(inline_cell("A_x000D_1"))), HasSubstr("line break"));
  EXPECT_THAT(refusal_of(R"(<row hidden="1">)" + inline_cell("B-2") + "</row>"), HasSubstr("line 2 is hidden"));
}

TEST(Workbook, AnotherKindOfFileIsNamed) {
  using namespace std::string_literals;
  const std::string compound = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
  EXPECT_THAT(refusal(compound + "W\0o\0r\0k\0b\0o\0o\0k\0"s), HasSubstr("old .xls format"));
  EXPECT_THAT(refusal(compound + "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e\0"s), HasSubstr("is encrypted"));
  EXPECT_THAT(refusal(zip_of({{"keys.txt", "A-1"}})), HasSubstr("an archive, but no whole .xlsx"));
  EXPECT_THAT(refusal(zip_of({{"keys.txt", "A-1"}}, "encryption=zipcrypt")), HasSubstr("archive with a password"));
  EXPECT_THAT(refusal("<html>", {.format = KeyFormat::xlsx}), HasSubstr("no workbook"));
}

TEST(Workbook, DamageIsRefused) {
  const std::string key = row_of(inline_cell("A-1"));
  std::string stored = zip_of(parts_of({.rows = key}), "compression=store");
  EXPECT_THAT(refusal(stored.substr(0, stored.size() - 30)), HasSubstr("cut short"));
  stored.replace(stored.find("A-1"), 3, "A-2");
  EXPECT_THAT(refusal(stored), HasSubstr("its ZIP cannot be read"));
  EXPECT_THAT(refusal(workbook_of({.rows = key + "<row>"})), HasSubstr("its XML is wrong"));
  EXPECT_THAT(refusal(workbook_of({.rows = key + R"(<row r="1"/>)"})), HasSubstr("rows are out of order"));
  EXPECT_THAT(refusal(workbook_of({.rows = row_of(R"(<c r="XFE1"/>)")})), HasSubstr("cells are out of order"));
  EXPECT_THAT(refusal(workbook_of({.rows = row_of(R"(<c t="s"><v>0</v></c>)")})), HasSubstr("text is missing"));
}

TEST(Workbook, ASmallFileCannotTakeMuchMemory) {
  auto parts = parts_of({.rows = row_of(inline_cell("&a;"))});
  parts.front().bytes.insert(0, R"(<!DOCTYPE worksheet [<!ENTITY a "A-1">]>)");
  EXPECT_THAT(refusal(zip_of(parts)), HasSubstr("DOCTYPE"));
  EXPECT_THAT(refusal(workbook_of({.rows = times(100'000, "<a>")})), HasSubstr("nested too deep"));
  EXPECT_THAT(refusal(workbook_of({.rows = "<!--" + std::string(5 << 20, ' ')})), HasSubstr("too long"));
  EXPECT_THAT(refusal(workbook_of({.rows = row_of(inline_cell(std::string(1 << 20, 'k')))})),
              HasSubstr("a cell is longer"));
  EXPECT_THAT(refusal("PK\x03\x04" + times(10'001, "PK\x01\x02")), HasSubstr("more than 10000 parts"));
}

TEST(Workbook, AllThatIsUnpackedCountsTowardOneLimit) {
  struct Ignoring : xlsx::PartReader {
    void open(const xlsx::Element& /*element*/) override {}
  } reader;
  const std::string file = zip_of({{"part", "<four/>"}});
  xlsx::Package package(file);
  ASSERT_TRUE(package.spend(xlsx::kMaxUnpackedSize - 10));
  EXPECT_TRUE(package.read("part", reader));
  EXPECT_EQ(package.read("part", reader).error().code, Code::too_large);
}

}  // namespace
}  // namespace orderonce::shop
