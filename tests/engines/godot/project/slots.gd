extends "suite.gd"
## Loading, saving, the background, history and the menu.

var events := []


func save_gold(gold: int, slot_name := "save") -> KeepsakeSlot:
	var slot := Keepsake.slot(slot_name)
	slot.data.gold = gold
	succeeds(slot.save())
	return slot


# A file where the folder belongs stops even root from saving.
func block_storage() -> void:
	DirAccess.make_dir_recursive_absolute(folder)
	FileAccess.open(folder.path_join("game"), FileAccess.WRITE).close()


func test_a_name_has_one_slot() -> void:
	var slot := Keepsake.slot("save")
	same([slot.name, slot.state, slot.problem, slot.data], ["save", State.MISSING, null, {}])
	slot.data.gold = 5
	check(Keepsake.slot("save") == slot)
	same(Keepsake.slot("save").data.gold, 5)


func test_paths_make_their_parents_and_replace_none() -> void:
	var slot := Keepsake.slot("save")
	succeeds(slot.set_value("player/position", Vector2.ONE))
	same(slot.get_value("player/position"), Vector2.ONE)
	same(slot.get_value("player/position/x", 3), 3)
	fails(slot.set_value("player/position/x", 1), Status.INVALID, "/player/position:")
	same(slot.data, {"player": {"position": Vector2.ONE}})


func test_a_bad_name_gives_a_slot_that_says_so() -> void:
	var slot := Keepsake.slot("My Save", {"gold": 1})
	same([slot.state, slot.data, failures.size()], [State.REFUSED, {"gold": 1}, 1])
	fails(slot.problem, Status.MISUSE, "My Save")
	fails(slot.save(), Status.MISUSE, "My Save")
	fails(await slot.save_async(), Status.MISUSE, "My Save")
	fails(slot.reset(), Status.MISUSE)


func test_a_closed_slot_cannot_reach_another() -> void:
	var old := save_gold(1)
	succeeds(old.close())
	save_gold(2, "other")
	fails(old.save(), Status.MISUSE, "not open")
	same([old.data.gold, stored_gold("other"), stored_gold()], [1, 2, 1])


func test_a_background_save_takes_its_snapshot_at_the_call() -> void:
	var slot := Keepsake.slot("save", {"gold": 1, "bag": []})
	slot.save_async()
	slot.data.gold = 2
	slot.data.bag.append("late")
	restart()
	same(Keepsake.slot("save").data, {"gold": 1, "bag": []})


func test_results_come_while_the_tree_is_paused() -> void:
	events = []
	var note := func(slot_name: String) -> void: events.append(slot_name)
	Keepsake.saved.connect(note)
	get_tree().paused = true
	var slot := Keepsake.slot("save")
	for gold in 50:
		slot.data.gold = gold
		slot.save_async()
	succeeds(await slot.save_async())
	succeeds(slot.save())  # Direct calls are allowed after an await.
	get_tree().paused = false
	Keepsake.saved.disconnect(note)
	same([events.size(), events[0], stored_gold()], [52, "save", 49])


func test_a_failure_that_nobody_awaits_is_reported() -> void:
	var slot := Keepsake.slot("save")
	block_storage()
	slot.save_async()
	while failures.is_empty():
		await get_tree().process_frame
	fails(failures[0], Status.UNAVAILABLE)
	Keepsake.failed.disconnect(note_failure)
	slot.save_async()
	fails(Keepsake.flush(), Status.UNAVAILABLE)
	Keepsake.failed.connect(note_failure)
	check(take_logged("Keepsake: unavailable"))
	DirAccess.remove_absolute(folder.path_join("game"))
	succeeds(slot.save())
	succeeds(Keepsake.flush())


func test_being_suspended_or_closed_flushes() -> void:
	for what: int in [NOTIFICATION_APPLICATION_PAUSED, NOTIFICATION_WM_CLOSE_REQUEST]:
		Keepsake.slot("save-%d" % what).save_async()
		Keepsake.notification(what)
		same(Keepsake.slot("save-%d" % what).state, State.LOADED)


func test_a_save_during_a_load_cannot_overwrite_it() -> void:
	save_gold(7)
	restart()
	Keepsake.load_slot_async("save", {"gold": 0})
	var slot := Keepsake.slot("save")
	same(slot.data.gold, 7)
	slot.reload_async()
	slot.data.gold = 0
	fails(slot.save(), Status.BUSY)
	same(stored_gold(), 7)


func test_another_thread_is_refused() -> void:
	var slot := Keepsake.slot("save")
	var thread := Thread.new()
	thread.start(slot.save)
	var result: KeepsakeResult = thread.wait_to_finish()
	fails(result, Status.MISUSE, "main thread")
	check(take_logged("main thread"))


func test_a_damaged_save_is_recovered() -> void:
	save_gold(1)
	save_gold(2)
	write_file("save.sav", read_file("save.sav").slice(0, 40))
	same(stored_gold(), 2)
	same(Keepsake.slot("save").state, State.RECOVERED)
	fails(Keepsake.slot("save").problem, Status.DAMAGED)


func test_a_refused_save_is_protected_until_a_reset() -> void:
	write_file("settings.json", "{ broken")
	var slot := Keepsake.slot("settings", {"gold": 0})
	same([slot.state, failures.size()], [State.REFUSED, 1])
	slot.data.gold = 9
	fails(slot.save(), Status.PROTECTED)
	fails(slot.reload(), Status.DAMAGED)
	same(slot.data.gold, 9)
	succeeds(slot.reset())
	same([slot.state, slot.data], [State.LOADED, {"gold": 0}])
	check(succeeds(slot.history()).any(func(entry: Dictionary) -> bool: return entry.pinned))


