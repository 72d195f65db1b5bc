extends Node
## What saving and loading 10,000 entities costs the game's thread, against Godot's usual ways.

const ENTITIES := 10000
const ROUNDS := 31

var _world := {}
var _slot: KeepsakeSlot


func main(_arguments: PackedStringArray) -> int:
	var entities := []
	for id in ENTITIES:
		entities.append(
			{
				"id": id,
				"name": "goblin %d" % id,
				"position": Vector2(randf() * 1000, randf() * 1000),
				"health": randi() % 100,
				"speed": randf(),
				"alive": id % 7 != 0,
				"bag": [randi() % 50, randi() % 50, randi() % 50],
			}
		)
	var by_name := {}
	for entity: Dictionary in entities:
		by_name[entity.name] = entity
	return _measure("In an Array", entities) + _measure("In a Dictionary", by_name)


func _measure(heading: String, entities: Variant) -> int:
	_world = {"entities": entities}
	_slot = Keepsake.slot("world")
	var ways := [_save_json, _encode_binary, _save_in_background, _save, _load_json, _load]
	ways.append(_load_in_background)
	var times := {}
	for _round in ROUNDS:
		for way: Callable in ways:
			_slot.data = _world
			if "load" in way.get_method():
				_slot.close()  # An open slot would not decode its save again.
				_slot = KeepsakeSlot.new()  # Freeing the last world is no part of either load.
			var start := _spent()
			way.call()
			times.get_or_add(way, []).append(_spent() - start)
	if _slot.data != _world:
		return 1

	for way: Callable in ways:
		times[way].sort()
		times[way] = times[way][ROUNDS >> 1] / 1e6
	print("%-20s %8s %8s %14s" % [heading, "ms", "of JSON", "of var_to_bytes"])
	for way: Callable in ways:
		var title := way.get_method().trim_prefix("_")
		var json: float = times[_load_json if "load" in title else _save_json]
		var binary := "" if "load" in title else "%.2f" % (times[way] / times[_encode_binary])
		print("%-20s %8.1f %8.2f %14s" % [title, times[way], times[way] / json, binary])
	return 0


# This thread's time on a processor, in nanoseconds. Linux brings the figure up to date at a sleep.
func _spent() -> int:
	OS.delay_usec(1)
	var file := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
	return file.get_line().get_slice(" ", 0).to_int()


func _save_json() -> void:
	FileAccess.open("user://world.json", FileAccess.WRITE).store_string(JSON.stringify(_world))


func _encode_binary() -> void:
	var_to_bytes(_world)


# The flush sleeps while the writer works, and then does what a later frame's poll would.
func _save_in_background() -> void:
	_slot.save_async()
	Keepsake.flush()


func _save() -> void:
	_slot.save()


func _load_json() -> void:
	_slot.data = JSON.parse_string(FileAccess.get_file_as_string("user://world.json"))


func _load() -> void:
	_slot = Keepsake.slot("world")


func _load_in_background() -> void:
	Keepsake.load_slot_async("world")
	_slot = Keepsake.slot("world")
