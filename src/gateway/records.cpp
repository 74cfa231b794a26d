#include "gateway/records.hpp"

#include <fmt/core.h>

#include "gateway/answers.hpp"
#include "risk/alerts.hpp"

namespace orderonce::gateway {
namespace {

constexpr std::string_view kRequests = R"(CREATE TABLE gateway_requests (
  id {int} PRIMARY KEY,
  owner {int} NOT NULL,
  scoped_key {digest} NOT NULL,
  content {digest} NOT NULL,
  purchase {digest} NOT NULL,
  caller {name} NOT NULL,
  sent_key {key} NOT NULL,
  request {key} NOT NULL,
  if_unanswered {name} NOT NULL,
  state {name} NOT NULL,
  lease_until {int} NOT NULL,
  settled_at {int},
  status {int} NOT NULL,
  note {key} NOT NULL,
  has_aliases {int} NOT NULL,
  answer_size {int} NOT NULL,
  answer {blob} NOT NULL
) {table})";

constexpr std::string_view kLargeAnswers = R"(CREATE TABLE gateway_large_answers (
  request_id {int} PRIMARY KEY,
  answer {blob} NOT NULL
) {table})";

constexpr std::string_view kKeys = R"(CREATE TABLE gateway_keys (
  digest {digest} PRIMARY KEY,
  request_id {int} NOT NULL
) {keyed_table})";

constexpr std::string_view kAliases = R"(CREATE TABLE gateway_aliases (
  digest {digest} PRIMARY KEY,
  request_id {int} NOT NULL
) {keyed_table})";

constexpr std::string_view kObservations = R"(CREATE TABLE gateway_observations (
  digest {digest} PRIMARY KEY,
  route {text} NOT NULL,
  outcome {name} NOT NULL,
  first_at {int} NOT NULL,
  times {int} NOT NULL,
  last_at {int} NOT NULL,
  last_caller {name} NOT NULL,
  last_key {key} NOT NULL,
  written_by {int} NOT NULL
) {keyed_table})";

store::Check check_for(std::string_view promise, std::string_view fault, std::string_view sql) {
  return {promise, [=](store::Reader& reader, store::Findings& findings) {
            reader.query(sql, {}, [&](store::Cells cells) {
              findings.add(fmt::format("request {} {}", format_id(cells.front().number), fault));
            });
          }};
}

}  // namespace

void Record::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("owner", owner)
      .fixed("scoped_key", scoped_key)
      .fixed("content", content)
      .fixed("purchase", purchase)
      .fixed("caller", caller)
      .fixed("sent_key", sent_key)
      .fixed("request", request)
      .fixed("if_unanswered", if_unanswered)
      .changing("state", state)
      .changing("lease_until", lease_until)
      .changing("settled_at", settled_at)
      .changing("status", status)
      .changing("note", note)
      .changing("has_aliases", has_aliases)
      .changing("answer_size", answer_size)
      .changing("answer", answer);
}

// SQLite uses a partial index only for a query that repeats the index's condition.
std::string_view in_state(State state) {
  return state == State::answered ? "state = ?" : "state = ? AND state <> 'answered'";
}

Record& settle(store::Batch& batch, const Record& record, State state) {
  Record& settled = batch.edit(record);
  settled.state = state;
  settled.settled_at = batch.database_time();
  return settled;
}

void keep_answer(store::Batch& batch, Record& settled, int status, const std::string& sealed) {
  settled.status = status;
  settled.answer_size = std::ssize(sealed);
  if (sealed.size() <= Answers::kSmall) {
    settled.answer.bytes = sealed;
  } else {
    batch.insert(LargeAnswer{settled.id, {sealed}});
  }
}

void give_up(store::Batch& batch, const Record& record, std::string_view cause) {
  if (record.state != State::in_flight) return;
  Record& changed = record.if_unanswered == State::freed ? settle(batch, record, State::freed) : batch.edit(record);
  changed.state = record.if_unanswered;
  changed.note = cause;
  if (changed.state != State::unknown) return;
  risk::raise_alert(batch, {.kind = "outcome_unknown",
                            .user_id = record.caller,
                            .detail = fmt::format("request {} ({}) may or may not have taken effect: {}",
                                                  format_id(record.id), record.request, cause)});
}

void give_up_if_lapsed(store::Batch& batch, const Record& record, Millis lease) {
  if (record.state == State::in_flight &&
      is_lease_over(record.lease_until, batch.database_time(), longest_lease(lease))) {
    give_up(batch, record, "its node stopped or stalled");
  }
}

const store::Schema& gateway_schema() {
  static const store::Schema schema{
      "gateway",
      {{kRequests, "CREATE INDEX gateway_requests_by_state ON gateway_requests (state) {partial} state <> 'answered'",
        kLargeAnswers, kKeys, kAliases, "CREATE INDEX gateway_aliases_by_request ON gateway_aliases (request_id)",
        kObservations}}};
  return schema;
}

std::vector<store::Check> gateway_checks() {
  return {
      check_for("Each unsettled gateway request holds its key", "could be forwarded again",
                "SELECT r.id FROM gateway_requests r LEFT JOIN gateway_keys k ON k.digest = r.scoped_key "
                "WHERE r.state IN ('in_flight', 'unknown') AND (k.request_id IS NULL OR k.request_id <> r.id)"),
      check_for("Each gateway key leads to its request", "is missing, or has another key",
                "SELECT k.request_id FROM gateway_keys k LEFT JOIN gateway_requests r ON r.id = k.request_id "
                "WHERE r.id IS NULL OR (r.scoped_key <> k.digest AND r.purchase <> k.digest)"),
      check_for("Each kept gateway answer is whole", "has lost its answer",
                "SELECT r.id FROM gateway_requests r LEFT JOIN gateway_large_answers a ON a.request_id = r.id "
                "WHERE r.answer_size <> LENGTH(COALESCE(a.answer, r.answer))"),
      check_for("Only settled gateway requests age", "has a settling time that does not fit its state",
                "SELECT id FROM gateway_requests WHERE (state IN ('in_flight', 'unknown')) <> (settled_at IS NULL)"),
  };
}

}  // namespace orderonce::gateway
