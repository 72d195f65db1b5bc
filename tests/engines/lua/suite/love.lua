-- What only LÖVE has.
local keepsake = require("keepsake")
local t = require("suite.harness")
local test, same = t.test, t.same

local function is_in_save_folder(name)
    return assert(io.open(love.filesystem.getSaveDirectory() .. "/" .. name)):close()
end

test("saves go in LÖVE's save folder", function()
    keepsake.close()
    keepsake.open()
    assert(keepsake.slot("progress", { default = { gold = 1 } }):save())
    assert(is_in_save_folder("keepsake-tests/progress.sav"))
end)

test("a manifest comes from the archive", function()
    assert(love.filesystem.getRealDirectory("data/second.json"):find("%.love$"))
    keepsake.close()
    keepsake.open({ manifest = "data/second.json" })
    t.fails("invalid", "/gold", keepsake.save("save", { gold = -1 }))
    assert(keepsake.save("save", { gold = 1 }))
    assert(is_in_save_folder("game/save.sav"))
end)

test("an ImageData becomes a small thumbnail", function()
    for _, format in ipairs({ "rgba8", "rgba16f" }) do
        local screen = love.image.newImageData(640, 360, format)
        screen:mapPixel(function(x) return x < 320 and 1 or 0, 0, 1, 1 end)
        local summary = { title = "Cave", thumbnail = screen }
        assert(keepsake.save("save", {}, summary) and summary.thumbnail == screen)
        local image = keepsake.thumbnail(keepsake.latest().meta.summary)
        same({ image:getDimensions() }, { 256, 144 })
        same({ { image:getPixel(0, 0) }, { image:getPixel(255, 143) } }, { { 1, 0, 1, 1 }, { 0, 0, 1, 1 } })
    end
    local slot = keepsake.slot("other")
    assert(slot:save({ summary = { thumbnail = love.image.newImageData(1, 3) } }))
    same({ keepsake.thumbnail(slot:meta().summary):getDimensions() }, { 1, 3 })
end)

test("a small thumbnail keeps every pixel", function()
    local picture = love.image.newImageData(255, 31)
    picture:mapPixel(function() return math.random(), math.random(), math.random(), math.random() end)
    assert(keepsake.save("save", {}, { thumbnail = picture }))
    assert(keepsake.thumbnail(keepsake.latest().meta.summary):getString() == picture:getString())
end)

test("a missing or damaged thumbnail is nil", function()
    local png = love.image.newImageData(8, 8):encode("png"):getString()
    local vast = png:sub(1, 16) .. "\0\1\0\0\0\1\0\0" .. png:sub(25)
    for _, thumbnail in ipairs({ 7, "", png:sub(1, 40), vast }) do
        same(keepsake.thumbnail({ thumbnail = thumbnail }), nil)
    end
    same(keepsake.thumbnail(nil), nil)
end)

test("LÖVE's objects are refused, naming their place", function()
    local image = love.image.newImageData(1, 1)
    t.fails("invalid", "/hero/sprite: a userdata", keepsake.save("save", { hero = { sprite = image } }))
    t.fails("invalid", "/thumbnail", keepsake.save("save", {}, { thumbnail = love.math.newTransform() }))
end)

test("a thread has a Keepsake of its own", function()
    local thread = love.thread.newThread([[
        require("love.filesystem")
        require("keepsake").open({ game = "game", folder = ... }).save_async("save", { "thread" })
    ]])
    thread:start(t.folder)
    thread:wait()
    same({ thread:getError(), (keepsake.load("save")) }, { nil, { "thread" } })
end)
