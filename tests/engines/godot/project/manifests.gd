extends "suite.gd"
## A manifest in res://, migrations and merges.

const Manifest := preload("res://addons/keepsake/manifest.gd")
const OLD := '{"$version": 1, "coins": 12, "at": [3, 4]}'

var thread_id := 0


func upgrade(hero: Dictionary) -> KeepsakeResult:
	thread_id = OS.get_thread_caller_id()
	hero.at = Vector2(float(hero.at[0]), float(hero.at[1]))
	return KeepsakeResult.success(hero)


func with_old_hero(function: Callable) -> void:
	restart("game.json")
	write_file("hero.json", OLD)
	succeeds(Keepsake.provide_function("upgrade", function))


func check_refuses(function: Callable, status: Status, words: String) -> void:
	with_old_hero(function)
	fails(Keepsake.slot("hero").problem, status, words)
	var slot := await Keepsake.load_slot_async("hero")
	fails(slot.problem, status, words)
	check(not slot.save().ok)
	same(read_file("hero.json").get_string_from_utf8(), OLD)


# Leaves a conflict copy, as a sync client does when two machines have played on from one save.
func diverge(mine: Dictionary, theirs: Dictionary) -> KeepsakeSlot:
	restart("game.json")
	succeeds(playing({"kills": 10, "best": Vector2.ZERO, "hat": "none"}, {}, "stats").save())
	var shared := read_file("stats.sav")
	var home := folder
	folder += "-laptop"
	restart("game.json")
	write_file("stats.sav", shared)
	Keepsake.slot("stats").data.merge(theirs, true)
	succeeds(Keepsake.slot("stats").save())
	var copy := read_file("stats.sav")
	folder = home
	restart("game.json")
	var slot := Keepsake.slot("stats")
	slot.data.merge(mine, true)
	succeeds(slot.save())
	write_file("stats (1).sav", copy)
	return slot


func test_the_default_folder_is_in_user_and_named_for_it() -> void:
	Keepsake.close()
	succeeds(Keepsake.open())
	var slot := Keepsake.slot("runs", {"count": 0})
	slot.data.count += 1
	succeeds(slot.save())
	check(FileAccess.file_exists("user://keepsake-tests/runs.sav"))
	# The editor's run comes first, and the exported game must find what it saved.
	check(slot.data.count > 1 or not OS.has_feature("template"))
	fails(Keepsake.open(), Status.MISUSE, "open already")


func test_a_renamed_project_keeps_its_saves() -> void:
	const NAME := "application/config/name"
	Keepsake.close()
	succeeds(Keepsake.open())
	succeeds(playing({"at": folder}, {}, "renamed").save())
	Keepsake.close()
	var title: String = ProjectSettings.get_setting(NAME)
	ProjectSettings.set_setting(NAME, "Renamed")
	same(OS.get_user_data_dir().get_file(), "Renamed")
	same(Keepsake.slot("renamed").data, {"at": folder})
	ProjectSettings.set_setting(NAME, title)


func test_the_written_manifest_is_the_default_one() -> void:
	DirAccess.make_dir_recursive_absolute(folder)
	var path := folder.path_join("keepsake.json")
	succeeds(Manifest.write_starter(path))
	fails(Manifest.write_starter(path), Status.CONFLICT)
	Keepsake.close()
	succeeds(Keepsake.open("", "", folder))
	succeeds(playing({"gold": 4}).save_as("save"))
	Keepsake.close()
	succeeds(Keepsake.open(path, "", folder))
	same(Keepsake.slot("save").data, {"gold": 4})


func test_a_missing_manifest_is_never_replaced_by_the_default() -> void:
	restart("absent.json")
	fails(Keepsake.slot("save").problem, Status.CONFIG, "res://data/absent.json")
	fails(await playing({}).save_as_async("save"), Status.CONFIG)


func test_a_shape_beside_the_manifest_gives_defaults_and_rules() -> void:
	restart("game.json")
	var slot := Keepsake.slot("hero")
	same(slot.data, {"gold": 5})
	slot.data.gold = -1
	fails(await slot.save_async(), Status.INVALID, "/gold")


func test_a_variable_chooses_the_folder() -> void:
	restart("game.json")
	succeeds(Keepsake.provide("account", "ada"))
	succeeds(Keepsake.close())  # What was provided outlasts this.
	succeeds(Keepsake.slot("hero").save())
	check(FileAccess.file_exists(folder.path_join("ada/hero.json")))


