class_name KeepsakeSlot
extends RefCounted
## One save, and the game's data for it. [code]Keepsake.slot()[/code] gives one.
##
## Change [member data], then call [method save] or [method save_async]. Nothing is saved unasked.
## [codeblock]
## var save := Keepsake.slot("progress", {"gold": 0})
## save.data.gold += 10
## save.save()
## [/codeblock]

## Where [member data] came from.
enum State {
	UNLOADED,  ## Storage has not been read yet, or the slot is closed.
	MISSING,  ## There is no save, so the data is the defaults.
	LOADED,  ## The stored save.
	RECOVERED,  ## The save is damaged or gone, so the data is the newest backup that loads.
	REFUSED,  ## The save does not load. It is protected: saving fails until that is dealt with.
}

## What [method resolve] does with a conflict.
enum Choice {
	KEEP = 1,  ## Keep the stored save.
	TAKE = 2,  ## Take the other version.
	MERGE = 3,  ## Merge the two, by the manifest's rules.
}

const _Session := preload("session.gd")
const _Holder := preload("holder.gd")
const _Nodes := preload("nodes.gd")
const _Thumbnail := preload("thumbnail.gd")

## The game's data: usually a [Dictionary]. A load refills the same one, and likewise each Array
## and Dictionary that the defaults have.
var data: Variant = {}
## What a menu shows of the save, such as a title. It is stored with [member data], and its
## [code]"thumbnail"[/code] may be an [Image].
var summary := {}
## The slot's name.
var name: String:
	get:
		return _name
## Where [member data] came from.
var state: State:
	get:
		if _failure:
			return State.REFUSED
		return _describe().get("state", State.UNLOADED)
## Why the save was refused, or what it was recovered from; otherwise [code]null[/code].
var problem: KeepsakeResult:
	get:
		var found: Dictionary = _describe().get("problem", {})
		return KeepsakeResult.from_native(found) if found.get("status") else _failure
## What Keepsake records of the stored save, such as its [code]"time"[/code].
var meta: Dictionary:
	get:
		return _describe().get("meta", {})
## This machine's last write, if the last load found a save that lacks it; otherwise empty.
## It is a conflict, as in [code]Keepsake.conflicts()[/code].
var rollback: Dictionary:
	get:
		var found: Variant = _describe().get("rollback")
		return found if found is Dictionary else {}

var _session: _Session
var _name: String
var _index := -1
var _failure: KeepsakeResult  # Why the slot did not open.
var _holder := _Holder.new({})
var _nodes := _Nodes.new()
var _has_loaded := false  # Or has tried to.
var _has_game := false  # Whether a load has succeeded, so that the data is not just a stand-in.
var _has_defaults := false
var _has_summary := false  # Whether storage or the library holds one, which must be replaced.
var _is_new_game := false  # From a load_slot() that finds no save, until the next save_as().
var _is_stale := false  # Whether another slot's save_as() has put other data in this one.
var _is_behind := false  # Whether its own has, which the library's handle would take as a conflict.
var _may_be_behind := 0  # How many of its own are under way that may land on it.


## Stores [member data] and [member summary], and returns once they are on the disk.
func save() -> KeepsakeResult:
	if _saves_by_name():
		return save_as(_name)
	var result := _prepare_commit()
	if result.ok:
		_Thumbnail.encode(result.value.back())
		result = _session.ask(&"commit", [_Session.DIRECT] + result.value)
	_take_warnings(result)
	return _session.announce_as(result, &"saved", _name)


## [method save] in the background. It takes a snapshot at once, so the game may go on changing
## [member data]. Await it for the result, or do not: a failure is reported either way.
func save_async() -> KeepsakeResult:
	if _saves_by_name():
		return await save_as_async(_name)
	var result := _prepare_commit()
	if not result.ok:
		return _session.report(_session.refuse(self, result))
	var announce := _session.announce_as.bind(&"saved", _name)
	return await _session.ask_async(&"commit", result.value, _take_warnings, announce)


