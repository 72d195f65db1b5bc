extends Node
## The autoload [code]Keepsake[/code]: it gives the slots, and has the calls of a save menu.
##
## It delivers background results in each frame, even while the tree is paused. It waits for them
## when the game quits or the system suspends it. Call it on the main thread.
## [br][br]A [i]pattern[/i] is a slot's name, a prefix and [code]*[/code], or several of those with
## commas between.

@warning_ignore_start("unused_signal")  # The session emits them.
## A save is on the disk.
signal saved(slot_name: String)
## A slot has read its save, or found that there is none.
signal loaded(slot_name: String)
## A call failed, whether or not anything awaits it. While nothing is connected to this signal,
## failures go to Godot's error log.
signal failed(result: KeepsakeResult)
@warning_ignore_restore("unused_signal")

## Flags for [method list].
enum List {
	LOAD = 1,  ## Load each save in full, to find every one that has a problem.
	REMOVED = 2,  ## List only the slots that have no save, but a history.
	NEWEST_FIRST = 4,  ## In the order of saving, and not of name.
}

const _Session := preload("session.gd")
const _Manifest := preload("manifest.gd")
const _Thumbnail := preload("thumbnail.gd")
const _FLUSH_TURNS := 4

var _session := _Session.new(self)
var _is_open := false
var _manifest := ""
var _game := ""
var _user_folder := "user://"
var _provided := {}  # By key, the library's method and the value.


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _process(_delta: float) -> void:
	if not _session.is_idle():
		_session.poll()


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_WM_CLOSE_REQUEST, NOTIFICATION_EXIT_TREE:
			_finish_work()
		NOTIFICATION_APPLICATION_PAUSED:
			_finish_work()
			_session.is_suspended = true
		NOTIFICATION_APPLICATION_RESUMED:
			_session.is_suspended = false
		NOTIFICATION_PREDELETE:
			_finish_work()
			close()


## The slot called [param slot_name], which is loaded the first time. Later calls give the same
## object, with its data as the game left it. Members of [param defaults] are added where the data
## lacks them, unless the game has removed them. This never gives [code]null[/code]: see the slot's
## state and problem.
func slot(slot_name: String, defaults := {}) -> KeepsakeSlot:
	var found := _find(slot_name, defaults)
	if found._has_loaded:
		if found._is_stale:
			found._is_stale = false
			push_warning(
				'Keepsake: "%s" was saved over since it loaded: use load_slot()' % slot_name
			)
		return found
	found._finish_loading()
	if not found._has_loaded:
		found.reload()
	return found


## [method slot], but with what is stored now in place of its data: for Continue and Load.
## With no save it begins a new game, whose first [method KeepsakeSlot.save_as] pins the last
## autosave of the old one.
func load_slot(slot_name: String, defaults := {}) -> KeepsakeSlot:
	var found := _find(slot_name, defaults)
	found.reload()
	found._is_new_game = found.state == KeepsakeSlot.State.MISSING
	return found


## [method load_slot] in the background.
func load_slot_async(slot_name: String, defaults := {}) -> KeepsakeSlot:
	var found := _find(slot_name, defaults)
	await found.reload_async()
	found._is_new_game = found.state == KeepsakeSlot.State.MISSING
	return found


## Lists the saves that [param pattern] covers. The result's value is an [Array] of
## [code]{slot, state, size, meta, summary}[/code], with a [code]problem[/code] of
## [code]{status, message}[/code] for a save that does not load.
func list(pattern := "", flags: int = List.NEWEST_FIRST) -> KeepsakeResult:
	var result := _ask(&"list", [_Session.DIRECT, pattern, flags])
	_settle_rows(result)
	return _session.report(result)


## [method list] in the background.
func list_async(pattern := "", flags: int = List.NEWEST_FIRST) -> KeepsakeResult:
	return await _ask_async(&"list", [pattern, flags], _settle_rows, _session.report)


## Finds the save for Continue: the newest that loads. The result's value is a row of
## [method list]. With no save the status is [code]MISSING[/code], which is not reported.
func latest(pattern := "") -> KeepsakeResult:
	var result := _ask(&"latest", [_Session.DIRECT, pattern])
	_settle_rows(result)
	return _announce_latest(result)


## [method latest] in the background.
func latest_async(pattern := "") -> KeepsakeResult:
	return await _ask_async(&"latest", [pattern], _settle_rows, _announce_latest)


## Lists the other versions of saves that cloud sync has left. The result's value is an [Array] of
## [code]{slot, lineage, size, meta, summary}[/code], each with the [code]file[/code] of a conflict
## copy or the [code]entry[/code] of a rollback. See [method KeepsakeSlot.resolve].
func conflicts(pattern := "") -> KeepsakeResult:
	var result := _ask(&"conflicts", [_Session.DIRECT, pattern])
	_settle_rows(result)
	return _session.report(result)


## [method conflicts] in the background.
func conflicts_async(pattern := "") -> KeepsakeResult:
	return await _ask_async(&"conflicts", [pattern], _settle_rows, _session.report)


## The picture in [param summary], or [code]null[/code] if it has no sound PNG.
func thumbnail(summary: Dictionary) -> Image:
	return _Thumbnail.decode(summary)


