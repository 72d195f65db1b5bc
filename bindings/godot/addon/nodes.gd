extends RefCounted
## Private to the add-on: the chosen properties of a group of nodes.
##
## The nodes say which properties are read and set. A save never does, so it cannot name `script`.

const CHOICE := &"saved_properties"
const ID := &"save_id"

# For each group that has been used, the nodes that left the tree in this frame, and their paths.
# A level's _exit_tree() runs after its children have left, and is a natural place to capture them.
var _departed: Dictionary[StringName, Dictionary] = {}


## After a load, those nodes are of another game.
func forget_departed() -> void:
	for nodes: Dictionary in _departed.values():
		nodes.clear()


## The result's value is {id: {property: value}}. It shares the nodes' Arrays and Dictionaries.
func read(group: StringName) -> KeepsakeResult:
	var found := _find(group)
	if not found.ok:
		return found
	var nodes: Dictionary = found.value.merged(_find_leaving(group))
	var records := {}
	for id: String in nodes:
		var node: Node = nodes[id]
		var record := {}
		for property: String in _chosen(node):
			record[property] = node.get_indexed(property)
		records[id] = record
	return KeepsakeResult.success(records)


## Sets every property that fits. The result's value is the ids that no node has.
func write(group: StringName, records: Dictionary) -> KeepsakeResult:
	var found := _find(group)
	if not found.ok:
		return found
	var nodes: Dictionary = found.value
	var result := KeepsakeResult.success()
	var absent := PackedStringArray()
	for id: Variant in records:
		if not is_instance_valid(nodes.get(id)):
			absent.append(str(id))
			continue
		var node: Node = nodes[id]
		if records[id] is not Dictionary:
			result = invalid([group, id], "must be a Dictionary")
			continue
		var record: Dictionary = records[id]
		for property: String in _chosen(node):
			if record.has(property) and not _set_property(node, property, record[property]):
				var saved := type_string(typeof(record[property]))
				result = invalid([group, id, property], "the property cannot hold this " + saved)
	result.value = absent
	return result


## [param value] as an Array or Dictionary of the type of [param model]. Null if it does not fit.
static func typed_like(value: Variant, model: Variant) -> Variant:
	if value is Array and model is Array:
		var array: Array = model
		var items: Array = value
		if array.is_typed():
			if not _all_convert(items, array.get_typed_builtin()):
				return null
			array = array.slice(0, 0)
			array.assign(items)
			return array
	elif value is Dictionary and model is Dictionary:
		var dictionary: Dictionary = model
		var members: Dictionary = value
		if dictionary.is_typed():
			if not (
				_all_convert(members.keys(), dictionary.get_typed_key_builtin())
				and _all_convert(members.values(), dictionary.get_typed_value_builtin())
			):
				return null
			dictionary = dictionary.duplicate()
			dictionary.clear()
			dictionary.assign(members)
			return dictionary
	return value


static func invalid(place: Array, complaint: String) -> KeepsakeResult:
	var pointer := ""
	for key: Variant in place:
		pointer += "/" + str(key).replace("~", "~0").replace("/", "~1")
	return KeepsakeResult.failure(KeepsakeResult.Status.INVALID, pointer + ": " + complaint)


static func _tree() -> SceneTree:
	return Engine.get_main_loop()


func _watch(group: StringName) -> void:
	if _departed.is_empty():
		_tree().node_removed.connect(_note_departure)
		_tree().process_frame.connect(forget_departed)
	_departed.get_or_add(group, {})


func _note_departure(node: Node) -> void:
	for group in _departed:
		if node.is_in_group(group) and node.get_parent():
			# Its own get_path() would now remember this place, even after the node had moved.
			_departed[group][node] = "%s/%s" % [node.get_parent().get_path(), node.name]


# {id: node} of those on their way out, such as a coin that has been taken.
func _find_leaving(group: StringName) -> Dictionary:
	var paths := _departed[group].duplicate()
	for node in _tree().get_nodes_in_group(group):
		if node.is_queued_for_deletion():
			paths[node] = node.get_path()
		else:
			paths.erase(node)  # It has only moved.
	var nodes := {}
	for node: Variant in paths.keys():
		if is_instance_valid(node) and _fault_in_choice(node).is_empty():
			var given := _given_id(node)
			if given or "@" not in str(paths[node]):
				nodes[given if given else str(paths[node])] = node
	return nodes


# The result's value is {id: node}.
func _find(group: StringName) -> KeepsakeResult:
	_watch(group)
	var nodes := {}
	for node in _tree().get_nodes_in_group(group):
		if node.is_queued_for_deletion():
			continue
		var id := _given_id(node)
		var fault := ""
		if id.is_empty():
			id = str(node.get_path())
			if "@" in id:
				fault = "has a name that Godot made up, so give it a name or a save_id"
		if nodes.has(id):
			fault = "has the save_id of another node"
		if fault.is_empty():
			fault = _fault_in_choice(node)
		if not fault.is_empty():
			return KeepsakeResult.failure(
				KeepsakeResult.Status.MISUSE, "the node %s %s" % [node.get_path(), fault]
			)
		nodes[id] = node
	return KeepsakeResult.success(nodes)


static func _fault_in_choice(node: Node) -> String:
	if typeof(_chosen(node)) not in [TYPE_ARRAY, TYPE_PACKED_STRING_ARRAY]:
		return "has no list of saved_properties"
	for property: Variant in _chosen(node):
		if not (property is String or property is StringName):
			return "has saved_properties that are not text"
		if not _has_property(node, property):
			return 'has no property "%s"' % property
	return ""


# A path such as "stats:health" may lead through a null, or to a key that a Dictionary lacks now.
static func _has_property(node: Node, path: String) -> bool:
	if ":" not in path:
		return path in node
	var place: Variant = node
	var walked := PackedStringArray()
	for part in path.split(":"):
		if place == null or place is Dictionary:
			return true
		walked.append(part)
		var next: Variant = node.get_indexed(":".join(walked))
		if next == null and not (place is Object and part in place):
			return false
		place = next
	return true


static func _given_id(node: Node) -> String:
	var given: Variant = _setting(node, ID)
	return "" if given == null else str(given)


static func _setting(node: Node, key: StringName) -> Variant:
	return node.get_meta(key) if node.has_meta(key) else node.get(key)


static func _chosen(node: Node) -> Variant:
	return _setting(node, CHOICE)


static func _set_property(node: Node, property: String, saved: Variant) -> bool:
	var current: Variant = node.get_indexed(property)
	var value: Variant = typed_like(saved, current)
	if typeof(value) != typeof(saved):
		return false
	if not _converts(value, typeof(current)) and not _takes_any(node, property):
		return false
	node.set_indexed(property, value)
	return true


# Array.assign() would round 1.5 to fit, and the next save would make that last.
static func _all_convert(items: Array, type: int) -> bool:
	return type == TYPE_NIL or items.all(_converts.bind(type))


static func _converts(value: Variant, type: int) -> bool:
	match type:
		TYPE_OBJECT:
			return value == null
		TYPE_FLOAT:
			return value is float or value is int
		TYPE_INT:
			return value is int or (value is float and value == type_convert(value, TYPE_INT))
		TYPE_STRING, TYPE_STRING_NAME:
			return value is String or value is StringName
	return typeof(value) == type


static func _takes_any(node: Node, property: String) -> bool:
	for info in node.get_property_list():
		if info.name == property:
			return info.type == TYPE_NIL
	return false
