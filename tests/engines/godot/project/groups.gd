extends "suite.gd"
## Saving the properties of a group of nodes.


func spawn(id := "") -> Actor:
	var actor := Actor.new()
	actor.name = "Actor%d" % get_child_count()
	actor.save_id = id
	actor.add_to_group(&"actors")
	add_child(actor)
	return actor


func test_chosen_properties_come_back() -> void:
	var actor := spawn()
	actor.position = Vector2(3, 4)
	actor.modulate = Color(0, 0, 0, 0.5)
	actor.bag.append("lamp")
	actor.anything = Vector3.UP
	succeeds(Keepsake.slot("save").capture_group(&"actors"))
	actor.bag.append("late")
	succeeds(Keepsake.slot("save").save())
	actor.free()
	restart()
	actor = spawn()
	same(succeeds(Keepsake.slot("save").restore_group(&"actors")), PackedStringArray())
	same([actor.position, actor.modulate], [Vector2(3, 4), Color(1, 1, 1, 0.5)])
	same([actor.bag, actor.anything], [["lamp"] as Array[String], Vector3.UP])


func test_a_node_with_no_script_chooses_in_its_metadata() -> void:
	var door := Node2D.new()
	door.name = "Door"
	door.set_meta(&"saved_properties", PackedStringArray(["visible"]))
	door.add_to_group(&"actors")
	add_child(door)
	var slot := Keepsake.slot("save")
	succeeds(slot.capture_group(&"actors"))
	same(slot.data.actors, {str(door.get_path()): {"visible": true}})


func test_absent_nodes_and_unknown_properties_are_kept() -> void:
	var slot := Keepsake.slot("save")
	slot.data.actors = {"far": {"health": 1}, "ada": {"mana": 2}}
	spawn("ada")
	same(succeeds(slot.restore_group(&"actors")), PackedStringArray(["far"]))
	succeeds(slot.capture_group(&"actors"))
	same([slot.data.actors.far, slot.data.actors.ada.mana], [{"health": 1}, 2])
	same(get_child_count(), 1)


func test_a_node_that_is_being_freed_is_captured_unless_it_is_replaced() -> void:
	var slot := Keepsake.slot("save")
	for id: String in ["coin", "ada"]:
		var old := spawn(id)
		old.health = 0
		old.queue_free()
	spawn("ada")
	succeeds(slot.capture_group(&"actors"))
	same([slot.data.actors.coin.health, slot.data.actors.ada.health], [0, 10])


func test_a_level_can_capture_its_nodes_as_it_leaves() -> void:
	var slot := Keepsake.slot("save")
	succeeds(slot.restore_group(&"actors"))
	var level := Node.new()
	level.name = "Level"
	add_child(level)
	var actor := spawn()
	actor.reparent(level)
	actor.health = 3
	var path := "%s/Level/Actor1" % get_path()
	same(str(actor.get_path()), path)
	level.tree_exiting.connect(slot.capture_group.bind(&"actors"))
	level.free()
	same([slot.data.actors.keys(), slot.data.actors[path].health], [[path], 3])


func test_a_node_that_left_before_a_load_is_of_another_game() -> void:
	var slot := Keepsake.slot("save")
	succeeds(slot.restore_group(&"actors"))
	var actor := spawn("ada")
	remove_child(actor)
	succeeds(slot.reload())
	succeeds(slot.capture_group(&"actors"))
	same(slot.data.actors, {})
	actor.free()


func test_a_save_cannot_choose_a_property() -> void:
	var actor := spawn("ada")
	var slot := Keepsake.slot("save")
	slot.data.actors = {"ada": {"script": null, "name": "Eve", "saved_properties": ["name"]}}
	succeeds(slot.restore_group(&"actors"))
	check(actor.get_script() == Actor and actor.name == "Actor0")


func test_a_value_of_the_wrong_type_is_passed_over() -> void:
	var actor := spawn("ada")
	var slot := Keepsake.slot("save")
	slot.data.actors = {"ada": {"position": "north", "health": 4.0}}
	fails(slot.restore_group(&"actors"), Status.INVALID, "/actors/ada/position")
	same([actor.position, actor.health], [Vector2.ZERO, 4])
	actor.saved_properties = ["material"]
	slot.data.actors = {"ada": {"material": "res://main.gd"}}
	fails(slot.restore_group(&"actors"), Status.INVALID, "/actors/ada/material")
	slot.data.actors = {"ada": 3}
	fails(slot.restore_group(&"actors"), Status.INVALID, "/actors/ada")


func test_mistakes_in_the_nodes_change_nothing() -> void:
	var slot := Keepsake.slot("save")
	var actor := spawn("ada")
	actor.anything = self
	fails(slot.capture_group(&"actors"), Status.INVALID, "/actors/ada/anything: an Object")
	for misspelt: String in ["helth", "position:z", "anything:helth"]:
		actor.saved_properties = ["material:resource_name", misspelt]
		fails(slot.capture_group(&"actors"), Status.MISUSE, '"%s"' % misspelt)
	actor.saved_properties = []
	var twin := spawn("ada")
	fails(slot.capture_group(&"actors"), Status.MISUSE, "another node")
	twin.free()
	var nameless := Actor.new()
	nameless.add_to_group(&"actors")
	add_child(nameless)
	fails(slot.capture_group(&"actors"), Status.MISUSE, "made up")
	same(slot.data, {})


class Actor:
	extends Node2D

	var saved_properties := ["position", "modulate:a", "health", "bag", "anything"]
	var save_id := ""
	var health := 10
	var bag: Array[String] = []
	var anything: Variant = 0
