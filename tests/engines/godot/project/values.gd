extends "suite.gd"
## What can be saved, and what is refused.


func through(value: Variant, slot_name := "save") -> Variant:
	var slot := Keepsake.slot(slot_name)
	slot.data = value
	succeeds(slot.save())
	restart()
	same(Keepsake.slot(slot_name).state, State.LOADED)
	return Keepsake.slot(slot_name).data


func refused(value: Variant, status: Status, words: String) -> void:
	var slot := Keepsake.slot("save")
	slot.data = value
	fails(slot.save(), status, words)
	fails(await slot.save_async(), status, words)
	fails(slot.save_as("auto-*"), status, words)
	slot.data = {}
	check(not FileAccess.file_exists(path_of("save.sav")))


static func every_type() -> Array:
	var turn := Basis(Vector3(1, 2, 3).normalized(), 0.7)
	return [
		null, true, 7, 1.0, "Adé 🗝", Vector2(0.1, -2), Vector2i(-2147483648, 2147483647),
		Rect2(1, 2, 3, 4.5), Rect2i(1, 2, 3, 4), Vector3(1, 2, 1e-30), Vector3i(1, 2, 3),
		Transform2D(0.3, Vector2(5, 6)), Vector4(1, 2, 3, 4), Vector4i(1, 2, 3, 4),
		Plane(0, 1, 0, 2.5), Quaternion(0.1, 0.2, 0.3, 0.4), AABB(Vector3.ONE, Vector3.UP), turn,
		Transform3D(turn, Vector3(7, 8, 9)), Projection.create_perspective(60, 1.5, 0.1, 100),
		Color(0.1, 0.2, 0.3, 0.4), &"idle", ^"../Door:position:x", {"a": 1}, [1],
		PackedByteArray([0, 255]), PackedInt32Array([1, -2]), PackedInt64Array([1 << 60]),
		PackedFloat32Array([0.1, 3]), PackedFloat64Array([0.1, 3]), PackedStringArray(["é", ""]),
		PackedVector2Array([Vector2(1, 2), Vector2(3, 0.4)]), PackedVector3Array([Vector3.UP]),
		PackedColorArray([Color.TEAL]), PackedVector4Array([Vector4(1, 2, 3, 4)]),
	]


func test_every_data_type_comes_back_bit_for_bit() -> void:
	var values := every_type()
	same(values.size(), TYPE_MAX - 4)
	for slot_name: String in ["save", "settings"]:
		same(var_to_bytes(through({"all": values}, slot_name)), var_to_bytes({"all": values}))


func test_empty_values_keep_their_types() -> void:
	var emptied := func(each: Variant) -> Variant: return type_convert(null, typeof(each))
	var values := every_type().map(emptied)
	values[4] = ""
	values.append_array([&"", ^""])
	same(through({"all": values}), {"all": values})


func test_any_type_can_be_the_whole_save() -> void:
	for value: Variant in [[1, 2], Vector2(1, 2), {7: "lamp"}, {"$map": 1}, "text", {}]:
		same(through(value), value)


func test_numbers_are_exact() -> void:
	var least := -9223372036854775807 - 1
	var numbers := [9007199254740993, 9223372036854775807, least, 0.1, 1e300, INF, -INF]
	numbers.append_array([-1.0 / INF, NAN, Vector3(INF, -INF, -1.0 / INF)])
	numbers.append(Vector2(3.4028235e38, 1e-45))
	same(var_to_bytes(through({"n": numbers}).n), var_to_bytes(numbers))
	check(is_nan(through({"v": Vector2(NAN, 0)}).v.x))


func test_an_integer_too_large_for_godot_survives_a_load_and_a_save() -> void:
	write_file("settings.json", '{"seed": 18446744073709551615, "id": [9223372036854775808]}')
	var slot := Keepsake.slot("settings")
	same(slot.data, {"seed": {"$uint64": -1}, "id": [{"$uint64": -9223372036854775807 - 1}]})
	slot.data.own = {"$uint64": 5}
	succeeds(slot.save())
	var text := read_file("settings.json").get_string_from_utf8()
	check(": 18446744073709551615" in text and "9223372036854775808" in text, text)
	same(text.count("$uint64"), 1)


func test_keys_that_are_not_text_stay_so() -> void:
	var map := {7: "a", "7": "b", 7.5: "c", Vector2i(1, 2): {true: null}, null: 1, [1, 2]: 3}
	same(through({"map": map}), {"map": map})
	same(through({"map": map}, "settings"), {"map": map})


func test_a_string_name_key_is_text() -> void:
	var data := {}
	data.gold = 1
	same(through(data), {"gold": 1})


func test_a_dictionary_that_looks_like_a_tag_is_kept() -> void:
	var data := {"a": {"$vector2": [1, 2]}, "b": {"$$map": 1}, "c": {"$other": 1}, "d": {"$": 1}}
	data["e"] = {"$bytes": "AP8Q"}
	same(through(data, "settings"), data)
	var text := read_file("settings.json").get_string_from_utf8()
	check('"$$vector2"' in text and '"$$$map"' in text and '"$other"' in text)


func test_odd_text_survives_a_load_and_a_save() -> void:
	restart("game.json")
	write_file("own.json", '{"a\\u0000b": "\\ufeffx\\u0000y\\r\\n", "$version": 3}')
	var slot := Keepsake.slot("own")
	same(slot.data.values()[0].length(), 6)
	succeeds(slot.save())
	var text := read_file("own.json").get_string_from_utf8()
	check('"a\\u0000b"' in text and 'x\\u0000y\\r\\n"' in text and '"$version": 3' in text, text)


