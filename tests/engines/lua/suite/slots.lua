-- Slots: defaults, the state of a load, backups, conflicts and rollbacks.
local keepsake = require("keepsake")
local t = require("suite.harness")
local test, same = t.test, t.same

local function save_each(slot, ...)
    for _, gold in ipairs({ ... }) do
        slot.data.gold = gold
        assert(slot:save())
    end
    return slot
end

local function slot_with(...)
    return save_each(keepsake.slot("save", { default = { gold = 0 } }), ...)
end

test("a first save", function()
    same(slot_with():state(), "missing")
    slot_with(10)
    t.relaunch()
    same({ slot_with():state(), slot_with().data, slot_with():problem() }, { "loaded", { gold = 10 } })
    same(t.warnings, {})
end)

test("the default is copied, and may be a list", function()
    local default = { bag = { "lamp" } }
    keepsake.slot("save", { default = default }).data.bag[1] = "rope"
    same(default, { bag = { "lamp" } })
    same(keepsake.slot("scores", { default = { 3, 2, 1 } }).data, { 3, 2, 1 })
end)

test("an old save gains new members, and keeps unknown ones", function()
    assert(keepsake.save("save", { mod = 1, sound = { music = false }, bag = {} }))
    local default = { gold = 5, sound = { music = true, voice = 1 }, bag = { "lamp" } }
    assert(keepsake.slot("save", { default = default }):save())
    same(keepsake.load("save"), { mod = 1, gold = 5, sound = { music = false, voice = 1 }, bag = {} })
end)

test("a used-up item stays used up, while a later release's member arrives", function()
    for _, name in ipairs({ "save", "settings" }) do
        local slot = keepsake.slot(name, { default = { bag = { potion = 1 }, pet = "cat" } })
        slot.data.bag.potion, slot.data.pet = nil, nil
        slot:save_async()
        same(keepsake.load(name), { bag = {} })
        t.relaunch()
        slot = keepsake.slot(name, { default = { bag = { potion = 1, map = 1 }, pet = "cat" } })
        same(slot.data, { bag = { map = 1 } })
        slot.data.bag = nil
        assert(slot:save() and slot:reload())
        same(slot.data, {})
        assert(slot:reset())
        same(slot.data, { bag = { potion = 1, map = 1 }, pet = "cat" })
    end
    t.fails("invalid", "/$removed", keepsake.save("other", { ["$removed"] = {} }))
end)

test("nor does it come back through the menu, or with a default that is given late", function()
    local default = { gold = 0, potion = 1 }
    local slot = keepsake.slot("save", { default = default })
    slot.data.potion = nil
    assert(keepsake.save("auto-*", slot.data) and keepsake.save("save", { gold = 0 }))
    t.relaunch()
    same(keepsake.slot("auto-1", { default = default }).data, { gold = 0 })
    keepsake.slot("save")
    same(keepsake.slot("save", { default = { gold = 0, potion = 1, hat = 1 } }).data, { gold = 0, hat = 1 })
end)

local function restored(name, default)
    t.relaunch()
    return keepsake.slot(name, { default = default }).data
end

test("what was removed stays so in a table that was loaded, or whose slot has closed", function()
    local default = { gold = 0, potion = 1, rope = 1 }
    local slot = keepsake.slot("save", { default = default })
    slot.data.potion = nil
    assert(slot:save() and slot:close())
    slot.data.rope = nil
    assert(keepsake.save("closed", slot.data))
    assert(keepsake.save("loaded", keepsake.load("save")))
    keepsake.load_async("save", function(data) keepsake.save_async("later", data) end)
    assert(keepsake.save("plain", keepsake.slot("save").data) and keepsake.flush())
    local other = keepsake.slot("assigned")
    other.data = keepsake.load("save")
    assert(other:save())
    same(restored("closed", default), { gold = 0 })
    for _, name in ipairs({ "loaded", "later", "plain", "assigned" }) do
        same(restored(name, default), { gold = 0, rope = 1 })
    end
end)

test("each new game is fresh, and what it uses up stays so", function()
    local default = { gold = 0, bag = { potion = 1 } }
    local game = keepsake.begin_new_game(default)
    game.gold, game.bag.potion = 99, nil
    assert(keepsake.save("auto-*", game))
    same(keepsake.begin_new_game(default), { gold = 0, bag = { potion = 1 } })
    same(restored("auto-1", { bag = { potion = 1, map = 1 } }), { gold = 99, bag = { map = 1 } })
    t.raises("the default: /f", keepsake.begin_new_game, { f = print })
end)

