#pragma once

#include "channels/channel.hpp"

namespace orderonce::channels::alipay {

// Alipay's gateway.do with RSA2, for a direct merchant.
std::shared_ptr<Channel> make_channel(Settings settings);

}  // namespace orderonce::channels::alipay
