#include "app/commands.hpp"

namespace orderonce::app {

int gateway(const std::string& /*config_file*/, const GatewayOptions& /*options*/) {
  throw Fatal("the gateway is not built yet");
}

}  // namespace orderonce::app