## For a save menu: stores [member data] and [member summary] in place of whatever [param target]
## holds. That is a slot, or a family such as [code]"auto-*"[/code], whose members take turns, or
## [code]"save-*"[/code], which gives its first free number. The result's value is the slot's name.
## It is [code]MISUSE[/code] on a slot of another account than the present one, and
## [code]PROTECTED[/code] on one that has only the defaults because its save is refused.
func save_as(target: String) -> KeepsakeResult:
	var result := _prepare_save_as(target)
	if result.ok:
		_Thumbnail.encode(result.value.back())
		result = _session.ask(&"save_as", [_Session.DIRECT] + result.value)
	_settle_save_as(result, _session.slots)
	return _announce_save_as(result)


## [method save_as] in the background. It takes a snapshot at once.
func save_as_async(target: String) -> KeepsakeResult:
	var result := _prepare_save_as(target)
	if not result.ok:
		return _session.report(_session.refuse(self, result))
	var may_land_here := _name.match(target)
	_may_be_behind += int(may_land_here)
	var settle := _settle_save_as.bind(_session.slots, may_land_here)
	return await _session.ask_async(&"save_as", result.value, settle, _announce_save_as)


## Reads the save again, in place of [member data]. If that fails, [member data] stays as it is.
func reload() -> KeepsakeResult:
	_finish_loading()
	return _session.announce_as(_load(), &"loaded", _name)


## [method reload] in the background. Until it is done, saving fails as [code]BUSY[/code].
func reload_async() -> KeepsakeResult:
	if _failure:
		return _session.report(_failure)
	var announce := _session.announce_as.bind(&"loaded", _name)
	return await _session.ask_async(&"load", [_index], _adopt, announce)


## The value at [param path] in [member data], such as [code]"player/position"[/code], or else
## [param fallback].
func get_value(path: String, fallback: Variant = null) -> Variant:
	var place: Variant = data
	for key in path.split("/"):
		if place is not Dictionary or key not in place:
			return fallback
		place = place[key]
	return place


## Sets the value at [param path] in [member data], making the Dictionaries on the way.
## It fails, and changes nothing, if something else is in the way.
func set_value(path: String, value: Variant) -> KeepsakeResult:
	var keys := Array(path.split("/"))
	var place: Variant = data
	for depth in keys.size():
		if place is not Dictionary:
			return _session.report(_Nodes.invalid(keys.slice(0, depth), "is no Dictionary"))
		if depth == keys.size() - 1:
			place[keys[depth]] = value
		elif keys[depth] not in place:
			place[keys[depth]] = {}
		place = place[keys[depth]]
	return KeepsakeResult.success()


## Copies properties of the nodes in [param group] to [code]data[group][/code]. Each node lists
## them in its [code]saved_properties[/code], and is known by its [code]save_id[/code] or else its
## path. What is there for other nodes stays. A failure changes nothing.
func capture_group(group: StringName) -> KeepsakeResult:
	var records := _records(group)
	var read := _nodes.read(group) if records.ok else records
	var copied := _session.ask(&"copy", [{group: read.value}]) if read.ok else read
	if not copied.ok:
		return _session.report(copied)
	var kept: Dictionary = records.value
	var captured: Dictionary = copied.value.values()[0]
	for id: String in captured:
		if kept.get(id) is not Dictionary:
			kept[id] = {}
		for property: String in captured[id]:
			kept[id][property] = captured[id][property]
	data[String(group)] = kept
	return KeepsakeResult.success()


## Sets the properties that [method capture_group] copied, on the nodes that are in [param group]
## now. It makes no node: the result's value is a [PackedStringArray] of the ids that have none.
## A saved value of the wrong type is passed over, and makes the result a failure.
func restore_group(group: StringName) -> KeepsakeResult:
	var result := _records(group)
	if result.ok:
		result = _session.ask(&"copy", [{group: result.value}])
	if result.ok:
		var records: Dictionary = result.value.values()[0]
		result = _nodes.write(group, records)
	return _session.report(result)


