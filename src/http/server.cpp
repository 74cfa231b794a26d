#include "http/server.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "core/log.hpp"
#include "http/problem.hpp"

namespace orderonce::http {
namespace {

// Closing a socket with unread bytes resets it, and the client may then never see the refusal that explains why.
Task<> linger(Stream& stream) {
  constexpr Millis kLongest = 2s;
  stream.end_sending();
  std::string discarded(std::size_t{16} << 10, '\0');
  for (const Tick deadline = tick() + kLongest; tick() < deadline;) {
    if (!co_await stream.read_some(discarded, deadline)) break;
  }
}

Task<bool> refuse_unread(Stream& stream, const Error& error, const Headers& request_headers, Millis patience) {
  const Response response = problem(error, request_headers);
  std::string wire = fmt::format("HTTP/1.1 {} {}\r\nContent-Length: {}\r\nConnection: close\r\n", response.status,
                                 reason_phrase(response.status), response.body.size());
  response.headers.append_to(wire);
  co_return (co_await stream.write(wire.append("\r\n").append(response.body), patience)).has_value();
}

}  // namespace

Server::Server(EventLoops& loops, const Endpoint& endpoint, ServerLimits limits, Handler handler)
    : loops_(loops),
      listener_(listen_on(loops.at(0), endpoint)),
      handler_(std::move(handler)),
      state_{.limits = limits},
      most_open_files_(sysconf(_SC_OPEN_MAX) / 100 * limits.percent_of_files),
      connections_(loops.size()) {}

Server::~Server() {
  begin_stop();
  finish_stop(0ms);
}

void Server::start() { running_.start_on(loops_.at(0), accept_all()); }

void Server::begin_stop() {
  if (state_.is_stopping.exchange(true)) return;
  running_.start_on(loops_.at(0), close_listener());
  for (std::size_t i = 0; i < loops_.size(); ++i)
    running_.start_on(loops_.at(i), close_connections(connections_[i], false));
}

void Server::finish_stop(Millis grace) {
  if (running_.join_for(grace)) return;
  for (std::size_t i = 0; i < loops_.size(); ++i)
    running_.start_on(loops_.at(i), close_connections(connections_[i], true));
  running_.join();
}

Task<> Server::close_listener() {
  listener_->close();
  co_return;
}

Task<> Server::close_connections(Connections& connections, bool busy_ones_too) {
  // A request that has reached this machine gets a moment to be noticed, and is then no longer idle.
  if (!busy_ones_too) co_await sleep_for(20ms);
  for (const Connection& connection : connections) {
    if (busy_ones_too || (connection.is_idle && connection.stream->is_quiet())) connection.stream->close();
  }
}

Task<> Server::accept_all() {
  for (std::size_t turn = 0;; turn = (turn + 1) % loops_.size()) {
    auto accepted = co_await listener_->accept(loops_.at(turn));
    if (!accepted) co_return;
    running_.start_on(loops_.at(turn), serve(std::move(*accepted), connections_[turn]));
  }
}

Task<> Server::serve(Listener::Accepted accepted, Connections& neighbours) {
  Stream& stream = *accepted.stream;
  const ServerLimits& limits = state_.limits;
  const bool lacks_files = accepted.open_streams > most_open_files_;
  const bool is_one_too_many = ++state_.connections > limits.connections && limits.connections != 0;
  if ((lacks_files || is_one_too_many) && !make_room(neighbours)) {
    --state_.connections;
    const Error full{Code::unavailable, "too many connections are open"};
    if (co_await refuse_unread(stream, full, {}, limits.client_timeout) && !lacks_files) co_await linger(stream);
    co_return;
  }
  const auto place = neighbours.insert(neighbours.end(), {&stream, true, tick()});
  try {
    co_await converse(neighbours, place, accepted.peer);
  } catch (const std::exception& error) {
    log::error("connection_failed", {{"cause", error.what()}});
  }
  --state_.connections;
  neighbours.erase(place);
}

// Closes the oldest connection that waits for its client, so that idle and slow ones cannot keep all others out.
bool Server::make_room(Connections& connections) {
  constexpr int kMostLookedAt = 32;
  // A client needs a moment to send its request.
  constexpr Millis kGrace = 250ms;
  const Tick time = tick();
  for (int looked_at = 0; looked_at < kMostLookedAt && !connections.empty(); ++looked_at) {
    Connection& oldest = connections.front();
    if (oldest.since + kGrace > time) break;
    oldest.since = time;
    connections.splice(connections.end(), connections, connections.begin());
    if (!oldest.stream->is_stalled()) continue;
    oldest.stream->close();
    return true;
  }
  return false;
}

Task<> Server::converse(Connections& neighbours, Connections::iterator connection, const Address& peer) {
  Stream& stream = *connection->stream;
  const ServerLimits& limits = state_.limits;
  MessageReader reader(stream);
  Request request;
  bool has_unread_bytes = false;
  for (Millis patience = limits.client_timeout; co_await reader.await_message(tick() + patience);
       patience = limits.idle_timeout) {
    *connection = {&stream, false, tick()};
    neighbours.splice(neighbours.end(), neighbours, connection);
    if (const auto head = co_await reader.read_head(request, connection->since + limits.client_timeout); !head) {
      has_unread_bytes =
          co_await refuse_unread(stream, error_for(head.error()), request.headers, limits.client_timeout);
      break;
    }
    Exchange exchange(stream, reader, request, peer, state_);
    co_await handle(exchange);
    has_unread_bytes = exchange.has_unread_body();
    if (!exchange.can_serve_another() || state_.is_stopping) break;
    connection->is_idle = true;
  }
  if (has_unread_bytes) co_await linger(stream);
}

Task<> Server::handle(Exchange& exchange) {
  if (const auto counted = exchange.count_head(); !counted) {
    co_await exchange.respond(problem(counted.error(), exchange.request().headers));
    co_return;
  }
  try {
    co_await handler_(exchange);
  } catch (const std::exception& error) {
    log::error("request_failed", {{"method", exchange.request().method}, {"cause", error.what()}});
  }
  if (exchange.has_responded()) co_return;
  co_await exchange.respond(problem({Code::internal, "the server's log has the cause"}, exchange.request().headers));
}

}  // namespace orderonce::http
