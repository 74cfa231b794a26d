#include "core/json.hpp"

#include <boost/container/small_vector.hpp>
#include <boost/json/basic_parser_impl.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/json_writer.hpp"
#include "core/text.hpp"

namespace orderonce::json {
namespace {

using Type = Value::Type;

struct TooManyValues : std::exception {};

// Builds the document from the parser's events.
class Builder {
 public:
  using Text = boost::json::string_view;
  using Failure = boost::json::error_code;

  // NOLINTBEGIN(readability-identifier-naming): named by Boost.JSON
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;
  // NOLINTEND(readability-identifier-naming)

  Value root;
  std::size_t values_left = 0;

  static bool on_document_begin(Failure&) { return true; }
  static bool on_document_end(Failure&) { return true; }
  static bool on_comment_part(Text, Failure&) { return true; }
  static bool on_comment(Text, Failure&) { return true; }
  bool on_object_begin(Failure&) { return open(Type::object); }
  bool on_object_end(std::size_t, Failure&) { return close(); }
  bool on_array_begin(Failure&) { return open(Type::array); }
  bool on_array_end(std::size_t, Failure&) { return close(); }
  bool on_key_part(Text part, std::size_t, Failure&) { return collect(name_, part); }
  bool on_key(Text part, std::size_t, Failure&) { return finish(name_, part, add_member().name); }
  bool on_string_part(Text part, std::size_t, Failure&) { return collect(text_, part); }
  bool on_string(Text part, std::size_t, Failure&) { return scalar(Type::string, part); }
  bool on_number_part(Text part, Failure&) { return collect(text_, part); }
  bool on_int64(std::int64_t, Text part, Failure&) { return scalar(Type::number, part); }
  bool on_uint64(std::uint64_t, Text part, Failure&) { return scalar(Type::number, part); }
  bool on_double(double, Text part, Failure&) { return scalar(Type::number, part); }
  bool on_bool(bool value, Failure&) { return scalar(Type::boolean, value ? "true" : "false"); }
  bool on_null(Failure&) { return scalar(Type::null, "null"); }

 private:
  static bool collect(std::string& whole, Text part) {
    whole.append(part.data(), part.size());
    return true;
  }

  // Most texts come in one part, which goes straight to its place.
  static bool finish(std::string& parts, Text last_part, std::string& place) {
    if (!parts.empty()) place.swap(parts);
    return collect(place, last_part);
  }

  Value& add_member() {
    constexpr std::size_t kUsualMembers = 4;
    std::vector<Value>& members = open_.back()->children;
    if (members.empty()) members.reserve(kUsualMembers);
    return members.emplace_back();
  }

  Value& add(Type type) {
    if (values_left-- == 0) throw TooManyValues();
    Value* value = &root;
    if (!open_.empty()) {
      std::vector<Value>& siblings = open_.back()->children;
      // A member was added with its name.
      value = open_.back()->type == Type::object ? &siblings.back() : &siblings.emplace_back();
    }
    value->type = type;
    return *value;
  }

  bool scalar(Type type, Text last_part) { return finish(text_, last_part, add(type).text); }

