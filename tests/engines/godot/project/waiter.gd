extends Node


func save_and_wait() -> void:
	var slot := Keepsake.slot("save")
	slot.data.gold = 3
	await slot.save_async()
	name = "Saved"
