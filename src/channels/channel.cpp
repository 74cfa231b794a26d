#include "channels/channel.hpp"

#include "channels/alipay/channel.hpp"
#include "channels/signed.hpp"
#include "channels/wechat/channel.hpp"

namespace orderonce::channels {

Channels read_channels(Settings& settings) {
  Channels channels;
  if (settings.has("payments.signed")) channels["signed"] = make_signed_channel(settings.table("payments.signed"));
  if (settings.has("payments.wechat")) channels["wechat"] = wechat::make_channel(settings.table("payments.wechat"));
  if (settings.has("payments.alipay")) channels["alipay"] = alipay::make_channel(settings.table("payments.alipay"));
  return channels;
}

bool pays_refunds_itself(std::string_view channel) { return channel == "wechat" || channel == "alipay"; }

Providers connect_all(const Channels& channels) {
  Providers providers;
  for (const auto& [name, channel] : channels) {
    if (auto provider = channel->connect()) providers[name] = std::move(provider);
  }
  return providers;
}

}  // namespace orderonce::channels
