#include "http/client.hpp"

#include <boost/url/parse.hpp>

#include "core/text.hpp"

namespace orderonce::http {
namespace {

constexpr std::uint16_t kHttpPort = 80;
constexpr std::uint16_t kHttpsPort = 443;

Task<Io<Response>> read_answer(MessageReader& reader, bool answers_head, Tick deadline, std::size_t max_size) {
  Response response{.status = 100};
  while (response.status < 200) {
    if (auto head = co_await reader.read_head(response, answers_head, deadline); !head)
      co_return std::unexpected(head.error());
  }
  while (!reader.is_done()) {
    const auto piece = co_await reader.read_some(deadline);
    if (!piece) co_return std::unexpected(piece.error());
    response.body += *piece;
    if (response.body.size() > max_size)
      co_return std::unexpected(IoError{IoError::Kind::too_large, "the answer is too large"});
  }
  co_return response;
}

std::unexpected<Client::Failure> failure(bool was_sent, const IoError& error) {
  return std::unexpected(Client::Failure{was_sent, error.cause.empty() ? "the connection was closed" : error.cause});
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text) {
  const auto parsed = boost::urls::parse_uri(text);
  if (!parsed || parsed->has_userinfo()) return std::nullopt;
  const std::string scheme = to_lower(parsed->scheme());
  Url url{.is_https = scheme == "https",
          .authority = std::string(parsed->encoded_authority()),
          .target = std::string(parsed->encoded_target())};
  const auto endpoint = parse_endpoint(url.authority, url.is_https ? kHttpsPort : kHttpPort);
  if (!endpoint || (!url.is_https && scheme != "http")) return std::nullopt;
  url.endpoint = *endpoint;
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  return url;
}

std::string head_on_wire(const Request& request) {
  std::string wire;
  wire.append(request.method).append(" ").append(request.target).append(" HTTP/1.1\r\n");
  request.headers.append_to(wire);
  wire += "\r\n";
  return wire;
}

Client::Client(Options options)
    : options_(std::move(options)), trust_(options_.url.is_https ? trust_certificates(options_.ca_file) : nullptr) {}

// A connection's timer may be ringing, so it is closed on its own loop.
Client::~Client() {
  for (auto& [loop, idle] : idle_) {
    if (!idle.empty()) loop->post([closing = std::move(idle)] {});
  }
}

std::unique_ptr<Client::Connection> Client::take_idle() {
  const std::scoped_lock lock(mutex_);
  auto& idle = idle_[&Loop::current()];
  const auto is_fresh = [oldest = tick() - options_.idle_time](const auto& kept) { return kept->idle_since > oldest; };
  idle.erase(idle.begin(), std::ranges::find_if(idle, is_fresh));
  if (idle.empty()) return nullptr;
  auto connection = std::move(idle.back());
  idle.pop_back();
  return connection;
}

Task<Io<std::unique_ptr<Client::Connection>>> Client::connect() {
  while (auto connection = take_idle()) {
    if (connection->stream->is_quiet()) co_return connection;
  }
  auto stream = co_await connect_to(options_.url.endpoint, trust_, tick() + options_.connect_timeout);
  if (!stream) co_return std::unexpected(stream.error());
  co_return std::make_unique<Connection>(std::move(*stream));
}

void Client::release(std::unique_ptr<Connection> connection) {
  const MessageReader& reader = connection->reader;
  if (!reader.is_done() || !reader.keeps_alive() || !reader.unread().empty()) return;
  connection->idle_since = tick();
  const std::scoped_lock lock(mutex_);
  idle_[&Loop::current()].push_back(std::move(connection));
}

Task<std::expected<Response, Client::Failure>> Client::send(Request request, Millis timeout, std::size_t max_answer) {
  const Tick deadline = tick() + timeout;
  request.headers.set("Host", options_.url.authority);
  if (request.method != "GET") request.headers.set("Content-Length", std::to_string(request.body.size()));
  const std::string wire = head_on_wire(request) + request.body;

  auto connection = co_await connect();
  if (!connection) co_return failure(false, connection.error());
  if (const auto sent = co_await (*connection)->stream->write(wire, timeout); !sent)
    co_return failure(true, sent.error());
  auto response = co_await read_answer((*connection)->reader, request.method == "HEAD", deadline, max_answer);
  if (!response) co_return failure(true, response.error());
  release(std::move(*connection));
  co_return std::move(*response);
}

}  // namespace orderonce::http
