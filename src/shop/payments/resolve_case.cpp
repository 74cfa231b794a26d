#include <fmt/core.h>

#include <algorithm>

#include "shop/payments/refunds.hpp"
#include "shop/payments/routes.hpp"

namespace orderonce::shop {
namespace {

constexpr std::size_t kMaxNoteSize = 1000;

class ResolveCase final : public guard::Write {
 public:
  ResolveCase(Id id, Action action, std::string note) : id_(id), action_(action), note_(std::move(note)) {}

  Result<guard::Reply> decide(store::Batch& batch, const guard::Identity& /*identity*/) override {
    const auto* found = batch.find<Case>(id_);
    if (found == nullptr) return fail(Code::not_found, "there is no such case");
    if (found->action != action_) {
      if (auto allowed = check(batch, *found); !allowed) return fail(allowed);
      close_case(batch, *found, action_, note_);
      act(batch, *found);
    }
    return guard::Reply{200, json::object_of(*found, write_case), found->order_no};
  }

 private:
  bool moves_money() const override { return true; }

  static const Refund& refund_of(store::Batch& batch, const Case& about) {
    return batch.get<Refund>(id_in_public_number(about.subject).value_or(0));
  }

  Result<void> check(store::Batch& batch, const Case& found) const {
    if (const auto possible = found.possible_actions(); !std::ranges::contains(possible, action_)) {
      return fail(Code::wrong_state, fmt::format("the case is {} and of kind {}; {} is not among its actions",
                                                 name_of(found.state), name_of(found.kind), name_of(action_)));
    }
    if (action_ == Action::refund) {
      const auto& payment = batch.get<Payment>(found.subject);
      if (payment.amount == 0) return fail(Code::wrong_state, "the payment has no amount to refund");
      if (payment.payment_key != payment_key_for(payment.transaction_id, payment.channel)) {
        return fail(Code::wrong_state,
                    "this is a second report of one transaction, whose money the first accounts for");
      }
    } else if (found.kind == CaseKind::refund_failed && action_ != Action::dismiss &&
               is_replaced(batch, refund_of(batch, found))) {
      return fail(Code::wrong_state,
                  "other refunds may have taken this one's place; dismiss the case, and request a new refund of what "
                  "is still owed");
    }
    return {};
  }

  void act(store::Batch& batch, const Case& found) const {
    if (action_ == Action::dismiss) return;
    if (action_ == Action::refund) {
      return_payment(batch, batch.get<Payment>(found.subject));
      return;
    }
    const Refund& refund = refund_of(batch, found);
    if (action_ == Action::retry) {
      retry_refund(batch, refund);
    } else if (action_ == Action::mark_paid_out) {
      mark_refund_paid_out(batch, refund);
    } else {
      settle_refund(batch, refund.channel,
                    {.refund_no = refund.refund_no, .state = channels::RefundState::refused, .cause = note_});
    }
  }

  Id id_;
  Action action_;
  std::string note_;
};

}  // namespace

guard::ParsedWrite resolve_case(http::Call& call, Fields& body) {
  const auto action = body.choice<Action>("action");
  // Where only the operator's word says what became of the money, that word is kept.
  const bool needs_note = action != Action::refund && action != Action::retry;
  std::string note =
      needs_note ? body.text("note", kMaxNoteSize) : body.optional_text("note", kMaxNoteSize).value_or("");
  return std::make_unique<ResolveCase>(parse_id(call.path_values[0]).value_or(0), action, std::move(note));
}

}  // namespace orderonce::shop
