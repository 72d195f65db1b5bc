extends RefCounted
## Private to the add-on: the picture in a summary, which is stored as a PNG.

const STORED_SIDE := 256
const LARGEST_SIDE := 4096
const PNG_START: PackedByteArray = [
	137, 80, 78, 71, 13, 10, 26, 10, 0, 0, 0, 13, 73, 72, 68, 82
]


## The Image in [param summary], or null.
static func image_in(summary: Variant) -> Image:
	var found: Variant = summary.get("thumbnail") if summary is Dictionary else null
	return found if is_instance_valid(found) and found is Image else null


## A small copy of [param image], which nothing else refers to.
static func shrink(image: Image) -> Image:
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
	return image


## Puts a PNG in place of any Image in [param summary].
static func encode(summary: Variant) -> void:
	var image := image_in(summary)
	if image:
		summary.thumbnail = image.save_png_to_buffer()


## Starts a thread that gives the PNG of the Image in [param summary], or else encodes it now and
## gives null. The thread runs no script, which a reload could take from under it. Nor is it the
## WorkerThreadPool's, where the game's own tasks could hold up a save.
static func start_encoding(summary: Variant) -> Thread:
	var image := image_in(summary)
	var thread: Thread = Thread.new() if image else null
	if thread and thread.start(image.save_png_to_buffer) == OK:
		return thread
	encode(summary)
	return null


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
