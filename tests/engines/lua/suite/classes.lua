-- Tables with metatables. A class stays registered, so each test has names of its own.
local keepsake = require("keepsake")
local t = require("suite.harness")
local test, same = t.test, t.same

local function class(name, transient)
    local metatable = { __index = { speak = function(self) return name .. " " .. self.name end } }
    keepsake.class(name, metatable, transient)
    return metatable
end

test("an instance comes back with its class, whatever its keys", function()
    local Cat = class("cat")
    local pets = { { name = "Tom", kitten = setmetatable({ name = "Kit" }, Cat) }, {}, { 1, 2 }, { ["$map"] = 1 } }
    for _, pet in ipairs(pets) do
        setmetatable(pet, Cat)
    end
    assert(keepsake.save("save", pets) and keepsake.save("other", pets[1]))
    local loaded = keepsake.load("save")
    same({ loaded[1].kitten:speak(), keepsake.load("other"):speak() }, { "cat Kit", "cat Tom" })
    for _, pet in ipairs(loaded) do
        assert(getmetatable(pet) == Cat)
        setmetatable(pet, nil)
    end
    same({ loaded[2], loaded[3], loaded[4] }, { {}, { 1, 2 }, { ["$map"] = 1 } })
    t.fails("invalid", "/0: its member $class", keepsake.save("save", { setmetatable({ ["$class"] = 1 }, Cat) }))
end)

test("transient fields are left out, and given back", function()
    local Dog = class("dog", { sprite = io.stdout, owner = false })
    local dog = setmetatable({ name = "Rex", sprite = print }, Dog)
    dog.owner = { dog }
    assert(keepsake.save("save", dog))
    same(setmetatable(keepsake.load("save"), nil), { name = "Rex", sprite = io.stdout })
    dog.bark = print
    t.fails("invalid", "/bark: a function", keepsake.save("save", dog))
end)

test("transient fields may be listed or marked, and an empty table is each instance's own", function()
    for i, transient in ipairs({ { "image", cache = {} }, { image = true, cache = {} } }) do
        local Elk = class("elk" .. i, transient)
        local elk = setmetatable({ "first", image = print, cache = { print } }, Elk)
        assert(keepsake.save("save", { elk, elk }))
        local herd = keepsake.load("save")
        herd[1].cache.seen = true
        same(setmetatable(herd[2], nil), { "first", cache = {} })
    end
    t.raises("to share it", class, "elk", { stats = { hits = 0 } })
    t.raises("must be a string", class, "elk", { {} })
end)

test("an instance may be given a link to its class", function()
    local Ant = {}
    keepsake.class("ant", Ant, { class = Ant })
    assert(keepsake.save("save", setmetatable({ class = Ant }, Ant)))
    assert(keepsake.load("save").class == Ant)
end)

test("a reload keeps an instance, and does not enter what its class gives it", function()
    local world = setmetatable({ name = "world" }, {})
    world.self = world
    local slot = keepsake.slot("save", { default = { pet = setmetatable({}, class("fox", { world = world })) } })
    local pet = slot.data.pet
    assert(slot:save() and slot:reload() and slot.data.pet == pet)
    same(pet.world.self.name, "world")
end)

test("an unknown class is kept as it came, and may be registered after the load", function()
    assert(keepsake.save("save", { pet = { ["$class"] = "owl", name = "Hoot" }, odd = { ["$class"] = {} } }))
    local slot = keepsake.slot("save")
    assert(slot:save() and slot:reload())
    same(slot.data.pet, { ["$class"] = "owl", name = "Hoot" })
    class("owl")
    same({ slot.data.pet:speak(), slot.data.pet["$class"], slot.data.odd }, { "owl Hoot", nil, { ["$class"] = {} } })
end)

test("an instance in a default gains new fields, even after its script is reloaded", function()
    local slot = keepsake.slot("save", { default = { pet = setmetatable({ name = "Bun" }, class("hare")) } })
    local Reloaded = class("hare")
    assert(slot:save())
    t.relaunch()
    local pet = keepsake.slot("save", { default = { pet = setmetatable({ age = 1 }, Reloaded) } }).data.pet
    same({ pet:speak(), pet.age, getmetatable(pet) == Reloaded }, { "hare Bun", 1, true })
end)
