extends "suite.gd"
## What may befall the game's scripts during a background save.

const SCRIPTS := [
	"waiter", "addons/keepsake/keepsake", "addons/keepsake/slot", "addons/keepsake/session"
]


func test_a_waiter_that_is_freed_loses_nothing() -> void:
	var waiter: Node = preload("waiter.gd").new()
	waiter.call(&"save_and_wait")
	waiter.free()
	succeeds(Keepsake.flush())
	same(stored_gold(), 3)


func test_reloading_scripts_during_a_save_loses_nothing() -> void:
	if OS.has_feature("template"):
		return skip("an exported game does not reload scripts")
	var waiter: Node = preload("waiter.gd").new()
	add_child(waiter)
	Keepsake.slot("save").summary.thumbnail = Image.create_empty(9, 9, false, Image.FORMAT_RGB8)
	waiter.call(&"save_and_wait")
	for file: String in SCRIPTS:
		var script: GDScript = load("res://%s.gd" % file)
		same(script.reload(true), OK)
	same(await Keepsake.saved, "save")
	same(stored_gold(), 3)


func test_an_error_in_a_handler_stops_no_other_result() -> void:
	if OS.has_feature("template"):
		return skip("an exported game does not check for script errors")
	var broken := func(_slot_name: String) -> void: print(Keepsake.slot("save").data.nil)
	Keepsake.saved.connect(broken)
	playing({"gold": 1}).save_as_async("one")
	succeeds(await playing({"gold": 2}).save_as_async("two"))
	Keepsake.saved.disconnect(broken)
	check(take_logged("Invalid access"))
	same([stored_gold("one"), stored_gold("two")], [1, 2])