test("a loaded table that goes to a slot with a default loses only what it had", function()
    local default = { gold = 0, potion = 1, hat = 1 }
    assert(keepsake.save("old", { gold = 5, potion = 1 }))
    local slot, game = keepsake.slot("auto-3", { default = default }), keepsake.load("old")
    game.potion, slot.data = nil, game
    assert(slot:save() and keepsake.save("auto-*", game) and keepsake.save("auto-*", { gold = 6 }))
    same(restored("auto-3", default), { gold = 5, hat = 1 })
    same(restored("auto-1", default), { gold = 5, hat = 1 })
    same(restored("auto-2", default), { gold = 6 })
end)

local function play_as(account, ...)
    keepsake.provide("account", account)
    return save_each(keepsake.slot("own", { default = { gold = 0, [account] = true } }), ...)
end

test("a slot's backups are its own after the account changes", function()
    t.relaunch("second")
    local ada, entries = play_as("ada", 1, 2), nil
    keepsake.provide("account", "bob")
    assert(keepsake.save("own", { gold = 300 }) and keepsake.save("own", { gold = 400 }))
    local expected = assert(ada:history())
    ada:history_async(function(listed) entries = listed end)
    ada:restore_async(expected[1].entry)
    assert(keepsake.flush())
    same({ ada.data.gold, keepsake.load("own").gold, entries }, { 1, 400, expected })
end)

test("a name gives the present account's slot", function()
    t.relaunch("second")
    local ada, bob = play_as("ada", 1, 2), play_as("bob", 300)
    same({ ada.data, bob.data }, { { gold = 2, ada = true }, { gold = 300, bob = true } })
    ada:restore_async()
    keepsake.provide("mods", { "fishing" })
    assert(keepsake.flush() and play_as("bob") == bob and play_as("ada") == ada and bob:close())
    assert(keepsake.slot("own") == ada and ada.data.gold == 1 and play_as("bob") ~= bob)
    assert(keepsake.erase("own") and ada:reload() and ada.data.gold == 1 and keepsake.close())
    t.raises("is closed", ada.save, ada)
end)

test("a name has one slot, which keeps its data", function()
    local slot = keepsake.slot("save", { default = { gold = 0, pet = "cat" } })
    slot.data.gold, slot.data.pet = 7, nil
    assert(keepsake.slot("save", { default = { gold = 0, pet = "cat", hat = 1 } }) == slot)
    same(slot.data, { gold = 7, hat = 1 })
end)

test("a slot's defaults add up", function()
    local function open()
        keepsake.slot("save", { default = { potion = 1 } })
        keepsake.slot("save", { default = { potion = 2, volume = 1 } })
        return keepsake.slot("save", { default = { hat = 1 } })
    end
    open().data.potion = nil
    assert(open():save())
    t.relaunch()
    same(open().data, { volume = 1, hat = 1 })
    assert(open():reset())
    same(open().data, { potion = 1, volume = 1, hat = 1 })
end)

test("a further default fills in no list", function()
    local data = keepsake.slot("save", { default = { bag = { "a" }, pets = {}, doors = { [7] = 1 } } }).data
    data.bag[1], data.pets[1] = nil, "cat"
    keepsake.slot("save", { default = { bag = { "a", "b" }, pets = { most = 3 }, doors = { [9] = 1 } } })
    same(data, { bag = {}, pets = { "cat" }, doors = { [7] = 1, [9] = 1 } })
end)

test("the tables that a game holds on to show each load, and are still saved", function()
    local slot = keepsake.slot("save", { default = { hero = { gold = 0, bag = { "lamp" } } } })
    local data, hero, bag = slot.data, slot.data.hero, slot.data.hero.bag
    assert(slot:save())
    hero.gold, hero.curse, bag[2], data.extra = 5, true, "rope", 1
    assert(slot:reload())
    same({ data, bag }, { { hero = { gold = 0, bag = { "lamp" } } }, { "lamp" } })
    slot:reload_async()
    assert(keepsake.flush() and slot:reset())
    hero.gold, bag[1] = 9, nil
    assert(slot:save())
    same(keepsake.load("save"), { hero = { gold = 9, bag = {} } })
end)

test("a load leaves alone the game's own tables, and parts those that it has joined", function()
    local default = { weapon = { name = "club" }, a = { pet = { 1 } }, b = { pet = { 2 } } }
    local slot, sword = keepsake.slot("save", { default = default }), { name = "sword" }
    slot.data.weapon, slot.data.b.pet = sword, slot.data.a.pet
    assert(slot:reload())
    same({ slot.data, sword }, { default, { name = "sword" } })
end)

