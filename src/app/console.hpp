#pragma once

#include "app/node.hpp"

namespace orderonce::app {

// Puts the console on the node's admin listener. It must outlive `Node::run`.
console::Console open_console(Node& node, console::Service service);

// Where the admin key is, in words that do not give it away.
std::string where_admin_key_is(const Config& config);
// Says how to get in, once the node listens: in the log, and in plain words on a terminal.
void announce_console(const Config& config);

}  // namespace orderonce::app
