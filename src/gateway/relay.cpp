#include "gateway/relay.hpp"

namespace orderonce::gateway {
namespace {

// A body up to this size is read first, and leaves in one write with its head.
constexpr std::uint64_t kSmallBody = 16 << 10;
constexpr std::size_t kTunnelBuffer = 16 << 10;
// Browsers send no pings, so a quiet WebSocket gets far longer than an answer does.
constexpr Millis kTunnelSilence = 10min;

template <class... Tasks>
Task<> together(Tasks... each) {
  std::vector<Task<>> tasks;
  (tasks.push_back(std::move(each)), ...);
  return run_together(std::move(tasks));
}

// Copies bytes both ways until either side ends, or both have long been silent.
class Tunnel {
 public:
  Tunnel(http::Stream& client, http::Stream& backend, Millis patience)
      : client_(client), backend_(backend), patience_(patience) {}

  Task<> run(std::string_view for_client, std::string_view for_backend) {
    return together(copy(backend_, client_, for_client), copy(client_, backend_, for_backend), watch());
  }

 private:
  Task<> copy(http::Stream& from, http::Stream& to, std::string_view bytes) {
    std::string buffer(kTunnelBuffer, '\0');
    while (co_await to.write(bytes, patience_)) {
      const auto size = co_await from.read_some(buffer, Tick::max());
      if (!size) break;
      bytes = std::string_view(buffer).substr(0, *size);
      active_at_ = tick();
    }
    ended_.fire();
  }

  Task<> watch() {
    while (!ended_.fired() && tick() < active_at_ + kTunnelSilence) {
      co_await ended_.wait_for(std::chrono::ceil<Millis>(active_at_ + kTunnelSilence - tick()));
    }
    client_.close();
    backend_.close();
  }

  http::Stream& client_;
  http::Stream& backend_;
  Millis patience_;
  Tick active_at_ = tick();
  Signal ended_;
};

class Relay {
 public:
  Relay(Upstream& upstream, http::Exchange& exchange, const Amend& amend)
      : upstream_(upstream), exchange_(exchange), amend_(amend) {}

  Task<Result<void>> run() {
    if (exchange_.has_unread_body() && exchange_.content_length().value_or(UINT64_MAX) <= kSmallBody) {
      if (auto read = co_await exchange_.read_body(kSmallBody); !read) co_return read;
    }
    const std::string opening =
        upstream_.opening_for(exchange_, is_websocket_ ? Upstream::Manner::websocket : Upstream::Manner::plain);
    // The backend may close a kept connection just as it is used. A read can safely be sent again.
    const bool is_a_read = (request_.method == "GET" || request_.method == "HEAD") && !exchange_.has_unread_body();
    for (bool may_repeat = is_a_read;; may_repeat = false) {
      auto connected = co_await upstream_.connect();
      if (!connected) co_return fail(connected);
      backend_ = std::move(*connected);
      is_sent_whole_ = (co_await backend_->stream->write(opening, upstream_.timeout())).has_value();
      if (exchange_.has_unread_body()) {
        // Side by side, since a backend may answer before it has read everything.
        co_await together(upload(), download(Tick::max()));
      } else {
        co_await download(tick() + upstream_.timeout());
      }
      if (exchange_.has_responded()) break;
      if (client_fault_) co_return std::unexpected(*client_fault_);
      const bool was_kept = backend_->idle_since != Tick();
      if (!may_repeat || !was_kept || failure_->kind != http::IoError::Kind::closed) {
        co_return fail(Code::outcome_unknown, why_unanswered(*failure_));
      }
      failure_.reset();
    }
    if (is_sent_whole_ && is_read_whole_) upstream_.release(std::move(backend_));
    co_return {};
  }

 private:
  Task<> upload() {
    const bool is_chunked = !exchange_.content_length();
    bool is_open = std::exchange(is_sent_whole_, false);
    while (is_open && exchange_.has_unread_body()) {
      const auto piece = co_await exchange_.read_some();
      if (!piece) {
        client_fault_ = piece.error();
        backend_->stream->close();
        co_return;
      }
      std::string chunk;
      if (is_chunked) http::append_chunk(chunk, *piece);
      if (is_chunked && !exchange_.has_unread_body()) chunk += http::kLastChunk;
      is_open = (co_await backend_->stream->write(is_chunked ? chunk : *piece, upstream_.timeout())).has_value();
    }
    is_sent_whole_ = is_open;
    // The backend's time begins when it has the whole request.
    if (co_await has_head_.wait_for(upstream_.timeout())) co_return;
    failure_ = {http::IoError::Kind::timed_out};
    is_sent_whole_ = false;
    backend_->stream->close();
  }

  Task<> download(Tick deadline) {
    http::Response head;
    const auto read = co_await read_final_head(backend_->reader, head, request_.method == "HEAD", deadline);
    has_head_.fire();
    if (!read) {
      failure_ = failure_.value_or(read.error());
    } else if (head.status >= 200) {
      if (amend_) amend_(head);
      is_read_whole_ = co_await stream_answer(exchange_, backend_->reader, std::move(head), upstream_.timeout());
    } else if (is_websocket_) {
      co_await tunnel(head);
    } else {
      failure_ = {http::IoError::Kind::malformed, "it switched protocols unasked"};
    }
    // Ends an upload that nobody waits for.
    if (!is_read_whole_ || exchange_.has_unread_body()) {
      is_read_whole_ = false;
      backend_->stream->close();
    }
  }

  Task<> tunnel(const http::Response& head) {
    std::string wire = "HTTP/1.1 101 Switching Protocols\r\n";
    head.headers.append_to(wire);
    wire.append("\r\n").append(backend_->reader.unread());
    const auto [client, unread] = exchange_.take_over();
    Tunnel both_ways(client, *backend_->stream, upstream_.timeout());
    co_await both_ways.run(wire, unread);
  }

  Upstream& upstream_;
  http::Exchange& exchange_;
  const Amend& amend_;
  const http::Request& request_ = exchange_.request();
  // No other upgrade is passed on: inside h2c, requests would go by unguarded.
  bool is_websocket_ = request_.method == "GET" && !exchange_.has_unread_body() &&
                       request_.headers.lists("Upgrade", "websocket") &&
                       request_.headers.lists("Connection", "upgrade");
  Upstream::Connection backend_;
  Signal has_head_;
  bool is_sent_whole_ = false;
  bool is_read_whole_ = false;
  std::optional<http::IoError> failure_;
  std::optional<Error> client_fault_;
};

}  // namespace

Task<Result<void>> relay(Upstream& upstream, http::Exchange& exchange, Amend amend) {
  Relay relayed(upstream, exchange, amend);
  co_return co_await relayed.run();
}

Task<bool> stream_answer(http::Exchange& exchange, http::MessageReader& reader, http::Response head, Millis patience) {
  // A body that came with its head leaves with it.
  if (!reader.is_done() && reader.content_length().value_or(UINT64_MAX) <= reader.unread().size()) {
    head.body += (co_await reader.read_some(tick() + patience)).value_or("");
  }
  if (!co_await exchange.begin_response(head, reader.content_length())) co_return false;
  while (!reader.is_done()) {
    const auto piece = co_await reader.read_some(tick() + patience);
    if (!piece) co_return false;
    if (!co_await exchange.send(*piece)) co_return false;
  }
  co_return co_await exchange.end_response();
}

}  // namespace orderonce::gateway
