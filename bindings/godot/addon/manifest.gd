@tool
extends RefCounted
## Private to the add-on: which manifest a game has.

const PATH := "res://keepsake.json"


## Opens [param native]. The result's value is the paths of the files that were read.
static func open(
	native: KeepsakeNative, path: String, game: String, user_folder: String
) -> KeepsakeResult:
	if path.is_empty() and game.is_empty() and FileAccess.file_exists(PATH):
		path = PATH
	var folder := ProjectSettings.globalize_path(user_folder)
	if not path.is_empty():
		return KeepsakeResult.from_native(native.open(path, "", folder))
	var text := starter(game)
	if not text.ok:
		return text
	return KeepsakeResult.from_native(native.open("", text.value, folder))


## The text of the manifest for a game that has none.
static func starter(game: String) -> KeepsakeResult:
	var native := KeepsakeNative.new()
	if not game.is_empty():
		return KeepsakeResult.from_native(native.starter(game))
	# The name of user:// is the same in an export, and changes only if the folder does.
	var title := OS.get_user_data_dir().get_file()
	if title == "[unnamed project]":
		return KeepsakeResult.failure(
			KeepsakeResult.Status.CONFIG,
			"give the project a name: all unnamed projects share one user:// folder"
		)
	var text := KeepsakeResult.from_native(native.starter(title))
	# A title may have no letter that Keepsake allows in a folder's name.
	return text if text.ok else KeepsakeResult.from_native(native.starter("game"))


static func write_starter(path: String) -> KeepsakeResult:
	if FileAccess.file_exists(path):
		return KeepsakeResult.failure(KeepsakeResult.Status.CONFLICT, path + " exists already")
	var text := starter("")
	if not text.ok:
		return text
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file == null or not file.store_string(str(text.value)):
		return KeepsakeResult.failure(KeepsakeResult.Status.UNAVAILABLE, "cannot write " + path)
	return text
