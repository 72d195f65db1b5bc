extends Node
## The main scene for the manual's code. It runs the block that is named after `--`, to its end.


func _ready() -> void:
	var script: GDScript = load("res://" + OS.get_cmdline_user_args()[0])
	var block := Node.new()
	add_child(block)
	block.set_script(script)
	await block.call(&"_ready")
	get_tree().quit()
