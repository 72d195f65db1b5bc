extends Node
## `write FOLDER SLOT` and `read FOLDER SLOT OTHER`: one value that every binding can hold.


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
