#include "shop/card_keys/key_words.hpp"

#include <algorithm>
#include <span>

#include "core/names.hpp"
#include "core/text.hpp"

namespace orderonce::shop::key_words {
namespace {

constexpr auto kKeyNames =
    names("key", "keys", "cardkey", "cardkeys", "cdkey", "cdk", "code", "codes", "license", "licence", "licensekey",
          "licencekey", "productkey", "activationcode", "redeemcode", "giftcode", "卡密", "卡密内容", "卡密信息",
          "密钥", "秘钥", "激活码", "兑换码", "注册码", "授权码", "券码");
constexpr auto kPartNames = names("card", "cardno", "cardnumber", "serial", "serialnumber", "pin", "password",
                                  "account", "username", "secret", "卡号", "密码", "账号", "帐号", "账户", "序列号");
constexpr auto kTotalNames = names("total", "totals", "subtotal", "grandtotal", "sum", "合计", "总计", "小计", "共计");

bool is_one_of(std::span<const std::string_view> known, std::string_view cell) {
  constexpr std::size_t kLongestName = 32;
  return cell.size() <= kLongestName && std::ranges::contains(known, plain_name(cell));
}

// Letters and digits in one run, too long to be a name such as win11.
bool holds_code(std::string_view cell) {
  constexpr std::size_t kShortestCode = 6;
  std::string runs = to_lower(cell);
  std::ranges::replace_if(runs, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  return cell.contains("----") || std::ranges::any_of(split(runs, ' '), [](std::string_view run) {
           return run.size() >= kShortestCode && has_digit(run) && run.find_first_not_of("0123456789") != run.npos;
         });
}

}  // namespace

std::string plain_name(std::string_view cell) {
  constexpr std::string_view kWideColon = "：";
  if (cell.ends_with(kWideColon)) cell.remove_suffix(kWideColon.size());
  std::string name = to_lower(cell);
  std::erase_if(name, [](char letter) { return std::string_view(" _-.:*#").contains(letter); });
  return name;
}

bool names_key(std::string_view cell) { return is_one_of(kKeyNames, cell); }
bool names_key_or_part(std::string_view cell) { return names_key(cell) || is_one_of(kPartNames, cell); }
bool names_total(std::string_view cell) { return is_one_of(kTotalNames, cell); }

bool speaks_of_keys(std::string_view cell) {
  return std::ranges::any_of(kKeyNames,
                             [name = plain_name(cell)](std::string_view word) { return name.contains(word); });
}

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

bool is_wordy(std::string_view cell) {
  return !is_ascii(cell) || cell.contains(' ') || cell.contains('\t') || cell.ends_with(':');
}

bool has_word(std::string_view cell) {
  const auto is_word = [](std::string_view word) {
    if (word.ends_with(':')) word.remove_suffix(1);
    return word.size() >= 3 && std::ranges::all_of(word, [](unsigned char byte) { return std::isalpha(byte) != 0; });
  };
  return !is_ascii(cell) || std::ranges::any_of(split(cell, ' '), is_word);
}

bool is_prose(std::string_view cell) {
  const bool names_separator = cell.starts_with("sep=") && cell.size() <= std::string_view("sep=;").size();
  return names_separator || (is_wordy(cell) && !holds_code(cell));
}

}  // namespace orderonce::shop::key_words
