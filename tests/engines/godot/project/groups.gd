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
	actor.saved_properties = ["helth"]
	fails(slot.capture_group(&"actors"), Status.MISUSE, '"helth"')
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