func test_migrations_run_on_the_main_thread() -> void:
	for in_background: bool in [false, true]:
		with_old_hero(upgrade)
		thread_id = 0
		if in_background:
			await Keepsake.load_slot_async("hero")
		var slot := Keepsake.slot("hero")
		same(slot.data, {"at": Vector2(3, 4), "gold": 12})
		same(thread_id, OS.get_main_thread_id())
		succeeds(await slot.save_async())


func test_closing_runs_a_migration_that_is_waiting() -> void:
	with_old_hero(upgrade)
	thread_id = 0
	Keepsake.load_slot_async("hero")
	succeeds(Keepsake.close())
	same(thread_id, OS.get_main_thread_id())


func test_a_migration_that_fails_protects_the_save() -> void:
	var refuse := func(_hero: Variant) -> KeepsakeResult:
		return KeepsakeResult.failure(Status.INVALID, "100%s cursed")
	await check_refuses(refuse, Status.INVALID, "100%s cursed")
	var bare := func(hero: Variant) -> Variant: return hero
	await check_refuses(bare, Status.INVALID, "no KeepsakeResult")
	var live := func(_hero: Variant) -> KeepsakeResult: return KeepsakeResult.success({"me": self})
	await check_refuses(live, Status.INVALID, "/me: an Object")
	var gone := Node.new()
	var orphan := gone.get_meta
	gone.free()
	await check_refuses(orphan, Status.INVALID, "freed")


func test_a_script_error_in_a_migration_protects_the_save() -> void:
	if OS.has_feature("template"):
		return skip("an exported game does not check for script errors")
	var broken := func(hero: Dictionary) -> Dictionary: return hero.no_such_key
	await check_refuses(broken, Status.INVALID, "script error")
	Keepsake.close()
	check(take_logged("no_such_key"))


func test_a_migration_cannot_use_keepsake() -> void:
	var meddle := func(hero: Dictionary) -> KeepsakeResult:
		fails(Keepsake.close(), Status.MISUSE)
		fails(Keepsake.flush(), Status.MISUSE)
		fails(Keepsake.slot("hero").save(), Status.BUSY)
		fails(Keepsake.slot("hero").pin(), Status.MISUSE)
		fails(Keepsake.slot("hero").close(), Status.MISUSE)
		return upgrade(hero)
	with_old_hero(meddle)
	same((await Keepsake.load_slot_async("hero")).data.gold, 12)


func test_a_later_version_is_too_new() -> void:
	restart("game.json")
	write_file("hero.json", '{"$version": 4}')
	fails(Keepsake.slot("hero").problem, Status.TOO_NEW)
	fails(Keepsake.slot("stats").save_as("hero"), Status.PROTECTED)


func test_a_merge_uses_rules_and_the_games_function() -> void:
	var slot := diverge({"kills": 15, "best": Vector2(1, 0)}, {"kills": 13, "best": Vector2(0, 9)})
	var farther := func(sides: Dictionary) -> KeepsakeResult:
		var is_mine: bool = sides.mine.length() > sides.theirs.length()
		return KeepsakeResult.success(sides.mine if is_mine else sides.theirs)
	succeeds(Keepsake.provide_function("farther", farther))
	var conflict: Dictionary = succeeds(await Keepsake.conflicts_async())[0]
	same([conflict.file, conflict.lineage], ["stats (1).sav", "diverged"])
	succeeds(await slot.resolve_async(conflict, KeepsakeSlot.Choice.MERGE))
	same(slot.data, {"kills": 18, "best": Vector2(0, 9), "hat": "none"})
	same(succeeds(Keepsake.conflicts()), [])


func test_a_merge_that_fails_lists_the_places() -> void:
	var slot := diverge({"hat": "red"}, {"hat": "blue"})
	var conflict: Dictionary = succeeds(Keepsake.conflicts())[0]
	var result := slot.resolve(conflict, KeepsakeSlot.Choice.MERGE)
	fails(result, Status.CONFLICT)
	same([result.detail.unsettled[0].at, slot.data.hat], ["/hat", "red"])
	fails(await slot.resolve_async(conflict, KeepsakeSlot.Choice.MERGE), Status.CONFLICT)
	slot.resolve_async(conflict, KeepsakeSlot.Choice.TAKE)
	fails(await slot.save_async(), Status.BUSY)
	succeeds(Keepsake.flush())
	same(slot.data.hat, "blue")
