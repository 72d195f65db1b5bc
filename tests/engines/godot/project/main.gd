extends Node
## Runs the `main` of the script that is named after `--`, and quits with what that returns.


func _ready() -> void:
	await get_tree().process_frame
	var arguments := OS.get_cmdline_user_args()
	var script: GDScript = load("res://%s.gd" % arguments[0])
	if script == null or not script.can_instantiate():
		get_tree().quit(2)
		return
	var program: Node = script.new()
	program.name = "Program"
	add_child(program)
	var code: Variant = await program.call(&"main", arguments.slice(1))
	get_tree().quit(code if code is int else 2)
