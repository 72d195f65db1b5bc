extends "suite.gd"
## A full disk and a read-only folder. The argument is an empty disk of about 1 MB.

var disk: String


func main(arguments: PackedStringArray) -> int:
	disk = arguments[0]
	return await super([])


func loses_nothing(status: Status, block: Callable, unblock: Callable) -> void:
	folder = disk.path_join(str(status))
	restart()
	var slot := Keepsake.slot("save", {"gold": 1})
	succeeds(slot.save())
	var bytes := read_file("save.sav")
	block.call()

	slot.data.gold = 2
	slot.data.noise = Crypto.new().generate_random_bytes(50000)
	fails(slot.save(), status, "save")
	fails(await slot.save_async(), status, "save")
	fails(slot.save_as("auto-*"), status)
	slot.save_async()
	fails(Keepsake.flush(), status)
	same(failures.size(), 4)
	for failure in failures:
		fails(failure, status)
	same([slot.data.gold, read_file("save.sav"), succeeds(Keepsake.list("auto-*"))], [2, bytes, []])

	unblock.call()
	succeeds(slot.save())
	same(stored_gold(), 2)


func test_a_full_disk_loses_nothing() -> void:
	var filler := disk.path_join("filler")
	var fill := OS.execute.bind("dd", ["if=/dev/zero", "of=" + filler, "count=8192"], [], true)
	await loses_nothing(Status.FULL, fill, OS.execute.bind("rm", [filler]))


func test_a_read_only_folder_loses_nothing() -> void:
	var chmod := func(mode: String) -> void: OS.execute("chmod", ["-R", mode, disk])
	await loses_nothing(Status.UNAVAILABLE, chmod.bind("a-w"), chmod.bind("u+w"))
