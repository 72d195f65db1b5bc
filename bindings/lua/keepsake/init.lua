-- Keepsake: saves for games. The manual is docs/lua.md.
local package_name = (...):gsub("[./]init$", "")
local engine = require(package_name .. ".engine")
local session = require(package_name .. ".session")
local slots = require(package_name .. ".slot")
local thumbnail = require(package_name .. ".thumbnail")
local native, expect = session.native, session.expect

---@class keepsake
---@field on_error? fun(message: string, status: keepsake.Status) Hears of a failure in the background that has no callback. The default prints it.
---@field on_warning? fun(message: string) Hears of what went wrong without failing. The default prints it.
local keepsake = session.public

---The version of the library.
---@type string
keepsake.version = native.version

---The null of a save, which Lua's nil cannot stand for.
---@type lightuserdata
keepsake.null = native.null

---An integer of up to 64 bits, from its decimal digits, in the type that a load would give it.
---@type fun(digits: string): any
keepsake.integer = native.integer

---Mark a table as an array, so that it is stored as `[]` when it is empty.
---@generic T: table
---@param list? T
---@return T
function keepsake.array(list)
    expect(list, "table|nil", "the list")
    list = list or {}
    native.mark_array(list)
    return list
end

-- Anything but a plain table can only be meant as one thing for all instances.
local function is_shared(value, metatable)
    return type(value) ~= "table" or rawequal(value, metatable) or getmetatable(value) ~= nil
        or value.__index ~= nil
end

---Let tables with this metatable be saved, and have it again when they are loaded.
---@param name string What saves call the class.
---@param metatable table
---@param transient? table Fields that are not saved. A loaded instance lacks `"image"` or `image = true`, has its own `cache = {}`, and shares `class = Pet`.
function keepsake.class(name, metatable, transient)
    expect(name, "string", "the class's name")
    expect(metatable, "table", "the metatable")
    expect(transient, "table|nil", "the transient fields")
    local fields = {} -- As src/classes.c has them.
    for key, value in pairs(transient or {}) do
        if type(key) == "number" then
            expect(value, "string", "a transient field's name")
            fields[value] = false
        elseif type(value) == "boolean" then
            fields[key] = false
        elseif is_shared(value, metatable) then
            fields[key], session.transients[value] = value, true
        elseif next(value) == nil then
            fields[key] = true
        else
            local advice = "give {} for each instance's own, or to share it set it on the class"
            error(("keepsake: the transient field %s: %s"):format(tostring(key), advice), 2)
        end
    end
    native.class(name, metatable, transient and fields)
end

---In LÖVE, the thumbnail of a summary; nil if it has none, or a damaged one.
---@param summary? keepsake.Summary
---@return love.ImageData?
function keepsake.thumbnail(summary)
    return (thumbnail.decode(summary))
end

local function raise(message, status)
    error(("keepsake: %s (%s)"):format(message, status), 3)
end

-- Opening and closing

-- The game is half gone by now, so its callbacks do not run. Failures are still reported.
local function close_at_exit()
    session.is_ending = true -- Lua would not finalize what is made from now on.
    for _, request in pairs(session.requests) do
        request.callback = nil
    end
    local reported, on_error = {}, keepsake.on_error
    local function report(message, status)
        if not reported[message] and not (on_error and pcall(on_error, message, status)) then
            session.print(message)
        end
        reported[message] = true
    end
    keepsake.on_error, keepsake.on_warning = report, nil
    local ok, message, status = keepsake.close()
    if not ok then
        report(message, status)
    end
end

-- Lua runs finalizers when it is closed, but os.exit() does not close it. The library's own wait
-- at exit cannot replace this: it has no on_error or migrations.
local function watch_for_exit()
    if session.exit_watcher then
        return
    end
    local newproxy, exit = rawget(_G, "newproxy"), os and os.exit
    if newproxy then
        session.exit_watcher = newproxy(true)
        getmetatable(session.exit_watcher).__gc = close_at_exit
    else
        session.exit_watcher = setmetatable({}, { __gc = close_at_exit })
    end
    if exit then
        rawset(os, "exit", function(...)
            pcall(close_at_exit)
            return exit(...)
        end)
    end
end

