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
		Keepsake.notification(NOTIFICATION_APPLICATION_RESUMED)


func test_a_save_as_the_game_is_suspended_is_waited_for() -> void:
	Keepsake.notification(NOTIFICATION_APPLICATION_PAUSED)  # Before the game's own nodes.
	Keepsake.slot("save").save_async()
	same(Keepsake.slot("save").state, State.LOADED)
	Keepsake.notification(NOTIFICATION_APPLICATION_RESUMED)


func test_a_flush_fails_after_a_save_that_was_never_queued() -> void:
	var slot := playing({"pet": self})
	slot.save_async()
	fails(Keepsake.flush(), Status.INVALID, "/pet")
	slot.data.clear()
	slot.save_async()
	succeeds(Keepsake.flush())
	slot.save_as_async("other-*")
	fails(Keepsake.flush(), Status.MISUSE, "other-*")
	slot.summary.thumbnail = Image.create_empty(64, 64, false, Image.FORMAT_RGB8)
	slot.save_as_async("later-*")
	fails(Keepsake.flush(), Status.MISUSE, "later-*")
	fails(Keepsake.close(), Status.MISUSE, "later-*")


func test_defaults_that_stand_in_for_a_refused_save_are_saved_nowhere() -> void:
	write_file("save-1.sav", "not a save")
	var slot := Keepsake.load_slot("save-1", {"gold": 0})
	fails(slot.save_as("auto-*"), Status.PROTECTED)
	fails(await slot.save_as_async("save-1"), Status.PROTECTED)
	succeeds(slot.reset())
	succeeds(slot.save_as("auto-*"))


func test_a_slot_does_not_conflict_with_its_own_autosave() -> void:
	for day in 3:
		succeeds(playing({"day": day}).save_as("auto-*"))
	var slot := Keepsake.load_slot("auto-1")
	slot.data.day = 3
	slot.save_as_async("auto-*")
	slot.data.day = 4
	succeeds(await slot.save_async())
	same(Keepsake.load_slot("auto-1").data.day, 4)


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


func play_as(account: String, golds: Array[int]) -> KeepsakeSlot:
	succeeds(Keepsake.provide("account", account))
	for gold in golds:
		save_gold(gold, "own")
	return Keepsake.slot("own")


func gold_of(account: String) -> Variant:
	restart("game.json")
	return play_as(account, []).data.get("gold")


func test_a_slots_backups_are_its_own_after_the_account_changes() -> void:
	restart("game.json")
	play_as("bob", [300, 400, 500])
	restart("game.json")
	var ada := play_as("ada", [1, 2])
	succeeds(Keepsake.provide("account", "bob"))
	same(succeeds(await ada.history_async()), succeeds(ada.history()))
	succeeds(await ada.restore_async())
	same([ada.data.gold, gold_of("ada"), gold_of("bob")], [1, 1, 500])


func test_a_name_gives_the_present_accounts_slot() -> void:
	restart("game.json")
	var ada := play_as("ada", [1])
	var bob := play_as("bob", [300])
	succeeds(Keepsake.provide("mods", ["fishing"]))
	check(bob != ada and Keepsake.load_slot("own") == bob and play_as("ada", []) == ada)
	succeeds(bob.close())
	check(Keepsake.slot("own") == ada)
	same([gold_of("ada"), gold_of("bob")], [1, 300])


func test_a_slot_never_saves_into_another_account() -> void:
	restart("game.json")
	var ada := play_as("ada", [1])
	ada.save_as_async("own")
	succeeds(Keepsake.provide("account", "bob"))
	ada.data.gold = 2
	succeeds(await ada.save_async())
	ada.data.gold = 3
	succeeds(ada.save())
	fails(ada.save_as("own"), Status.MISUSE, "variable")
	same([gold_of("ada"), gold_of("bob")], [3, null])


func test_erasing_empties_open_slots() -> void:
	var slot := save_gold(1)
	var unsaved := [playing({"gold": 2}, {}, "play-1"), playing({"gold": 3}, {}, "other")]
	succeeds(Keepsake.erase("save,play-*"))
	same([slot.data, succeeds(slot.history())], [{}, []])
	same([unsaved[0].data, unsaved[1].data], [{}, {"gold": 3}])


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


func test_a_new_game_pins_the_last_autosave_of_the_old_one() -> void:
	for days: Array in [range(1, 4), range(4, 11)]:
		var game := Keepsake.load_slot("new-game")
		for day: int in days:
			game.summary.day = day
			succeeds(await game.save_as_async("auto-*"))
	var held := []
	for number: int in [1, 2, 3]:
		for entry: Dictionary in succeeds(Keepsake.slot("auto-%d" % number).history()):
			if entry.cause == "held":
				held.push_back(entry.summary.day)
	same(held, [3])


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


func with_picture(gold: int, color: Color) -> KeepsakeSlot:
	var picture := Image.create_empty(640, 360, false, Image.FORMAT_RGB8)
	picture.fill(color)
	return playing({"gold": gold}, {"thumbnail": picture}, "save")


func stored_color(slot_name: String) -> Color:
	var row: Dictionary = succeeds(Keepsake.list(slot_name))[0]
	return Keepsake.thumbnail(row.summary).get_pixel(0, 0)


func test_a_picture_is_encoded_on_another_thread_from_a_snapshot() -> void:
	var slot := with_picture(1, Color.RED)
	slot.save_async()
	check(Keepsake._session._held[0].encoder.is_started())
	slot.data.gold = 2
	slot.summary.thumbnail.fill(Color.BLUE)
	same([stored_gold(), stored_color("save")], [1, Color.RED])


func test_saves_with_and_without_pictures_keep_their_order() -> void:
	events = []
	var note := func(slot_name: String) -> void: events.append(slot_name)
	Keepsake.saved.connect(note)
	for number: int in range(1, 7):
		with_picture(number, Color.RED).save_as_async("save-%d" % number)
	playing({"gold": 7}).save_as_async("save-7")
	succeeds(await with_picture(8, Color.BLUE).save_as_async("save-1"))
	Keepsake.saved.disconnect(note)
	same(events, [1, 2, 3, 4, 5, 6, 7, 1].map(func(n: int) -> String: return "save-%d" % n))
	same([stored_color("save-1"), stored_color("save-6")], [Color.BLUE, Color.RED])

	with_picture(9, Color.RED).save_async()
	succeeds(playing({"gold": 10}, {}, "save").save())
	with_picture(11, Color.RED).save_as_async("save-2")
	same(succeeds(Keepsake.latest("save,save-*")).slot, "save-2")
	same(stored_gold(), 10)


func test_a_save_that_waits_for_its_picture_can_be_flushed_and_can_fail() -> void:
	with_picture(1, Color.RED).save_async()
	while Keepsake.flush(0).status == Status.BUSY:
		pass
	same(Keepsake.slot("save").state, State.LOADED)
	fails(await with_picture(2, Color.RED).save_as_async("none-*"), Status.MISUSE, "none-*")
	same(failures.size(), 1)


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
