-- Firefly Jar: Continue, autosaves that take turns, and a load menu with thumbnails.
-- Copy the folder keepsake/ in beside this file, and run `love .` here.
local keepsake = require("keepsake")

local FIELD_WIDTH, FIELD_HEIGHT = 560, 450
local AUTOSAVE_SECONDS = 10
local NEW_GAME = { caught = 0, seconds = 0, jar = { x = 280, y = 225 }, flies = {} }

local game, field
local menu, notice, since_save = {}, "", 0

local function refresh_menu()
    keepsake.list_async("auto-*", function(rows, message)
        menu, notice = {}, message or notice
        for i, row in ipairs(rows or {}) do
            local thumbnail = keepsake.thumbnail(row.meta.summary)
            menu[i] = {
                slot = row.slot,
                title = row.problem and row.problem.status or row.meta.summary.title,
                image = thumbnail and love.graphics.newImage(thumbnail),
            }
        end
    end)
end

local function summary()
    return { title = game.caught .. " caught", thumbnail = field:newImageData() }
end

local function save()
    since_save = 0
    keepsake.save_async("auto-*", game, summary(), function(slot, message)
        notice = slot and "Saved to " .. slot or "Not saved: " .. message
        refresh_menu()
    end)
end

local function load(slot)
    local data, message = keepsake.load(slot)
    game, notice = data or game, message or ("Loaded " .. slot)
end

function love.load()
    field = love.graphics.newCanvas(FIELD_WIDTH, FIELD_HEIGHT)
    local newest, message, status = keepsake.latest("auto-*")
    if newest then
        load(newest.slot)
    else
        notice = status ~= "missing" and message or "A new game"
    end
    game = game or keepsake.begin_new_game(NEW_GAME)
    refresh_menu()
end

local function axis(less, more)
    return (love.keyboard.isDown(more) and 1 or 0) - (love.keyboard.isDown(less) and 1 or 0)
end

function love.update(dt)
    local jar, flies = game.jar, game.flies
    game.seconds, since_save = game.seconds + dt, since_save + dt
    jar.x = (jar.x + axis("left", "right") * 200 * dt) % FIELD_WIDTH
    jar.y = (jar.y + axis("up", "down") * 200 * dt) % FIELD_HEIGHT
    for i = #flies, 1, -1 do
        if (flies[i].x - jar.x) ^ 2 + (flies[i].y - jar.y) ^ 2 < 30 ^ 2 then
            table.remove(flies, i)
            game.caught = game.caught + 1
        end
    end
    while #flies < 25 do
        local x, y = love.math.random(FIELD_WIDTH - 1), love.math.random(FIELD_HEIGHT - 1)
        table.insert(flies, { x = x, y = y })
    end
    if since_save > AUTOSAVE_SECONDS then
        save()
    end
end

function love.keypressed(key)
    local row = menu[tonumber(key)]
    if key == "s" then
        save()
    elseif key == "n" then
        game, notice = keepsake.begin_new_game(NEW_GAME), "A new game"
    elseif row then
        load(row.slot)
    end
end

local function draw_field()
    love.graphics.clear(0.05, 0.1, 0.18)
    for i, fly in ipairs(game.flies) do
        love.graphics.setColor(1, 0.9, 0.3, 0.7 + 0.3 * math.sin(3 * game.seconds + i))
        love.graphics.circle("fill", fly.x, fly.y, 6)
    end
    love.graphics.setColor(0.6, 0.85, 1)
    love.graphics.rectangle("fill", game.jar.x - 16, game.jar.y - 22, 32, 44, 8)
    love.graphics.setColor(1, 1, 1)
end

function love.draw()
    field:renderTo(draw_field)
    love.graphics.draw(field)
    love.graphics.print(game.caught .. " caught. Arrows move. S: save, 1-3: load, N: new", 12, 10)
    love.graphics.printf(notice, 12, FIELD_HEIGHT - 40, FIELD_WIDTH - 24)
    for i, row in ipairs(menu) do
        local x, y = FIELD_WIDTH + 20, 145 * i - 133
        love.graphics.print(("[%d] %s, in %s"):format(i, row.title, row.slot), x, y)
        if row.image then
            love.graphics.draw(row.image, x, y + 20, 0, 110 / row.image:getHeight())
        end
    end
end

function love.quit()
    local ok, message = keepsake.save("auto-*", game, summary())
    if not ok then
        love.window.showMessageBox("The game was not saved", message, "error")
    end
end
