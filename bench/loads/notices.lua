-- wrk load in two steps, each of which ends when all its requests are answered.
--   wrk -t1 -c128 -d60s -s notices.lua URL -- FILE order API_KEY COUNT SKUS
--     orders one of keys0 .. keys<SKUS-1> COUNT times, and writes the order numbers to FILE
--   wrk -t1 -c128 -d60s -s notices.lua URL -- FILE CHANNEL KEY COPIES
--     sends COPIES of a notice for each, signed before the timing starts; see signing.lua for the channels
local ffi = require("ffi")
local common, signing = require("common"), require("signing")
local post = common.post
ffi.cdef("int getpid(void); int kill(int, int);")
local SIGINT = 2
-- Buyers do not pay in the order that they ordered, and a resend comes after other notices.
local ROUND = 1000
-- For the request that wrk makes to try the script and never sends, and for connections with nothing left to send.
local FILLER = "GET /nothing HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"

local requests, sent, answered, numbers, only_thread = {}, -1, 0, nil, nil
first, repeated, failed = 0, 0, 0

local function prepare_orders(file, api_key, count, skus)
  numbers = assert(io.open(file, "w"))
  for i = 1, count do
    local headers = string.format("Authorization: Bearer %s\r\nX-User-Id: u%d-%d\r\nIdempotency-Key: k\r\n",
      api_key, i, ffi.C.getpid())
    requests[i] = post("/v1/orders", headers, string.format('{"items":[{"sku":"keys%d","quantity":1}]}', i % skus))
  end
end

local function prepare_notices(file, notice_for, copies)
  local notices = {}
  for order_no in io.lines(file) do
    local last = #notices + 1
    local other = math.random(last - (last - 1) % ROUND, last)
    notices[last] = notices[other]
    notices[other] = notice_for(order_no, 100)
  end
  for start = 1, #notices, ROUND do
    for _ = 1, copies do
      for i = start, math.min(start + ROUND - 1, #notices) do requests[#requests + 1] = notices[i] end
    end
  end
end

function setup(thread) only_thread = thread end

function init(args)
  if args[2] == "order" then return prepare_orders(args[1], args[3], tonumber(args[4]), tonumber(args[5])) end
  prepare_notices(args[1], signing[args[2]](args[3]), tonumber(args[4]))
end

function request()
  sent = sent + 1
  return requests[sent] or FILLER
end

function response(status, _, body)
  if status == 404 then return end
  if status == 201 then
    numbers:write(body:match('"order_no":"([^"]+)"'), "\n")
  elseif status == 204 or body == "success" or body:find('"applied"', 1, true) then
    first = first + 1
  elseif body:find('"duplicate"', 1, true) then
    repeated = repeated + 1
  else
    failed = failed + 1
  end
  answered = answered + 1
  if answered < #requests then return end
  if numbers then numbers:close() end
  wrk.thread:stop()
  -- wrk would otherwise sleep until its time is up, and count that.
  ffi.C.kill(ffi.C.getpid(), SIGINT)
end

function done(summary, latency)
  local seconds = summary.duration / 1e6
  print(string.format('{"done":%d,"per_second":%.0f,"repeats_per_second":%.0f,"failed":%d,"p50_ms":%.2f,"p99_ms":%.2f}',
    only_thread:get("first"), only_thread:get("first") / seconds, only_thread:get("repeated") / seconds,
    only_thread:get("failed") + common.lost(summary),
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
