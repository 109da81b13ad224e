-- Cuts the globals down to what a check may use, and guards the calls that could outrun the instruction hook.
local spend, search = ...
local error, rawget, tonumber, type = error, rawget, tonumber, type
local pcall, setmetatable, sort = pcall, setmetatable, table.sort

os = { time = os.time, date = os.date }
local allowed = {
  _G = 1, _VERSION = 1, assert = 1, error = 1, getmetatable = 1, ipairs = 1, math = 1, next = 1, obj = 1, os = 1,
  pairs = 1, rawequal = 1, rawget = 1, rawset = 1, select = 1, string = 1, table = 1, tonumber = 1, tostring = 1, type = 1,
}
for name in pairs(_G) do
  if not allowed[name] then _G[name] = nil end
end

local modules = { os = os, table = table, string = string, math = math }
function require(name) return modules[name] or error("there is no module " .. name, 2) end
function print() end

-- Checks are written for Lua 5.1.
unpack = table.unpack
function table.getn(list) return #list end

local function checked(ok, ...)
  if not ok then spend(0) end
  return ok, ...
end
function _G.pcall(...) return checked(pcall(...)) end

-- The real one would run the handler inside the hook, where nothing is counted.
function xpcall(body, handler)
  local function finish(ok, ...)
    if ok then return ok, ... end
    return ok, (handler(...))
  end
  return finish(checked(pcall(body)))
end

-- Nothing is counted in a finalizer either.
function _G.setmetatable(value, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then error("__gc is not allowed", 2) end
  return setmetatable(value, meta)
end

function table.sort(list, less)
  return sort(list, function(a, b)
    if less then return less(a, b) end
    return a < b
  end)
end

if not string then return end
local find, match, gmatch, gsub, rep, sub = string.find, string.match, string.gmatch, string.gsub, string.rep, string.sub

local function text(value)
  if type(value) ~= "string" and type(value) ~= "number" then error("expected a string, got " .. type(value), 3) end
  return value .. ""
end

-- Where a search starts, from 0.
local function offset(subject, init) return #subject - #sub(subject, init or 1) end

function string.find(subject, pattern, init, plain)
  subject, pattern = text(subject), text(pattern)
  if plain or not find(pattern, "[%^%$%*%+%?%.%(%[%%%-]") then
    spend(#subject * #pattern / 1024)
  else
    search(subject, pattern, offset(subject, init), false)
  end
  return find(subject, pattern, init, plain)
end

function string.match(subject, pattern, init)
  subject, pattern = text(subject), text(pattern)
  search(subject, pattern, offset(subject, init), false)
  return match(subject, pattern, init)
end

function string.gmatch(subject, pattern)
  subject, pattern = text(subject), text(pattern)
  -- Here `^` is no anchor.
  search(subject, sub(pattern, 1, 1) == "^" and "%" .. pattern or pattern, 0, true)
  return gmatch(subject, pattern)
end

function string.gsub(subject, pattern, replacement, limit)
  subject, pattern = text(subject), text(pattern)
  search(subject, pattern, 0, true)
  if type(replacement) == "string" then spend(#subject * #replacement / 1024) end
  return gsub(subject, pattern, replacement, limit)
end

function string.rep(part, count)
  count = tonumber(count) or error("expected a number", 2)
  if not (count >= 1) then return "" end
  spend(count / 8)
  return rep(part, count)
end

string.dump = nil