local OPEN_OPTIONS = { game = "string", folder = "string", manifest = "string" }

---Say whose saves these are. In LÖVE the first use of a slot does this, if the game has not.
---@param options? keepsake.Options
---@return keepsake
function keepsake.open(options)
    options = session.expect_options(options, OPEN_OPTIONS)
    if session.options then -- A reloaded script says the same again.
        for key in pairs(OPEN_OPTIONS) do
            if options[key] ~= session.options[key] then
                error(("keepsake: it is already open, with another %s"):format(key), 2)
            end
        end
        return keepsake
    end
    if options.game and options.manifest then
        error("keepsake: a manifest names its own game, so give only one of the two", 2)
    end
    local game, folder, read = engine.defaults(options.folder, session.warn)
    game = options.game or game
    if not game and not options.manifest then
        error('keepsake: name the game first, as in keepsake.open({ game = "star-fall" })', 2)
    end
    watch_for_exit()
    local chosen = { game = options.game, folder = options.folder, manifest = options.manifest }
    local ok, message, status = native.open(game, folder, options.manifest, read)
    if not ok then
        raise(message, status)
    end
    session.options, session.last_options, session.provided = chosen, chosen, {}
    return keepsake
end

-- After a close, falling back on the defaults could put the saves in another folder or account.
local function ensure_open()
    if not session.options then
        local provided = session.provided
        keepsake.open(session.last_options)
        for name, value in pairs(provided) do
            keepsake.provide(name, value)
        end
    end
end

local function outcome(unheard, ok, ...)
    local failure = unheard[1] or (ok and (slots.any_refusal() or select(2, next(session.unsaved))))
    unheard[1] = nil
    if failure then
        return nil, failure[1], failure[2]
    end
    return ok, ...
end

---Run the callbacks of the background work that has finished. Call it once a frame, except in LÖVE, where that is done for the game.
function keepsake.poll()
    session.unheard[1] = nil
    if next(session.requests) == nil then
        return
    end
    if session.options then
        local ok, message, status = native.poll()
        if not ok then
            raise(message, status)
        end
    end
    session.deliver({})
end

-- Callbacks that always ask for more must not hold up a flush for ever.
local FLUSH_ROUNDS = 16

---Wait for the background work, and run its callbacks. True means that everything is saved.
---@param seconds? number How long to wait before answering "busy". The default is for ever.
---@return true? ok, string? message, keepsake.Status? status
function keepsake.flush(seconds)
    expect(seconds, "number|nil", "the time limit")
    local limit = seconds and seconds < 2e6 and math.ceil(math.max(seconds, 0) * 1000) or -1
    local unheard = session.unheard
    for _ = 1, FLUSH_ROUNDS do
        local last_request = session.last_request
        local ok, message, status = true, nil, nil
        if session.options then
            ok, message, status = native.flush(limit)
        end
        if status == "misuse" then
            return ok, message, status
        end
        local had_results = session.deliver(unheard)
        if not ok and had_results and status ~= "busy" and session.options then
            ok, message, status = native.flush(0) -- A callback may have put it right.
        end
        if session.last_request == last_request then
            return outcome(unheard, ok, message, status)
        end
    end
    return outcome(unheard, nil, "the callbacks keep making new requests", "busy")
end

---Flush, and close every slot. Lua's own end does this too.
---@return true? ok, string? message, keepsake.Status? status
function keepsake.close()
    local _, flush_message, flush_status = keepsake.flush()
    local unheard = { flush_status and { flush_message, flush_status } }
    if not session.options then
        return outcome(unheard, true)
    end
    for _, slot in pairs(session.is_ending and {} or session.open_slots) do
        slots.leave_origin(slot)
    end
    local ok, message, status = native.close()
    if status == "misuse" then
        return ok, message, status
    end
    session.options = false
    for _, slot in pairs(session.open_slots) do
        slot.handle, slot.origin = false, false
    end
    session.slots, session.open_slots, session.unsaved = {}, {}, {}
    session.deliver(unheard)
    return outcome(unheard, ok, message, status)
end

