-- What a save can hold, and what it refuses.
local keepsake = require("keepsake")
local t = require("suite.harness")
local test, same = t.test, t.same

local function round_trip(data)
    assert(keepsake.save("save", data))
    t.relaunch()
    return assert(keepsake.load("save"))
end

local function comes_back(data)
    same(round_trip(data), data)
end

-- The slot "settings" is plain JSON, which shows the stored form.
local function stored(data)
    assert(keepsake.save("settings", data))
    return (t.read("settings.json"):gsub("%s", ""))
end

local function load_json(json)
    assert(keepsake.save("settings", {}))
    t.write("settings.json", json)
    return assert(keepsake.load("settings"))
end

local function survives(json)
    same(stored(load_json(json)), json)
end

local function nested(depth, key)
    local data = {}
    for _ = 2, depth do
        data = { [key] = data }
    end
    return data
end

test("empty, sparse and mixed tables come back", function()
    comes_back({
        empty = {},
        list = { "a", { 1, 2 }, false },
        sparse = { [1] = "a", [3] = "c", [1000000] = "z" },
        mixed = { "a", "b", name = "c", ["1"] = "text" },
        keys = { [0] = 0, [-1] = 1, [1.5] = 2, [true] = 3, [false] = 4, [math.huge] = 5, [""] = 6 },
    })
end)

test("the top of a save can be any table", function()
    for _, data in ipairs({ {}, { 1, 2 }, { [7] = "seven" }, { "a", b = 1 }, { ["$map"] = 1 } }) do
        comes_back(data)
    end
end)

test("a list that was filled backwards is stored as an array", function()
    local list = {}
    for i = 5, 1, -1 do
        list[i] = i * 10
    end
    same(stored(list), "[10,20,30,40,50]")
end)

test("a map is stored in the tagged form, in order", function()
    same(stored({ b = 1, a = 2, [9] = 3, [-2] = 4, [true] = 5 }),
        '{"$map":[[true,5],[-2,4],[9,3],["a",2],["b",1]]}')
end)

