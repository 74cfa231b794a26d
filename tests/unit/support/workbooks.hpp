#pragma once

#include <fmt/core.h>

#include "support/archives.hpp"

namespace orderonce {

// The XML inside each part of a workbook. Its links name three sheets, "a", "b" and "c", of which "c" is a chart.
struct WorkbookXml {
  std::string rows;
  std::string shared_texts;
  std::string styles;
  std::string sheets = R"(<sheet name="Keys" r:id="a"/>)";
  std::string rows_of_b;
};

inline std::vector<ArchivedFile> parts_of(const WorkbookXml& xml) {
  const auto link = [](std::string_view id, std::string_view type, std::string_view target) {
    return fmt::format(R"(<Relationship Id="{}" Type="http://x/{}" Target="{}"/>)", id, type, target);
  };
  const auto sheet = [](const std::string& rows) {
    return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>";
  };
  return {
      {"xl/worksheets/a.xml", sheet(xml.rows)},
      {"xl/worksheets/b.xml", sheet(xml.rows_of_b)},
      {"xl/texts.xml", "<sst>" + xml.shared_texts + "</sst>"},
      {"xl/styles.xml", "<styleSheet>" + xml.styles + "</styleSheet>"},
      {"xl/workbook.xml", "<workbook><sheets>" + xml.sheets + "</sheets></workbook>"},
      {"xl/_rels/workbook.xml.rels",
       "<Relationships>" + link("a", "worksheet", "worksheets/a.xml") + link("b", "worksheet", "/xl/worksheets/B.xml") +
           link("c", "chartsheet", "c.xml") + link("t", "sharedStrings", "../xl/texts.xml") +
           link("s", "styles", "styles.xml") + "</Relationships>"},
      {"_rels/.rels", "<Relationships>" + link("w", "officeDocument", "xl/workbook.xml") + "</Relationships>"},
  };
}

inline std::string workbook_of(const WorkbookXml& xml) { return zip_of(parts_of(xml)); }

inline std::string inline_cell(std::string_view text) {
  return fmt::format(R"(<c t="inlineStr"><is><t>{}</t></is></c>)", text);
}

}  // namespace orderonce
