#pragma once

#include "channels/channel.hpp"

namespace orderonce::channels::wechat {

// WeChat Pay's API v3, for a direct merchant.
std::shared_ptr<Channel> make_channel(Settings settings);

}  // namespace orderonce::channels::wechat
