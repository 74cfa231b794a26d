-- Runs the steps of many requests in one call. A step is four ARGV (its name, an owner and two values) and three KEYS.
-- The first of all KEYS is the shop's prefix, and stands for "no key": an ACL would refuse an empty one.
-- A claim holds its owner, which begins with "o", or else the finished answer, which begins with "a".
local none = KEYS[1]
local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]

-- Whether the owner has it now, and else who or what is there.
local function take(key, owner, lease)
  if redis.call('SET', key, owner, 'NX', 'PX', lease) then return true end
  local holder = redis.call('GET', key)
  return holder == owner, holder
end

local function release(key, owner)
  if key ~= none and redis.call('GET', key) == owner then redis.call('DEL', key) end
end

local steps = {}

-- The pace is the time up to which the subject has spent its allowance. It may run five seconds ahead.
function steps.admit(pace, claim, lock, owner, share, lease)
  if pace ~= none then
    local spent = math.max(tonumber(redis.call('GET', pace)) or 0, now) + share
    if spent > now + 5000000 then return 'throttled' end
    redis.call('SET', pace, string.format('%d', spent), 'PX', string.format('%d', (spent - now) / 1000 + 1))
  end
  if claim ~= none then
    local is_taken, holder = take(claim, owner, lease)
    if not is_taken then return holder:byte() == 97 and holder or 'claimed' end
  end
  if lock ~= none and not take(lock, owner, lease) then return 'locked' end
  return 'go'
end

function steps.finish(_, claim, lock, owner, answer, keep)
  if answer ~= '' then redis.call('SET', claim, answer, 'PX', keep) else release(claim, owner) end
  release(lock, owner)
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