test("binary strings come back, as values and as keys", function()
    local bytes = {}
    for i = 0, 255 do
        bytes[#bytes + 1] = string.char(i)
    end
    local all = table.concat(bytes)
    comes_back({ all, all:rep(100), "", "a\0b", "Adé", [all] = 1, ["\255"] = 2, ["a\0b"] = 3 })
    same(stored({ "\0\255\16", "é" }), '[{"$bytes":"AP8Q"},"é"]')
end)

test("floats come back exactly", function()
    comes_back({ 0.1, 1 / 3, -1 / math.huge, 1e308, 5e-324, 2 ^ 63, math.huge, -math.huge, 0 / 0, 1.0 })
end)

test("a NaN in JSON is refused, naming its place", function()
    t.fails("invalid", "/best", keepsake.save("settings", { best = 0 / 0 }))
end)

test("integers survive to the ends of 64 bits", function()
    local digits = "[9007199254740992,9007199254740993,-9007199254740993,9223372036854775807,"
        .. "-9223372036854775808,9223372036854775808,18446744073709551615]"
    same(stored(round_trip(load_json(digits))), digits)
    same(load_json(digits)[2], keepsake.integer("9007199254740993"))
    same(load_json(digits)[7], keepsake.integer("18446744073709551615"))
    survives('{"$map":[[-9007199254740993,1],[18446744073709551615,2]]}')
end)

test("a large integer has this Lua's own type", function()
    local large = load_json("[9007199254740993]")[1]
    if t.has_integers then
        same(large - 1, math.tointeger(2 ^ 53))
    elseif jit then
        local ffi = require("ffi")
        same(tostring(large + 2), "9007199254740995LL")
        same(stored({ ffi.new("int64_t", -5), ffi.new("uint64_t") - 1 }), "[-5,18446744073709551615]")
        t.fails("invalid", "/at: a cdata", keepsake.save("save", { at = ffi.new("double[2]") }))
        t.fails("invalid", "same integer", keepsake.save("save", { [5] = 1, [large / large * 5] = 2 }))
    else
        same(tostring(large), "9007199254740993")
        assert(large < keepsake.integer("9007199254740994") and large >= large)
        t.raises("arithmetic", function() return large + 1 end)
    end
end)

test("keepsake.integer takes only digits that fit", function()
    same(keepsake.integer("-12"), -12)
    for _, digits in ipairs({ "", "-", "1.5", " 1", "18446744073709551616", "-9223372036854775809", 7 }) do
        t.raises("bad argument", keepsake.integer, digits)
    end
end)

test("what Lua has no type for is saved as it came", function()
    for _, json in ipairs({
        "[[],{},null,1.0,1,-0.0]",
        '[{"$bytes":""},{"$bytes":"YWJj"},"abc"]',
        '{"speed":2.0}',
        '{"$map":[[1,"a"],[2,3.0]]}',
        '{"$map":[]}',
        '{"$map":[[{"$vector2i":[1,2]},"chest"]]}',
        '[{"$vector2":[1.5,-2.0]},{"$$vector2":1}]',
    }) do
        survives(json)
    end
    same(load_json("[null]"), { keepsake.null })
end)

test("an array stays one when it is empty", function()
    local data = load_json('{"bag":[1]}')
    data.bag[1] = nil
    same(stored(data), '{"bag":[]}')
    same(stored({ keepsake.array(), {} }), "[[],{}]")
end)

test("a game's own table that looks like a tag is escaped", function()
    same(stored({ ["$map"] = { { 1, 2 } } }), '{"$$map":[[1,2]]}')
    comes_back({ { ["$map"] = { { 1, 2 } } }, { ["$$map"] = 1 }, { ["$bytes"] = "AP8Q" } })
    t.fails("invalid", "/$version", keepsake.save("save", { ["$version"] = 3 }))
end)

test("a damaged map is left as an object, and saved as it came", function()
    for _, pairs in ipairs({ "7", "{}", "[1]", "[[1]]", "[[1,2,3]]", "[[1,2],[1,3]]", "[[1,2],[1.0,3]]" }) do
        local json = '{"$map":' .. pairs .. "}"
        assert(load_json(json)["$map"])
        survives(json)
    end
    assert(round_trip({ ["$map"] = { { 0 / 0, 1 } } })["$map"])
end)

test("a function or a live object is an error that names its place", function()
    local function refused(part, data)
        t.fails("invalid", part, keepsake.save("save", data))
    end
    refused("/hero/on_hit: a function cannot be saved", { hero = { on_hit = print } })
    refused("/a~1b/1: a userdata cannot be saved (in Lua, a/b[2])", { ["a/b"] = { 1, io.stdout } })
    refused("/doors/7: a thread", { doors = { [7] = coroutine.create(function() end) } })
    refused("/hero: a table with a metatable", { hero = setmetatable({}, {}) })
    refused("/seen: a table cannot be saved as a key", { seen = { [{}] = true } })
    refused("a nil cannot", nil)
    t.fails("invalid", "the summary: /icon", keepsake.save("save", {}, { icon = print }))
    t.fails("missing", "save", keepsake.load("save"))
end)

test("a cycle is an error that names its place", function()
    local hero = { pet = {} }
    hero.pet.owner = hero
    t.fails("invalid", "/hero/pet/owner: a cycle", keepsake.save("save", { hero = hero }))
end)

test("deep nesting is refused", function()
    comes_back(nested(127, "a"))
    assert(keepsake.slot("other", { default = nested(127, "a") }):save())
    t.fails("too_large", "/a/a/a", keepsake.save("save", nested(128, "a")))
    t.fails("too_large", "too deep", keepsake.save("save", nested(20000, 1)))
    t.fails("too_large", "too deep", keepsake.save("save", nested(100, 7)))
end)

test("a shared table is saved each time, up to a limit", function()
    local leaf = { ("x"):rep(5000) }
    comes_back({ leaf, leaf, { leaf } })
    local doubled, wide = {}, {}
    for _ = 1, 100 do
        doubled = { doubled, doubled }
    end
    t.fails("too_large", "1 GiB", keepsake.save("save", doubled))
    local megabyte = ("x"):rep(2 ^ 20)
    for i = 1, 100000 do
        wide[i] = megabyte
    end
    t.fails("too_large", "1 GiB", keepsake.save("save", wide))
end)
