extends RefCounted
## Private to the add-on: the picture in a summary, which is stored as a PNG.

const STORED_SIDE := 256
const LARGEST_SIDE := 4096
const PNG_START: PackedByteArray = [
	137, 80, 78, 71, 13, 10, 26, 10, 0, 0, 0, 13, 73, 72, 68, 82
]


## [param summary], with the bytes of a small PNG in place of an Image.
static func encode(summary: Dictionary) -> Dictionary:
	if typeof(summary.get("thumbnail")) != TYPE_OBJECT or summary.thumbnail is not Image:
		return summary
	var encoded := {}
	encoded.assign(summary)
	var image: Image = summary.thumbnail
	if image.is_empty():
		encoded.erase("thumbnail")
		return encoded
	image = image.duplicate()
	if image.is_compressed():
		image.decompress()
	image.clear_mipmaps()
	var size := image.get_size()
	var longest := maxi(size.x, size.y)
	if longest > STORED_SIDE:
		var small := Vector2i((Vector2(size) * STORED_SIDE / longest).round()).maxi(1)
		# Averaging a few samples for each pixel looks smooth, and costs little at any size.
		image.resize(small.x * 2, small.y * 2, Image.INTERPOLATE_NEAREST)
		image.shrink_x2()
	encoded["thumbnail"] = image.save_png_to_buffer()
	return encoded


static func decode(summary: Dictionary) -> Image:
	var stored: Variant = summary.get("thumbnail")
	if stored is Image:
		return stored
	if stored is not PackedByteArray:
		return null
	var bytes: PackedByteArray = stored
	if bytes.size() < 24 or bytes.slice(0, 16) != PNG_START:
		return null
	# A few bytes could claim gigabytes of pixels. The height and the width are big-endian.
	var sides := bytes.slice(16, 24)
	sides.reverse()
	if maxi(sides.decode_u32(0), sides.decode_u32(4)) > LARGEST_SIDE:
		return null
	var image := Image.new()
	return image if image.load_png_from_buffer(bytes) == OK else null
