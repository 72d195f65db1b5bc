-- The picture in a summary. In LÖVE it is an ImageData, which is stored as a small PNG.
local package_name = (...):match("^(.*)[./]thumbnail$")
local native = require(package_name .. ".session").native
local thumbnail = {}

---@type any
local love = rawget(_G, "love")

local STORED_SIDE = 256
local LARGEST_SIDE = 4096 -- Of a thumbnail that is read: a small file can claim any size.
local PNG_START = "\137PNG\r\n\26\n"

local function png_chunk(kind, body)
    -- LÖVE has no function for a CRC-32, but a gzip file has one before its last four bytes.
    local checksum = love.data.compress("string", "gzip", kind .. body, 0):sub(-8, -5):reverse()
    return love.data.pack("string", ">I4", #body) .. kind .. body .. checksum
end

-- ImageData:encode() tries for the smallest file, which takes a whole frame.
local function encode(image)
    local width, height = image:getDimensions()
    if image:getFormat() ~= "rgba8" then
        local bytes = love.image.newImageData(width, height)
        bytes:paste(image, 0, 0, 0, 0, width, height)
        image = bytes
    end
    local scale = math.min(1, STORED_SIDE / math.max(width, height))
    local columns = math.max(1, math.floor(width * scale + 0.5))
    local rows = math.max(1, math.floor(height * scale + 0.5))
    local lines = native.shrink(image:getPointer(), width, height, columns, rows)
    local eight_bit_rgba = "\8\6\0\0\0"
    return PNG_START
        .. png_chunk("IHDR", love.data.pack("string", ">I4I4", columns, rows) .. eight_bit_rgba)
        .. png_chunk("IDAT", love.data.compress("string", "zlib", lines, 1))
        .. png_chunk("IEND", "")
end

local function is_image_data(value)
    local methods = love and type(value) == "userdata" and getmetatable(value)
    return type(methods) == "table" and methods.typeOf ~= nil and value:typeOf("ImageData")
end

-- The summary to store: the game's own, or a copy with a PNG in place of its ImageData.
function thumbnail.stored_summary(summary)
    if not summary or not is_image_data(summary.thumbnail) then
        return summary
    end
    local stored = {}
    for key, value in pairs(summary) do
        stored[key] = value
    end
    stored.thumbnail = encode(summary.thumbnail)
    return stored
end

local function is_modest_png(bytes)
    if type(bytes) ~= "string" or #bytes < 24 or bytes:sub(1, #PNG_START) ~= PNG_START then
        return false
    end
    local width, height = love.data.unpack(">I4I4", bytes, 17)
    return math.max(width, height) <= LARGEST_SIDE
end

function thumbnail.decode(summary)
    if not (love and love.image) then
        error("keepsake: a thumbnail needs love.image", 3)
    end
    local bytes = type(summary) == "table" and summary.thumbnail
    if not is_modest_png(bytes) then
        return nil
    end
    local file = love.filesystem.newFileData(bytes, "thumbnail.png")
    local ok, image = pcall(love.image.newImageData, file)
    return ok and image or nil
end

return thumbnail
