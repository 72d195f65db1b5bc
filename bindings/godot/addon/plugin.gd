@tool
extends EditorPlugin
## Adds the autoload, a menu item that writes a manifest, and that manifest to every export.
## It also records where the saves are, so that renaming the project does not lose them.

const Manifest := preload("manifest.gd")
const MENU_ITEM := "Write Keepsake's Manifest"

var _exporter := Exporter.new()


func _enable_plugin() -> void:
	add_autoload_singleton("Keepsake", "res://addons/keepsake/keepsake.gd")
	_put_first("autoload/Keepsake")


func _disable_plugin() -> void:
	remove_autoload_singleton("Keepsake")


func _enter_tree() -> void:
	add_export_plugin(_exporter)
	add_tool_menu_item(MENU_ITEM, _write_manifest)
	_record_home()


func _exit_tree() -> void:
	remove_tool_menu_item(MENU_ITEM)
	remove_export_plugin(_exporter)


# Autoloads are made in order, and the game's own may use Keepsake as they are made.
func _put_first(autoload: String) -> void:
	for setting in ProjectSettings.get_property_list():
		var other: String = setting.name
		if other.begins_with("autoload/") and other != autoload:
			var order := mini(ProjectSettings.get_order(autoload), ProjectSettings.get_order(other) - 1)
			ProjectSettings.set_order(autoload, order)
	ProjectSettings.save()


func _record_home() -> void:
	if Manifest.has_moved():
		print("Keepsake: ", Exporter.describe_move())
	elif Manifest.recorded_home().is_empty() and Manifest.home().get_file() != Manifest.UNNAMED:
		ProjectSettings.set_setting(Manifest.HOME_SETTING, Manifest.present_home())
		ProjectSettings.save()


func _write_manifest() -> void:
	var result := Manifest.write_starter(Manifest.PATH)
	if result.ok:
		print("Keepsake: wrote ", Manifest.PATH)
		EditorInterface.get_resource_filesystem().scan()
	else:
		push_error("Keepsake: ", result)


## A game that was exported without its manifest would look for its saves in the wrong place.
class Exporter:
	extends EditorExportPlugin

	var _files: Array = []

	static func describe_move() -> String:
		return (
			'user:// has moved, but saves stay in "%s". ' % Manifest.recorded_home()
			+ "If this is a new game, or has no players yet, clear the project setting %s."
			% Manifest.HOME_SETTING
		)

	func _get_name() -> String:
		return "Keepsake"

	func _export_begin(_features: PackedStringArray, _debug: bool, _to: String, _how: int) -> void:
		_files = []
		if Manifest.has_moved():
			get_export_platform().add_message(
				EditorExportPlatform.EXPORT_MESSAGE_WARNING, "Keepsake", describe_move()
			)
		if not FileAccess.file_exists(Manifest.PATH):
			return
		var opened := Manifest.open(KeepsakeNative.new(), Manifest.PATH, "", "user://")
		if not opened.ok:
			get_export_platform().add_message(
				EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Keepsake", opened.message
			)
		for path: String in opened.value:
			if path.begins_with("res://") and path not in _files and FileAccess.file_exists(path):
				_files.append(path)
				add_file(path, FileAccess.get_file_as_bytes(path), false)

	func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
		if path in _files:
			skip()
