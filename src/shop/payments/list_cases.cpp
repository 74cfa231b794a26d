#include "guard/lists.hpp"
#include "shop/payments/cases.hpp"
#include "shop/payments/routes.hpp"
#include "shop/payments/rows.hpp"

namespace orderonce::shop {
namespace {

// Empty for a refund that is not ours.
std::string currency_of_case(store::Reader& reader, const Case& shown) {
  if (shown.kind == CaseKind::payment_mismatch) return currency_of_payment(reader, shown.subject);
  const auto refund = reader.find<Refund>(id_in_public_number(shown.subject).value_or(0));
  return refund && refund->refund_no == shown.subject ? currency_of_payment(reader, refund->payment_key) : "";
}

}  // namespace

Result<http::Response> list_cases(store::Reader& reader, const http::Call& call) {
  const auto page = http::Page::newest_first(call.query);
  if (!page) return fail(page);
  const auto cases = guard::read_page<Case>(reader, *page, {.filter = "state"}, call.query.find("state"));
  return page->respond(cases, [&](json::Writer& out, const Case& shown) {
    write_case(out, shown);
    out.field_or_null("currency", currency_of_case(reader, shown));
  });
}

}  // namespace orderonce::shop