func test_large_packed_arrays_are_copied_at_the_call() -> void:
	var tiles := PackedInt32Array(range(100000))
	var slot := Keepsake.slot("save")
	slot.data.tiles = tiles
	slot.save_async()
	tiles[5] = -1
	restart()
	check(Keepsake.slot("save").data.tiles == PackedInt32Array(range(100000)))


# A long Array of Dictionaries with the same keys is stored by column.
func records() -> Array:
	var rows := []
	for id in 100:
		var row := {"id": id << 56, "mixed": id, "zero": -1.0 / INF}
		for value: Variant in every_type():
			row[type_string(typeof(value))] = value
		rows.append(row)
	return rows


func test_records_come_back_however_they_differ() -> void:
	var reordered := {"mixed": 1}.merged(records()[0])
	var renamed: Dictionary = records()[0]
	renamed.erase("PackedVector4Array")
	var keyed := renamed.merged({7: 1})
	renamed["other"] = 1
	for odd: Variant in [records()[0], reordered, renamed, keyed, {}, {"$map": 1}, 3]:
		for index: int in [0, 1, 50, 99]:
			var rows := records()
			rows[70].mixed = 1.0
			rows[60].Vector2 = Vector3.ONE
			rows[index] = odd
			check(var_to_bytes(through(rows)) == var_to_bytes(rows), "at %d" % index)
	check(var_to_bytes(through(records(), "settings")) == var_to_bytes(records()))


func test_a_fault_in_a_record_is_named() -> void:
	var rows := records()
	rows[40].mixed = self
	await refused({"rows": rows}, Status.INVALID, "/rows/40/mixed: an Object")
	rows[40].mixed = rows[40]
	await refused({"rows": rows}, Status.INVALID, "/rows/40/mixed: this Dictionary contains")
	rows[40].mixed = rows
	await refused(rows[40], Status.INVALID, "/mixed/40: this Dictionary contains")
	rows[40].clear()
	var wide := []
	for _level in 20:
		var row := {"a": wide, "b": 1}
		wide = []
		wide.resize(40)
		wide.fill(row)
	await refused(wide, Status.TOO_LARGE, "1 GiB")


func test_live_things_are_refused_by_place() -> void:
	await refused({"party": [1, {"pet": self}]}, Status.INVALID, "/party/1/pet: an Object")
	await refused({"a/b": {7: Resource.new()}}, Status.INVALID, "/a~1b/7: an Object")
	await refused({"f": refused}, Status.INVALID, "/f: a Callable")
	await refused({"s": ready}, Status.INVALID, "/s: a Signal")
	await refused({"r": RID()}, Status.INVALID, "/r: an RID")
	await refused({"by": {self: 1}}, Status.INVALID, "/by/")
	var gone := Node.new()
	var data := {"gone": gone}
	gone.free()
	await refused(data, Status.INVALID, "/gone: an Object")


func test_a_cycle_is_refused_by_place() -> void:
	var data := {"bag": [1]}
	data.bag.append(data)
	await refused(data, Status.INVALID, "/bag/1: this Dictionary contains itself")
	data.clear()


func test_deep_nesting_is_refused() -> void:
	var lists: Variant = []
	var maps: Variant = {}
	for _level in 120:
		lists = [lists]
		maps = {1: maps}
	same(var_to_bytes(through({"deep": lists}, "deep").deep), var_to_bytes(lists))
	await refused(maps, Status.TOO_LARGE, "nested too deep")
	for _level in 400:
		lists = [lists]
	await refused(lists, Status.TOO_LARGE, "/0/0: this Array is nested too deep")


func test_shared_data_is_saved_but_cannot_run_away() -> void:
	var shared := range(2000)
	same(through({"a": shared, "b": [shared]}, "twice"), {"a": shared, "b": [shared]})
	var doubled := [1]
	for _level in 80:
		doubled = [doubled, doubled]
	await refused({"dag": doubled}, Status.TOO_LARGE, "1 GiB")


func test_what_godot_cannot_hold_refuses_the_save_and_protects_it() -> void:
	var cases := {
		'{"$vector2": [1]}': "/x/$vector2: must have 2 numbers",
		'{"$color": "red"}': "/x/$color: must be an array",
		'{"$vector3": [1, 2, "3"]}': "/x/$vector3/2",
		'{"$vector2": [1, 1e300]}': "/x/$vector2/1",
		'{"$vector2i": [1, 4294967296]}': "/x/$vector2i/1",
		'{"$vector2_array": [1, 2, 3]}': "a multiple of 2",
		'{"$string_array": ["a", 1]}': "/x/$string_array/1",
		'{"$node_path": 1}': "must be text",
		'{"$map": [[1]]}': "/x/$map/0",
		'{"$map": [[1, 2], [1, 3]]}': "/x/$map/1",
		'{"$map": [[{"$color": []}, 2]]}': "/x/$map/0/0/$color",
	}
	for text: String in cases:
		restart()
		write_file("settings.json", '{"x": %s}' % text)
		var slot := await Keepsake.load_slot_async("settings", {"x": 0})
		same([slot.state, slot.data], [State.REFUSED, {"x": 0}])
		fails(slot.problem, Status.INVALID, str(cases[text]))
		fails(slot.save(), Status.PROTECTED)
		same(read_file("settings.json").get_string_from_utf8(), '{"x": %s}' % text)


func test_a_load_makes_no_object() -> void:
	var data := {"a": {"$object": "res://main.gd"}, "b": 'Resource("res://main.gd")'}
	data["c"] = var_to_bytes_with_objects(RefCounted.new())
	same(through(data), data)
