-- A slot: one save, and the table that the game keeps in it.
local package_name = (...):match("^(.*)[./]slot$")
local session = require(package_name .. ".session")
local thumbnail = require(package_name .. ".thumbnail")
local native, expect = session.native, session.expect

---@class keepsake.Slot
---@field name string
---@field data any The game's data, as a rule a table. Change it, and then save.
---@field package handle userdata|false
---@field package key string|false Under which the C module keeps its default. A reader has none.
---@field package has_summary boolean Whether the game has given one.
---@field package origin userdata|false What `data` was loaded from, as of when that was last asked.
---@field package places table The tables that the last load gave the game, and their keys.
---@field package loads integer How many background loads have not been delivered.
---@field package is_behind boolean Whether the library may hold a save that `data` does not.
---@field package refusal table|false Why `data` could not be saved, until it has been or is replaced.
local Slot = session.slot_class
Slot.__index = Slot

function Slot.__newindex(self, key, value)
    if key ~= "data" then
        error(("keepsake: a slot saves only its data, so set .data.%s"):format(tostring(key)), 2)
    end
    rawset(self, key, value)
end

local function expect_open(self)
    if getmetatable(self) ~= Slot then
        error("keepsake: call a slot's methods with a colon, as in slot:save()", 3)
    elseif not self.handle then
        error(("keepsake: the slot %q is closed"):format(self.name), 3)
    end
end

local function has_save(self)
    local state = native.state(self.handle)
    return state == "loaded" or state == "recovered"
end

local function read_data(self)
    local data, message = native.data(self.handle, self.key)
    return data == nil and error("keepsake: " .. message, 0) or data
end

-- Show `new` in the table `old`, which the game may hold on to, if the last load put it at this
-- key. A table that the game put there may be shared, as an item's definition is, and is let be.
local function renew(old, new, key, before, after)
    if type(new) ~= "table" or session.transients[new] then
        return new
    end
    local is_kept = before[old] == key and rawequal(getmetatable(old), getmetatable(new))
    if is_kept then
        before[old] = nil -- The game may have put it in a second place too.
    end
    for name, member in next, new do
        if type(member) == "table" and type(name) == "string" then
            rawset(new, name, renew(is_kept and rawget(old, name), member, name, before, after))
        end
    end
    if is_kept then
        native.refill(old, new)
        new = old
    end
    after[new] = key
    return new
end

local WEAK_KEYS = { __mode = "k" }

local function take_data(self)
    local data = read_data(self)
    if not self.key then
        self.data, self.is_behind = data, false
        return
    elseif type(data) == "table" and next(data) == nil and not has_save(self) then
        data = native.default(self.key) or data -- It may be a list, which is not filled in.
    end
    local places = setmetatable({}, WEAK_KEYS)
    -- The top's key is one that no member has.
    self.data, self.places = renew(self.data, data, true, self.places, places), places
    self.is_behind, self.refusal = false, false
end

local function warned(self, ...)
    if self.handle then
        session.warn_all(native.warnings(self.handle))
    end
    return ...
end

-- A summary describes the data that it was given with, and not what a load puts in its place.
local function forget_summary(self, is_stored_one_kept)
    if self.has_summary then
        native.forget_summary(self.handle, is_stored_one_kept)
    end
end

local function after_load(self, was_behind, ok, ...)
    local _, status = ...
    if ok or status == "unsynced" then
        forget_summary(self, true)
        take_data(self)
    else
        self.is_behind = was_behind
    end
    return warned(self, ok, ...)
end

-- Run an operation that changes which save the slot holds, and then show that save in `data`.
local function load_by(self, operation, ...)
    local was_behind = self.is_behind
    self.is_behind = true
    return after_load(self, was_behind, operation(self.handle, ...))
end

local function commit(self, summary, request)
    if self.loads > 0 then
        return nil, self.name .. ": it is still loading", "busy"
    elseif self.is_behind then
        return nil, self.name .. ": an error cut its last load short, so reload it", "protected"
    end
    local stored = thumbnail.stored_summary(summary)
    self.has_summary = self.has_summary or summary ~= nil
    local ok, message, status =
        native.commit(self.handle, self.data, stored, self.key, session.origins[self.data], request)
    -- The library never sees data that could not be converted, so its flush would call all well.
    self.refusal = (status == "invalid" or status == "too_large") and { message, status }
    if not ok then
        return nil, message, status
    end
    return true
