extends Node
## `write` quits with saves still queued, and starts one more on the way out. `read` looks for them.

var _is_writing := false


func main(arguments: PackedStringArray) -> int:
	var slot := Keepsake.slot("queued")
	if arguments[0] == "read":
		var is_whole: bool = slot.get_value("rows", []).size() == 200000
		return 0 if is_whole and Keepsake.slot("parting").data == {"bye": true} else 1
	_is_writing = true
	slot.data.rows = range(200000)
	slot.save_async()
	return 0


func _exit_tree() -> void:
	if _is_writing:
		Keepsake.slot("playing", {"bye": true}).save_as_async("parting")
