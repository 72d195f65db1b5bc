extends SceneTree
## Compiles the add-on's scripts and the example's, so that Godot logs whatever is wrong with them.


func _initialize() -> void:
	for folder: String in ["res://", "res://addons/keepsake"]:
		for file in DirAccess.get_files_at(folder):
			if file.ends_with(".gd"):
				load(folder.path_join(file))
	quit()
