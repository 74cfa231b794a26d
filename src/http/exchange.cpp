#include "http/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "http/problem.hpp"

namespace orderonce::http {
namespace {

// A body must arrive at 8 kB a second or better, which any real link does; a client cannot hold on by dripping it.
constexpr std::int64_t kBodyBytesPerMilli = 8;
// Up to these sizes nothing is counted against the memory limits, so that large messages cannot crowd out usual ones.
constexpr std::size_t kUncountedRequestPart = 16 << 10;
constexpr std::size_t kUncountedReplySize = 128 << 10;

std::string_view date_line() {
  thread_local std::time_t written_at = 0;
  thread_local std::array<char, 64> line{};
  thread_local std::size_t size = 0;
  if (const std::time_t time = std::time(nullptr); time != std::exchange(written_at, time)) {
    std::tm parts{};
    size = std::strftime(line.data(), line.size(), "Date: %a, %d %b %Y %T GMT\r\n", gmtime_r(&time, &parts));
  }
  return {line.data(), size};
}

}  // namespace

ServerLimits ServerLimits::read(Settings& settings) {
  ServerLimits limits;
  limits.client_timeout = settings.duration("limits.client_timeout", limits.client_timeout);
  limits.idle_timeout = settings.duration("limits.idle_timeout", limits.idle_timeout);
  limits.connections = settings.integer("limits.connections", limits.connections, {0, 10'000'000});
  return limits;
}

Error error_for(const IoError& failure) {
  switch (failure.kind) {
    case IoError::Kind::timed_out: return {Code::timeout, "the request did not arrive in time"};
    case IoError::Kind::too_large:
      return {Code::too_large, fmt::format("the request line and headers may have {} bytes and {} headers",
                                           kMaxHeadSize, kMaxRequestHeaders)};
    case IoError::Kind::malformed: return {Code::invalid_request, "the request is not valid HTTP: " + failure.cause};
    default: return {Code::invalid_request, "the request ended before it was whole"};
  }
}

void append_chunk(std::string& wire, std::string_view piece) {
  if (!piece.empty()) wire.append(fmt::format("{:x}\r\n", piece.size())).append(piece).append("\r\n");
}

Exchange::Exchange(Stream& stream, MessageReader& reader, Request& request, const Address& peer, ServerState& server)
    : stream_(stream),
      reader_(reader),
      request_(request),
      peer_(peer),
      server_(server),
      time_for_body_(server.limits.client_timeout) {}

Exchange::~Exchange() {
  request_.body = std::string();
  request_.body.shrink_to_fit();
  if (counted_reply_bytes_ != 0) server_.reply_bytes -= counted_reply_bytes_;
  if (counted_request_bytes_ == 0) return;
  // The connection may now be idle for long.
  request_ = {};
  request_.target.shrink_to_fit();
  server_.request_bytes -= counted_request_bytes_;
}

Result<void> Exchange::count(std::size_t request_bytes) {
  const auto bytes = static_cast<std::int64_t>(request_bytes);
  counted_request_bytes_ += bytes;
  const std::int64_t in_all = server_.request_bytes += bytes;
  if (in_all <= server_.limits.request_memory) return {};
  return fail(Code::unavailable, "too many large requests are under way");
}

Result<void> Exchange::count_head() {
  // A handler makes strings of each segment and parameter, in lists that may be half empty.
  constexpr std::size_t kBytesForPart = 4 * sizeof(std::string);
  const auto parts = std::ranges::count_if(request_.target, [](char byte) { return byte == '/' || byte == '&'; });
  std::size_t size = request_.target.size() + (static_cast<std::size_t>(parts) * kBytesForPart);
  for (const auto& [name, value] : request_.headers) size += name.size() + value.size();
  return size <= kUncountedRequestPart ? Result<void>() : count(size);
}

Task<Result<void>> Exchange::read_body(std::size_t limit) {
  const auto too_large = [&] { return fail(Code::too_large, fmt::format("the body may have {} bytes", limit)); };
  if (content_length().value_or(0) > limit) co_return too_large();
  // Pages that are reserved but never filled cost no memory.
  request_.body.reserve(content_length().value_or(0));
  while (has_unread_body()) {
    const auto piece = co_await read_some();
    if (!piece) co_return fail(piece);
    request_.body += *piece;
    if (request_.body.size() > limit) co_return too_large();
    if (request_.body.size() <= kUncountedRequestPart) continue;
    if (auto counted = count(piece->size()); !counted) co_return counted;
    // Growing step by step would hold it twice, and leave each smaller copy with the allocator.
    if (!content_length()) request_.body.reserve(limit + kMaxPieceSize);
  }
  co_return {};
}

Task<Result<std::string_view>> Exchange::read_some() {
  if (!std::exchange(has_begun_body_, true) && has_unread_body() && !has_responded() && !reader_.is_http_1_0() &&
      request_.headers.lists("Expect", "100-continue")) {
    co_await write("HTTP/1.1 100 Continue\r\n\r\n");
  }
  const Tick start = tick();
  const auto piece = co_await reader_.read_some(start + time_for_body_);
  if (!piece) co_return std::unexpected(error_for(piece.error()));
  const Millis earned(std::ssize(*piece) / kBodyBytesPerMilli);
  time_for_body_ =
      std::min(server_.limits.client_timeout, time_for_body_ - std::chrono::floor<Millis>(tick() - start) + earned);
  co_return *piece;
}

std::string Exchange::head_for(const Response& head, std::optional<std::uint64_t> length) {
  constexpr std::size_t kUsualHeadSize = 256;
  const bool has_no_body = head.status < 200 || head.status == 204 || head.status == 304;
  const bool is_head = request_.method == "HEAD";
  const bool is_chunked = !length && !has_no_body && !is_head && !reader_.is_http_1_0();
  framing_ = is_chunked ? Framing::chunked : Framing::plain;
  if (has_no_body || is_head) framing_ = Framing::none;
  keeps_alive_ = keeps_alive_ && reader_.is_done() && reader_.keeps_alive() && !server_.is_stopping &&
                 (length || framing_ != Framing::plain);

  std::string wire;
  wire.reserve(kUsualHeadSize + head.body.size());
  wire.append("HTTP/1.1 ").append(std::to_string(head.status)).append(" ").append(reason_phrase(head.status));
  wire += "\r\n";
  head.headers.append_to(wire);
  if (!head.headers.find("Date")) wire += date_line();
  if (length && !has_no_body) wire.append("Content-Length: ").append(std::to_string(*length)).append("\r\n");
  if (is_chunked) wire += "Transfer-Encoding: chunked\r\n";
  if (!keeps_alive_) wire += "Connection: close\r\n";
  if (keeps_alive_ && reader_.is_http_1_0()) wire += "Connection: keep-alive\r\n";
  wire += "\r\n";
  append_piece(wire, head.body);
  phase_ = Phase::responding;
  return wire;
}

void Exchange::append_piece(std::string& wire, std::string_view piece) const {
  if (framing_ == Framing::chunked) append_chunk(wire, piece);
  if (framing_ == Framing::plain) wire += piece;
}

Task<bool> Exchange::write(std::string_view wire) {
  const bool is_sent = (co_await stream_.write(wire, server_.limits.client_timeout)).has_value();
  keeps_alive_ = keeps_alive_ && is_sent;
  co_return is_sent;
}

Task<bool> Exchange::respond(Response response) {
  // A refusal comes before the body is read. If that has arrived already, the connection need not end over it.
  if (has_unread_body() && !has_begun_body_ && content_length().value_or(UINT64_MAX) <= reader_.unread().size()) {
    keeps_alive_ = (co_await reader_.read_some(tick())).has_value();
  }
  if (response.body.size() > kUncountedReplySize) {
    // What others hold decides, so that a reply of any size can have its turn.
    if (server_.reply_bytes < server_.limits.reply_memory) {
      server_.reply_bytes += counted_reply_bytes_ = std::ssize(response.body);
    } else {
      response = problem({Code::unavailable, "too many large replies are under way"}, request_.headers);
    }
  }
  const std::string wire = head_for(response, response.body.size());
  // A slow reader keeps only one copy waiting.
  std::string().swap(response.body);
  phase_ = Phase::ended;
  co_return co_await write(wire);
}

Task<bool> Exchange::begin_response(const Response& head, std::optional<std::uint64_t> length) {
  const std::string wire = head_for(head, length);
  co_return co_await write(wire);
}

Task<bool> Exchange::send(std::string_view piece) {
  std::string wire;
  append_piece(wire, piece);
  co_return co_await write(wire);
}

Task<bool> Exchange::end_response() {
  phase_ = Phase::ended;
  if (framing_ != Framing::chunked) co_return true;
  co_return co_await write(kLastChunk);
}

Exchange::Takeover Exchange::take_over() {
  phase_ = Phase::responding;
  return {stream_, reader_.unread()};
}

}  // namespace orderonce::http