func test_backups_pins_and_removal() -> void:
	var slot := Keepsake.slot("save", {"gold": 0})
	for gold: int in [1, 2, 3]:
		slot.summary = {"title": str(gold)}
		save_gold(gold)
	succeeds(slot.pin("boss"))
	var pin: Dictionary = succeeds(slot.history())[0]
	same(pin.label, "boss")
	succeeds(slot.restore())
	same([slot.data.gold, slot.summary], [2, {"title": "2"}])
	succeeds(slot.remove())
	same([slot.state, slot.data, slot.summary], [State.MISSING, {"gold": 0}, {}])
	succeeds(slot.restore(str(pin.entry)))
	same(slot.data.gold, 3)
	succeeds(slot.unpin(str(pin.entry)))
	fails(slot.restore("999"), Status.MISSING)


func test_a_backup_screen_works_in_the_background() -> void:
	var slot := Keepsake.slot("save")
	for gold: int in [1, 2, 3]:
		slot.data.gold = gold
		succeeds(await slot.save_async())
	same(succeeds(await slot.history_async()), succeeds(slot.history()))
	slot.data.gold = 9
	fails(await slot.restore_async("999"), Status.MISSING)
	same(slot.data.gold, 9)
	same(succeeds(await slot.restore_async()), null)
	same(slot.data.gold, 2)
	slot.restore_async()
	fails(slot.save(), Status.BUSY)
	succeeds(Keepsake.flush())
	same(slot.data.gold, 1)
	succeeds(slot.save())
	failures = []
	slot.restore_async()
	succeeds(Keepsake.close())
	same(failures, [] as Array[KeepsakeResult])


func test_erasing_empties_open_slots() -> void:
	var slot := save_gold(1)
	succeeds(Keepsake.erase("*"))
	same([slot.data, succeeds(slot.history())], [{}, []])


func test_autosaves_rotate_and_continue_finds_the_last() -> void:
	fails(await Keepsake.latest_async(), Status.MISSING)
	same(failures, [] as Array[KeepsakeResult])
	var first := Keepsake.slot("auto-1")
	for day: int in [1, 2, 3, 4]:
		succeeds(await playing({"day": day}, {"day": day}).save_as_async("auto-*"))
	same(succeeds(Keepsake.latest()).slot, "auto-1")
	var rows: Array = succeeds(await Keepsake.list_async("auto-*"))
	same(rows.map(func(row: Dictionary) -> int: return row.summary.day), [4, 3, 2])
	check(Keepsake.slot("auto-1").data.is_empty() and take_logged("use load_slot()"))
	check(Keepsake.load_slot("auto-1") == first)
	same(first.data, {"day": 4})
	same(succeeds(playing({}).save_as("save-*")), "save-1")


func test_a_summary_has_a_thumbnail_and_can_be_relabelled() -> void:
	var picture := Image.create_empty(1920, 1080, true, Image.FORMAT_RGB8)
	picture.fill(Color.RED)
	var slot := Keepsake.slot("save")
	slot.summary = {"title": "Cave", "at": Vector2.ONE, "thumbnail": picture}
	succeeds(await slot.save_async())
	succeeds(slot.label("title", "Keep"))
	var summary: Dictionary = succeeds(Keepsake.list("save"))[0].summary
	var small := Keepsake.thumbnail(summary)
	same([summary.title, summary.at], ["Keep", Vector2.ONE])
	same([small.get_size(), small.get_pixel(9, 9)], [Vector2i(256, 144), Color.RED])
	same(picture.get_width(), 1920)
	slot.summary = {}
	succeeds(slot.save())
	same(succeeds(Keepsake.list("save"))[0].summary, {})
	slot.summary = {"icon": self}
	fails(slot.save(), Status.INVALID, "/icon")


func test_a_false_thumbnail_gives_null() -> void:
	var huge := Image.create_empty(1, 1, false, Image.FORMAT_L8).save_png_to_buffer()
	huge[17] = 255
	for stored: Variant in [null, "res://main.gd", PackedByteArray([1]), huge]:
		same(Keepsake.thumbnail({"thumbnail": stored}), null)


func test_a_damaged_save_is_listed_with_its_problem() -> void:
	write_file("save-1.sav", "rubbish")
	var row: Dictionary = succeeds(Keepsake.list("save-*"))[0]
	same([row.slot, row.summary, row.has("problem")], ["save-1", {}, true])


func test_a_conflict_keeps_the_data_and_can_be_answered() -> void:
	var slot := save_gold(1)
	succeeds(playing({"gold": 50}).save_as("save"))
	slot.data.gold = 2
	fails(await slot.save_async(), Status.CONFLICT)
	succeeds(slot.keep_mine())
	same([slot.data.gold, stored_gold()], [2, 2])


func test_a_rollback_is_noticed_and_undone() -> void:
	save_gold(1)
	var stale := read_file("save.sav")
	same(save_gold(3000).rollback, {})
	write_file("save.sav", stale)
	same(stored_gold(), 1)
	var slot := Keepsake.slot("save")
	same(slot.rollback.lineage, "ahead")
	fails(Keepsake.slot("other").resolve(slot.rollback, KeepsakeSlot.Choice.TAKE), Status.MISUSE)
	succeeds(slot.resolve(slot.rollback, KeepsakeSlot.Choice.TAKE))
	same([slot.data.gold, slot.rollback, succeeds(Keepsake.conflicts())], [3000, {}, []])