---Give the manifest something by name: a function that migrates or merges, a list of ids, or the
---text of a variable. Do it before opening the slots that need it. An open slot stays with its
---save, and if its name now leads to another, `keepsake.slot` opens that.
---@param name string
---@param value any
function keepsake.provide(name, value)
    expect(name, "string", "the name")
    ensure_open()
    local ok, message, status = native.provide(name, value)
    if not ok then
        raise(message, status)
    end
    session.provided[name] = type(value) == "table" and native.copy(value) or value
    if type(value) ~= "function" then
        slots.find_current()
    end
end

-- Slots

---Open a slot, and load its save into `data`. While it is open, its name gives the same slot again.
---@param name string 1 to 64 of a-z, 0-9, _ and -.
---@param options? keepsake.SlotOptions
---@return keepsake.Slot
function keepsake.slot(name, options)
    expect(name, "string", "the slot's name")
    options = session.expect_options(options, { default = "table", deferred = "boolean" })
    ensure_open()
    local open = session.slots[name]
    local key = open and open.key or slots.new_key()
    slots.add_default(key, options.default)
    if open then
        return open
    end
    local slot, message, status = slots.open(name, options.deferred, key)
    if not slot then
        native.set_default(key, nil)
        raise(message, status)
    end
    ---@cast slot keepsake.Slot
    session.slots[name], session.open_slots[key] = slot, slot
    if slot:state() == "refused" then
        session.warn((slot:problem()))
    end
    return slots.warned(slot, slot)
end

-- The menu

local function unchanged(...)
    return ...
end

local function with_warnings(result, ...)
    session.warn_all(result and result.warnings)
    return result, ...
end

local function saved_slot(saved, ...)
    return with_warnings(saved) and saved.slot, ...
end

local function save(target, data, summary, request)
    local stored = thumbnail.stored_summary(summary)
    local key, origin = slots.key_of(target), slots.origin(data)
    local result, message, status =
        native.save(target, data, stored, key, origin, session.is_new_game, request)
    session.is_new_game = session.is_new_game and not result
    if result then
        session.unsaved[target] = nil
    elseif request or status == "invalid" or status == "too_large" then
        session.unsaved[target] = { message, status } -- The library's flush may know nothing of it.
    end
    return result, message, status
end

---Call it for New Game. The next `save` then pins the last autosave of the old game.
---@generic T: table
---@param default T The data of a new game.
---@return T game A copy, whose saves note what the game has removed from it.
function keepsake.begin_new_game(default)
    expect(default, "table", "the default")
    local game, origin = native.copy(default)
    if not game then
        error("keepsake: the default: " .. origin, 2)
    end
    session.origins[game], session.is_new_game = origin, true
    return game
end

---Save a whole state of the game, in place of whatever the slot holds.
---@param target string A slot; or a family, such as "auto-*", for the member whose turn it is.
---@param data any
---@param summary? keepsake.Summary
---@return string? slot, string? message, keepsake.Status? status
function keepsake.save(target, data, summary)
    expect(target, "string", "the target")
    expect(summary, "table|nil", "the summary")
    ensure_open()
    return saved_slot(save(target, data, summary))
end

---Take a snapshot of `data`, and `save` it in the background.
---@param target string
---@param data any
---@param summary? keepsake.Summary
---@param callback? fun(slot: string?, message: string?, status: keepsake.Status?)
---@overload fun(target: string, data: any, callback: fun(slot: string?, message: string?, status: keepsake.Status?))
function keepsake.save_async(target, data, summary, callback)
    summary, callback = session.optional(summary, callback)
    expect(target, "string", "the target")
    expect(summary, "table|nil", "the summary")
    expect(callback, "function|nil", "the callback")
    ensure_open()
    session.request(function(request)
        return save(target, data, summary, request)
    end, saved_slot, callback)
    session.tidy()
end

-- A handle that only reads, and is closed at once. An open slot may hold an older save, or changes.
local function open_reader(name)
    ensure_open()
    return slots.open(name, true)
end

local function close_reader(reader, ok, message, status)
    if ok and not slots.has_save(reader) then
        ok, message, status = nil, reader.name .. ": there is no such save", "missing"
    end
    reader:close()
    if not ok then
        return nil, message, status
    end
    return reader.data
end

