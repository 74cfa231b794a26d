#include "http/site.hpp"

#include "http/embedded_file.hpp"

namespace orderonce::http {
namespace {

// Trusted types make the browser refuse innerHTML and its kin, so that no text can turn into markup.
constexpr std::string_view kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

Result<Response> embedded_response(const Headers& request, std::string_view path) {
  const auto files = embedded_files();
  const auto file = std::ranges::find(files, path, &EmbeddedFile::path);
  if (file == files.end()) return fail(Code::not_found, "there is no such file");
  Response response;
  // Checked at each use, so that an upgrade shows at once. The tag is weak because both encodings share it.
  response.headers.add("Cache-Control", "no-cache");
  response.headers.add("ETag", std::string("W/").append(file->etag));
  response.headers.add("Vary", "Accept-Encoding");
  response.headers.add("Content-Security-Policy", kContentPolicy);
  response.headers.add("X-Content-Type-Options", "nosniff");
  response.headers.add("Referrer-Policy", "no-referrer");
  if (request.find("If-None-Match").value_or("").contains(file->etag)) {
    response.status = 304;
    return response;
  }
  const bool takes_gzip = request.lists("Accept-Encoding", "gzip");
  response.headers.add("Content-Type", file->content_type);
  if (takes_gzip) response.headers.add("Content-Encoding", "gzip");
  response.body = takes_gzip ? file->gzipped : file->bytes;
  return response;
}

Task<Result<Response>> show_embedded(const Call& call, std::string path) {
  co_return embedded_response(call.request.headers, path);
}

}  // namespace

void add_page_routes(Router& router, std::string_view folder) {
  const std::string root(folder);
  router.add("GET /", [root](Call& call) { return show_embedded(call, root + "/index.html"); });
  router.add("GET /assets/{file}",
             [root](Call& call) { return show_embedded(call, root + "/assets/" + call.path_values[0]); });
}

Response client_script(const Headers& request) {
  Response response = embedded_response(request, "client.js").value();
  // A script tag with an integrity attribute needs this.
  response.headers.add(kAllowOrigin, "*");
  return response;
}

}  // namespace orderonce::http
