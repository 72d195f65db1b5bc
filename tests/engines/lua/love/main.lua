local passed = require("suite.harness").run("lua/love", os.getenv("SAVES"), "love")
love.event.quit(passed and 0 or 1)
