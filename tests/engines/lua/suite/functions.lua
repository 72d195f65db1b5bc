-- Manifests, migrations and merges, and the game's own functions for them.
local keepsake = require("keepsake")
local t = require("suite.harness")
local test, same = t.test, t.same

local function split_name(save)
    save.first, save.last = save.name:match("(%S+) (%S+)")
    save.name = nil
    return save
end

local function old_save(migrate)
    assert(keepsake.save("save", { coins = 7, name = "Ada King", doors = { [7] = "open" } }))
    t.relaunch("second")
    keepsake.provide("split_name", migrate)
end

local MIGRATED = { gold = 7, first = "Ada", last = "King", doors = { [7] = "open" } }

test("a save is migrated by data and by a function", function()
    old_save(split_name)
    local slot = keepsake.slot("save")
    same(slot.data, MIGRATED)
    assert(slot:save())
end)

test("a function neither sees nor loses what the game has removed", function()
    local slot, seen = keepsake.slot("save", { default = { coins = 7, potion = 1 } }), nil
    slot.data.potion = nil
    assert(slot:save())
    t.relaunch("second")
    keepsake.provide("split_name", function(save)
        seen = save
        return { gold = save.gold }
    end)
    same(keepsake.slot("save", { default = { potion = 1 } }).data, { gold = 7 })
    same(seen, { gold = 7 })
end)

test("the manifest's shape is read and obeyed", function()
    t.relaunch("second")
    t.fails("invalid", "/gold", keepsake.save("save", { gold = -1 }))
    same(keepsake.slot("save").data, { gold = 0 })
end)

test("in a background load, the function runs in the game's poll", function()
    local thread, data
    old_save(function(save)
        thread = coroutine.running()
        return split_name(save)
    end)
    keepsake.load_async("save", function(loaded) data = loaded end)
    local poller = coroutine.create(t.wait_for)
    assert(coroutine.resume(poller, function() return data end))
    same({ data, thread }, { MIGRATED, poller })
end)

test("a function that goes wrong leaves the save refused and whole", function()
    old_save(nil)
    local bytes = t.read("save.sav")
    t.fails("config", "split_name", keepsake.load("save"))
    for part, migrate in pairs({
        oops = function() error("oops") end,
        ["not a string"] = function() error({}) end,
        ["no value"] = function() end,
        ["too odd"] = function() return nil, "too odd", "damaged" end,
        ["/f: a function"] = function() return { f = print } end,
        yield = function() coroutine.yield() end,
        ["misuse"] = function() return nil, select(3, keepsake.save("other", {})) end,
        ["keepsake: "] = function() keepsake.slot("other") end,
        ["cannot close"] = function() return keepsake.close(), "cannot close" end,
    }) do
        keepsake.provide("split_name", migrate)
        t.fails("invalid", part, coroutine.wrap(keepsake.load)("save"))
        local result
        keepsake.load_async("save", function(...) result = { ... } end)
        coroutine.wrap(keepsake.flush)()
        t.fails("invalid", part, result[1], result[2], result[3])
    end
    t.fails("protected", "save", keepsake.slot("save"):save())
    same(t.read("save.sav"), bytes)
end)

test("a provided text is a variable of the manifest", function()
    t.relaunch("second")
    keepsake.provide("account", "ada")
    assert(keepsake.save("own", {}))
    t.has(t.read("ada.json"), "{")
end)

test("what was provided outlasts a close, until the game itself opens again", function()
    old_save(split_name)
    keepsake.provide("account", "ada")
    assert(keepsake.save("own", { gold = 1 }))
    for _ = 1, 2 do
        assert(keepsake.close())
        same({ keepsake.load("own"), keepsake.load("save") }, { { gold = 1 }, MIGRATED })
    end
    keepsake.provide("account", nil)
    assert(keepsake.close())
    t.fails("missing", "own", keepsake.load("own"))
    t.relaunch("second")
    assert(keepsake.close())
    t.fails("config", "split_name", keepsake.load("save"))
end)

-- Two machines play on from one save, and a sync client leaves both.
local function diverge(mine, theirs)
    local function play(data)
        t.relaunch("second")
        local slot = keepsake.slot("save")
        slot.data = data
        assert(slot:save())
        return t.read("save.sav")
    end
    local shared, desk = play({ gold = 10, hat = "none" }), t.folder
    play(mine)
    t.folder = desk .. "-laptop"
    t.relaunch("second")
    assert(keepsake.save("own", {}))
    t.write("save.sav", shared)
    local copy = play(theirs)
    t.folder = desk
    t.write("save-laptop.sav", copy)
    t.relaunch("second")
    local conflict = assert(keepsake.conflicts("save"))[1]
    same({ conflict.lineage, conflict.file }, { "diverged", "save-laptop.sav" })
    return keepsake.slot(conflict.slot), conflict.file
end

test("two machines' saves are merged by rules and by a function", function()
    local slot, file = diverge({ gold = 15, hat = "red" }, { gold = 13, hat = "blue" })
    keepsake.provide("mix_hats", function(place)
        return place.mine .. "+" .. place.theirs .. "-" .. place.ancestor
    end)
    assert(slot:resolve("merge", file))
    same({ slot.data, keepsake.conflicts() }, { { gold = 18, hat = "red+blue-none" }, {} })
end)

test("a conflict is resolved in the background", function()
    local slot, file = diverge({ gold = 15, hat = "red" }, { gold = 13, hat = "blue" })
    local report, merged
    keepsake.provide("mix_hats", function() return nil, "they clash", "conflict" end)
    slot:resolve_async("merge", file, function(...) report = select(4, ...) end)
    t.fails("busy", "loading", slot:save())
    assert(keepsake.flush())
    keepsake.provide("mix_hats", function(place) return place.theirs end)
    slot:resolve_async("merge", file, function(ok) merged = ok end)
    assert(keepsake.flush() and slot:save())
    same({ report.unsettled[1].at, merged, slot.data }, { "/hat", true, { gold = 18, hat = "blue" } })
end)

test("a merge that is not settled says where, and changes nothing", function()
    local slot, file = diverge({ gold = 15, hat = "red" }, { gold = 13, hat = "blue" })
    keepsake.provide("mix_hats", function() return nil, "they clash", "conflict" end)
    local _, _, status, report = slot:resolve("merge", file)
    same({ status, report.unsettled[1].at, slot.data.gold }, { "conflict", "/hat", 15 })
    assert(slot:resolve("take", file))
    same(slot.data, { gold = 13, hat = "blue" })
end)
