#include "http/message_reader.hpp"

// Beast 1.81 asserts that a last chunk which comes in pieces has five bytes by the second, and is right without that.
#define BOOST_DISABLE_ASSERTS

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/status.hpp>

#include <cstring>

#include "core/text.hpp"

namespace orderonce::http {
namespace {

namespace beast = boost::beast;
using boost::system::error_code;

// Small, since thousands of idle connections each hold one. It grows for a long head or a large body.
constexpr std::size_t kFirstBufferSize = 2 << 10;

// What the parser has found of one message.
struct Found {
  Request* request = nullptr;
  Response* response = nullptr;
  Headers* headers = nullptr;
  bool is_http_1_0 = false;
  int fields = 0;
  int lengths = 0;
  int encodings = 0;
  std::string_view piece;
};

// Beast's parser without its containers.
template <bool kIsRequest>
class Events final : public beast::http::basic_parser<kIsRequest> {
 public:
  explicit Events(Found& found) : found_(found) {
    this->header_limit(kMaxHeadSize);
    this->body_limit(std::numeric_limits<std::uint64_t>::max());
  }

 private:
  using Text = beast::string_view;

  void on_request_impl(beast::http::verb /*verb*/, Text method, Text target, int version, error_code&) override {
    found_.request->method = method;
    found_.request->target = target;
    found_.is_http_1_0 = version == 10;
  }
  void on_response_impl(int status, Text /*reason*/, int version, error_code&) override {
    found_.response->status = status;
    found_.is_http_1_0 = version == 10;
  }
  void on_field_impl(beast::http::field field, Text name, Text value, error_code& error) override {
    // Trailers are dropped: they would otherwise pass for headers that were checked.
    if (found_.headers == nullptr) return;
    if (kIsRequest && ++found_.fields > kMaxRequestHeaders) error = beast::http::error::header_limit;
    found_.lengths += field == beast::http::field::content_length ? 1 : 0;
    found_.encodings += field == beast::http::field::transfer_encoding ? 1 : 0;
    found_.headers->add(name, value);
  }
  void on_header_impl(error_code& error) override {
    const Headers& headers = *std::exchange(found_.headers, nullptr);
    if (found_.lengths > 1 || (found_.lengths == 1 && !parse_integer(headers.find("Content-Length").value_or("")))) {
      error = beast::http::error::bad_content_length;
    }
    if (found_.encodings > 0 && (found_.encodings > 1 || found_.lengths > 0 || found_.is_http_1_0 ||
                                 !equals_ignoring_case(headers.find("Transfer-Encoding").value_or(""), "chunked"))) {
      error = beast::http::error::bad_transfer_encoding;
    }
  }
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, error_code&) override {}
  std::size_t on_body_impl(Text body, error_code&) override { return (found_.piece = body).size(); }
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, error_code&) override {}
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text body, error_code&) override {
    return (found_.piece = body).size();
  }
  void on_finish_impl(error_code&) override {}

  Found& found_;
};

std::unexpected<IoError> refusal(const error_code& error) {
  const bool is_too_large = error == beast::http::error::header_limit;
  return std::unexpected(IoError{is_too_large ? IoError::Kind::too_large : IoError::Kind::malformed, error.message()});
}

}  // namespace

class MessageReader::Parser {
 public:
  Found found;
  std::optional<Events<true>> of_request;
  std::optional<Events<false>> of_response;

  template <class Use>
  auto with(Use use) {
    return of_request ? use(*of_request) : use(of_response.value());
  }

  std::size_t put(std::string_view bytes, error_code& error) {
    return with([&](auto& parser) { return parser.put(boost::asio::const_buffer(bytes.data(), bytes.size()), error); });
  }
};

MessageReader::MessageReader(Stream& stream) : stream_(stream), parser_(std::make_unique<Parser>()) {}

MessageReader::~MessageReader() = default;