end

local SAVE_OPTIONS = { summary = "table" }
local SAVE_ADVICE = "; to save a table, assign slot.data first"

---Store `data`, and wait until it is safe on the disk.
---@param options? keepsake.SaveOptions
---@return true? ok, string? message, keepsake.Status? status
function Slot:save(options)
    expect_open(self)
    options = session.expect_options(options, SAVE_OPTIONS, SAVE_ADVICE)
    return warned(self, commit(self, options.summary))
end

---Take a snapshot of `data`, and store it in the background.
---@param options? keepsake.SaveOptions
---@param callback? keepsake.Done
---@overload fun(self: keepsake.Slot, callback: keepsake.Done)
function Slot:save_async(options, callback)
    expect_open(self)
    options, callback = session.optional(options, callback)
    options = session.expect_options(options, SAVE_OPTIONS, SAVE_ADVICE)
    expect(callback, "function|nil", "the callback")
    session.request(function(request)
        return commit(self, options.summary, request)
    end, function(...)
        return warned(self, ...)
    end, callback)
    session.tidy()
end

---Read the save again, into `data`. After a failure `data` is as it was.
---@return true? ok, string? message, keepsake.Status? status
function Slot:reload()
    expect_open(self)
    return load_by(self, native.reload)
end

-- The `start` and `finish` of a request that changes which save the slot holds.
local function load_later(self, queue)
    local is_queued
    return function(request)
        local message, status
        is_queued, message, status = queue(request)
        self.loads = self.loads + (is_queued and 1 or 0)
        return is_queued, message, status
    end, function(...)
        local was_behind = self.is_behind
        self.is_behind = true
        self.loads = self.loads - (is_queued and 1 or 0)
        if not (self.handle and native.state(self.handle)) then
            return nil, self.name .. ": it was closed while it loaded", "misuse"
        end
        return after_load(self, was_behind, ...)
    end
end

---`reload` in the background. Until that is done, saving answers "busy".
---@param callback? keepsake.Done
function Slot:reload_async(callback)
    expect_open(self)
    expect(callback, "function|nil", "the callback")
    local start, finish = load_later(self, function(request)
        return native.reload(self.handle, request)
    end)
    session.request(start, finish, callback, true)
end

---Where `data` came from.
---@return keepsake.State
function Slot:state()
    expect_open(self)
    return (native.state(self.handle))
end

---Why the save was refused, or what it was recovered from. Otherwise nil.
---@return string? message, keepsake.Status? status
function Slot:problem()
    expect_open(self)
    local _, message, status = native.problem(self.handle)
    return message, status
end

---What is stored about the save, such as its time and its summary.
---@return keepsake.Meta
function Slot:meta()
    expect_open(self)
    return native.meta(self.handle) or {}
end

---The slot's backups and pins, newest first.
---@return keepsake.Entry[]? entries, string? message, keepsake.Status? status
function Slot:history()
    expect_open(self)
    return warned(self, native.history(self.handle))
end

---`history` in the background.
---@param callback fun(entries: keepsake.Entry[]?, message: string?, status: keepsake.Status?)
function Slot:history_async(callback)
    expect_open(self)
    expect(callback, "function", "the callback")
    session.request(function(request)
        return native.history(self.handle, request)
    end, function(...)
        return warned(self, ...)
    end, callback)
end

---Bring back a backup or a pin, as the save and as `data`.
---@param entry? string An `entry` of the history. Without one, each call goes one save back.
---@return true? ok, string? message, keepsake.Status? status
function Slot:restore(entry)
    expect_open(self)
    expect(entry, "string|nil", "the entry")
    return load_by(self, native.restore, entry)
end

---`restore` in the background. Until that is done, saving answers "busy".
---@param entry? string
---@param callback? keepsake.Done
---@overload fun(self: keepsake.Slot, callback: keepsake.Done)
function Slot:restore_async(entry, callback)
    expect_open(self)
    entry, callback = session.optional(entry, callback)
    expect(entry, "string|nil", "the entry")
    expect(callback, "function|nil", "the callback")
    local start, finish = load_later(self, function(request)
        return native.restore(self.handle, entry, request)
    end)
    session.request(start, finish, callback, true)
