function love.conf(t)
    t.identity = "firefly-jar" -- Names the save folder.
    t.window.title = "Firefly Jar"
    t.window.width, t.window.height = 800, 450
    t.modules.audio, t.modules.sound = false, false
end
