#pragma once

#include "http/router.hpp"

// Serves what was built from web/. Nothing in it is secret, so it asks for no credentials.
namespace orderonce::http {

// The page in web/FOLDER, at `GET /` and `GET /assets/{file}`.
void add_page_routes(Router& router, std::string_view folder);
// The client guard, as a script that any site may load.
constexpr std::string_view kClientPath = "/.orderonce/client.js";
Response client_script(const Headers& request);

}  // namespace orderonce::http
