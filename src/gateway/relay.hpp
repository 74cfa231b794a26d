#pragma once

#include "gateway/upstream.hpp"

namespace orderonce::gateway {

using Amend = std::function<void(http::Response&)>;

// Passes a request through unguarded, streaming both ways. What has been read of its body goes first. `amend`, if
// any, sees the answer's head. After an error nothing has been sent to the client.
Task<Result<void>> relay(Upstream& upstream, http::Exchange& exchange, Amend amend = {});

// Sends the client an answer's head with what that holds of its body, and then the rest as it arrives. False if it
// was cut off.
Task<bool> stream_answer(http::Exchange& exchange, http::MessageReader& reader, http::Response head, Millis patience);

}  // namespace orderonce::gateway
