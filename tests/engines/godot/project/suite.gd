extends Node
## Runs each `test_` method with a folder of its own. An error that Godot logs fails the test.

const Status := KeepsakeResult.Status
const State := KeepsakeSlot.State

var folder: String
## What Keepsake has reported during this test.
var failures: Array[KeepsakeResult] = []
var logged := Log.new()

var _faults: Array[String] = []
var _checks := 0
var _skipped := ""


## An argument picks the tests whose names hold it.
func main(arguments: PackedStringArray) -> int:
	var counts := [0, 0, 0]
	OS.add_logger(logged)
	Keepsake.failed.connect(note_failure)
	for method in get_method_list():
		var test: String = method.name
		if test.begins_with("test_") and (arguments.is_empty() or arguments[0] in test):
			counts[await _run(test)] += 1
	OS.remove_logger(logged)
	var title: String = get_script().resource_path.get_file().get_basename()
	var where := "exported" if OS.has_feature("template") else "editor"
	print("godot %s (%s): %d passed, %d failed, %d skipped" % ([title, where] + counts))
	return mini(counts[1], 1)


func note_failure(result: KeepsakeResult) -> void:
	failures.append(result)


func skip(why: String) -> void:
	_skipped = why


func check(truth: bool, what := "") -> void:
	_checks += 1
	if not truth:
		_faults.append("check %d %s" % [_checks, what])


## Equal in type too, at every depth.
func same(found: Variant, expected: Variant) -> void:
	var texts := [var_to_str(found), var_to_str(expected)]
	check(texts[0] == texts[1] and typeof(found) == typeof(expected), "%s is not %s" % texts)


func succeeds(result: KeepsakeResult) -> Variant:
	check(result.ok, str(result))
	return result.value


func fails(result: KeepsakeResult, status: Status, words := "") -> void:
	var has_words := result and (words.is_empty() or words in result.message)
	check(has_words and result.status == status, str(result))


## Whether Godot logged an error or a warning with these words, which is then no fault.
func take_logged(words: String) -> bool:
	var before := logged.errors.size() + logged.warnings.size()
	var keep := func(line: String) -> bool: return words not in line
	logged.errors = logged.errors.filter(keep)
	logged.warnings = logged.warnings.filter(keep)
	return logged.errors.size() + logged.warnings.size() < before


## As a new run of the game would, with the starter manifest or one from res://data.
func restart(manifest := "") -> void:
	Keepsake.close()
	Keepsake.open("res://data/" + manifest if manifest else "", "game", folder)


## A game in play, which is saved under other names.
func playing(data: Variant, summary := {}, slot_name := "playing") -> KeepsakeSlot:
	var slot := Keepsake.slot(slot_name)
	slot.data = data
	slot.summary = summary
	return slot


func stored_gold(slot_name := "save") -> Variant:
	restart()
	return Keepsake.slot(slot_name).get_value("gold")


func path_of(file: String) -> String:
	return folder.path_join("game").path_join(file)


func read_file(file: String) -> PackedByteArray:
	return FileAccess.get_file_as_bytes(path_of(file))


func write_file(file: String, content: Variant) -> void:
	DirAccess.make_dir_recursive_absolute(path_of(""))
	var bytes: PackedByteArray = content.to_utf8_buffer() if content is String else content
	FileAccess.open(path_of(file), FileAccess.WRITE).store_buffer(bytes)


# 0 if it passed, 1 if it failed, 2 if it was skipped.
func _run(test: String) -> int:
	folder = "user://%d/%s" % [OS.get_process_id(), test]
	_faults = []
	_checks = 0
	_skipped = ""
	await get_tree().process_frame  # Leave whatever resumed the last test.
	restart()
	failures = []
	logged.errors = []
	logged.warnings = []
	await call(test)
	Keepsake.close()
	for child in get_children():
		child.free()
	if _skipped:
		print("SKIPPED ", test, ": ", _skipped)
		return 2
	check(_checks > 0, "nothing was checked")
	_faults.append_array(logged.errors)
	for fault in _faults:
		print("FAILED ", test, ": ", fault)
	return 1 if _faults else 0


class Log:
	extends Logger

	var errors: Array = []
	var warnings: Array = []

	func _log_error(
		_function: String,
		file: String,
		line: int,
		code: String,
		rationale: String,
		_notify: bool,
		type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		var into := warnings if type == ERROR_TYPE_WARNING else errors
		into.append("%s:%d: %s %s" % [file, line, code, rationale])
