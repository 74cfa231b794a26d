// The files that shops bring: CSV, card keys, workbooks and the channels' bills.
#include <fmt/core.h>

#include "channels/bills/bill.hpp"
#include "channels/bills/unpack.hpp"
#include "core/csv.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "fuzz/target.hpp"
#include "shop/card_keys/key_file.hpp"
#include "support/workbooks.hpp"

namespace orderonce::fuzz {
namespace {

using shop::KeyFormat;
using Lines = std::vector<std::pair<std::size_t, std::string>>;
using Table = std::vector<std::vector<std::string>>;

std::optional<Table> table_in(std::string_view text, char separator) {
  Table table;
  std::size_t last_line = 0;
  const auto read = csv::read(text, separator, [&](const csv::Row& row) {
    require(std::exchange(last_line, row.line) < row.line, "rows come by rising line");
    table.emplace_back(row.cells.begin(), row.cells.end());
    return true;
  });
  return accepted(read) ? std::optional(table) : std::nullopt;
}

bool check_csv(std::string_view text) {
  const auto table = table_in(text, ';');
  if (!table) return false;
  std::string written;
  for (const auto& row : *table) {
    for (const std::string& cell : row) written += csv::text_cell(cell) + ',';
    written.back() = '\n';
  }
  require(table_in(written, ',') == table, "a table survives a round trip");
  return true;
}

std::optional<Lines> keys_in(std::string_view file, const shop::KeyFileOptions& options, shop::KeyFileView& view) {
  Lines keys;
  const auto read = shop::read_key_file(file, options, view, [&](std::size_t line, std::string_view key) {
    require(keys.empty() || keys.back().first < line, "keys come by rising line");
    require(!key.empty() && key.size() <= shop::kMaxCardKeySize && trim_unicode(key) == key, "a key is trimmed");
    require(std::ranges::all_of(split(key, '\t'), is_printable), "a key is printable");
    keys.emplace_back(line, key);
  });
  return accepted(read) ? std::optional(keys) : std::nullopt;
}

std::optional<Lines> keys_in(std::string_view file, const shop::KeyFileOptions& options) {
  shop::KeyFileView view;
  return keys_in(file, options, view);
}

// From a first line of the form column;first_line;sheet, which is taken off.
shop::KeyFileOptions take_options(std::string_view& input, KeyFormat format) {
  std::string_view line = take_until(input, '\n');
  shop::KeyFileOptions options{.format = format, .columns = std::string(take_until(line, ';'))};
  options.first_line = static_cast<std::uint8_t>(parse_integer(take_until(line, ';')).value_or(0));
  options.sheet = line;
  return options;
}

bool is_plain_text(std::string_view file) {
  return to_valid_utf8(file) == file && charset_of(file, "none") == "none" && !file.starts_with("PK");
}

std::string as_saved_by_notepad(std::string_view file) {
  std::string saved = "\uFEFF";
  for (const char byte : file) saved.append(byte == '\n' && !saved.ends_with('\r') ? "\r" : "") += byte;
  return saved;
}

bool check_key_list(std::string_view file) {
  shop::KeyFileView view;
  const auto keys = keys_in(file, {}, view);
  if (!is_plain_text(file)) return keys.has_value();
  require(keys_in(as_saved_by_notepad(file), {}) == keys, "a signature and CRLF change no key");
  if (!keys) return false;
  Lines every_line = keys_in(file, {.first_line = keys->front().first}).value_or(*keys);
  std::erase_if(every_line, [&](const auto& line) { return equals_ignoring_case(line.second, view.table.heading); });
  require(every_line == *keys, "below the first key only the header's repeats are left out");
  require(view.table.header_line != 0 || keys->front().first == view.table.sample.front().line,
          "without a header no line is left out");
  return true;
}

bool check_key_table(std::string_view file) {
  const auto options = take_options(file, KeyFormat::csv);
  const auto keys = keys_in(file, options);
  if (is_plain_text(file)) {
    require(keys_in(as_saved_by_notepad(file), options) == keys, "a signature and CRLF change no key");
  }
  return keys.has_value();
}

// Options, and then the XML of the rows, shared texts, styles and sheets, a line each. It is packed here, since a
// changed byte of a ZIP would only fail its checksum.
bool check_workbook(std::string_view input) {
  const auto options = take_options(input, KeyFormat::xlsx);
  WorkbookXml xml;
  for (std::string* part : {&xml.rows, &xml.shared_texts, &xml.styles, &xml.sheets}) *part = take_until(input, '\n');
  auto parts = parts_of(xml);
  if (!input.empty()) parts.at(parts.size() - 2).bytes = input;
  return keys_in(zip_of(parts, "compression=store"), options).has_value();
}

// Lines of cells between commas, which are read both as a workbook and as CSV.
bool check_sheet_against_csv(std::string_view text) {
  WorkbookXml xml;
  std::string as_csv;
  for (const std::string_view line : split(text, '\n')) {
    if (!is_printable(line) || line.find_first_of("&<>_") != line.npos) return false;
    xml.rows += "<row>";
    for (const std::string_view cell : split(line, ',')) {
      xml.rows += inline_cell(cell);
      as_csv += csv::text_cell(cell) + ',';
    }
    xml.rows += "</row>";
    as_csv += '\n';
  }
  const auto of_csv = keys_in(as_csv, {.format = KeyFormat::csv});
  const auto of_sheet = keys_in(zip_of(parts_of(xml), "compression=store"), {});
  if (!of_sheet) return false;
  require(of_sheet == of_csv, "a sheet has the keys of its CSV");
  return true;
}

std::optional<std::string> rows_of_bill(std::string_view channel, std::string_view download) {
  const auto bill = channels::read_bill(channel, download, "UTF-8");
  if (!accepted(bill)) return std::nullopt;
  std::string rows = fmt::format("{} {}", bill->stated_rows.value_or(-1), format_time(bill->day().value_or(Instant())));
  for (const channels::BillRow& row : bill->rows) {
    require(row.amount >= 0 && row.amount <= kMaxAmount, "an amount is within the limit");
    require(check_name("", row.transaction_id) && check_name("", row.merchant_order_no), "a row has its numbers");
    rows += fmt::format("\n{} {} {} {} {} {}", row.line, row.is_refund, row.transaction_id, row.refund_no, row.amount,
                        format_time(row.time));
  }
  return rows;
}

bool check_bill(std::string_view file) {
  const std::string_view channel = file.contains("支付宝") ? "alipay" : "wechat";
  const auto rows = rows_of_bill(channel, file);
  if (!rows || !is_plain_text(file)) return false;
  require(rows_of_bill(channel, as_saved_by_notepad(file)) == rows, "a signature and CRLF change no row");
  require(rows_of_bill(channel, zip_of({{"summary", "#"}, {"bill", std::string(file)}}, "compression=store")) == rows,
          "packing changes no row");
  return true;
}

bool check_archive(std::string_view bytes) {
  const bool is_workbook = keys_in(bytes, {.format = KeyFormat::xlsx}).has_value();
  return accepted(channels::unpack_download(bytes)) || is_workbook;
}

constexpr std::string_view kWechatBill =
    "交易时间,微信订单号,商户订单号,交易状态,订单金额,商户退款单号,申请退款金额,退款状态,商品名称\r\n"
    "`2027-01-02 03:04:05,`42,`A_1,`SUCCESS,`9.90,`0,`0.00,`,`a,\"b\r\n"
    "`2027-01-02 04:04:05,`42,`A_1,`REFUND,`0.00,`R,`9.90,`PROCESSING,`c\r\n总交易单数,总额\r\n`2,`9.90\r\n";
constexpr std::string_view kAlipayBill =
    "#账号：[2088]\n支付宝交易号,商户订单号,业务类型,商品名称,创建时间,完成时间,订单金额（元）,退款批次号/请求号\n"
    "42\t,A_1\t,交易,a,b,2027-01-02 03:04:05,2027/1/2 3:04,9.90,\n"
    "42,A_1,退款,\"a,b\",2027-01-02,2027-01-02,-9.9,R\n#交易合计：1笔\n#退款合计：1笔\n";

}  // namespace

Target files_target() {
  const WorkbookXml one_key{.rows = "<row>" + inline_cell("A-1") + "</row>"};
  return {
      {"CSV", check_csv, {"a;\"b;\"\"c\"\"\";;\r\n\n 5\" disk ;\"two\nlines\"\r=1+1"}},
      {"key lists",
       check_key_list,
       {"一月进货\n\n卡密\nA-1\r\n卡密\n B-2\u3000", "账号----密码\nann----1\nbo----2", "1\n22\nc3\nd4\ne5\n6E5"}},
      {"key tables",
       check_key_table,
       {"\nsep=;\nid;Card Key\n1;\"=\"\"007\"\"\"\n2;B-2", "卡号,密码;3\n卡号\t密码\n\n007\tx", "2\n1|A-1\n2|B-2"}},
      {"workbooks",
       check_workbook,
       {"\n"
        R"(<row r="2"><c r="B2" t="s"><v>0</v></c></row><row><c r="B3" s="1"><v>1.2E+2</v></c></row>)"
        R"(<row><c/><c t="str"><f>1</f><v>_x0041_1</v></c></row>)"
        "\n<si><r><t>卡</t></r><r><t>密</t></r><rPh><t>x</t></rPh></si>\n"
        R"(<numFmts><numFmt numFmtId="164" formatCode="0000_);@"/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs>)"
        "\n"
        R"(<sheet name="x" state="hidden" r:id="b"/><sheet name="y" r:id="a"/>)",
        "1;1;y\n" + one_key.rows + "\n\n\n<sheet name='y' id='a'/>\n" +
            "<Relationships><Relationship Id='a' Type='x/worksheet' Target='./worksheets/a.xml'/></Relationships>"}},
      {"sheets against CSV", check_sheet_against_csv, {"一月进货\n\n序号,卡密\n1,A-1\n2,B;2"}},
      {"bills", check_bill, {std::string(kWechatBill), std::string(kAlipayBill)}},
      {"archives", check_archive, {gzip_of(kWechatBill), zip_of({{"a", "b"}, {"c", "d"}}), workbook_of(one_key)}},
  };
}

}  // namespace orderonce::fuzz
