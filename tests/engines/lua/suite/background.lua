-- Background work, and what a game may do while it is under way.
local keepsake = require("keepsake")
local t = require("suite.harness")
local test, same = t.test, t.same

test("the snapshot is taken at the call", function()
    local slot, result = keepsake.slot("save", { default = { bag = { "lamp" } } }), nil
    slot:save_async(function(...) result = { ... } end)
    slot.data.bag[1] = "rope"
    same(result, nil)
    t.wait_for(function() return result end)
    same({ result, keepsake.load("save"), slot.data }, { { true }, { bag = { "lamp" } }, { bag = { "rope" } } })
end)

test("every save has its callback, in order", function()
    local slot, heard = keepsake.slot("save"), 0
    for i = 1, 200 do
        slot.data.frame = i
        slot:save_async(function(ok) heard = ok and heard == i - 1 and i end)
    end
    same(keepsake.load("save").frame, 200)
    assert(keepsake.flush(30))
    same(heard, 200)
end)

test("a failure with no callback is reported", function()
    assert(keepsake.save("save", {}))
    t.relaunch(nil, t.path("save.sav")) -- A file, where a folder should be.
    keepsake.save_async("auto-*", {})
    t.fails("unavailable", "auto", keepsake.flush())
    same(#t.errors, 1)
end)

test("a game that never polls hears of a failure at a later save", function()
    assert(keepsake.save("save", {}))
    t.relaunch(nil, t.path("save.sav"))
    local deadline = os.time() + 30
    repeat
        keepsake.save_async("auto-*", {})
    until t.errors[1] or os.time() > deadline
    t.has(t.errors[1], "unavailable")
    t.fails("unavailable", "auto", keepsake.flush())
end)

test("data that cannot be saved fails every flush until it can", function()
    local slot = keepsake.slot("save")
    slot.data.on_hit = print
    slot:save_async()
    same(t.errors, { "invalid /on_hit: a function cannot be saved" })
    keepsake.poll()
    same(#t.errors, 1)
    t.fails("invalid", "/on_hit", keepsake.flush())
    slot.data.on_hit = nil
    slot:save_async()
    assert(keepsake.flush())
end)

test("an error in a callback reaches the game, and loses no other result", function()
    local heard
    keepsake.save_async("save-1", { 1 }, function() error("oops") end)
    keepsake.save_async("save-2", { 2 }, function(slot) heard = slot end)
    t.raises("oops", keepsake.flush)
    same(heard, nil)
    assert(keepsake.flush())
    same({ heard, keepsake.load("save-1") }, { "save-2", { 1 } })
end)

test("a callback may save, flush and close", function()
    local slot = keepsake.slot("save")
    slot:save_async(function()
        assert(slot:save() and keepsake.flush())
        keepsake.save_async("other", { 1 }, function() assert(keepsake.close()) end)
    end)
    assert(keepsake.flush())
    same(keepsake.load("other"), { 1 })
end)

test("a callback may answer a conflict", function()
    local slot = keepsake.slot("save", { default = { "mine" } })
    assert(keepsake.save("save", { "theirs" }))
    slot:save_async(function(_, _, status) assert(status == "conflict" and slot:keep_mine()) end)
    assert(keepsake.flush())
    same(keepsake.load("save"), { "mine" })
end)

test("a callback that always tries again holds up neither poll nor flush", function()
    local tries = 0
    local function try()
        tries = tries + 1
        keepsake.save_async("save", { print }, tries < 100 and try or nil)
    end
    try()
    keepsake.poll()
    same(tries, 2)
    t.fails("busy", "callbacks", keepsake.flush())
    t.wait_for(function() return t.errors[1] end)
end)

test("a coroutine can wait for a save", function()
    local result
    local saving = coroutine.wrap(function()
        local self = coroutine.running()
        keepsake.save_async("save-*", {}, function(...) assert(coroutine.resume(self, ...)) end)
        result = coroutine.yield()
    end)
    saving()
    collectgarbage()
    assert(keepsake.flush())
    same(result, "save-1")
end)

test("a collection during a save loses nothing", function()
    coroutine.wrap(function()
        keepsake.slot("save", { default = { ("x"):rep(100000) } }):save_async()
    end)()
    collectgarbage()
    collectgarbage()
    t.relaunch()
    same(#keepsake.load("save")[1], 100000)
end)

test("a script reload during a save loses nothing", function()
    local slot, heard = keepsake.slot("save", { default = { gold = 1 } }), nil
    slot:save_async(function(ok) heard = ok end)
    slot.data.gold = 2
    for name in pairs(package.loaded) do
        if name:find("^keepsake") then
            package.loaded[name] = nil
        end
    end
    collectgarbage()
    local again = require("keepsake").open({ game = "game", folder = t.folder })
    assert(again.slot("save") == slot and again.flush())
    same({ heard, slot.data.gold, again.load("save").gold }, { true, 2, 1 })
end)

test("a slot that is still loading does not save its default", function()
    assert(keepsake.save("save", { gold = 9 }))
    local other = keepsake.slot("other")
    local slot = keepsake.slot("save", { default = { gold = 0 }, deferred = true })
    local early
    other:save_async(function() early = { slot:save() } end)
    slot:reload_async()
    same({ slot:state(), slot.data.gold }, { "unloaded", 0 })
    assert(keepsake.flush())
    same({ early[3], slot:state(), slot.data.gold }, { "busy", "loaded", 9 })
    assert(slot:save())
end)

test("a backup screen works in the background", function()
    local slot, got = keepsake.slot("save", { default = { gold = 1 } }), {}
    slot:save_async()
    slot:pin_async("boss")
    slot.data.gold = 2
    slot:save_async()
    slot:history_async(function(entries)
        for _, entry in ipairs(entries) do
            got.entry = entry.label == "boss" and entry.entry or got.entry
        end
    end)
    assert(keepsake.flush())
    slot:restore_async("999", function(_, _, status) got.absent = status end)
    slot.data.gold = 3
    assert(keepsake.flush())
    slot:save_async()
    slot:restore_async(got.entry, function(ok) got.gold = ok and slot.data.gold end)
    t.fails("busy", "loading", slot:save())
    assert(keepsake.flush() and slot:save())
    same({ got.absent, got.gold, keepsake.load("save") }, { "missing", 1, { gold = 1 } })
end)

test("a background load does not wait for the slot's saves", function()
    local slot = keepsake.slot("save")
    slot:save_async()
    keepsake.load_async("save", assert)
    same(slot:state(), "missing")
    assert(keepsake.flush())
end)

test("a background load sees the saves that were asked for before it", function()
    local slot, got, expected = keepsake.slot("save"), {}, {}
    for i = 1, 20 do
        slot.data.frame, expected[i] = i, { i, i }
        keepsake.save_async("busy", { ("x"):rep(100000) })
        slot:save_async()
        keepsake.save_async("other", { frame = i })
        got[i] = {}
        keepsake.load_async("save", function(data) got[i][1] = data.frame end)
        keepsake.load_async("other", function(data) got[i][2] = data.frame end)
        assert(keepsake.flush())
    end
    same(got, expected)
end)

test("a slot that was never loaded does not save its default", function()
    assert(keepsake.save("save", { gold = 9 }))
    t.fails("conflict", "save", keepsake.slot("save", { deferred = true }):save())
end)

test("a slot may be closed while it works", function()
    local slot, results = keepsake.slot("save", { default = { 1 } }), {}
    slot:save_async(function(ok) results[1] = ok end)
    slot:reload_async(function(_, _, status) results[2] = status end)
    assert(slot:close())
    keepsake.poll()
    same({ results, keepsake.load("save") }, { { true, "misuse" }, { 1 } })
end)

test("a menu save that is refused fails every flush, until its target is saved or erased", function()
    local game = {}
    game.self = game
    keepsake.save_async("auto-*", game)
    keepsake.poll()
    keepsake.poll()
    assert(keepsake.save("save-*", {}) and keepsake.erase("save-*"))
    t.fails("invalid", "/self", keepsake.flush())
    keepsake.save_async("auto-*", {})
    assert(keepsake.flush())
    t.fails("invalid", "/self", keepsake.save("auto-*", game))
    t.fails("invalid", "/self", keepsake.flush())
    assert(keepsake.erase("*") and keepsake.flush())
    keepsake.save_async("auto-*", game, function() end)
    t.fails("invalid", "/self", keepsake.close())
    assert(keepsake.flush())
end)
