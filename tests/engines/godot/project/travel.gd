extends Node
## `write FOLDER SLOT` and `read FOLDER SLOT OTHER`: one value that every binding can hold.
## `write-own FOLDER` and `read-own FOLDER`: the forms that are Godot's own.

const Values := preload("values.gd")


func own(command: String) -> int:
	var value := {"all": Values.every_type(), "keys": {Vector2i(1, 2): 3}, "like": {"$map": 1}}
	var slot := Keepsake.slot("godot", {"potion": 1})
	if command == "write-own":
		slot.data = value
		return 0 if slot.save().ok else 1
	return 0 if var_to_bytes(slot.data) == var_to_bytes(value) else 1


func main(arguments: PackedStringArray) -> int:
	var value := {
		"name": "Adé",
		"gold": 9007199254740993,
		"speed": 1.0,
		"alive": true,
		"bag": ["lamp", 2],
		"none": [],
		"flags": {},
		"seed": PackedByteArray([0, 255, 16]),
		"doors": {7: "open"},
		"at": Vector2(1.5, -2.0),
		"tint": Color(1.0, 0.5, 0.25, 1.0),
	}
	Keepsake.open("", "travel", arguments[1])
	if arguments[0].ends_with("-own"):
		return own(arguments[0])
	var slot := Keepsake.slot(arguments[2])
	if arguments[0] == "write":
		slot.data = value
		slot.summary = {"title": "From godot"}
		return 0 if slot.save().ok else 1
	# This text sorts the keys, and tells 1 from 1.0.
	if var_to_str(slot.data) != var_to_str(value):
		printerr("found ", var_to_str(slot.data))
		return 1
	return 0 if slot.save_as(arguments[3]).ok else 1
