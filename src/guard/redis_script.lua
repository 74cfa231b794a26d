-- Runs the steps of many requests in one call. A step is four ARGV (its name, an owner and two values) and three KEYS.
-- The first of all KEYS is the shop's prefix, and stands for "no key": an ACL would refuse an empty one.
-- A claim holds its owner, which begins with "o", or else the finished answer, which begins with "a".
local none = KEYS[1]
local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]

local function is_answer(claimed) return claimed:byte() == 97 end

-- A lock names the claim that holds it, and is free once that claim has ended. So only its owner can free it, and
-- doing so takes no step of its own.
local function take_lock(lock, claim, lease)
  if redis.call('SET', lock, claim, 'NX', 'PX', lease) then return true end
  local holder = redis.call('GET', lock)
  local claimed = holder and holder ~= claim and redis.call('GET', holder)
  return (not claimed or is_answer(claimed)) and redis.call('SET', lock, claim, 'PX', lease)
end

local steps = {}

-- The pace is the time up to which the subject has spent its allowance. It may run five seconds ahead.
function steps.admit(pace, claim, lock, owner, share, lease)
  if pace ~= none then
    local spent = math.max(tonumber(redis.call('GET', pace)) or 0, now) + share
    if spent > now + 5000000 then return 'throttled' end
    redis.call('SET', pace, string.format('%d', spent), 'PX', string.format('%d', (spent - now) / 1000 + 1))
  end
  if claim ~= none and not redis.call('SET', claim, owner, 'NX', 'PX', lease) then
    local claimed = redis.call('GET', claim)
    if claimed ~= owner then return is_answer(claimed) and claimed or 'claimed' end
  end
  if lock ~= none and not take_lock(lock, claim, lease) then return 'locked' end
  return 'go'
end

function steps.release(_, claim, _, owner)
  if redis.call('GET', claim) == owner then redis.call('DEL', claim) end
  return ''
end

function steps.count(counter, _, _, _, count, window)
  redis.call('SET', counter, 0, 'NX', 'PX', window)
  return tostring(redis.call('INCRBY', counter, count))
end

local results = {}
for i = 1, #ARGV / 4 do
  local k, a = i * 3 - 1, i * 4 - 3
  results[i] = steps[ARGV[a]](KEYS[k], KEYS[k + 1], KEYS[k + 2], ARGV[a + 1], ARGV[a + 2], ARGV[a + 3])
end
return results
