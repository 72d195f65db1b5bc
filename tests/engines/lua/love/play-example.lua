-- Added to the end of the example: save once in each of 4 frames, take a screenshot, and quit.
local update, frame = love.update, 0

function love.update()
    frame = frame + 1
    update(0.1)
    if frame == 1 then
        print(notice)
    elseif frame <= 5 then
        game.jar.x, game.jar.y = game.flies[1].x, game.flies[1].y
        love.keypressed("s")
        assert(keepsake.flush())
    elseif frame == 6 then
        assert(#menu == 3 and menu[3].image and game.caught > menu[3].title:match("%d+") + 0)
        love.keypressed("1")
        love.graphics.captureScreenshot("screenshot.png")
    else
        love.keypressed("n")
        assert(game.caught == 0 and #game.flies == 0)
        love.keypressed("1")
        love.event.quit()
    end
end

function love.errorhandler(message)
    print(message)
    os.exit(1)
end
