@tool
extends Node
## An autoload that a game had before Keepsake. In the editor it enables the plugin.

var _save: KeepsakeSlot = null if Engine.is_editor_hint() else _keepsake().slot("state", {"runs": 0})


static func _keepsake() -> Node:
	var script := GDScript.new()  # This one must compile before there is such an autoload.
	script.source_code = "static func find() -> Node:\n\treturn Keepsake"
	script.reload()
	return script.find()


func _ready() -> void:
	await get_tree().process_frame
	if Engine.is_editor_hint():
		Engine.get_singleton(&"EditorInterface").set_plugin_enabled("keepsake", true)
		return
	_save.data.runs += 1
	print("run ", _save.data.runs)
	get_tree().quit()


func _exit_tree() -> void:
	if _save:
		await _save.save_as_async("other")
		_save.save_async()
