extends RefCounted
## Private to the add-on: a slot's data, or an Array or Dictionary that its defaults have.
##
## The game may keep a reference to one, so a load refills it and does not replace it. It also has
## the type of its default, which a save does not record.

const Nodes := preload("nodes.gd")

var _model: Variant  # Empty, and of the default's type.
var _held: Variant  # What the game was given, or null.
var _members := {}


func _init(model: Variant) -> void:
	_model = model.duplicate()
	_model.clear()


## Gives [param data] the members that only [param filled] has, at every depth.
static func graft(data: Variant, filled: Variant) -> void:
	if data is not Dictionary or filled is not Dictionary or data.is_read_only():
		return
	for key: Variant in filled:
		if key in data:
			graft(data[key], filled[key])
		else:
			data[key] = filled[key]


func add_defaults(defaults: Variant) -> void:
	if defaults is not Dictionary:
		return
	for key: Variant in defaults:
		if defaults[key] is Array or defaults[key] is Dictionary:
			if key not in _members:
				_members[key] = get_script().new(defaults[key])
			_members[key].add_defaults(defaults[key])


## The container with the content of [param value]. That is the one which the game has already, if
## [param is_loaded]. Otherwise [param value] is the game's own, and is replaced only to be typed.
func hold(value: Variant, is_loaded: bool) -> Variant:
	if typeof(value) != typeof(_model) or value.is_read_only():
		return value
	for key: Variant in _members:
		if key in value:
			value[key] = _members[key].hold(value[key], is_loaded)
	var typed: Variant = value if value.is_same_typed(_model) else Nodes.typed_like(value, _model)
	if typed == null:
		return value
	if _held == null or _held.is_read_only():
		_held = typed
	elif is_loaded:
		_held.assign(typed)
		return _held
	return typed
