-- disks.lua FOLDER: a full disk and a read-only folder. FOLDER is an empty disk of about 1 MB.
local keepsake = require("keepsake")
local t = require("suite.harness")
local same = t.same

local function noise()
    local words = {}
    for i = 1, 10000 do
        words[i] = math.random(2 ^ 30)
    end
    return words
end

local function loses_nothing(status, block, unblock)
    t.relaunch()
    local slot, heard = keepsake.slot(status), {}
    function keepsake.on_error(_, unheard)
        heard.unheard = unheard
    end
    slot.data.gold = 1
    assert(slot:save())
    block()

    slot.data.gold, slot.data.noise = 2, noise()
    t.fails(status, status, slot:save())
    t.fails(status, "", keepsake.save("auto-*", slot.data))
    slot:save_async(function(_, _, given) heard.given = given end)
    keepsake.save_async(status, slot.data)
    t.fails(status, "", keepsake.flush())
    same(heard, { given = status, unheard = status })
    same({ slot.data.gold, keepsake.load(status), keepsake.list("auto-*") }, { 2, { gold = 1 }, {} })

    unblock()
    assert(slot:save())
    t.relaunch()
    same(keepsake.load(status), slot.data)
end

t.folder = ...
loses_nothing("full", function()
    local file = assert(io.open(t.path("filler"), "wb"))
    assert(not file:write(("x"):rep(2 ^ 22)))
    file:close()
end, function() assert(os.remove(t.path("filler"))) end)

local function chmod(mode)
    return function() os.execute(("chmod -R %s '%s'"):format(mode, t.folder)) end
end
loses_nothing("unavailable", chmod("a-w"), chmod("u+w"))
