-- The save menu.
local keepsake = require("keepsake")
local t = require("suite.harness")
local test, same = t.test, t.same

test("autosaves take turns, and Continue finds the newest", function()
    t.fails("missing", "", keepsake.latest())
    local slots = {}
    for day = 1, 4 do
        slots[day] = assert(keepsake.save("auto-*", { day = day }, { title = "Day " .. day }))
    end
    same(slots, { "auto-1", "auto-2", "auto-3", "auto-1" })
    t.relaunch()
    local newest = assert(keepsake.latest())
    same(keepsake.load(newest.slot), { day = 4 })
    t.raises("no default", keepsake.load, newest.slot, { gold = 0 })
    local titles = {}
    for i, row in ipairs(assert(keepsake.list("auto-*"))) do
        titles[i] = row.meta.summary.title
    end
    same(titles, { "Day 4", "Day 3", "Day 2" })
end)

test("a new game pins the last autosave of the old one, and only once", function()
    for day = 1, 10 do
        if day == 4 then
            keepsake.begin_new_game({})
            t.fails("invalid", "/quit", keepsake.save("auto-*", { quit = print }))
        end
        keepsake.save_async("auto-*", { day = day })
        assert(keepsake.flush())
    end
    local days = {}
    for number = 1, 3 do
        local slot = keepsake.slot("auto-" .. number)
        for _, entry in ipairs(assert(slot:history())) do
            if entry.cause == "held" then
                assert(slot:restore(entry.entry))
                days[#days + 1] = slot.data.day
            end
        end
    end
    same(days, { 3 })
end)

test("the menu works in the background", function()
    local got = {}
    keepsake.save_async("save-*", { day = 1 }, { thumbnail = "\137PNG" }, function(slot)
        keepsake.list_async("save-*", function(rows) got.thumbnail = rows[1].meta.summary.thumbnail end)
        keepsake.latest_async(function(row) got.latest = row.slot end)
        keepsake.conflicts_async(function(conflicts) got.conflicts = conflicts end)
        keepsake.load_async(slot, function(data) got.data = data end)
        keepsake.load_async("save-9", function(_, _, status) got.absent = status end)
        keepsake.load_async("No Name", function(_, _, status) got.wrong = status end)
    end)
    assert(keepsake.flush())
    same(got, {
        thumbnail = "\137PNG", latest = "save-1", conflicts = {}, data = { day = 1 },
        absent = "missing", wrong = "misuse",
    })
end)

test("a damaged save is listed with its problem", function()
    assert(keepsake.save("save-1", {}))
    t.write("save-2.sav", "not a save")
    local rows = assert(keepsake.list("save-2"))
    same({ rows[1].state, rows[1].problem.reason }, { "refused" })
    t.has(rows[1].problem.message, "save-2")
    same(keepsake.latest().slot, "save-1")
end)

test("a slot's summary is replaced, kept and labelled", function()
    local slot = keepsake.slot("save")
    assert(slot:save({ summary = { title = "Cave", boss = true } }))
    slot:save_async({ summary = { title = "Keep", party = { [7] = "Ada" } } })
    slot:save_async()
    assert(keepsake.flush())
    same(slot:meta().summary, { title = "Keep", party = { [7] = "Ada" } })
    assert(slot:label("/title", "Mine") and slot:label("/party", nil))
    same(keepsake.list("save")[1].meta.summary, { title = "Mine" })
end)

test("a summary does not outlast the data that it describes", function()
    local slot = keepsake.slot("save")
    assert(slot:save({ summary = { title = "Cave" } }))
    slot.data.gold = 1
    assert(slot:save({ summary = { title = "Keep" } }) and slot:restore() and slot:save())
    same(slot:meta().summary, { title = "Cave" })
    assert(slot:reset())
    same(slot:meta().summary, nil)
end)

test("erasing leaves nothing, even in an open slot", function()
    local slot, other = keepsake.slot("save-1", { default = { gold = 0 } }), keepsake.slot("other")
    slot.data.gold, other.data.unsaved = 5, true
    assert(slot:save({ summary = { title = "Cave" } }) and slot:save() and keepsake.erase("save-*"))
    same({ slot.data, slot:history(), other.data }, { { gold = 0 }, {}, { unsaved = true } })
    assert(slot:save())
    same(slot:meta().summary, nil)
end)

test("erasing covers an open slot that has never been stored", function()
    local slots = {}
    for i, name in ipairs({ "progress", "save-1", "progress-2" }) do
        slots[i] = keepsake.slot(name, { default = { gold = 0 } })
        slots[i].data.gold = 5
    end
    t.fails("misuse", "", keepsake.erase("progress,No Name"))
    same(slots[1].data.gold, 5)
    assert(keepsake.erase("progress, save-*"))
    same({ slots[1].data.gold, slots[2].data.gold, slots[3].data.gold }, { 0, 0, 5 })
    assert(keepsake.erase("*"))
    same(slots[3].data.gold, 0)
end)
