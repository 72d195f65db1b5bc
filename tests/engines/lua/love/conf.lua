-- With these modules off, LÖVE needs no display.
function love.conf(t)
    t.identity = os.getenv("IDENTITY")
    for _, name in ipairs({ "window", "graphics", "audio", "sound", "joystick", "video", "font" }) do
        t.modules[name] = false
    end
end

function love.errorhandler(message)
    print(message)
end