## Answers a [code]CONFLICT[/code]: stores the data that failed to save, and keeps the other save
## in history. To keep the other save instead, call [method reload].
func keep_mine() -> KeepsakeResult:
	return _session.announce_as(_ask(&"keep_mine"), &"saved", _name)


## Settles one of [code]Keepsake.conflicts()[/code], or [member rollback], and loads the outcome.
## The version that loses stays in history.
func resolve(conflict: Dictionary, choice: Choice) -> KeepsakeResult:
	if conflict.get("slot") != _name:
		return _refuse_conflict()
	return _follow(_ask_now(&"resolve", [conflict.get("file", ""), choice]))


## [method resolve] in the background. Until it is done, saving fails as [code]BUSY[/code].
func resolve_async(conflict: Dictionary, choice: Choice) -> KeepsakeResult:
	if conflict.get("slot") != _name:
		return _refuse_conflict()
	return await _replace_async(&"resolve", [conflict.get("file", ""), choice])


## Lists the earlier saves, newest first. The result's value is an [Array] of
## [code]{entry, sequence, cause, pinned, size}[/code], each with any [code]label[/code],
## [code]time[/code] and [code]summary[/code].
func history() -> KeepsakeResult:
	return _session.report(_ask_now(&"history"))


## [method history] in the background.
func history_async() -> KeepsakeResult:
	if _failure:
		return _session.report(_failure)
	return await _session.ask_async(&"history", [_index], _take_warnings, _session.report)


## Brings back an [param entry] of [method history], and loads it. With none, each call goes one
## backup further back.
func restore(entry := "") -> KeepsakeResult:
	return _follow(_ask_now(&"restore", [entry]))


## [method restore] in the background. Until it is done, saving fails as [code]BUSY[/code].
func restore_async(entry := "") -> KeepsakeResult:
	return await _replace_async(&"restore", [entry])


## Keeps the stored save in history, until [method unpin].
func pin(text := "") -> KeepsakeResult:
	return _session.report(_ask(&"pin", [text]))


## Removes an [param entry] that [method pin] made.
func unpin(entry: String) -> KeepsakeResult:
	return _session.report(_ask(&"unpin", [entry]))


## Changes one member of the stored save's summary, such as its title. The save keeps its time.
func label(key: String, value: Variant) -> KeepsakeResult:
	var stored: Variant = value
	var image := _Thumbnail.image_in({key: value})
	if image:
		stored = null
		if not image.is_empty():
			stored = _Thumbnail.shrink(image).save_png_to_buffer()
	var result := _ask(&"label", ["/" + key.replace("~", "~0").replace("/", "~1"), stored])
	if result.ok:
		summary = summary.merged({key: stored}, true)
		if stored == null:
			summary.erase(key)
		_has_summary = true
	return _session.report(result)


## Starts again from the defaults, even if the save is refused. The old save stays in history.
func reset() -> KeepsakeResult:
	var result := _ask(&"set_summary", [null])
	if not result.ok:
		return _session.report(result)
	return _follow(_ask(&"reset"))


## Removes the save, and goes back to the defaults. [method restore] can undo that.
func remove() -> KeepsakeResult:
	return _follow(_ask(&"remove"))


## Waits for the slot's background work, and lets go of its memory. It saves nothing new.
## [code]Keepsake.slot()[/code] then opens it afresh.
func close() -> KeepsakeResult:
	if _index < 0:
		return KeepsakeResult.success()
	var result := _session.collect(&"close_slot", [_index])
	if result.status != KeepsakeResult.Status.MISUSE:
		_index = -1
		result = _session.refusals.get(self, result) if result.ok else result
		_session.refusals.erase(self)
		_session.open_slots.erase(self)
		if _is_current():
			_session.slots.erase(_name)
	_session.announce_finished()
	return _session.report(result)


