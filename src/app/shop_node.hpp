#pragma once

#include "app/node.hpp"

namespace orderonce::app {

// A node with the shop's routes and jobs.
class ShopNode {
 public:
  explicit ShopNode(Config config);

  void run(const std::function<void()>& on_ready = {});

  Node node;
  shop::Shop shop;
  console::Console console;
};

}  // namespace orderonce::app
