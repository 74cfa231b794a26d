#include "network.hpp"

#include <algorithm>

namespace orderonce::sim {
namespace {

using http::Io;
using http::IoError;

std::unexpected<IoError> io_failure(IoError::Kind kind) { return std::unexpected(IoError{kind, ""}); }

// The product owns its loops, and a process outlives them.
struct LoopOf final : Loop {
  explicit LoopOf(Process& owner) : process(owner) {}

  void post(std::move_only_function<void()> work) override { process.post(std::move(work)); }
  std::unique_ptr<Timer> after(Millis delay, std::move_only_function<void()> work) override {
    return process.after(delay, std::move(work));
  }

  Process& process;
};

// Where one coroutine waits for news. Lighter than a `Signal`, of which every read would need one.
class Bell {
 public:
  auto wait(std::optional<Tick> deadline = {}) {
    struct Wait : std::suspend_always {
      Bell& bell;
      std::optional<Tick> deadline;
      std::unique_ptr<Loop::Timer> timer;

      void await_suspend(std::coroutine_handle<> frame) {
        bell.sleeper_ = {&Loop::current(), frame};
        if (deadline)
          timer = Loop::current().after(std::chrono::ceil<Millis>(*deadline - tick()), [this] { bell.ring(); });
      }
    };
    return Wait{{}, *this, deadline};
  }

  void ring() {
    if (sleeper_.frame) std::exchange(sleeper_, {}).wake();
  }

 private:
  Sleeper sleeper_;
};

// One direction of a connection.
struct Pipe {
  std::string arrived;
  bool has_ended = false;
  bool is_silenced = false;
  Tick last_arrival;  // bytes do not overtake each other
  Bell bell;

  void end() {
    has_ended = true;
    bell.ring();
  }
};

}  // namespace

class Network::Socket final : public http::Stream {
 public:
  Socket(Network& network, Process& process, std::shared_ptr<Pipe> in, std::shared_ptr<Pipe> out)
      : owner(process), network_(network), in_(std::move(in)), out_(std::move(out)) {
    network_.sockets_.emplace(number_, this);
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() override {
    close();
    network_.sockets_.erase(number_);
  }

  Task<Io<std::size_t>> read_some(std::span<char> buffer, Tick deadline) override {
    while (is_quiet() && tick() < deadline) co_await in_->bell.wait(deadline);
    if (is_quiet()) co_return io_failure(IoError::Kind::timed_out);
    if (is_closed_ || in_->arrived.empty()) co_return io_failure(IoError::Kind::closed);
    const std::size_t size = in_->arrived.copy(buffer.data(), buffer.size());
    in_->arrived.erase(0, size);
    co_return size;
  }

  Task<Io<void>> write(std::string_view bytes, Millis /*patience*/) override {
    if (has_ended_sending_) co_return io_failure(IoError::Kind::closed);
    if (world_.strikes("connection falls silent", 0.001)) out_->is_silenced = true;
    const bool breaks = world_.strikes("connection breaks", 0.01);
    // Before, within or after the message.
    if (breaks) bytes = bytes.substr(0, bytes.size() * static_cast<std::size_t>(world_.between(0, 2)) / 2);
    if (!out_->is_silenced) {
      deliver([pipe = out_, sent = std::string(bytes)] {
        pipe->arrived += sent;
        pipe->bell.ring();
      });
    }
    if (breaks) close();
    co_return {};
  }

  bool is_quiet() override { return !is_closed_ && in_->arrived.empty() && !in_->has_ended; }

  void end_sending() override {
    if (!std::exchange(has_ended_sending_, true)) deliver([pipe = out_] { pipe->end(); });
  }

  void close() override {
    end_sending();
    is_closed_ = true;
    in_->bell.ring();
  }

  const Process& owner;

 private:
  void deliver(std::move_only_function<void()> arrival) {
    const bool is_late = world_.strikes("message is late", 0.005);
    const Micros delay = is_late ? world_.between(10ms, kLongestDelay) : world_.between(20us, 1ms);
    out_->last_arrival = std::max(out_->last_arrival, tick() + delay);
    world_.schedule(world_.outside(), std::chrono::ceil<Micros>(out_->last_arrival - tick()), std::move(arrival));
  }

  Network& network_;
  World& world_ = network_.world_;
  std::uint64_t number_ = ++network_.sockets_made_;
  std::shared_ptr<Pipe> in_;
  std::shared_ptr<Pipe> out_;
  bool has_ended_sending_ = false;
  bool is_closed_ = false;
};

class Network::Port final : public http::Listener {
 public:
  Port(Network& network, std::uint16_t number) : owner(network.world_.running()), network_(network), number_(number) {
    network_.ports_[number_] = this;
  }
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port() override { close(); }

  std::uint16_t port() const override { return number_; }

  Task<std::optional<Accepted>> accept(Loop& /*home*/) override {
    while (is_open_ && backlog_.empty()) co_await bell_.wait();
    if (!is_open_) co_return std::nullopt;
    Accepted accepted{.stream = std::move(backlog_.front())};
    backlog_.pop_front();
    co_return accepted;
  }

  void close() override {
    if (std::exchange(is_open_, false)) network_.ports_.erase(number_);
    backlog_.clear();
    bell_.ring();
  }

  void knock(std::unique_ptr<http::Stream> stream) {
    backlog_.push_back(std::move(stream));
    bell_.ring();
  }

  Process& owner;

 private:
  Network& network_;
  std::uint16_t number_;
  bool is_open_ = true;
  std::deque<std::unique_ptr<http::Stream>> backlog_;
  Bell bell_;
};

// Clients leave their idle connections to a loop to close.
Network::~Network() {
  world_.run_until([this] { return sockets_.empty(); });
  http::simulated_network = nullptr;
}

std::unique_ptr<Loop> Network::make_loop() { return std::make_unique<LoopOf>(world_.running()); }

std::unique_ptr<http::Listener> Network::listen(const Endpoint& endpoint) {
  return std::make_unique<Port>(*this, endpoint.port);
}

Task<Io<std::unique_ptr<http::Stream>>> Network::connect(Endpoint endpoint) {
  co_await sleep_for(1ms);
  const auto found = ports_.find(endpoint.port);
  if (found == ports_.end() || found->second->owner.is_dead() || world_.running().is_dead() ||
      world_.strikes("connection is refused", 0.01)) {
    co_return io_failure(IoError::Kind::closed);
  }
  const auto there = std::make_shared<Pipe>();
  const auto back = std::make_shared<Pipe>();
  found->second->knock(std::make_unique<Socket>(*this, found->second->owner, there, back));
  co_return std::make_unique<Socket>(*this, world_.running(), back, there);
}

void Network::close_all_of(const Process& process) {
  for (const auto& [number, socket] : sockets_) {
    if (&socket->owner == &process) socket->close();
  }
}

}  // namespace orderonce::sim