end

---Keep the stored save in the history until it is unpinned.
---@param label? string
---@return true? ok, string? message, keepsake.Status? status
function Slot:pin(label)
    expect_open(self)
    expect(label, "string|nil", "the label")
    return warned(self, native.pin(self.handle, label))
end

---`pin` in the background, after the saves that are queued.
---@param label? string
---@param callback? keepsake.Done
---@overload fun(self: keepsake.Slot, callback: keepsake.Done)
function Slot:pin_async(label, callback)
    expect_open(self)
    label, callback = session.optional(label, callback)
    expect(label, "string|nil", "the label")
    expect(callback, "function|nil", "the callback")
    session.request(function(request)
        return native.pin(self.handle, label, request)
    end, function(...)
        return warned(self, ...)
    end, callback)
end

---Remove a pin from the history.
---@param entry string
---@return true? ok, string? message, keepsake.Status? status
function Slot:unpin(entry)
    expect_open(self)
    expect(entry, "string", "the entry")
    return warned(self, native.unpin(self.handle, entry))
end

---Start again from the default, even if the save is refused. The old save stays in the history.
---@return true? ok, string? message, keepsake.Status? status
function Slot:reset()
    expect_open(self)
    forget_summary(self, false)
    local ok, message, status = load_by(self, native.reset, self.key)
    forget_summary(self, true)
    return ok, message, status
end

---Delete the save, so that `restore` can bring it back. `data` becomes the default.
---@return true? ok, string? message, keepsake.Status? status
function Slot:remove()
    expect_open(self)
    return load_by(self, native.remove)
end

---Change one place in the stored summary. The save keeps its time and its backups.
---@param pointer string A JSON Pointer, such as "/title".
---@param value any Nil removes it.
---@return true? ok, string? message, keepsake.Status? status
function Slot:label(pointer, value)
    expect_open(self)
    expect(pointer, "string", "the pointer")
    return warned(self, native.label(self.handle, pointer, value == nil and native.null or value))
end

---After "conflict", store the save that failed. The other save is pinned in the history.
---@return true? ok, string? message, keepsake.Status? status
function Slot:keep_mine()
    expect_open(self)
    return warned(self, native.keep_mine(self.handle))
end

---This machine's last save, if the load found that something has put another in its place.
---@return keepsake.Conflict?
function Slot:rollback()
    expect_open(self)
    return native.rollback(self.handle) or nil
end

local function expect_choice(choice)
    if choice ~= "keep" and choice ~= "take" and choice ~= "merge" then
        error('keepsake: the choice must be "keep", "take" or "merge"', 3)
    end
end

---Settle a conflict, and load the outcome into `data`. What loses is pinned in the history.
---@param choice "keep"|"take"|"merge" Keep the stored save, take the other, or merge the two.
---@param file? string The conflict's `file`. A rollback has none.
---@return true? ok, string? message, keepsake.Status? status, keepsake.MergeReport? report
function Slot:resolve(choice, file)
    expect_open(self)
    expect_choice(choice)
    expect(file, "string|nil", "the file")
    return load_by(self, native.resolve, choice, file)
end

---`resolve` in the background. Until that is done, saving answers "busy".
---@param choice "keep"|"take"|"merge"
---@param file? string
---@param callback? fun(ok: true?, message: string?, status: keepsake.Status?, report: keepsake.MergeReport?)
---@overload fun(self: keepsake.Slot, choice: "keep"|"take"|"merge", callback: keepsake.Done)
function Slot:resolve_async(choice, file, callback)
    expect_open(self)
    file, callback = session.optional(file, callback)
    expect_choice(choice)
    expect(file, "string|nil", "the file")
    expect(callback, "function|nil", "the callback")
    local start, finish = load_later(self, function(request)
        return native.resolve(self.handle, choice, file, request)
    end)
    session.request(start, finish, callback, true)
end