  bool open(Type type) {
    open_.push_back(&add(type));
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::vector<Value*> open_;
  std::string name_;
  std::string text_;
};

// A number as digits x 10^exponent, with no zero at either end of the digits.
struct Decimal {
  std::string digits;
  std::int64_t exponent = 0;
};

// Nothing for an exponent past what any program reads.
std::optional<Decimal> to_decimal(std::string_view number) {
  const auto mark = std::min({number.find('e'), number.find('E'), number.size()});
  std::string_view written_exponent = mark < number.size() ? number.substr(mark + 1) : "0";
  if (written_exponent.starts_with('+')) written_exponent.remove_prefix(1);
  const auto exponent = parse_integer(written_exponent);
  if (!exponent || *exponent != static_cast<std::int32_t>(*exponent)) return std::nullopt;

  std::string_view fraction = number.substr(0, mark);
  std::string all(take_until(fraction, '.'));
  all += fraction;
  const auto first = all.find_first_not_of("-0");
  if (first == std::string::npos) return Decimal{"0", 0};
  const auto end = all.find_last_not_of('0') + 1;
  return Decimal{(number.starts_with('-') ? "-" : "") + all.substr(first, end - first),
                 *exponent + static_cast<std::int64_t>(all.size() - end) - static_cast<std::int64_t>(fraction.size())};
}

void write_canonical_number(Writer& out, const std::string& number) {
  const auto is_whole = [](char digit) { return digit == '-' || (digit >= '0' && digit <= '9'); };
  const bool is_canonical = !number.ends_with('0') && std::ranges::all_of(number, is_whole);
  const auto decimal = is_canonical ? std::nullopt : to_decimal(number);
  if (!decimal || decimal->exponent == 0) {
    out.raw(decimal ? decimal->digits : number);
  } else {
    out.raw(decimal->digits + 'e' + std::to_string(decimal->exponent));
  }
}

// Recursion is bounded by kMaxDepth.
void write(Writer& out, const Value& value, bool by_value) {
  if (value.type == Type::string) {
    out.value(value.text);
  } else if (value.type == Type::array) {
    out.begin_array();
    for (const Value& element : value.children) write(out, element, by_value);
    out.end_array();
  } else if (value.type == Type::object) {
    boost::container::small_vector<const Value*, 16> members;
    for (const Value& member : value.children) members.push_back(&member);
    // Members that share a name keep their order, since readers differ on which one counts.
    const auto is_before = [](const Value* left, const Value* right) {
      const int order = left->name.compare(right->name);
      return order != 0 ? order < 0 : left < right;
    };
    if (by_value) std::ranges::sort(members, is_before);
    out.begin_object();
    for (const Value* member : members) write(out.name(member->name), *member, by_value);
    out.end_object();
  } else if (by_value && value.type == Type::number) {
    write_canonical_number(out, value.text);
  } else {
    out.raw(value.text);
  }
}

}  // namespace

const Value* Value::find(std::string_view member) const {
  if (type != Type::object) return nullptr;
  const auto found = std::ranges::find(children, member, &Value::name);
  return found == children.end() ? nullptr : &*found;
}

std::optional<std::int64_t> Value::integer() const {
  if (type != Type::number) return std::nullopt;
  if (const auto plain = parse_integer(text)) return plain;
  const auto decimal = to_decimal(text);
  if (!decimal || decimal->exponent < 0 || decimal->exponent > std::numeric_limits<std::int64_t>::digits10) {
    return std::nullopt;
  }
  return parse_integer(decimal->digits + std::string(static_cast<std::size_t>(decimal->exponent), '0'));
}

Result<Value> parse(std::string_view text, std::size_t max_values) {
  boost::json::parse_options options;
  options.max_depth = kMaxDepth;
  boost::json::basic_parser<Builder> parser(options);
  boost::json::error_code failure;
  parser.handler().values_left = max_values;
  std::size_t used = 0;
  try {
    used = parser.write_some(false, text.data(), text.size(), failure);
  } catch (const TooManyValues&) {
    return fail(Code::invalid_request, fmt::format("the JSON has more than {} values", max_values));
  }
  if (failure == boost::json::error::too_deep) {
    return fail(Code::invalid_request, fmt::format("the JSON is nested more than {} deep", kMaxDepth));
  }
  if (failure || used < text.size()) {
    return fail(Code::invalid_request, fmt::format("the body is not valid JSON: {} at byte {}",
                                                   failure ? failure.message() : "extra data", used));
  }
  return std::move(parser.handler().root);
}

std::string serialize(const Value& value) {
  Writer out;
  write(out, value, false);
  return out.take();
}

std::string canonical(const Value& value) {
  Writer out;
  write(out, value, true);
  return out.take();
}

}  // namespace orderonce::json
