#pragma once

#include <deque>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "store/database.hpp"

// A row type is a plain struct that names its table and lists its columns, its key first:
//
//   struct Product {
//     static constexpr store::TableSpec kTable{"products", store::LockOrder::products};
//     std::string sku;
//     Money price = 0;
//     store::Key key() const { return sku; }
//     void columns(store::Columns& column) { column.fixed("sku", sku).changing("price", price); }
//   };
//
// The SQL that loads, inserts, updates and deletes it follows from that. It may also have `bool is_hot() const`, true
// for the few rows that the next batches will need. Those stay in the writer's memory while nobody else writes to the
// database, so no other row type may change them.
namespace orderonce::store {

// Tables are locked in this order, and rows by their key, so that two nodes wait for each other and do not deadlock.
// Idempotency keys come after all that they protect: a repeat that waited for its twin's locks then finds its twin.
enum class LockOrder : std::uint8_t {
  first,
  buyers,
  orders,
  payments,
  refunds,
  products,
  key_batches,
  coupons,
  coupon_uses,
  others,
  idempotency_keys,
};

struct TableSpec {
  std::string_view name;
  LockOrder order = LockOrder::others;
  // False for rows whose columns never change.
  bool needs_lock = true;
};

using Key = std::variant<std::int64_t, std::string>;

// A key that only points at its text, so that a look-up copies nothing.
struct KeyView {
  // NOLINTBEGIN(google-explicit-constructor): it stands in for any way to write a key
  KeyView(std::int64_t value) : number(value) {}
  KeyView(const std::convertible_to<std::string_view> auto& value) : text(value) {}
  KeyView(const std::same_as<Key> auto& key)
      : KeyView(std::visit([](const auto& value) { return KeyView(value); }, key)) {}
  // NOLINTEND(google-explicit-constructor)

  auto operator<=>(const KeyView&) const = default;

  std::int64_t number = 0;
  std::string_view text;
};

// A member with `pack` and `unpack` overloads beside it is stored as one text.
template <class Member>
concept Packed = requires(Member member, std::string_view text) { unpack(text, member); };

// Walks a row's members, to name them, fill them from cells, or turn them into cells.
class Columns {
 public:
  struct Description {
    std::string_view name;
    bool changes;
  };

  explicit Columns(std::vector<Description>& described) : described_(&described) {}
  explicit Columns(Cells source) : source_(source) {}
  Columns(std::vector<Cell>& target, std::deque<std::string>& packed) : target_(&target), packed_(&packed) {}

  // Written once, when the row is inserted.
  template <class Member>
  Columns& fixed(std::string_view name, Member& member) {
    return visit({name, false}, member);
  }
  template <class Member>
  Columns& changing(std::string_view name, Member& member) {
    return visit({name, true}, member);
  }

 private:
  template <class Member>
  Columns& visit(Description description, Member& member) {
    if (described_ != nullptr) {
      described_->push_back(description);
    } else if (target_ != nullptr) {
      target_->push_back(to_cell(member));
    } else {
      fill(member, source_[next_++]);
    }
    return *this;
  }

  template <class Member>
  Cell to_cell(const Member& member) {
    if constexpr (Packed<Member>) {
      return packed_->emplace_back(pack(member));
    } else {
      return member;
    }
  }
  template <class Inner>
  Cell to_cell(const std::optional<Inner>& member) {
    return member ? to_cell(*member) : Cell();
  }

  static void fill(std::int64_t& member, const Cell& cell) { member = cell.number; }
  static void fill(bool& member, const Cell& cell) { member = cell.number != 0; }
  static void fill(Instant& member, const Cell& cell) { member = Instant(Millis(cell.number)); }
  static void fill(std::string& member, const Cell& cell) { member = cell.bytes; }
  static void fill(Blob& member, const Cell& cell) { member.bytes = cell.bytes; }
  static void fill(Packed auto& member, const Cell& cell) { unpack(cell.bytes, member); }
  template <Named Enum>
  static void fill(Enum& member, const Cell& cell) {
    const auto known = from_name<Enum>(cell.bytes);
    if (!known) throw std::runtime_error("a stored value is not " + choices<Enum>());
    member = *known;
  }
  template <class Inner>
  static void fill(std::optional<Inner>& member, const Cell& cell) {
    if (cell.kind != Cell::Kind::null) fill(member.emplace(), cell);
  }

  std::vector<Description>* described_ = nullptr;
  Cells source_;
  std::size_t next_ = 0;
  std::vector<Cell>* target_ = nullptr;
  std::deque<std::string>* packed_ = nullptr;
};

// A row type with the type taken out, so that the batch and its SQL are compiled once.
class Table {
 public:
  using AnyRow = std::shared_ptr<void>;
  struct Change {
    void* before;
    void* after;
  };

  template <class Row>
  static const Table& of() {
    static const Table table(
        Row::kTable,
        [](const void* model) -> AnyRow {
          return model != nullptr ? std::make_shared<Row>(*static_cast<const Row*>(model)) : std::make_shared<Row>();
        },
        [](void* row, Columns& columns) { static_cast<Row*>(row)->columns(columns); }, heat_test_for<Row>());
    return table;
  }

  const TableSpec& spec() const { return spec_; }
  bool is_keyed_by_id() const { return key_kind_ == Cell::Kind::integer; }
  bool has_hot_rows() const { return is_hot_ != nullptr; }
  bool is_hot(const void* row) const { return is_hot_(row); }
  AnyRow copy(const void* row) const { return make_(row); }
  // "SELECT <columns> FROM <table> WHERE <condition>"
  std::string select_where(std::string_view condition) const;
  AnyRow row_from(Cells cells) const;
  static KeyView key_from(Cells cells);

  // Each of these takes as few statements as the dialect allows.
  void read(Connection& connection, std::span<const KeyView> keys, bool lock, const OnRow& on_row) const;
  void insert(Connection& connection, std::span<void* const> rows) const;
  // Writes the columns that differ. The rows must exist and be locked.
  void update(Connection& connection, std::span<const Change> changes) const;
  void remove(Connection& connection, std::span<const KeyView> keys) const;

 private:
  using Make = AnyRow (*)(const void* model);
  using Visit = void (*)(void*, Columns&);
  using Test = bool (*)(const void*);

  template <class Row>
  static Test heat_test_for() {
    if constexpr (requires(const Row row) { row.is_hot(); }) {
      return [](const void* row) { return static_cast<const Row*>(row)->is_hot(); };
    }
    return nullptr;
  }

  Table(TableSpec spec, Make make, Visit visit, Test hot_test);
  std::vector<Cell> cells_of(std::span<const KeyView> keys) const;
  void update_columns(Connection& connection, std::uint64_t chosen, std::span<const Cells> rows) const;

  TableSpec spec_;
  Make make_;
  Visit visit_;
  Test is_hot_;
  std::vector<Columns::Description> columns_;
  std::string column_list_;
  Cell::Kind key_kind_ = Cell::Kind::integer;
};

// "?,?,?"
std::string placeholders(std::size_t count);

// Inserts rows of `width` cells each, in statements that any server's packet limit allows.
// `target` is "table (columns)".
void insert_cells(Connection& connection, std::string_view target, std::size_t width, Cells cells);

}  // namespace orderonce::store
