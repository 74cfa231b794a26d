#include "shop/card_keys/xlsx/workbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/text.hpp"

namespace orderonce::shop::xlsx {
namespace {

using namespace std::string_view_literals;
using Path = std::filesystem::path;

constexpr std::string_view kZipSignature = "PK\x03\x04";
// Microsoft's older container, which holds either an .xls or an encrypted workbook.
constexpr std::string_view kCompoundSignature = "\xD0\xCF\x11\xE0";
constexpr std::string_view kEncryptedStream = "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e"sv;

// These bound the lists of sheets, links and styles. Excel has at most 65,490 styles.
constexpr std::size_t kMaxListed = 100'000;
constexpr std::size_t kMaxListedSize = 16 << 20;

// Hands on each element of one name inside another.
class ListReader final : public PartReader {
 public:
  using Take = std::function<void(const Element&)>;

  ListReader(std::string_view list, std::string_view item, Take take)
      : list_(list), item_(item), take_(std::move(take)) {}

  void open(const Element& element) override {
    is_in_list_ = is_in_list_ || element.name == list_;
    if (!is_in_list_ || element.name != item_) return;
    for (const char** text = element.attributes; *text != nullptr; ++text) size_ += std::string_view(*text).size();
    if (++count_ > kMaxListed || size_ > kMaxListedSize) return stop(damaged("it has too many sheets or styles"));
    take_(element);
  }
  void close(std::string_view name) override { is_in_list_ = is_in_list_ && name != list_; }

 private:
  std::string_view list_;
  std::string_view item_;
  Take take_;
  bool is_in_list_ = false;
  std::size_t count_ = 0;
  std::size_t size_ = 0;
};

Result<void> read_list(Package& package, const std::string& part, ListReader reader) {
  return package.read(part, reader);
}

// The parts that one part links to: by the last word of their type, then by id.
using Links = std::map<std::string, std::map<std::string, std::string, std::less<>>>;

Result<Links> links_of(Package& package, const Path& part) {
  constexpr std::size_t kLongestName = 256;
  Links links;
  const auto add = [&](const Element& link) {
    const std::string_view type = link.attribute("Type");
    const Path target = Path("/") / part.parent_path() / link.attribute("Target").substr(0, kLongestName);
    links[std::string(type.substr(type.rfind('/') + 1))].emplace(
        link.attribute("Id"), target.lexically_normal().relative_path().string().substr(0, kLongestName));
  };
  const Path list = part.parent_path() / "_rels" / (part.filename().string() + ".rels");
  if (auto read = read_list(package, list, {"Relationships", "Relationship", add}); !read) return fail(read);
  return links;
}

// Empty if there is none.
std::string first_link(Links& links, const std::string& type) {
  return links[type].empty() ? "" : links[type].begin()->second;
}

Result<std::vector<Format>> read_formats(Package& package, const std::string& part) {
  std::map<std::string, Format, std::less<>> own;
  const auto add_own = [&](const Element& format) {
    own.emplace(format.attribute("numFmtId"), Format::parse(format.attribute("formatCode")));
  };
  std::vector<Format> formats;
  const auto add_style = [&](const Element& style) {
    const auto found = own.find(style.attribute("numFmtId"));
    formats.push_back(found != own.end() ? found->second : Format::built_in(style.attribute("numFmtId")));
  };
  Result<void> read = read_list(package, part, {"numFmts", "numFmt", add_own});
  if (read) read = read_list(package, part, {"cellXfs", "xf", add_style});
  if (!read) return fail(read);
  return formats;
}

std::unexpected<Error> other_format(std::string_view what) {
  return fail(Code::invalid_request, fmt::format("the file is {}; save it as .xlsx or as CSV UTF-8", what));
}

}  // namespace

bool is_packed(std::string_view bytes) {
  return bytes.starts_with(kZipSignature) || bytes.starts_with(kCompoundSignature);
}

Result<Workbook> Workbook::open(std::string_view bytes) {
  if (bytes.starts_with(kCompoundSignature)) {
    if (!bytes.contains(kEncryptedStream)) return other_format("a workbook in the old .xls format");
    return fail(Code::invalid_request,
                "the workbook is encrypted; open it with its password, and save a copy without one");
  }
  if (!bytes.starts_with(kZipSignature))
    return other_format("no workbook, but may be text or a web page under such a name");
  Workbook workbook(bytes);
  if (auto loaded = workbook.load(); !loaded) return fail(loaded);
  return workbook;
}

Result<void> Workbook::load() {
  auto root = links_of(package_, "");
  if (!root) return fail(root);
  const std::string main = first_link(*root, "officeDocument");
  if (main.ends_with(".bin")) return other_format("a workbook in the binary .xlsb format");
  auto links = links_of(package_, main);
  if (!links) return fail(links);

  const auto& parts = (*links)["worksheet"];
  const auto add_sheet = [&](const Element& sheet) {
    const auto part = parts.find(sheet.attribute("id"));
    if (part == parts.end()) return;
    const bool is_hidden = sheet.attribute("state") == "hidden" || sheet.attribute("state") == "veryHidden";
    sheets_.push_back({unescaped(sheet.attribute("name")), part->second, is_hidden});
  };
  if (auto read = read_list(package_, main, {"sheets", "sheet", add_sheet}); !read) return read;
  if (sheets_.empty()) return other_format("a document with no sheet of cells");

  if (const std::string styles = first_link(*links, "styles"); !styles.empty()) {
    auto formats = read_formats(package_, styles);
    if (!formats) return fail(formats);
    formats_ = std::move(*formats);
  }
  const std::string texts = first_link(*links, "sharedStrings");
  return texts.empty() ? Result<void>() : texts_.read(package_, texts);
}

Result<const Workbook::Sheet*> Workbook::choose(std::string_view choice) const {
  for (const Sheet& sheet : sheets_) {
    if (!choice.empty() && equals_ignoring_case(trim(sheet.name), trim(choice))) return &sheet;
  }
  const std::int64_t number = choice.empty() ? 1 : parse_integer(choice).value_or(0);
  std::int64_t visible = 0;
  for (const Sheet& sheet : sheets_) {
    if (!sheet.is_hidden && ++visible == number) return &sheet;
  }
  return fail(
      Code::invalid_request,
      fmt::format("sheet must be the name of a sheet, or the number of one of the {} that are visible", visible));
}

bool Workbook::has_cells_beside(const Sheet& sheet) const {
  // Spreadsheets start a new file with up to three empty sheets.
  constexpr std::size_t kMostToLookInto = 8;
  Package package = package_;
  bool has_cells = sheets_.size() > kMostToLookInto;
  for (const Sheet& other : sheets_) {
    if (has_cells || other.is_hidden || &other == &sheet) continue;
    const auto note_row = [&](const Row& /*row*/) {
      has_cells = true;
      return false;
    };
    if (!read_sheet(package, other.part, texts_, formats_, note_row)) has_cells = true;
  }
  return has_cells;
}

Result<void> Workbook::read(const Sheet& sheet, const TakeRow& take) const {
  // Each reading may unpack as much as the first.
  Package package = package_;
  return read_sheet(package, sheet.part, texts_, formats_, take);
}

}  // namespace orderonce::shop::xlsx