# Reads no storage. `context` is the result of opening Keepsake.
func _open(session: _Session, slot_name: String, context: KeepsakeResult) -> void:
	_session = session
	_name = slot_name
	var opened := session.ask(&"open_slot", [slot_name]) if context.ok else context
	if not opened.ok:
		_failure = opened
		return
	_index = opened.value
	var fresh := session.ask(&"fresh", [_index])
	data = _holder.hold(fresh.value if session.report(fresh).ok else {}, true)


func _add_defaults(defaults: Dictionary) -> void:
	if defaults.is_empty():
		return
	_has_defaults = true
	var filled: KeepsakeResult
	if _failure:
		filled = KeepsakeResult.from_native(KeepsakeNative.new().copy(defaults))
	else:
		filled = _session.ask(&"add_defaults", [_index, defaults, data])
	if _session.report(filled).value != null:
		_Holder.graft(data, filled.value)
		_holder.add_defaults(defaults)
		data = _holder.hold(data, false)


# Data that a load is about to replace must not be saved, under any name.
func _check_loaded() -> KeepsakeResult:
	if _failure:
		return _failure
	if _is_loading():
		return KeepsakeResult.failure(KeepsakeResult.Status.BUSY, '"%s" is still loading' % _name)
	return KeepsakeResult.success()


func _settle_save_as(result: KeepsakeResult, slots: Dictionary, was_counted := false) -> void:
	_may_be_behind -= int(was_counted)
	if not result.ok:
		return
	_Session.warn(result.value.get("warnings"))
	result.value = result.value.slot
	var target: KeepsakeSlot = slots.get(result.value)
	if target:
		target._is_behind = target == self
		target._is_stale = target != self


func _announce_save_as(result: KeepsakeResult) -> KeepsakeResult:
	return _session.announce_as(result, &"saved", str(result.value))


func _is_loading() -> bool:
	return _session.is_waiting_for(_adopt) or _session.is_waiting_for(_follow_async)


func _finish_loading() -> void:
	if _is_loading():
		_session.flush(-1)


func _load() -> KeepsakeResult:
	if _failure:
		return _failure
	var result := _session.ask(&"load", [_Session.DIRECT, _index])
	_adopt(result)
	return result


func _adopt(result: KeepsakeResult) -> void:
	_take_warnings(result)
	_has_loaded = _has_loaded or result.status != KeepsakeResult.Status.MISUSE
	if not result.ok:
		return
	var described := _describe()
	if described.get("state") == State.MISSING:
		result.value = _session.ask(&"fresh", [_index]).value
	data = _holder.hold(result.value, true)
	result.value = null
	var stored: Variant = described.get("meta", {}).get("summary")
	summary = stored if stored is Dictionary else {}
	_has_summary = _has_summary or not summary.is_empty()
	_has_game = true
	_is_stale = false
	_is_behind = false
	_nodes.forget_departed()
	_session.refusals.erase(self)


static func _has_replaced(result: KeepsakeResult) -> bool:
	return result.ok or result.status == KeepsakeResult.Status.UNSYNCED


# After a call that changes the stored save, the data has to follow.
func _follow(result: KeepsakeResult) -> KeepsakeResult:
	if not _has_replaced(result):
		return _session.report(result)
	var loaded := reload()
	return _session.report(result) if loaded.ok else loaded


func _replace_async(method: StringName, arguments: Array) -> KeepsakeResult:
	if _failure:
		return _session.report(_failure)
	var result := await _session.ask_async(
		method, [_index] + arguments, _follow_async, _session.report
	)
	var loading: _Session.Request = result.value
	result.value = null
	if loading == null:
		return result
	if not loading.is_done:
		await loading.done
	return result if loading.result.ok else loading.result


# It queues the load before any of the game's code runs, which could save the old data.
func _follow_async(result: KeepsakeResult) -> void:
	_take_warnings(result)
	var is_open := not _describe().is_empty()
	if is_open and _has_replaced(result):
		var announce := _session.announce_as.bind(&"loaded", _name)
		result.value = _session.queue(&"load", [_index], _adopt, announce)