local function origin_of(self)
    self.origin = native.origin(self.handle, self.key, self.origin) or false
    return self.origin
end

-- The game may go on saving the table, once the slot is closed.
local function leave_origin(self)
    if type(self.data) == "table" and not session.origins[self.data] then
        session.origins[self.data] = origin_of(self) or nil
    end
end

---Wait for the slot's background work, and free it. This does not save `data`.
---@return true? ok, string? message, keepsake.Status? status
function Slot:close()
    if getmetatable(self) == Slot and not self.handle then
        return true
    end
    expect_open(self)
    leave_origin(self)
    local ok, message, status = native.close_slot(self.handle)
    if status ~= "misuse" then
        self.handle, self.origin = false, false
        if session.slots[self.name] == self then
            session.slots[self.name] = nil
        end
        if self.key then
            session.open_slots[self.key] = nil
            native.set_default(self.key, nil)
        end
    end
    if ok and self.refusal then
        return nil, self.refusal[1], self.refusal[2]
    end
    return ok, message, status
end

local slots = {}

function slots.new_key()
    session.last_key = session.last_key + 1
    return tostring(session.last_key)
end

function slots.open(name, is_deferred, key)
    local handle, message, status = native.open_slot(name, is_deferred)
    if not handle then
        return nil, message, status
    end
    local slot = { name = name, handle = handle, key = key or false, loads = 0 }
    slot.places, slot.refusal, slot.origin = {}, false, false
    slot.has_summary = false
    take_data(slot)
    setmetatable(slot, Slot)
    return slot
end

-- Give the game's live table the members that a filled-in copy of it has gained.
local function graft(data, filled)
    if type(data) ~= "table" or type(filled) ~= "table" or rawequal(data, filled) then
        return
    end
    for key, value in next, filled do
        if rawget(data, key) ~= nil then
            graft(rawget(data, key), value)
        elseif type(key) == "string" or type(key) == "number" then -- Others are copies.
            rawset(data, key, value)
        end
    end
end

-- The slot may be open already, for another script or before a reload. Its defaults then add up.
function slots.add_default(key, default)
    local slot = session.open_slots[key]
    local filled, message
    if slot and default then
        filled, message = native.add_default(slot.handle, key, default, slot.data)
        graft(slot.data, filled)
    elseif default then
        message = select(2, native.set_default(key, default))
    end
    if message then
        error("keepsake: the default: " .. message, 3)
    end
end

-- What `data` was loaded from, if it is a table that a slot or a load gave the game.
function slots.origin(data)
    if session.origins[data] then
        return session.origins[data]
    end
    for _, slot in pairs(session.open_slots) do
        if rawequal(slot.data, data) then
            return origin_of(slot)
        end
    end
end

-- Whether a pattern covers a name. The library can only be asked that of what it has stored.
function slots.covers(pattern, name)
    for prefix, star in pattern:gmatch("([^, *]*)(%*?)") do
        if name == prefix or (star == "*" and name:sub(1, #prefix) == prefix) then
            return true
        end
    end
    return false
end

-- The key of an open slot with a default that is `target`, or is in that family.
function slots.key_of(target)
    local found
    for name, slot in pairs(session.slots) do
        local is_meant = slots.covers(target, name)
        if is_meant and native.has_default(slot.key) and not (found and found.name < name) then
            found = slot
        end
    end
    return found and found.key
end

-- After a variable has changed, a name may lead to another save than its open slot has.
function slots.find_current()
    local current = {}
    for _, slot in pairs(session.open_slots) do
        local is_current = native.is_current(slot.handle) -- Nil if it cannot be asked.
        if is_current or (is_current == nil and session.slots[slot.name] == slot) then
            current[slot.name] = slot
        end
    end
    session.slots = current
end

-- The `refusal` of some open slot; or nil.
function slots.any_refusal()
    for _, slot in pairs(session.open_slots) do
        if slot.refusal then
            return slot.refusal
        end
    end
end

-- Unless the erasure failed, the slot goes back to its default.
function slots.after_erase(slot)
    if slot and not has_save(slot) then
        take_data(slot)
    end
end

slots.has_save, slots.warned, slots.leave_origin = has_save, warned, leave_origin

return slots
