-- For wrk: requests a path in which %d is a random number below a bound.
local before, after, bound

function init(args)
  before, after = wrk.format(nil, args[1]):match("^(.-)%%d(.*)$")
  bound = tonumber(args[2])
  if not before then
    wrk.path, request = args[1], nil -- wrk sends a fixed request faster by itself
  end
end

function request()
  return before .. math.random(0, bound - 1) .. after
end
