std = "min"
max_code_line_length = 100
max_comment_line_length = false -- An annotation cannot be broken.
read_globals = { "jit" }

files["**/example"] = { globals = { "love" } }
files["**/tests/engines/lua"] = {
    std = "max",
    max_code_line_length = 120,
    globals = { "love" },
    read_globals = { "starve" },
}
-- It is added to the example, whose locals these are.
files["**/play-example.lua"] = { globals = { "game" }, read_globals = { "keepsake", "menu", "notice" } }
