#pragma once

#include "core/settings.hpp"
#include "http/message.hpp"

// Lets a page on another origin call this server.
namespace orderonce::http {

constexpr std::string_view kAllowOrigin = "Access-Control-Allow-Origin";
constexpr std::string_view kAllowHeaders = "Access-Control-Allow-Headers";
constexpr std::string_view kExposeHeaders = "Access-Control-Expose-Headers";
constexpr std::string_view kRequestHeaders = "Access-Control-Request-Headers";

// Each as a browser writes it in the Origin header.
using Origins = std::vector<std::string>;

// Empty if the text does not begin with a scheme and a host.
std::string origin_of(std::string_view url);
Origins read_origins(Settings& settings, std::string_view name);
bool comes_from(const Origins& origins, const Headers& request);

bool is_preflight(const Request& request);
// Lets the request's origin read the answer or, after a preflight, send what it asked to.
void share_answer(const Headers& request, Response& answer);

}  // namespace orderonce::http
