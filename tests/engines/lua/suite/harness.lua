-- Runs each test with a new folder for its saves. It needs nothing but Lua, so it runs in LÖVE too.
local keepsake = require("keepsake")

local harness = { warnings = {}, errors = {} }
local tests = {}
local SKIP = {}

harness.has_integers = math.type ~= nil

function harness.test(name, body)
    tests[#tests + 1] = { name = name, body = body }
end

function harness.skip(why)
    error({ [SKIP] = why })
end

local function difference(a, b, at)
    if type(a) == "table" and type(b) == "table" then
        for key in pairs(b) do
            if a[key] == nil then
                return at .. "/" .. tostring(key) .. " is missing"
            end
        end
        for key, value in pairs(a) do
            local found = difference(value, b[key], at .. "/" .. tostring(key))
            if found then
                return found
            end
        end
        return getmetatable(a) and at .. " has a metatable"
    end
    local is_same = type(a) == type(b) and (a == b or (a ~= a and b ~= b))
    if is_same and type(a) == "number" then
        is_same = (a ~= 0 or 1 / a == 1 / b) and (not math.type or math.type(a) == math.type(b))
    end
    return not is_same and ("%s is %s, not %s"):format(at, tostring(a), tostring(b))
end

function harness.same(actual, expected)
    local found = difference(actual, expected, "")
    if found then
        error(found, 2)
    end
end

function harness.has(text, part)
    if not tostring(text):find(part, 1, true) then
        error(("%q lacks %q"):format(tostring(text), part), 2)
    end
end

-- The rest of the arguments are what a call returned.
function harness.fails(status, part, ok, message, actual)
    if ok ~= nil or actual ~= status or not message:find(part, 1, true) then
        error(("got %s, %s, %s"):format(tostring(ok), tostring(message), tostring(actual)), 2)
    end
end

function harness.raises(part, ...)
    local ok, message = pcall(...)
    if ok or not tostring(message):find(part, 1, true) then
        error(("%s, and not %q"):format(ok and "no error" or tostring(message), part), 2)
    end
end

-- A file in the folder of the test's saves.
function harness.path(name)
    return harness.folder .. "/game/" .. name
end

function harness.read(name)
    local file = assert(io.open(harness.path(name), "rb"))
    local bytes = file:read("*a")
    file:close()
    return bytes
end

function harness.write(name, bytes)
    local file = assert(io.open(harness.path(name), "wb"))
    assert(file:write(bytes))
    file:close()
end

-- As the next launch of the game, with a manifest from data/ or with none.
function harness.relaunch(manifest, folder)
    keepsake.close()
    keepsake.open({
        folder = folder or harness.folder,
        manifest = manifest and "data/" .. manifest .. ".json",
        game = not manifest and "game" or nil,
    })
end

function harness.wait_for(condition)
    local deadline = os.time() + 30
    while not condition() do
        assert(os.time() < deadline, "it never happened")
        keepsake.poll()
    end
end

-- `folder` is empty, and absolute. Returns whether every test passed.
function harness.run(title, folder, files)
    for _, file in ipairs({ "values", "classes", "slots", "background", "menu", "functions", files }) do
        require("suite." .. file)
    end
    local passed, failed, skipped = 0, 0, 0
    for number, test in ipairs(tests) do
        harness.folder, harness.warnings, harness.errors = folder .. "/" .. number, {}, {}
        function keepsake.on_warning(message)
            table.insert(harness.warnings, message)
        end
        function keepsake.on_error(message, status)
            table.insert(harness.errors, status .. " " .. message)
        end
        harness.relaunch()
        local ok, problem = pcall(test.body)
        if ok then
            passed = passed + 1
        elseif type(problem) == "table" and problem[SKIP] then
            skipped = skipped + 1
            print(("SKIPPED %s: %s"):format(test.name, problem[SKIP]))
        else
            failed = failed + 1
            print(("FAILED %s: %s"):format(test.name, tostring(problem)))
        end
        keepsake.close()
    end
    print(("%s: %d passed, %d failed, %d skipped"):format(title, passed, failed, skipped))
    return failed == 0
end

return harness
