-- wrk load of checkouts, as checkout.lua's, in the variants of the wide cases. The last line of output is JSON.
--   wrk -t1 -c128 -d2s -s buyers.lua URL -- api_key=KEY [NAME=VALUE...]
-- jwt_secret, jwt_size  buyers call with logins of that many bytes
-- own_keys              random keys and no tokens
-- returning             that many stored buyers order again (see bench/lib/fill.sh)
-- items, quantity       of a basket, out of sku0 .. sku99
-- sku                   the one product that all order
-- coupons               orders spread over the codes save0 .. save<coupons-1>
-- hook_key              a signed notice pays each order, which is done only then
-- refusal               the code of a refusal that counts as done
local common, signing = require("common"), require("signing")
local post = common.post
local STRIDE = 7919 -- a prime, so that returning buyers come once each, in no order
local options, login, notice_for, run, only_thread = {}, nil, nil, nil, nil
local arrivals, awaiting_token, ready = 0, {}, {}
finished, failed = 0, 0

function setup(thread) only_thread = thread end

function init(args)
  for _, argument in ipairs(args) do
    local name, value = argument:match("([^=]+)=(.*)")
    options[name] = value
  end
  run = string.format("%x", os.time())
  login = options.jwt_secret
    and signing.logins("HS256", signing.by_secret(options.jwt_secret), tonumber(options.jwt_size))
  notice_for = options.hook_key and signing.signed(options.hook_key)
end

-- The next buyer, and the product that their basket begins with, which differs each time that they return.
local function next_buyer()
  arrivals = arrivals + 1
  if not options.returning then return string.format("u%d-%s", arrivals * 2654435761 % 4294967296, run), arrivals end
  local number = arrivals * STRIDE % options.returning
  if number % 100 == 0 then return next_buyer() end
  return string.format("u%d-stored", number * 2654435761 % 4294967296),
    arrivals + math.floor(arrivals / options.returning)
end

local function basket(start)
  local items = {}
  for i = 1, options.items or 1 do
    items[i] = string.format('{"sku":"%s","quantity":%d}',
      options.sku or "sku" .. (start + i) % 100, options.quantity or 1)
  end
  local coupon = options.coupons and string.format(',"coupon":"save%d"', start % options.coupons) or ""
  return '{"items":[' .. table.concat(items, ",") .. "]" .. coupon .. "}"
end

local function order(checkout, key)
  return post("/v1/orders", checkout.headers .. "Idempotency-Key: " .. key .. "\r\n", checkout.body)
end

function request()
  if ready[1] then return table.remove(ready, 1) end
  local user, start = next_buyer()
  local credentials = login and login(user) or options.api_key .. "\r\nX-User-Id: " .. user
  local checkout = {headers = "Authorization: Bearer " .. credentials .. "\r\n", body = basket(start)}
  if options.own_keys then
    local function word() return math.random(0, 0xffffffff) end
    return order(checkout, string.format("%08x%08x%08x%08x", word(), word(), word(), word()))
  end
  awaiting_token[user] = checkout
  return post("/v1/tokens", checkout.headers, "")
end

function response(status, _, body)
  local token, user = body:match('^{"token":"([^"]+)","user_id":"([^"]+)"')
  if token then
    table.insert(ready, order(awaiting_token[user], token))
    awaiting_token[user] = nil
  elseif status == 201 and notice_for then
    table.insert(ready, notice_for(body:match('"order_no":"([^"]+)"'), body:match('"amount":(%d+)')))
  elseif status == 201 or body:find('"' .. (options.refusal or "applied") .. '"', 1, true) then
    finished = finished + 1
  else
    failed = failed + 1
  end
end

function done(summary, latency)
  local count = only_thread:get("finished")
  print(string.format('{"done":%d,"per_second":%.0f,"failed":%d,"worst_ms":%.1f}', count,
    count / summary.duration * 1e6, only_thread:get("failed") + common.lost(summary), latency.max / 1e3))
end
