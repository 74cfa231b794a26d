#pragma once

#include "channels/channel.hpp"

namespace orderonce::channels {

// For merchants who take payments themselves, and report them as Standard Webhooks.
std::shared_ptr<Channel> make_signed_channel(Settings settings);

}  // namespace orderonce::channels
