-- Run by starve.c: memory runs out at each allocation in turn, inside a coroutine.
local keepsake = require("keepsake")
local t = require("suite.harness")
local test, same = t.test, t.same

-- Debian 12's LuaJIT itself crashes if memory runs out in code that it has compiled.
if jit then
    jit.off()
    jit.flush()
end

-- Call `step` with ever more memory, and `check` after each call, until it has enough.
local function starving(step, check)
    for allowance = 0, math.huge do
        local thread = coroutine.create(function()
            starve(allowance)
            local ok, problem = pcall(step)
            return starve(), ok, problem
        end)
        collectgarbage()
        local _, was_short, ok, problem = assert(coroutine.resume(thread))
        assert(ok or was_short, problem)
        check(ok)
        if not was_short then
            return assert(allowance > 0)
        end
    end
end

local function sample()
    return {
        coins = 7, name = "Ada King", list = { 1.5, "\255", { true } }, doors = { [7] = "open" },
        long = ("x"):rep(3000), id = keepsake.integer("18446744073709551615"),
    }
end

test("memory runs out in a save", function()
    local slot = keepsake.slot("save", { default = sample() })
    starving(function()
        slot:save_async({ summary = { title = "Cave" } })
        keepsake.save("other", { slot.data, { print } })
    end, function() assert(keepsake.save("other", {}) and keepsake.flush()) end)
    same(keepsake.load("save"), sample())
end)

test("memory runs out while a result is delivered", function()
    local heard = 0
    local function hear(rows)
        heard = heard + #rows
    end
    assert(keepsake.save("save", {}, sample()))
    keepsake.list_async("save", hear)
    starving(keepsake.flush, function(ok)
        assert(keepsake.flush())
        assert(heard == 1 or (heard == 0 and not ok)) -- Calling the callback takes memory too.
        heard = 0
        keepsake.list_async("save", hear)
    end)
end)

test("a load that memory cut short never lets old data be saved", function()
    local slot, newest = keepsake.slot("save"), sample()
    assert(keepsake.save("save", newest))
    starving(function() slot:reload() end, function()
        slot:save()
        same(keepsake.load("save"), newest)
        newest.coins = newest.coins + 1
        assert(keepsake.save("save", newest))
    end)
end)

test("memory runs out in a migration", function()
    assert(keepsake.save("save", sample()))
    t.relaunch("second")
    keepsake.provide("split_name", function(save) return { gold = save.gold, old = save } end)
    local data
    starving(function()
        keepsake.load_async("save", function(loaded) data = loaded end)
        keepsake.flush()
    end, function() keepsake.flush() end)
    same(data.old.doors, { [7] = "open" })
end)

test("a finalizer may close a slot in the middle of its save", function()
    local slot, large = keepsake.slot("save"), {}
    for i = 1, 300 do
        large[i] = { ("x"):rep(3000) .. i }
    end
    slot.data = large
    local function leave_garbage()
        local function close() slot:close() end
        if newproxy then
            getmetatable(newproxy(true)).__gc = close
        else
            setmetatable({}, { __gc = close })
        end
    end
    assert(slot:save())
    leave_garbage()
    local ok, message
    repeat
        ok, message = pcall(function() assert(slot:reload() and slot:save()) end)
    until not ok
    assert(not slot.handle, message)
    same(keepsake.load("save"), large)
end)
