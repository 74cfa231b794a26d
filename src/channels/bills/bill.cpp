#include "channels/bills/bill.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "channels/bills/cells.hpp"
#include "channels/bills/unpack.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"

namespace orderonce::channels {
namespace {

using Cells = std::vector<std::string>;

// Far above any real line. It bounds the cells that one line can be split into.
constexpr std::size_t kMaxLineSize = 16 << 10;

// The names of a channel's columns and of its kinds of row.
struct Layout {
  std::string_view channel;
  std::string_view charset;
  std::string_view transaction_id;
  std::string_view time;
  std::string_view kind;
  std::string_view payment_kind;
  std::string_view refund_kind;
  std::string_view payment_amount;
  std::string_view refund_amount;
  std::string_view refund_no;
};

// The amounts are those that were asked for. The settled ones are lower by the channel's coupons.
constexpr std::array kLayouts{
    Layout{.channel = "wechat",
           .charset = "UTF-8",
           .transaction_id = "微信订单号",
           .time = "交易时间",
           .kind = "交易状态",
           .payment_kind = "SUCCESS",
           .refund_kind = "REFUND",
           .payment_amount = "订单金额",
           .refund_amount = "申请退款金额",
           .refund_no = "商户退款单号"},
    Layout{.channel = "alipay",
           .charset = "GB18030",  // GBK, and the characters that it lacks
           .transaction_id = "支付宝交易号",
           .time = "完成时间",
           .kind = "业务类型",
           .payment_kind = "交易",
           .refund_kind = "退款",
           .payment_amount = "订单金额（元）",
           .refund_amount = "订单金额（元）",
           .refund_no = "退款批次号/请求号"},
};
constexpr std::string_view kMerchantOrderNo = "商户订单号";
constexpr std::string_view kWechatRefundTime = "退款申请时间";  // only in the bill of refunds
constexpr std::string_view kWechatRefundState = "退款状态";
constexpr std::string_view kWechatTotals = "总交易单数";
constexpr std::string_view kAlipayAfterName = "创建时间";
constexpr std::array<std::string_view, 2> kAlipayTotals{"#交易合计：", "#退款合计："};

std::unexpected<Error> bad_bill(std::string why) { return fail(Code::invalid_request, std::move(why)); }

bool is_line_break(char byte) { return byte == '\r' || byte == '\n'; }

class BillReader {
 public:
  explicit BillReader(const Layout& layout) : layout_(layout) {}

  // None if the text has no header of this channel.
  Result<std::optional<Bill>> read(std::string_view text) {
    for (line_ = 1; !text.empty() && fault_.empty(); ++line_) {
      const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_break));
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
      if (line.size() > kMaxLineSize) {
        if (!header_.empty()) reject("is too long for a row of a bill");
      } else if (header_.empty()) {
        look_for_header(line);
      } else {
        read_line(split_bill_line(line, separator_, header_.size()));
      }
    }
    if (!fault_.empty()) return bad_bill(fault_);
    return header_.empty() ? std::nullopt : std::optional(std::move(bill_));
  }

 private:
  void look_for_header(std::string_view line) {
    if (!line.contains(layout_.transaction_id)) return;
    for (const char separator : {',', ';', '\t'}) {
      Cells cells = split_bill_line(line, separator, 0);
      if (cells.size() < 2 || !std::ranges::contains(cells, layout_.transaction_id)) continue;
      header_ = std::move(cells);
      separator_ = separator;
      bill_.lists_payments = !has(kWechatRefundTime);
      bill_.lists_refunds = has(layout_.refund_no);
      return;
    }
  }

  void read_line(Cells cells) {
    const auto first = std::ranges::find_if_not(cells, &std::string::empty);
    if (first == cells.end() || cells == header_) return;
    if (std::exchange(is_at_totals_, *first == kWechatTotals)) {
      count_stated(*first);
    } else if (first->starts_with('#')) {
      for (const std::string_view total : kAlipayTotals) {
        if (first->starts_with(total)) count_stated(std::string_view(*first).substr(total.size()));
      }
    } else if (!is_at_totals_) {
      cells_ = std::move(cells);
      align_cells();
      read_row();
    }
  }

  void count_stated(std::string_view text) {
    const auto rows = parse_integer(text.substr(0, text.find_first_not_of("0123456789")));
    if (!rows || std::cmp_greater(*rows, kMaxBillSize)) return reject("does not give a number of rows");
    bill_.stated_rows = bill_.stated_rows.value_or(0) + *rows;
  }

  // Commas in Alipay's product name push the time that follows it to the right. Those in its last column, a remark,
  // move nothing.
  void align_cells() {
    if (has(kAlipayAfterName)) {
      const std::size_t after_name = index_of(kAlipayAfterName);
      while (cells_.size() > header_.size() && !cells_[after_name].empty() && !parse_bill_time(cells_[after_name])) {
        cells_.erase(cells_.begin() + static_cast<std::ptrdiff_t>(after_name));
      }
      return;
    }
    while (cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > header_.size()) reject("has more cells than the header");
  }