## Destroys the saves that [param pattern] covers, and their history. Nothing can bring them back.
## Their open slots go back to their defaults.
func erase(pattern: String) -> KeepsakeResult:
	flush()
	var result := _ask(&"erase", [pattern])
	var report: Variant = result.value if result.ok else result.detail
	if report is Dictionary:
		_Session.warn(report.get("warnings"))
		# A slot that was never saved is not in the report, and a profile's are not in the pattern.
		var names: Array = report.erased.map(func(erased: Dictionary) -> String: return erased.slot)
		names.append_array(pattern.split(","))
		for found: KeepsakeSlot in _session.slots.values():
			if found.state == KeepsakeSlot.State.MISSING and names.any(found.name.match):
				found.reload()
	return _session.report(result)


## Gives the manifest what only the running game knows: a variable, a key or a list of mods.
## Call it before the slots that need it are opened. [code]null[/code] withdraws it. An open slot
## stays with its save, and if its name now leads to another, [method slot] opens that.
func provide(key: String, value: Variant) -> KeepsakeResult:
	var result := _provide(&"provide", key, value)
	if result.ok:
		_session.find_current()
	return _session.report(result)


## Registers a migration or merge function, which the manifest calls as [param key]. Call it before
## the slots that need it are opened. [param function] takes a value, and returns
## [method KeepsakeResult.success] of the new one, or [method KeepsakeResult.failure]. It runs on
## the main thread, and may neither await nor use Keepsake.
func provide_function(key: String, function: Callable) -> KeepsakeResult:
	return _session.report(_provide(&"provide_function", key, function))


## Waits for the background work, for at most [param timeout_ms] if that is not negative.
## A success means that every save which was asked for is on the disk.
func flush(timeout_ms := -1) -> KeepsakeResult:
	return _session.flush(timeout_ms) if _is_open else KeepsakeResult.success()


## Most games never call this. Keepsake opens itself with [code]res://keepsake.json[/code] if there
## is one, and otherwise with the starter manifest. Call it first to use another [param manifest],
## or the starter for the title [param game], or a [param user_folder] for the saves.
func open(manifest := "", game := "", user_folder := "user://") -> KeepsakeResult:
	if _is_open:
		return _session.report(
			KeepsakeResult.failure(KeepsakeResult.Status.MISUSE, "Keepsake is open already")
		)
	_manifest = manifest
	_game = game
	_user_folder = user_folder
	_provided.clear()
	return _session.report(_ensure_open())


## Waits for the background work, and closes every slot. The next call opens Keepsake again, as it
## was opened last and with all that was provided. Only [method open] starts afresh.
func close() -> KeepsakeResult:
	var result := _session.collect(&"close")
	if result.status != KeepsakeResult.Status.MISUSE:
		_is_open = false
		result = _session.or_refusal(result)
		_session.refusals.clear()
		for each: KeepsakeSlot in _session.open_slots:
			each._index = -1
		_session.open_slots.clear()
		_session.slots.clear()
	_session.announce_finished()
	return _session.report(result)


## The folder that holds the saves' folder. It is [code]user://[/code], or after the project has
## been renamed the folder which that was.
func get_user_folder() -> String:
	return _Manifest.resolve(_user_folder)


# What awaits one save may start another, and a loop of them would never end.
func _finish_work() -> void:
	for _turn in _FLUSH_TURNS:
		if not _session.is_idle():
			flush()


func _ensure_open() -> KeepsakeResult:
	if not _Session.is_main_thread():
		return _Session.wrong_thread()
	if _is_open:
		return KeepsakeResult.success()
	var result := _Manifest.open(_session.native, _manifest, _game, _user_folder)
	result.value = null
	_is_open = result.ok
	for key: String in _provided:  # Or the saves could go to another account.
		if result.ok:
			result = _session.ask(_provided[key][0], [key, _provided[key][1]])
	return result


func _provide(method: StringName, key: String, value: Variant) -> KeepsakeResult:
	var result := _ask(method, [key, value])
	if result.ok:
		_provided[key] = [method, value]
	return result


func _find(slot_name: String, defaults: Dictionary) -> KeepsakeSlot:
	var opened := _ensure_open()
	var found: KeepsakeSlot = _session.slots.get(slot_name) if opened.ok else null
	if found == null:
		found = KeepsakeSlot.new()
		found._open(_session, slot_name, opened)
		if found._failure == null:
			_session.slots[slot_name] = found
			_session.open_slots[found] = true
	found._add_defaults(defaults)
	return found


func _ask(method: StringName, arguments: Array) -> KeepsakeResult:
	var opened := _ensure_open()
	return _session.ask(method, arguments) if opened.ok else opened


func _ask_async(
	method: StringName, arguments: Array, settle: Callable, announce: Callable
) -> KeepsakeResult:
	var opened := _ensure_open()
	if not opened.ok:
		return _session.report(opened)
	return await _session.ask_async(method, arguments, settle, announce)


# Every row gets a summary, so that a menu need not test for a save that has lost its own.
func _settle_rows(result: KeepsakeResult) -> void:
	if not result.ok:
		return
	var rows: Array = result.value if result.value is Array else [result.value]
	for row: Dictionary in rows:
		var summary: Variant = row.meta.get("summary") if row.get("meta") is Dictionary else null
		row["summary"] = summary if summary is Dictionary else {}
		_Session.warn(row.get("warnings"))


func _announce_latest(result: KeepsakeResult) -> KeepsakeResult:
	return result if result.status == KeepsakeResult.Status.MISSING else _session.report(result)
