-- A slot: one save, and the table that the game keeps in it.
local package_name = (...):match("^(.*)[./]slot$")
local engine = require(package_name .. ".engine")
local session = require(package_name .. ".session")
local native, expect = session.native, session.expect

---@class keepsake.Slot
---@field name string
---@field data any The game's data, as a rule a table. Change it, and then save.
---@field package handle userdata|false
---@field package default_name string|false Under which the C module keeps its default.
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
    local data, message = native.data(self.handle, self.default_name)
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
    if not self.default_name then
        self.data, self.is_behind = data, false
        return
    elseif type(data) == "table" and next(data) == nil and not has_save(self) then
        data = native.default(self.name) or data -- It may be a list, which is not filled in.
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

local function after_load(self, was_behind, ok, ...)
    local _, status = ...
    if ok or status == "unsynced" then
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
    local stored = engine.stored_summary(summary)
    local ok, message, status = native.commit(self.handle, self.data, stored, self.name, request)
    -- The library never sees data that could not be converted, so its flush would call all well.
    self.refusal = (status == "invalid" or status == "too_large") and { message, status }
    if not ok then
        return nil, message, status
    end
    return true
end

---Store `data`, and wait until it is safe on the disk.
---@param summary? keepsake.Summary Without one, the save keeps the summary that it has.
---@return true? ok, string? message, keepsake.Status? status
function Slot:save(summary)
    expect_open(self)
    expect(summary, "table|nil", "the summary")
    return warned(self, commit(self, summary))
end

---Take a snapshot of `data`, and store it in the background.
---@param summary? keepsake.Summary
---@param callback? keepsake.Done
---@overload fun(self: keepsake.Slot, callback: keepsake.Done)
function Slot:save_async(summary, callback)
    expect_open(self)
    summary, callback = session.optional(summary, callback)
    expect(summary, "table|nil", "the summary")
    expect(callback, "function|nil", "the callback")
    session.request(function(request)
        return commit(self, summary, request)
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

local function reload_later(self)
    return load_later(self, function(request)
        return native.reload(self.handle, request)
    end)
end

---`reload` in the background. Until that is done, saving answers "busy".
---@param callback? keepsake.Done
function Slot:reload_async(callback)
    expect_open(self)
    expect(callback, "function|nil", "the callback")
    local start, finish = reload_later(self)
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
        return native.history_later(self.name, request)
    end, function(...)
        return ...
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
---@param entry string
---@param callback? keepsake.Done
function Slot:restore_async(entry, callback)
    expect_open(self)
    expect(entry, "string", "the entry")
    expect(callback, "function|nil", "the callback")
    session.request(function(request)
        self.loads = self.loads + 1
        return native.restore_later(self.name, entry, request)
    end, function(restored, ...)
        self.loads = self.loads - 1
        if not restored then
            return nil, ...
        end
        session.warn_all(restored.warnings)
        if not (self.handle and native.state(self.handle)) then
            return true
        end
        return session.NEXT, reload_later(self) -- The library restores with no handle.
    end, callback, true)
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
    return load_by(self, native.reset, self.name)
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

---Wait for the slot's background work, and free it. This does not save `data`.
---@return true? ok, string? message, keepsake.Status? status
function Slot:close()
    if getmetatable(self) == Slot and not self.handle then
        return true
    end
    expect_open(self)
    local ok, message, status = native.close_slot(self.handle)
    if status ~= "misuse" then
        self.handle = false
        if session.slots[self.name] == self then
            session.slots[self.name] = nil
            native.set_default(self.name, nil)
        end
    end
    if ok and self.refusal then
        return nil, self.refusal[1], self.refusal[2]
    end
    return ok, message, status
end

local slots = {}

-- A reader has no default, even if a slot of the same name is open with one.
function slots.open(name, is_deferred, is_reader)
    local handle, message, status = native.open_slot(name, is_deferred)
    if not handle then
        return nil, message, status
    end
    local slot = { name = name, handle = handle, default_name = not is_reader and name, loads = 0 }
    slot.places, slot.refusal = {}, false
    take_data(slot)
    setmetatable(slot, Slot)
    return slot
end

-- Give the game's live table the members that `after` has and `before` has not.
local function add_difference(data, before, after)
    if type(data) ~= "table" or type(before) ~= "table" or type(after) ~= "table" then
        return
    end
    for key, value in next, after do
        if rawget(before, key) == nil and rawget(data, key) == nil then
            rawset(data, key, value)
        else
            add_difference(rawget(data, key), rawget(before, key), value)
        end
    end
end

-- The slot may be open already: a reloaded script can have a default with more members.
function slots.set_default(name, default)
    local slot = session.slots[name]
    if default == nil or (slot and native.is_default(name, default)) then
        return
    end
    local before = slot and read_data(slot)
    local ok, message = native.set_default(name, default)
    if not ok then
        error("keepsake: the default: " .. message, 3)
    elseif slot then
        add_difference(slot.data, before, read_data(slot))
    end
end

-- The open slot whose default a save by the menu follows: the one that `data` is from, or goes to.
function slots.default_name(target, data)
    for name, slot in pairs(session.slots) do
        if rawequal(slot.data, data) then
            return name
        end
    end
    return target
end

-- The `refusal` of some open slot; or nil.
function slots.any_refusal()
    for _, slot in pairs(session.slots) do
        if slot.refusal then
            return slot.refusal
        end
    end
end

slots.has_save, slots.take_data, slots.warned = has_save, take_data, warned

return slots