  void read_row() {
    BillRow row{.line = line_};
    const std::string_view kind = cell(layout_.kind);
    // WeChat's REVOKED is a payment at a till that was given back.
    row.is_refund = kind == layout_.refund_kind || kind == "REVOKED";
    if (!row.is_refund && kind != layout_.payment_kind) {
      reject_cell(layout_.kind, fmt::format("{} or {}", layout_.payment_kind, layout_.refund_kind));
    }
    row.transaction_id = number(layout_.transaction_id);
    row.merchant_order_no = number(kMerchantOrderNo);
    row.time = time(row.is_refund && has(kWechatRefundTime) ? kWechatRefundTime : layout_.time);
    row.amount = amount(row.is_refund ? layout_.refund_amount : layout_.payment_amount, row.is_refund);
    if (row.is_refund && !cell(layout_.refund_no).empty()) row.refund_no = number(layout_.refund_no);
    if (row.is_refund && has(kWechatRefundState) && cell(kWechatRefundState) != "SUCCESS") {
      row.outcome = cell(kWechatRefundState) == "PROCESSING" ? BillRow::Outcome::processing : BillRow::Outcome::failed;
    }
    bill_.rows.push_back(std::move(row));
  }

  std::string number(std::string_view column) {
    const std::string_view text = cell(column);
    if (!check_name(column, text)) reject_cell(column, "a number");
    if (text.contains("E+") || text.contains("e+"))
      reject_cell(column, "the whole number, which a spreadsheet has rounded");
    return std::string(text);
  }

  Instant time(std::string_view column) {
    const auto parsed = parse_bill_time(cell(column));
    if (!parsed) reject_cell(column, "a time such as 2027-01-31 23:59:59");
    return parsed.value_or(Instant());
  }

  Money amount(std::string_view column, bool may_be_negative) {
    const auto fen = parse_bill_amount(cell(column));
    if (!fen || (*fen < 0 && !may_be_negative)) reject_cell(column, "an amount such as 1234.50");
    return std::abs(fen.value_or(0));
  }

  std::size_t index_of(std::string_view column) const {
    return static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin());
  }
  bool has(std::string_view column) const { return index_of(column) < header_.size(); }

  std::string_view cell(std::string_view column) {
    if (!has(column)) reject(fmt::format("needs the column {}, which the header lacks", column));
    return index_of(column) < cells_.size() ? std::string_view(cells_[index_of(column)]) : "";
  }

  void reject_cell(std::string_view column, std::string_view expected) {
    const std::string_view text = cell(column);
    reject(fmt::format("has \"{}\" under {}, and not {}", is_printable(text) ? text : "?", column, expected));
  }

  // The first fault is kept.
  void reject(std::string_view why) {
    if (fault_.empty()) fault_ = fmt::format("line {} {}; use the bill as it was downloaded", line_, why);
  }

  const Layout& layout_;
  Bill bill_;
  Cells header_;
  char separator_ = ',';
  Cells cells_;
  std::size_t line_ = 0;
  bool is_at_totals_ = false;
  std::string fault_;
};

}  // namespace

std::optional<Instant> Bill::day() const {
  std::map<Instant, std::size_t> rows_by_day;
  for (const BillRow& row : rows) ++rows_by_day[bill_day_of(row.time)];
  if (rows_by_day.empty()) return std::nullopt;
  return std::ranges::max_element(rows_by_day, {}, [](const auto& counted) { return counted.second; })->first;
}

Result<Bill> read_bill(std::string_view channel, std::string_view download, const std::string& charset) {
  const auto* layout = std::ranges::find(kLayouts, channel, &Layout::channel);
  if (layout == kLayouts.end()) return bad_bill("only wechat and alipay have bills");
  const auto files = unpack_download(download);
  if (!files) return fail(files);

  // Alipay's ZIP also holds a summary. The header tells them apart, whatever has become of their names.
  std::optional<Bill> found;
  std::string why_not = fmt::format("no header has the column {}", layout->transaction_id);
  for (const std::string& file : *files) {
    const auto text = decode_text(file, charset.empty() ? std::string(layout->charset) : charset);
    if (!text) {
      why_not = text.error().detail.substr(0, text.error().detail.find(';'));
      continue;
    }
    auto bill = BillReader(*layout).read(*text);
    if (!bill) return fail(bill);
    if (*bill && found) return bad_bill("the ZIP holds several bills; unpack it, and name each of them");
    if (*bill) found = std::move(*bill);
  }
  if (found) return std::move(*found);
  return bad_bill(fmt::format(
      "{}. Is it the trade bill of {}, as CSV? If it was saved again, give --charset UTF-8 or --charset GBK", why_not,
      channel));
}

}  // namespace orderonce::channels