func _refuse_conflict() -> KeepsakeResult:
	var complaint := 'that is no conflict of the slot "%s"' % _name
	return _session.report(KeepsakeResult.failure(KeepsakeResult.Status.MISUSE, complaint))


# Its value is the number of a snapshot of the data, and a copy of the summary with a small Image.
func _snapshot(target_index: int) -> KeepsakeResult:
	var ready := _check_loaded()
	if not ready.ok:
		return ready
	var image := _Thumbnail.image_in(summary)
	var plain := summary.duplicate()
	if image:
		plain.erase("thumbnail")
	var copied := _session.ask(&"copy", [plain])
	if not copied.ok:
		copied.message = 'the summary of "%s": %s' % [_name, copied.message]
		return copied
	if image and not image.is_empty():
		copied.value["thumbnail"] = _Thumbnail.shrink(image)
	var taken := _session.ask(&"snapshot", [_index, data, target_index])
	if not taken.ok:
		return taken
	_session.refusals.erase(self)
	return KeepsakeResult.success([taken.value, copied.value])


# The values of these two are the arguments of the library's method.
func _prepare_commit() -> KeepsakeResult:
	var result := _snapshot(-1)
	if result.ok:
		_has_summary = _has_summary or not summary.is_empty()
		result.value.insert(1, _index)
		if not _has_summary:
			result.value[-1] = false
		elif summary.is_empty():
			result.value[-1] = null
	return result


func _prepare_save_as(target: String) -> KeepsakeResult:
	if _index >= 0 and not _is_current():
		var complaint := '"%s" was opened before a variable changed, and so can only save()' % _name
		return KeepsakeResult.failure(KeepsakeResult.Status.MISUSE, complaint)
	if _index >= 0 and _has_loaded and not _has_game:
		var complaint := '"%s" did not load, so its data is only the defaults' % _name
		return KeepsakeResult.failure(KeepsakeResult.Status.PROTECTED, complaint)
	var target_index := -1
	for slot: KeepsakeSlot in _session.slots.values():
		if slot._has_defaults and slot._name.match(target):
			target_index = slot._index
	var result := _snapshot(target_index)
	if result.ok:
		result.value.insert(1, target)
		result.value.insert(2, int(_is_new_game))
		_is_new_game = false
	return result


func _is_current() -> bool:
	return _session.slots.get(_name) == self


# A slot that is behind saves by its name. Once that is another account's, only the handle will do.
func _saves_by_name() -> bool:
	if not _is_behind and _may_be_behind == 0:
		return false
	if _index < 0 or _is_current():
		return true
	_is_behind = not _session.ask(&"load", [_Session.DIRECT, _index]).ok
	_has_summary = true
	return false


func _records(group: StringName) -> KeepsakeResult:
	if not _Session.is_main_thread():
		return _Session.wrong_thread()
	var records: Variant = data.get(group, {}) if data is Dictionary else null
	if records is not Dictionary:
		return _Nodes.invalid([group], "must be a Dictionary")
	return KeepsakeResult.success(records)


func _ask(method: StringName, arguments: Array = []) -> KeepsakeResult:
	if _failure:
		return _failure
	var result := _session.ask(method, [_index] + arguments)
	_take_warnings(result)
	return result


# The same, for a call that has a background form.
func _ask_now(method: StringName, arguments: Array = []) -> KeepsakeResult:
	if _failure:
		return _failure
	var result := _session.ask(method, [_Session.DIRECT, _index] + arguments)
	_take_warnings(result)
	return result


func _describe() -> Dictionary:
	var result := _session.ask(&"describe", [_index])
	return result.value if result.ok else {}


func _take_warnings(_result: KeepsakeResult) -> void:
	_Session.warn(_session.ask(&"take_warnings", [_index]).value)