test("a damaged save is recovered, with a warning", function()
    slot_with(1, 2)
    t.write("save.sav", t.read("save.sav"):sub(1, -3))
    t.relaunch()
    local slot = slot_with()
    same({ slot:state(), select(2, slot:problem()), slot.data.gold }, { "recovered", "damaged", 2 })
    assert(#t.warnings > 0)
end)

test("a refused save is protected until it is reset", function()
    t.relaunch("second")
    assert(keepsake.save("save", { gold = 9 }))
    local bytes = t.read("save.sav")
    t.relaunch()
    local slot = slot_with()
    same({ slot:state(), select(2, slot:problem()), slot.data }, { "refused", "too_new", { gold = 0 } })
    t.has(t.warnings[1], "version")
    t.fails("protected", "save", slot:save())
    t.fails("too_new", "save", keepsake.load("save"))
    slot.data.gold = 3
    t.fails("too_new", "save", slot:reload())
    same({ slot.data.gold, t.read("save.sav") }, { 3, bytes })
    assert(slot:reset())
    same({ slot:state(), slot.data }, { "loaded", { gold = 0 } })
end)

test("backups, pins and removal", function()
    local slot = slot_with(1)
    assert(slot:pin("before the boss"))
    slot_with(2, 3)
    assert(slot:restore())
    same(slot.data.gold, 2)
    local pin
    for _, entry in ipairs(assert(slot:history())) do
        pin = entry.label == "before the boss" and entry.entry or pin
    end
    assert(slot:restore(pin))
    same(slot.data.gold, 1)
    assert(slot:unpin(pin))
    t.fails("missing", "", slot:restore(pin))
    assert(slot:remove())
    same({ slot:state(), slot.data.gold }, { "missing", 0 })
    assert(slot:restore())
    same(slot.data.gold, 1)
end)

test("another writer's save is a conflict, whatever is done meanwhile", function()
    local slot = slot_with(1)
    assert(keepsake.save("save", { gold = 50 }))
    slot.data.gold = 2
    assert(slot:pin() and slot:label("/title", "x") and slot:history())
    t.fails("missing", "", slot:resolve("merge", "save (1).sav"))
    t.fails("missing", "", slot:restore("999"))
    t.fails("conflict", "save", slot:save())
    t.fails("conflict", "save", keepsake.flush())
    assert(slot:keep_mine() and keepsake.flush())
    same(keepsake.load("save"), { gold = 2 })
end)

test("a rollback is noticed, and can be undone", function()
    slot_with(1)
    local stale = t.read("save.sav")
    same(slot_with(3000):rollback(), nil)
    t.relaunch()
    t.write("save.sav", stale)
    local slot = slot_with()
    same({ slot.data.gold, slot:rollback().lineage }, { 1, "ahead" })
    t.has(t.warnings[1], "rollback")
    assert(slot:resolve("take"))
    same({ slot.data.gold, keepsake.conflicts() }, { 3000, {} })
end)

test("the natural mistakes are errors", function()
    local slot = slot_with()
    t.raises("with a colon", slot.save)
    t.raises(".data.gold", function() slot.gold = 1 end)
    t.raises("assign slot.data", slot.save, slot, { gold = 1 })
    t.raises("assign slot.data", slot.save_async, slot, { gold = 1 }, print)
    t.raises('no option "gold"', keepsake.slot, "save", { gold = 0 })
    t.raises("slots.lua", function() keepsake.slot(1) end)
    t.raises("misuse", keepsake.slot, "My Save")
    t.raises("zero byte", keepsake.slot, "save\0x")
    t.raises("the default: /f", keepsake.slot, "other", { default = { f = print } })
    t.raises("already open", keepsake.open, { game = "another" })
    t.raises("choice", slot.resolve, slot, "mine")
    t.fails("invalid", "/slot: a table with a metatable", keepsake.save("other", { slot = slot }))
    assert(slot:close() and slot:close())
    t.raises("is closed", slot.save, slot)
    slot = slot_with()
    t.fails("invalid", "/slot", keepsake.close())
    t.raises("is closed", slot.save, slot)
    t.raises("config", keepsake.open, { manifest = "nowhere.json", folder = t.folder })
    t.raises("absolute", keepsake.open, { game = "game", folder = "saves" })
end)

test("after a close, the next use opens the same folder", function()
    slot_with(4)
    assert(keepsake.close())
    same(slot_with().data.gold, 4)
end)
