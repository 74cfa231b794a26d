#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <fmt/core.h>

#include "core/log.hpp"
#include "core/result.hpp"
#include "http/asio_loop.hpp"
#include "http/simulated_network.hpp"
#include "http/stream.hpp"

namespace orderonce::http {

namespace asio = boost::asio;

class TlsTrust {
 public:
  asio::ssl::context context{asio::ssl::context::tls_client};
};

namespace {

using asio::ip::tcp;
using boost::system::error_code;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;
using TlsSocket = asio::ssl::stream<Socket>;

std::atomic<std::int64_t> open_streams = 0;

struct Outcome {
  error_code error;
  std::size_t size = 0;
};

// The one handler type for all operations, so that Asio's templates are compiled once for each.
struct Resume {
  Outcome* outcome;
  std::coroutine_handle<> frame;

  void operator()(error_code error, std::size_t size = 0) const {
    *outcome = {error, size};
    frame.resume();
  }
};

template <class Start>
struct Operation {
  Start start;
  Outcome outcome;

  bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> frame) { start(Resume{&outcome, frame}); }
  Outcome await_resume() const { return outcome; }
};
template <class Start>
Operation(Start) -> Operation<Start>;

// Cancels the read or write that is overdue. Deadlines nearly always move later, so the timer is set again only
// when it rings, not for each operation.
class Watchdog {
 public:
  enum Direction : std::uint8_t { reading, writing };

  explicit Watchdog(std::function<void()> cancel) : cancel_(std::move(cancel)) {}

  void watch(Direction direction, Tick deadline) {
    deadlines_.at(direction) = deadline;
    if (deadline < rings_at_) set(deadline);
  }

  bool is_watching(Direction direction) const { return deadlines_.at(direction) != Tick::max(); }

  Io<std::size_t> finish(Direction direction, const Outcome& outcome) {
    deadlines_.at(direction) = Tick::max();
    if (!outcome.error) return outcome.size;
    if (outcome.error == asio::error::operation_aborted && has_rung_)
      return std::unexpected(IoError{IoError::Kind::timed_out, "timed out"});
    // Only an orderly end has no cause, so that a body which runs to the end can tell it from a reset.
    const bool is_orderly = outcome.error == asio::error::eof;
    return std::unexpected(IoError{IoError::Kind::closed, is_orderly ? "" : outcome.error.message()});
  }

 private:
  void set(Tick deadline) {
    rings_at_ = deadline;
    timer_ = Loop::current().after(std::chrono::ceil<Millis>(deadline - tick()), [this] { ring(); });
  }

  void ring() {
    rings_at_ = Tick::max();
    const Tick earliest = std::min(deadlines_[reading], deadlines_[writing]);
    if (earliest <= tick()) {
      has_rung_ = true;
      cancel_();
      // An operation of several steps, such as a TLS read, may have been between two of them.
      set(tick() + 100ms);
    } else if (earliest != Tick::max()) {
      set(earliest);
    }
  }

  std::function<void()> cancel_;
  std::array<Tick, 2> deadlines_{Tick::max(), Tick::max()};
  Tick rings_at_ = Tick::max();
  std::unique_ptr<Loop::Timer> timer_;
  bool has_rung_ = false;
};

template <class Transport>
class AsioStream final : public Stream {
 public:
  static constexpr bool kIsTls = std::is_same_v<Transport, TlsSocket>;

  explicit AsioStream(Transport transport, std::shared_ptr<TlsTrust> trust = nullptr)
      : trust_(std::move(trust)), transport_(std::move(transport)) {
    ++open_streams;
  }
  AsioStream(const AsioStream&) = delete;
  AsioStream& operator=(const AsioStream&) = delete;
  ~AsioStream() override { --open_streams; }

  Task<Io<std::size_t>> read_some(std::span<char> buffer, Tick deadline) override {
    watchdog_.watch(Watchdog::reading, deadline);
    const Outcome outcome = co_await Operation{
        [&](Resume resume) { transport_.async_read_some(asio::buffer(buffer.data(), buffer.size()), resume); }};
    co_return watchdog_.finish(Watchdog::reading, outcome);
  }