---Read exactly what a slot has stored now, and keep nothing open.
---@param name string
---@return any data, string? message, keepsake.Status? status
function keepsake.load(name, ...)
    expect(name, "string", "the slot's name")
    if type((...)) == "table" then
        error("keepsake: load takes no default, so use keepsake.slot or a migration", 2)
    end
    local reader, message, status = open_reader(name)
    if not reader then
        return nil, message, status
    elseif session.slots[name] then
        native.flush_slot(session.slots[name].handle) -- A direct call waits only for its own handle.
    end
    return close_reader(reader, reader:reload())
end

---`load` in the background.
---@param name string
---@param callback fun(data: any, message: string?, status: keepsake.Status?)
function keepsake.load_async(name, callback)
    expect(name, "string", "the slot's name")
    expect(callback, "function", "the callback")
    local reader, message, status = open_reader(name)
    if reader then
        reader:reload_async(function(...)
            callback(close_reader(reader, ...))
        end)
    else
        session.request(function()
            return nil, message, status
        end, unchanged, callback)
    end
end

-- Its callers make no tail call, so that an error names the game's line.
local function search(operation, pattern)
    expect(pattern, "string|nil", "the pattern", 4)
    ensure_open()
    return operation(pattern)
end

local function search_async(operation, finish, pattern, callback)
    pattern, callback = session.optional(pattern, callback)
    expect(pattern, "string|nil", "the pattern", 4)
    expect(callback, "function", "the callback", 4)
    ensure_open()
    session.request(function(request)
        return operation(pattern, request)
    end, finish, callback)
end

---List slots for a load screen, newest first.
---@param pattern? string Such as "auto-*,save-*". The default is every slot.
---@return keepsake.Row[]? rows, string? message, keepsake.Status? status
function keepsake.list(pattern)
    return unchanged(search(native.list, pattern))
end

---`list` in the background.
---@param pattern? string
---@param callback fun(rows: keepsake.Row[]?, message: string?, status: keepsake.Status?)
---@overload fun(callback: fun(rows: keepsake.Row[]?, message: string?, status: keepsake.Status?))
function keepsake.list_async(pattern, callback)
    search_async(native.list, unchanged, pattern, callback)
end

---Find the save for Continue: the newest that loads. With none, the status is "missing".
---@param pattern? string
---@return keepsake.Row? row, string? message, keepsake.Status? status
function keepsake.latest(pattern)
    return with_warnings(search(native.latest, pattern))
end

---`latest` in the background.
---@param pattern? string
---@param callback fun(row: keepsake.Row?, message: string?, status: keepsake.Status?)
---@overload fun(callback: fun(row: keepsake.Row?, message: string?, status: keepsake.Status?))
function keepsake.latest_async(pattern, callback)
    search_async(native.latest, with_warnings, pattern, callback)
end

---List the other versions of saves that a sync client has left, for `slot:resolve()`.
---@param pattern? string
---@return keepsake.Conflict[]? conflicts, string? message, keepsake.Status? status
function keepsake.conflicts(pattern)
    return unchanged(search(native.conflicts, pattern))
end

---`conflicts` in the background.
---@param pattern? string
---@param callback fun(conflicts: keepsake.Conflict[]?, message: string?, status: keepsake.Status?)
---@overload fun(callback: fun(conflicts: keepsake.Conflict[]?, message: string?, status: keepsake.Status?))
function keepsake.conflicts_async(pattern, callback)
    search_async(native.conflicts, unchanged, pattern, callback)
end

---Destroy saves and their history for good. An open slot among them goes back to its default.
---@param pattern string "*" is every slot.
---@return true? ok, string? message, keepsake.Status? status
function keepsake.erase(pattern)
    expect(pattern, "string", "the pattern")
    ensure_open()
    local report, message, status, detail = native.erase(pattern)
    if status == "misuse" then
        return nil, message, status
    end
    for _, erased in ipairs((report or detail or {}).erased or {}) do
        slots.after_erase(session.slots[erased.slot]) -- A profile's saves go with it.
    end
    for name, slot in pairs(session.slots) do
        if slots.covers(pattern, name) then
            slots.after_erase(slot)
        end
    end
    for target in pairs(session.unsaved) do
        if slots.covers(pattern, target) then
            session.unsaved[target] = nil
        end
    end
    return with_warnings(report) and true, message, status
end

return keepsake
