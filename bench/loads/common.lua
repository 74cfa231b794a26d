-- What the loads share. A load finds it through LUA_PATH, which scripts/bench sets.
local common = {}

function common.post(path, headers, body, content_type)
  return "POST " .. path .. " HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: " .. (content_type or "application/json")
    .. "\r\n" .. headers .. "Content-Length: " .. #body .. "\r\n\r\n" .. body
end

-- Requests that got no answer.
function common.lost(summary)
  local errors = summary.errors
  return errors.connect + errors.read + errors.write + errors.timeout
end

return common
