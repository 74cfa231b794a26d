#include "shop/card_keys/routes.hpp"

#include <fmt/core.h>

#include "core/log.hpp"
#include "core/text.hpp"
#include "guard/lists.hpp"
#include "http/problem.hpp"
#include "shop/card_keys/batches.hpp"
#include "shop/card_keys/export.hpp"
#include "shop/card_keys/import.hpp"
#include "shop/card_keys/preview.hpp"
#include "shop/card_keys/replacement.hpp"

namespace orderonce::shop {
namespace {

using guard::KeyRule;
using http::Role;

constexpr std::string_view kWorkbookType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

class ImportKeys final : public guard::Write {
 public:
  ImportKeys(const Shop& shop, const http::Call& call, KeyFileOptions options)
      : import_(shop, call.path_values[0], std::move(options), false), file_(call.request.body) {}

  bool needs_preparing() const override { return true; }
  Task<Result<void>> prepare() override { return import_.load(file_); }
  Task<> abandon() override { return import_.discard(); }

  Result<guard::Reply> decide(store::Batch& batch, const guard::Identity& /*identity*/) override {
    if (auto finished = import_.finish(batch); !finished) return fail(finished);
    return guard::Reply{.body = json::object_of(import_.report(), write_report)};
  }

 private:
  KeyImport import_;
  std::string_view file_;
};

Result<KeyFormat> format_of(const http::MediaType& type) {
  if (type.name == "text/plain") return KeyFormat::text;
  if (type.name == "text/csv") return KeyFormat::csv;
  // The second is the type of an old .xls, which gets its own message from there.
  if (type.name == kWorkbookType || type.name == "application/vnd.ms-excel") return KeyFormat::xlsx;
  return fail(Code::invalid_request,
              fmt::format("Content-Type must be text/plain, text/csv or {}, with the file as the body", kWorkbookType));
}

Result<KeyFileOptions> file_options_of(const http::Call& call) {
  const http::MediaType type = http::media_type_of(call.request.headers);
  const auto format = format_of(type);
  if (!format) return fail(format);
  KeyFileOptions options{.format = *format};
  if (!type.charset.empty()) options.charset = type.charset;
  // Unknown parameters are refused here, since a misspelt dry_run would import for real.
  for (const auto& [name, value] : call.query) {
    if (name == "dry_run" && (value == "true" || value == "false") && value == call.query.find(name)) continue;
    if (const auto line = parse_integer(value); name == "first_line" && line && *line > 0) {
      options.first_line = static_cast<std::size_t>(*line);
    } else if (name == "column") {
      options.columns = value;
    } else if (name == "sheet") {
      options.sheet = value;
    } else if (name == "charset" && !value.empty()) {
      options.charset = value;
    } else if (name != guard::kKeyParameter) {
      return fail(
          Code::invalid_request,
          fmt::format("{} is wrong; an import takes dry_run=true, first_line=N, column, sheet and charset", name));
    }
  }
  return options;
}

Task<Result<http::Response>> try_import(const Shop& shop, const http::Call& call) {
  auto options = file_options_of(call);
  if (!options) co_return fail(options);
  KeyImport import(shop, call.path_values[0], std::move(*options), true);
  const auto loaded = co_await import.load(call.request.body);
  if (!import.view()) co_return fail(loaded);
  http::Response response = loaded ? http::json_response(200, json::object_of(import.report(), write_report))
                                   : http::problem(loaded.error(), call.request.headers);
  // Either body is an object, and gets one more member.
  response.body.pop_back();
  response.body += fmt::format(R"(,"preview":{}}})", json::object_of(*import.view(), write_preview));
  co_return response;
}

// A dry run changes nothing and its reply shows keys, so it stays away from the guard, which stores replies.
void add_import_route(const Shop& shop, guard::Api& api) {
  const guard::WriteRoute for_real{KeyRule::optional, guard::BodyKind::file,
                                   [&](http::Call& call, Fields& /*body*/) -> guard::ParsedWrite {
                                     auto options = file_options_of(call);
                                     if (!options) return fail(options);
                                     return std::make_unique<ImportKeys>(shop, call, std::move(*options));
                                   }};
  api.serve(
      "POST /admin/v1/products/{sku}/keys", Role::admin,
      [&shop, &guard = api.guard(), for_real](http::Call& call) {
        return call.query.find("dry_run") == "true" ? try_import(shop, call) : guard::serve_once(guard, for_real, call);
      },
      guard::kMaxFileSize);
}

Result<http::Response> download_keys(const Shop& shop, store::Reader& reader, const http::Call& call,
                                     std::string_view address) {
  // A misspelt state would hand out the unsold keys.
  for (const auto& [name, value] : call.query) {
    if (name != "state" && name != "format")
      return fail(Code::invalid_request, name + " is wrong; an export takes state and format");
  }
  const auto which = from_name<ExportedKeys>(call.query.find("state").value_or("unsold"));
  if (!which) return fail(Code::invalid_request, "state must be " + choices<ExportedKeys>());
  const std::string_view format = call.query.find("format").value_or("text");
  if (format != "text" && format != "csv") return fail(Code::invalid_request, "format must be text or csv");
  auto file = export_keys(shop, reader, call.path_values[0], *which, format == "csv");
  if (!file) return fail(file);
  log::info("keys_exported", {{"sku", call.path_values[0]}, {"state", name_of(*which)}, {"address", address}});
  auto response = http::typed_response(200, format == "csv" ? "text/csv; charset=utf-8" : "text/plain; charset=utf-8",
                                       std::move(*file));
  response.headers.add("Content-Disposition",
                       format == "csv" ? "attachment; filename=keys.csv" : "attachment; filename=keys.txt");
  return response;
}

guard::ParsedWrite withdraw(http::Call& call, Fields& /*body*/) {
  return guard::write_with(
      [id = parse_id(call.path_values[0]).value_or(0)](store::Batch& batch) -> Result<guard::Reply> {
        const auto withdrawn = withdraw_batch(batch, id);
        if (!withdrawn) return fail(withdrawn);
        return guard::Reply{.body = json::object_of(*withdrawn, write_key_batch)};
      });
}

}  // namespace

void add_card_key_routes(const Shop& shop, guard::Api& api) {
  add_import_route(shop, api);
  api.read("GET /admin/v1/products/{sku}/keys", Role::admin, [&](store::Reader& reader, const http::Call& call) {
    return download_keys(shop, reader, call, api.guard().address_of(call.exchange));
  });
  api.write("POST /admin/v1/key-batches/{batch_id}/withdraw", Role::admin, KeyRule::optional, withdraw);
  api.write("POST /admin/v1/orders/{order_no}/replace-key", Role::admin, KeyRule::optional,
            [&](http::Call& call, Fields& body) { return replace_key(shop, call, body); });
  guard::serve_list<KeyBatch>(api, "GET /admin/v1/key-batches", write_key_batch, {.filter = "sku"});
}

}  // namespace orderonce::shop