std::string_view MessageReader::unread() const { return std::string_view(buffer_).substr(begin_, end_ - begin_); }

Task<Io<void>> MessageReader::fill(Tick deadline) {
  const bool was_full = end_ == buffer_.size();
  std::memmove(buffer_.data(), &buffer_[begin_], end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (was_full) buffer_.resize(std::clamp(buffer_.size() * 4, kFirstBufferSize, kMaxPieceSize));
  if (end_ == buffer_.size()) co_return refusal(beast::http::error::header_limit);
  const auto size = co_await stream_.read_some(std::span(buffer_).subspan(end_), deadline);
  if (!size) co_return std::unexpected(size.error());
  end_ += *size;
  co_return {};
}

Task<Io<void>> MessageReader::await_message(Tick deadline) {
  if (unread().empty() && buffer_.size() > kFirstBufferSize) {
    buffer_ = std::string(kFirstBufferSize, '\0');
    begin_ = end_ = 0;
  }
  while (true) {
    // Some clients end a body with a line break that they do not count.
    begin_ += std::min(unread().find_first_not_of("\r\n"), unread().size());
    if (!unread().empty()) co_return {};
    if (auto filled = co_await fill(deadline); !filled) co_return filled;
  }
}

Task<Io<void>> MessageReader::read_head(Request& request, Tick deadline) {
  request.headers.clear();
  parser_->found = {.request = &request, .headers = &request.headers};
  parser_->of_request.emplace(parser_->found);
  return parse_head(deadline);
}

Task<Io<void>> MessageReader::read_head(Response& response, bool answers_head, Tick deadline) {
  response.headers.clear();
  parser_->found = {.response = &response, .headers = &response.headers};
  parser_->of_response.emplace(parser_->found).skip(answers_head);
  return parse_head(deadline);
}

Task<Io<void>> MessageReader::parse_head(Tick deadline) {
  for (std::size_t parsed = 0;;) {
    error_code error = beast::http::error::need_more;
    const std::size_t used = unread().empty() ? 0 : parser_->put(unread(), error);
    begin_ += used;
    parsed += used;
    if (parsed > kMaxHeadSize) error = beast::http::error::header_limit;
    if (!error) co_return {};
    if (error != beast::http::error::need_more) co_return refusal(error);
    if (auto filled = co_await fill(deadline); !filled) co_return filled;
  }
}

Task<Io<std::string_view>> MessageReader::read_some(Tick deadline) {
  parser_->found.piece = {};
  while (!is_done() && parser_->found.piece.empty()) {
    error_code error = beast::http::error::need_more;
    if (!unread().empty()) begin_ += parser_->put(unread(), error);
    if (!error) continue;
    if (error != beast::http::error::need_more) co_return refusal(error);
    const auto filled = co_await fill(deadline);
    if (filled) continue;
    const bool ends_here = filled.error().kind == IoError::Kind::closed && filled.error().cause.empty() &&
                           parser_->with([](auto& parser) { return parser.need_eof(); });
    if (!ends_here) co_return std::unexpected(filled.error());
    parser_->with([&](auto& parser) { parser.put_eof(error); });
  }
  co_return parser_->found.piece;
}

bool MessageReader::is_done() const {
  return parser_->with([](auto& parser) { return parser.is_done(); });
}

bool MessageReader::keeps_alive() const {
  return parser_->with([](auto& parser) { return parser.keep_alive(); });
}

bool MessageReader::is_http_1_0() const { return parser_->found.is_http_1_0; }

std::optional<std::uint64_t> MessageReader::content_length() const {
  const auto length = parser_->with([](auto& parser) { return parser.content_length(); });
  return length ? std::optional(*length) : std::nullopt;
}

std::string_view reason_phrase(int status) {
  const auto known = beast::http::int_to_status(static_cast<unsigned>(status));
  return known == beast::http::status::unknown ? "" : std::string_view(beast::http::obsolete_reason(known));
}

}  // namespace orderonce::http
