extends Node
## `write` quits with saves still queued, and starts one more on the way out. `read` looks for them.

var _is_writing := false


func main(arguments: PackedStringArray) -> int:
	var slot := Keepsake.slot("queued")
	if arguments[0] == "read":
		var is_whole: bool = slot.get_value("rows", []).size() == 200000
		is_whole = is_whole and Keepsake.thumbnail(slot.summary) != null
		return 0 if is_whole and Keepsake.slot("parting").data == {"bye": true} else 1
	_is_writing = true
	slot.data.rows = range(200000)
	slot.summary.thumbnail = Image.create_empty(640, 360, false, Image.FORMAT_RGB8)
	slot.save_async()
	return 0


func _exit_tree() -> void:
	if _is_writing:
		var slot := Keepsake.slot("playing", {"bye": true})
		slot.summary = Keepsake.slot("queued").summary
		slot.save_as_async("parting")
