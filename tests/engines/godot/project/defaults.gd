extends "suite.gd"
## Defaults, what the game removes from them, and references that it keeps.

const START := {"gold": 0, "bag": {"potion": 1, "rope": 1}, "quests": ["wake"]}


func drink_the_potion() -> KeepsakeSlot:
	var slot := Keepsake.slot("save", START)
	slot.data.bag.erase("potion")
	return slot


func test_defaults_fill_in_and_unknown_members_stay() -> void:
	const DEFAULTS := {"gold": 0, "bag": {"sword": 1}}
	var slot := Keepsake.slot("save", DEFAULTS)
	slot.data.bag.sword = 0
	slot.data.mod = 1
	succeeds(slot.save())
	restart()
	slot = Keepsake.slot("save", {"mana": 3, "bag": {"sword": 1, "rope": 2}})
	same(slot.data, {"gold": 0, "bag": {"sword": 0, "rope": 2}, "mod": 1, "mana": 3})


func test_a_typed_default_gives_its_type() -> void:
	var defaults := {"ids": [1] as Array[int], "seen": {} as Dictionary[int, bool]}
	Keepsake.slot("save", defaults).data.seen[4] = true
	succeeds(Keepsake.slot("save").save())
	restart()
	var slot := Keepsake.slot("save", defaults)
	check(slot.data.ids.is_typed() and slot.data.seen.is_typed())
	same([slot.data.ids[0], slot.data.seen[4], defaults.seen.size()], [1, true, 0])


func test_a_typed_default_rounds_nothing() -> void:
	succeeds(playing({"ids": [1.5, 2.0], "whole": [2.0], "seen": {1: 0.5}}).save_as("save"))
	var ints: Array[int] = []
	var slot := Keepsake.slot("save", {"ids": ints, "whole": ints, "seen": {} as Dictionary[int, int]})
	same(slot.data, {"ids": [1.5, 2.0], "whole": [2] as Array[int], "seen": {1: 0.5}})


func test_a_removed_member_stays_removed_and_a_new_one_arrives() -> void:
	var slot := drink_the_potion()
	succeeds(await slot.save_async())
	succeeds(slot.save_as("save-*"))
	succeeds(await slot.save_as_async("auto-*"))
	for slot_name: String in ["save", "save-1", "auto-1"]:
		restart()
		slot = await Keepsake.load_slot_async(slot_name, {"bag": {"potion": 1, "map": 1}})
		same(slot.data, {"gold": 0, "bag": {"rope": 1, "map": 1}, "quests": ["wake"]})
	succeeds(slot.reset())
	same(slot.data, {"bag": {"potion": 1, "map": 1}})


func test_a_script_without_the_defaults_neither_sees_nor_loses_what_was_removed() -> void:
	succeeds(drink_the_potion().save())
	restart()
	var slot := Keepsake.slot("save")
	same(slot.data.keys(), ["gold", "bag", "quests"])
	succeeds(slot.save())
	succeeds(slot.save_as("copy"))
	same(Keepsake.slot("save", START).data.bag, {"rope": 1})
	restart()
	same(Keepsake.slot("save", START).data.bag, {"rope": 1})
	same(Keepsake.slot("copy", START).data.bag, {"rope": 1})


func test_each_script_can_add_defaults_of_its_own() -> void:
	var bag: Dictionary = drink_the_potion().data.bag
	Keepsake.slot("save", START)
	Keepsake.slot("save", {"bag": {"potion": 1, "map": 1}})
	same(bag, {"rope": 1, "map": 1})


func test_defaults_that_come_late_bring_back_nothing_that_was_erased() -> void:
	succeeds(Keepsake.slot("save", START).save())
	restart()
	Keepsake.slot("save").data.bag.erase("potion")
	same(Keepsake.slot("save", {"bag": {"potion": 1, "map": 1}}).data.bag, {"rope": 1, "map": 1})


func test_data_with_no_defaults_follows_those_of_its_target() -> void:
	Keepsake.slot("auto-1", START)
	succeeds(playing({"bag": {}}).save_as("auto-*"))
	same(Keepsake.load_slot("auto-1").data, {"bag": {}})
	succeeds(playing({"bag": {"potion": 1}}).save())
	succeeds(playing({"bag": {}}).save_as("auto-1"))
	same(Keepsake.load_slot("auto-1").data.bag, {"rope": 1})


func test_defaults_that_come_during_a_load_are_filled_in() -> void:
	succeeds(drink_the_potion().save())
	Keepsake.slot("save").reload_async()
	var slot := Keepsake.slot("save", {"mana": 3})
	succeeds(Keepsake.flush())
	same([slot.data.get("mana"), slot.data.bag], [3, {"rope": 1}])


func test_defaults_may_have_keys_that_are_not_text() -> void:
	var slot := Keepsake.slot("save", {1: false, 2: false})
	same(slot.data, {1: false, 2: false})
	slot.data.erase(1)
	succeeds(slot.save())
	succeeds(slot.reload())
	same(slot.data, {2: false})


func test_a_migration_neither_sees_nor_loses_what_was_removed() -> void:
	restart("game.json")
	write_file("hero.json", '{"$version": 2, "gold": 1, "$removed": {"potion": null}}')
	var count := func(hero: Dictionary) -> KeepsakeResult:
		return KeepsakeResult.success({"gold": 1, "saw": hero.has("$removed")})
	succeeds(Keepsake.provide_function("upgrade", count))
	same(Keepsake.slot("hero", {"potion": 1}).data, {"gold": 1, "saw": false})


func test_what_the_game_holds_follows_a_load() -> void:
	var slot := Keepsake.slot("save", START.merged({"ids": [] as Array[int]}))
	var data: Dictionary = slot.data
	var bag: Dictionary = data.bag
	var ids: Array[int] = data.ids
	ids.append(1)
	succeeds(slot.save())
	ids.append(2)
	bag.clear()
	succeeds(await slot.reload_async())
	same([bag, ids], [START.bag, [1] as Array[int]])
	data.gold = 7
	bag.rope = 5
	succeeds(slot.save())
	restart()
	same([stored_gold(), Keepsake.slot("save").data.bag.rope], [7, 5])


func test_a_load_leaves_alone_what_the_game_put_in_data() -> void:
	var own := {"gold": 3}
	var slot := playing(own)
	succeeds(slot.reload())
	same([own, slot.data], [{"gold": 3}, {}])


func test_a_slot_can_go_on_saving_after_a_save_as_its_own_name() -> void:
	var slot := drink_the_potion()
	succeeds(slot.save_as("save"))
	slot.data.gold = 2
	succeeds(await slot.save_async())
	slot.reload_async()
	fails(slot.save_as("other"), Status.BUSY)
	same(stored_gold(), 2)
