#include "channels/channel.hpp"

#include "channels/signed.hpp"

namespace orderonce::channels {

Channels read_channels(Settings& settings) {
  Channels channels;
  if (settings.has("payments.signed")) channels["signed"] = make_signed_channel(settings.table("payments.signed"));
  return channels;
}

}  // namespace orderonce::channels
