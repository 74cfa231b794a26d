#include "guard/lists.hpp"
#include "shop/orders/buyer.hpp"
#include "shop/orders/routes.hpp"

namespace orderonce::shop {
namespace {

constexpr std::size_t kMaxBlockNoteSize = 500;

// Orders obey `Buyer::is_blocked`. This row lists the blocked, since an index on buyers would cost every new buyer.
struct Block {
  static constexpr store::TableSpec kTable{"blocks"};

  std::string user_id;
  std::string note;
  Instant blocked_at;

  store::Key key() const { return user_id; }
  void columns(store::Columns& column) {
    column.fixed("user_id", user_id).changing("note", note).fixed("blocked_at", blocked_at);
  }
};

void write_standing(json::Writer& out, std::string_view user_id, const Block* block) {
  out.field("user_id", user_id)
      .field("blocked", block != nullptr)
      .field("blocked_at", block != nullptr ? std::optional(block->blocked_at) : std::nullopt)
      .field_or_null("note", block != nullptr ? block->note : "");
}

void write_block(json::Writer& out, const Block& block) { write_standing(out, block.user_id, &block); }

std::string standing_of(std::string_view user_id, const Block* block) {
  json::Writer out = json::object();
  write_standing(out, user_id, block);
  return out.end_object().take();
}

guard::ParsedWrite block_buyer(http::Call& call, Fields& body) {
  const std::string& user_id = call.path_values[0];
  if (auto checked = check_name("the buyer's id", user_id); !checked) return fail(checked);
  return guard::write_with(
      [&user_id, note = body.optional_text("note", kMaxBlockNoteSize)](store::Batch& batch) -> Result<guard::Reply> {
        const auto* buyer = batch.find<Buyer>(user_id);
        (buyer != nullptr ? batch.edit(*buyer) : batch.insert(Buyer{.user_id = user_id})).is_blocked = true;
        const auto* stored = batch.find<Block>(user_id);
        Block& block = stored != nullptr ? batch.edit(*stored) : batch.insert(Block{user_id, "", batch.now()});
        block.note = note.value_or(block.note);
        return guard::Reply{.body = standing_of(user_id, &block)};
      });
}

guard::ParsedWrite unblock_buyer(http::Call& call, Fields& /*body*/) {
  return guard::write_with([&user_id = call.path_values[0]](store::Batch& batch) -> Result<guard::Reply> {
    if (const auto* buyer = batch.find<Buyer>(user_id); buyer != nullptr && buyer->is_blocked) {
      batch.edit(*buyer).is_blocked = false;
      batch.erase(batch.get<Block>(user_id));
    }
    return guard::Reply{.body = standing_of(user_id, nullptr)};
  });
}

Result<http::Response> show_buyer(store::Reader& reader, const http::Call& call) {
  const auto block = reader.find<Block>(call.path_values[0]);
  return http::json_response(200, standing_of(call.path_values[0], block ? &*block : nullptr));
}

}  // namespace

void add_blocking_routes(guard::Api& api) {
  api.read("GET /admin/v1/buyers/{id}", http::Role::admin, show_buyer);
  api.write("POST /admin/v1/buyers/{id}/block", http::Role::admin, guard::KeyRule::optional, block_buyer);
  api.write("POST /admin/v1/buyers/{id}/unblock", http::Role::admin, guard::KeyRule::optional, unblock_buyer);
  guard::serve_list<Block>(api, "GET /admin/v1/blocked-buyers", write_block, {.name_column = "user_id"});
}

}  // namespace orderonce::shop
