-- What the other files share: the C module, the open slots, and the requests under way.
local package_name = (...):match("^(.*)[./]session$")
local engine = require(package_name .. ".engine")
local native = engine.load_native(package_name)

-- The C module outlives a reload of the scripts, so this is kept there.
native.session = native.session or {
    native = native,
    public = {}, -- What require("keepsake") gives.
    slot_class = {},
    options = false, -- While it is open.
    provided = {}, -- By name, since the game last called open.
    open_slots = {}, -- By key. A name has one for each account, say, that the game has opened it in.
    slots = {}, -- By name: the one that the name leads to now.
    last_key = 0,
    is_new_game = false, -- Until the next save from the menu.
    origins = setmetatable({}, { __mode = "k" }), -- Of the tables that no open slot holds.
    transients = setmetatable({}, { __mode = "k" }), -- What classes give to their instances.
    requests = {}, -- By number.
    last_request = 0,
    unheard = {}, -- The first failure with no callback since the last poll or flush.
    unsaved = {}, -- By target: why its last save from the menu was refused.
    refusals = {}, -- The results of requests that were never queued.
}
local session = native.session

if rawget(_G, "jit") then
    local has_ffi, ffi = pcall(require, "ffi")
    if has_ffi then
        native.use_ffi(ffi.istype, ffi.typeof("int64_t"), ffi.typeof("uint64_t"))
    end
end

-- Raise an error in the game's code, unless `value` has one of the `types`, such as "table|nil".
function session.expect(value, types, what, level)
    if not types:find(type(value), 1, true) then
        local wanted = types:gsub("|", " or ")
        error(("keepsake: %s must be a %s, not a %s"):format(what, wanted, type(value)), level or 3)
    end
end

-- The last two arguments of a background call, of which the first may be left out.
---@return any, any
function session.optional(argument, callback)
    if type(argument) == "function" and callback == nil then
        return nil, argument
    end
    return argument, callback
end

-- A misspelt option would otherwise put the saves somewhere else.
function session.expect_options(options, types, advice)
    session.expect(options, "table|nil", "the options", 4)
    for key, value in pairs(options or {}) do
        if not types[key] then
            error(("keepsake: there is no option %q%s"):format(tostring(key), advice or ""), 3)
        end
        session.expect(value, types[key], key, 4)
    end
    return options or {}
end

function session.print(message, _)
    io.stderr:write("keepsake: ", message, "\n")
end

function session.warn(message)
    (session.public.on_warning or session.print)(message)
end

function session.warn_all(warnings)
    for _, message in ipairs(warnings or {}) do
        session.warn(message)
    end
end

function session.report(message, status)
    (session.public.on_error or session.print)(message, status)
end

-- A game that only ever saves, with no callbacks, need not poll: each save clears away those
-- that have finished, and reports their failures.
function session.tidy()
    for _, request in pairs(session.requests) do
        if request.callback or request.is_load then
            return
        end
    end
    if native.poll() then
        session.deliver(session.unheard)
    end
end

-- Make a request. `start` is given its number. `finish` turns its result into what the direct call
-- returns, which `callback` is given by a later poll, even if the request could not be queued.
function session.request(start, finish, callback, is_load)
    if session.last_request == 0 then
        engine.each_frame(function()
            session.public.poll()
        end)
    end
    local number = session.last_request + 1
    local request = { finish = finish, callback = callback, is_load = is_load }
    session.last_request, session.requests[number] = number, request
    local ok, message, status = start(number)
    if not ok then
        table.insert(session.refusals, { number, message, status })
        if not callback then -- Such a game may never poll.
            request.is_reported = true
            session.report(message, status)
        end
    end
end

local function conclude(request, unheard, result, ...)
    if request.callback then
        request.callback(result, ...)
    elseif result == nil then
        unheard[1] = unheard[1] or { ... }
        if not request.is_reported then
            session.report(...)
        end
    end
end

local function deliver_one(unheard, number, ...)
    if not number then
        return false
    end
    local request = session.requests[number]
    session.requests[number] = nil
    conclude(request, unheard, request.finish(...))
    return true
end

-- Run the callbacks of finished requests. If one raises an error, the rest wait for the next call.
-- The first failure that had no callback is left in `unheard`. Returns whether there were any.
function session.deliver(unheard)
    local refusals = #session.refusals -- A callback may try again, and be refused again.
    local had_results = refusals > 0
    while deliver_one(unheard, native.next_result()) do
        had_results = true
    end
    while refusals > 0 and session.refusals[1] do
        local refusal = table.remove(session.refusals, 1)
        deliver_one(unheard, refusal[1], nil, refusal[2], refusal[3])
        refusals = refusals - 1
    end
    return had_results
end

return session
