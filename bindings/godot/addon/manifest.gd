@tool
extends RefCounted
## Private to the add-on: which manifest a game has, and where its saves are.

const PATH := "res://keepsake.json"
## The project setting that says where user:// was, in the system's data folder, when the plugin
## first ran. Renaming a project moves user://, but its saves stay there.
const HOME_SETTING := "keepsake/saves/user_folder"
const UNNAMED := "[unnamed project]"


## Where user:// is now, as [constant HOME_SETTING] would have it on any system.
static func present_home() -> String:
	var path := OS.get_user_data_dir().trim_prefix(OS.get_data_dir()).trim_prefix("/")
	return path.replace("Godot/app_userdata/", "godot/app_userdata/")


static func recorded_home() -> String:
	if not ProjectSettings.has_setting(HOME_SETTING):
		return ""
	return str(ProjectSettings.get_setting_with_override(HOME_SETTING))


static func has_moved() -> bool:
	return recorded_home() not in ["", present_home()]


## The folder that stands for user://.
static func home() -> String:
	return OS.get_data_dir().path_join(recorded_home()) if has_moved() else OS.get_user_data_dir()


static func resolve(folder: String) -> String:
	if folder.begins_with("user://"):
		return home().path_join(folder.trim_prefix("user://"))
	return ProjectSettings.globalize_path(folder)


## Opens [param native]. The result's value is the paths of the files that were read.
static func open(
	native: KeepsakeNative, path: String, game: String, user_folder: String
) -> KeepsakeResult:
	if path.is_empty() and game.is_empty() and FileAccess.file_exists(PATH):
		path = PATH
	var folder := resolve(user_folder)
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
	var title := home().get_file()
	if title == UNNAMED:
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