  Task<Io<void>> write(std::string_view bytes, Millis patience) override {
    // A reply nearly always fits the socket's buffer, and then needs no trip through the loop.
    if constexpr (!kIsTls) {
      error_code retried_below;
      bytes.remove_prefix(transport_.write_some(asio::buffer(bytes.data(), bytes.size()), retried_below));
    }
    while (!bytes.empty()) {
      watchdog_.watch(Watchdog::writing, tick() + patience);
      const Outcome outcome = co_await Operation{
          [&](Resume resume) { transport_.async_write_some(asio::buffer(bytes.data(), bytes.size()), resume); }};
      const auto written = watchdog_.finish(Watchdog::writing, outcome);
      if (!written) co_return std::unexpected(written.error());
      bytes.remove_prefix(*written);
    }
    co_return {};
  }

  bool is_quiet() override {
    char byte = 0;
    return recv(socket().native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
  }

  bool is_stalled() override {
    const bool is_waiting =
        watchdog_.is_watching(Watchdog::writing) || (watchdog_.is_watching(Watchdog::reading) && is_quiet());
    return is_waiting && socket().is_open();
  }

  void end_sending() override { ::shutdown(socket().native_handle(), SHUT_WR); }

  void close() override {
    error_code ignored;
    ignored = socket().close(ignored);
  }

  void tune() {
    error_code ignored;
    ignored = socket().set_option(tcp::no_delay(true), ignored);
    ignored = socket().non_blocking(true, ignored);
  }

  Task<Io<std::size_t>> connect(tcp::endpoint address, const std::string& host, Tick deadline) {
    watchdog_.watch(Watchdog::writing, deadline);
    Outcome outcome = co_await Operation{[&](Resume resume) { socket().async_connect(address, resume); }};
    tune();
    if constexpr (kIsTls) {
      SSL* tls = transport_.native_handle();
      if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host.c_str()) != 1) {
        SSL_set1_host(tls, host.c_str());
        SSL_set_tlsext_host_name(tls, host.c_str());
      }
      if (!outcome.error) {
        outcome = co_await Operation{[&](Resume resume) { transport_.async_handshake(TlsSocket::client, resume); }};
      }
    }
    co_return watchdog_.finish(Watchdog::writing, outcome);
  }

 private:
  auto& socket() { return transport_.lowest_layer(); }

  std::shared_ptr<TlsTrust> trust_;
  Transport transport_;
  Watchdog watchdog_{[this] {
    error_code ignored;
    ignored = socket().cancel(ignored);
  }};
};

class AsioListener final : public Listener {
 public:
  AsioListener(asio::io_context& context, const Endpoint& endpoint) : acceptor_(context) {
    const tcp::endpoint address = *tcp::resolver(context).resolve(endpoint.host, std::to_string(endpoint.port)).begin();
    acceptor_.open(address.protocol());
    acceptor_.set_option(tcp::acceptor::reuse_address(true));
    // Connections inherit it. The kernel would otherwise hold megabytes for each client that does not read.
    constexpr int kMaxUnsentBytes = 128 << 10;
    setsockopt(acceptor_.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMaxUnsentBytes, sizeof kMaxUnsentBytes);
    acceptor_.bind(address);
    acceptor_.listen();
    port_ = acceptor_.local_endpoint().port();
  }

  std::uint16_t port() const override { return port_; }

  Task<std::optional<Accepted>> accept(Loop& home) override {
    while (acceptor_.is_open()) {
      Socket socket(AsioLoop::context_of(home));
      tcp::endpoint peer;
      const Outcome outcome = co_await Operation{[&](Resume resume) { acceptor_.async_accept(socket, peer, resume); }};
      if (!outcome.error) {
        auto stream = std::make_unique<AsioStream<Socket>>(std::move(socket));
        stream->tune();
        co_return Accepted{std::move(stream), Address::parse(peer.address().to_string()).value_or(Address()),
                           open_streams};
      }
      if (!acceptor_.is_open()) break;
      // Most likely out of file descriptors, which trying again at once would not mend.
      log::warning("accept_failed", {{"cause", outcome.error.message()}});
      co_await sleep_for(100ms);
    }
    co_return std::nullopt;
  }

