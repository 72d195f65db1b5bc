-- What differs in LÖVE: where the module and the saves are, the game's archive, and images.
local engine = {}

local love = rawget(_G, "love")
---@type any
local files = type(love) == "table" and love.filesystem or nil

local THUMBNAIL_SIDE = 256
local LARGEST_SIDE = 4096 -- Of a thumbnail that is read: a small file can claim any size.

local function binary_name()
    local system = ({ Linux = "linux", OSX = "macos", Windows = "windows" })[jit.os] or jit.os
    local processor = jit.arch == "x64" and "x86_64" or jit.arch
    return ("keepsake-%s-%s.%s"):format(system, processor, jit.os == "Windows" and "dll" or "so")
end

-- The system cannot load a library from an archive, so a packed game has it alongside.
local function load_prebuilt(package_name)
    local name = binary_name()
    local inside = package_name:gsub("%.", "/") .. "/native/" .. name
    local failures = {}
    for _, path in ipairs({
        files.getSource() .. "/" .. inside,
        files.getSourceBaseDirectory() .. "/" .. name,
    }) do
        local open, failure = package.loadlib(path, "luaopen_keepsake_native")
        if open then
            return open()
        end
        failures[#failures + 1] = failure
    end
    local advice = "keepsake: put %s beside the game's .love file or executable\n"
    return nil, advice:format(name) .. table.concat(failures, "\n")
end

-- `package_name` is what the game gave to require(), such as "lib.keepsake".
function engine.load_native(package_name)
    if not (files and rawget(_G, "jit")) then
        return require("keepsake.native")
    end
    local native, failure = load_prebuilt(package_name)
    if native then
        return native
    end
    local is_installed, installed = pcall(require, "keepsake.native")
    return is_installed and installed or error(failure, 0)
end

local is_asking_conf = false

-- What love.conf sets as the identity, and whether love.conf uses Keepsake itself.
local function ask_conf()
    local conf = { window = {}, modules = {}, audio = {} }
    is_asking_conf = true
    local _, failure = pcall(love.conf, conf)
    is_asking_conf = false
    return conf.identity, failure == engine
end

-- Until it has an identity, LÖVE names the save folder after the game's file.
local function check_identity(warn)
    local source, identity = files.getSource(), files.getIdentity()
    local name = source:match("([^/\\]*)[/\\]*$"):gsub("^%.+", ""):gsub("%.[^.]+$", "")
    if identity ~= name:gsub("%.", "_") and identity ~= "lovegame" then
        return
    end
    local chosen, is_in_conf = ask_conf()
    if chosen == identity then
        return
    elseif chosen or is_in_conf then
        error("keepsake: in conf.lua, first set t.identity and call love.filesystem.setIdentity", 0)
    end
    local advice = "set t.identity in conf.lua, or the saves are lost when the game is renamed"
    if files.isFused() or source:lower():match("%.love$") then
        error("keepsake: " .. advice, 0)
    end
    warn(advice)
end

-- The game's name, its save folder and the reader of its files. Only LÖVE has these.
function engine.defaults(folder, warn)
    if not files then
        return nil, folder, nil
    elseif is_asking_conf then
        error(engine) -- For ask_conf() to catch.
    elseif not folder then
        check_identity(warn)
    end
    return files.getIdentity(), folder or files.getSaveDirectory(), files.read
end

-- LÖVE has no event for a frame, and a game may replace love.update at any time. But love.run
-- steps the timer just before it.
function engine.each_frame(action)
    local step = files and love.timer and love.timer.step
    if step then
        rawset(love.timer, "step", function()
            action()
            return step()
        end)
    end
end

-- Each pixel is the mean of four samples, so the time does not grow with the screen.
local function shrink(image)
    local width, height = image:getDimensions()
    local scale = math.min(1, THUMBNAIL_SIDE / math.max(width, height))
    local columns = math.max(1, math.floor(width * scale + 0.5))
    local rows = math.max(1, math.floor(height * scale + 0.5))
    local across, down, floor = width / columns, height / rows, math.floor
    local small = love.image.newImageData(columns, rows)
    small:mapPixel(function(x, y)
        local left, right = floor((x + 0.25) * across), floor((x + 0.75) * across)
        local top, bottom = floor((y + 0.25) * down), floor((y + 0.75) * down)
        local r1, g1, b1, a1 = image:getPixel(left, top)
        local r2, g2, b2, a2 = image:getPixel(right, top)
        local r3, g3, b3, a3 = image:getPixel(left, bottom)
        local r4, g4, b4, a4 = image:getPixel(right, bottom)
        return (r1 + r2 + r3 + r4) / 4, (g1 + g2 + g3 + g4) / 4, (b1 + b2 + b3 + b4) / 4,
            (a1 + a2 + a3 + a4) / 4
    end)
    return small
end

local function is_image_data(value)
    local methods = files and type(value) == "userdata" and getmetatable(value)
    return type(methods) == "table" and methods.typeOf ~= nil and value:typeOf("ImageData")
end

-- The summary to store: the game's own, or a copy with its thumbnail as a small PNG.
function engine.stored_summary(summary)
    if not summary or not is_image_data(summary.thumbnail) then
        return summary
    end
    local stored = {}
    for key, value in pairs(summary) do
        stored[key] = value
    end
    stored.thumbnail = shrink(summary.thumbnail):encode("png"):getString()
    return stored
end

local function is_modest_png(bytes)
    if type(bytes) ~= "string" or #bytes < 24 or bytes:sub(1, 4) ~= "\137PNG" then
        return false
    end
    return math.max(love.data.unpack(">I4I4", bytes, 17)) <= LARGEST_SIDE
end

function engine.thumbnail(summary)
    if not (files and love.image) then
        error("keepsake: a thumbnail needs love.image", 3)
    end
    local bytes = type(summary) == "table" and summary.thumbnail
    if not is_modest_png(bytes) then
        return nil
    end
    local ok, image = pcall(love.image.newImageData, files.newFileData(bytes, "thumbnail.png"))
    return ok and image or nil
end

return engine
