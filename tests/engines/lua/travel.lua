-- travel.lua write FOLDER SLOT, or read FOLDER SLOT OTHER: the save that every binding shares.
-- travel.lua write-own FOLDER, or read-own FOLDER: the forms that are Lua's own.
local keepsake = require("keepsake")
local same = require("suite.harness").same
local command, folder, slot, other = ...

local value = {
    name = "Adé",
    gold = 9007199254740993,
    speed = 1.0,
    alive = true,
    bag = { "lamp", 2 },
    none = keepsake.array(),
    flags = {},
    seed = "\0\255\16",
    doors = { [7] = "open" },
    at = { ["$vector2"] = { 1.5, -2.0 } },
    tint = { ["$color"] = { 1.0, 0.5, 0.25, 1.0 } },
}

local Pet = {}
local own = { cat = setmetatable({ meals = 2 }, Pet), mixed = { "a", [3] = "c", [true] = 1.5, n = 2 } }
local own_options = { default = { potion = 1 } }

keepsake.open({ game = "travel", folder = folder })
keepsake.class("pet", Pet)
if command == "write-own" then
    keepsake.slot("lua", own_options).data = own
    assert(keepsake.slot("lua"):save())
elseif command == "read-own" then
    local loaded = keepsake.slot("lua", own_options).data
    same({ loaded.cat.meals, loaded.mixed, loaded.potion }, { 2, own.mixed })
    assert(getmetatable(loaded.cat) == Pet)
elseif command == "write" then
    assert(keepsake.save(slot, value, { title = "From lua" }))
else
    local loaded = assert(keepsake.load(slot))
    same(loaded, value)
    assert(keepsake.save(other, loaded))
end