  void close() override { acceptor_.close(); }

 private:
  tcp::acceptor acceptor_;
  std::uint16_t port_ = 0;
};

// A look-up cannot be cancelled, so one that outlasts its deadline is left to finish alone.
Task<Io<std::vector<tcp::endpoint>>> resolve(const Endpoint& endpoint, Tick deadline) {
  error_code not_numeric;
  const auto numeric = asio::ip::make_address(endpoint.host, not_numeric);
  if (!not_numeric) co_return std::vector{tcp::endpoint(numeric, endpoint.port)};

  struct Lookup {
    tcp::resolver resolver{AsioLoop::context_of(Loop::current())};
    Signal done;
    std::vector<tcp::endpoint> found;
  };
  const auto lookup = std::make_shared<Lookup>();
  lookup->resolver.async_resolve(endpoint.host, std::to_string(endpoint.port),
                                 [lookup](error_code /*error*/, const tcp::resolver::results_type& results) {
                                   lookup->found.assign(results.begin(), results.end());
                                   lookup->done.fire();
                                 });
  co_await lookup->done.wait_for(std::chrono::ceil<Millis>(deadline - tick()));
  if (lookup->found.empty()) co_return std::unexpected(IoError{IoError::Kind::closed, "the host name was not found"});
  co_return lookup->found;
}

template <class Transport>
Task<Io<std::unique_ptr<Stream>>> dial(std::unique_ptr<AsioStream<Transport>> stream, tcp::endpoint address,
                                       const std::string& host, Tick deadline) {
  const auto connected = co_await stream->connect(address, host, deadline);
  if (!connected) co_return std::unexpected(connected.error());
  co_return std::move(stream);
}

}  // namespace

std::unique_ptr<Listener> listen_on(Loop& loop, const Endpoint& endpoint) {
  if (simulated_network != nullptr) return simulated_network->listen(endpoint);
  try {
    return std::make_unique<AsioListener>(AsioLoop::context_of(loop), endpoint);
  } catch (const boost::system::system_error& error) {
    throw Fatal(fmt::format("cannot listen on {}: {}", endpoint.text(), error.code().message()));
  }
}

std::shared_ptr<TlsTrust> trust_certificates(const std::string& ca_file) {
  auto trust = std::make_shared<TlsTrust>();
  SSL_CTX* context = trust->context.native_handle();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if ((ca_file.empty() ? SSL_CTX_set_default_verify_paths(context)
                       : SSL_CTX_load_verify_file(context, ca_file.c_str())) != 1) {
    throw Fatal(fmt::format("cannot read PEM certificates from \"{}\"", ca_file));
  }
  return trust;
}

Task<Io<std::unique_ptr<Stream>>> connect_to(Endpoint endpoint, std::shared_ptr<TlsTrust> trust, Tick deadline) {
  if (simulated_network != nullptr) co_return co_await simulated_network->connect(endpoint);
  const auto addresses = co_await resolve(endpoint, deadline);
  if (!addresses) co_return std::unexpected(addresses.error());
  Io<std::unique_ptr<Stream>> stream;
  for (auto left = std::ssize(*addresses); const tcp::endpoint& address : *addresses) {
    // An address that swallows packets must leave time for the others.
    const Tick share = tick() + ((deadline - tick()) / left--);
    Socket socket(AsioLoop::context_of(Loop::current()));
    if (trust) {
      auto tls = std::make_unique<AsioStream<TlsSocket>>(TlsSocket(std::move(socket), trust->context), trust);
      stream = co_await dial(std::move(tls), address, endpoint.host, share);
    } else {
      stream = co_await dial(std::make_unique<AsioStream<Socket>>(std::move(socket)), address, endpoint.host, share);
    }
    if (stream) break;
  }
  co_return stream;
}

}  // namespace orderonce::http
