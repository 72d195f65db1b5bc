-- What differs in LÖVE: where the module and the saves are, the game's archive, and its frames.
local engine = {}

local love = rawget(_G, "love")
---@type any
local files = type(love) == "table" and love.filesystem or nil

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

local function is_set_in(script, identity)
    for name in (files.read(script) or ""):gmatch("[Ii]dentity[%s=(]*[\"']([^\"']*)") do
        if name == identity then
            return true
        end
    end
    return false
end

-- Until it has an identity, LÖVE names the save folder after the game's file. It does not say
-- whether the game chose that same name, so this is a guess, and must only warn.
local function check_identity(warn)
    local source, identity = files.getSource(), files.getIdentity()
    local name = source:match("([^/\\]*)[/\\]*$"):gsub("^%.+", ""):gsub("%.[^.]+$", "")
    local is_usual = identity == name:gsub("%.", "_") or identity == "lovegame"
    if is_usual and not (is_set_in("conf.lua", identity) or is_set_in("main.lua", identity)) then
        warn("set t.identity in conf.lua, and call love.filesystem.setIdentity before any load"
            .. " there, or the saves are lost when the game is renamed")
    end
end

-- The game's name, its save folder and the reader of its files. Only LÖVE has these.
function engine.defaults(folder, warn)
    if not files then
        return nil, folder, nil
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

return engine
