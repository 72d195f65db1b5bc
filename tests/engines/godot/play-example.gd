extends Node
## An autoload for the example. It steers over coins, and in a second run finds them gone.
## The arguments are the gold to expect at the start, and perhaps a file for a screenshot.


func _ready() -> void:
	await get_tree().process_frame
	var arguments := OS.get_cmdline_user_args()
	var meadow := get_tree().current_scene
	var player: Node2D = meadow.get_node("Player")
	var coins := meadow.get_node("Coins").get_children()
	var gold := coins.filter(func(coin: Node2D) -> bool: return not coin.visible).size()
	var is_right := gold == int(arguments[0]) and (gold > 0) == (player.position.x != 320)
	for coin: Node2D in coins.slice(gold, gold + 4):
		player.position = coin.position
		await Keepsake.saved
	meadow.get_node("Menu/Save").emit_signal(&"pressed")
	await Keepsake.saved
	Keepsake.flush()
	await get_tree().process_frame
	await get_tree().process_frame
	is_right = is_right and meadow.get_node("%Saves").get_child_count() == 4 + (gold >> 2)
	if arguments.size() > 1:
		await RenderingServer.frame_post_draw
		get_viewport().get_texture().get_image().save_png(arguments[1])
	get_tree().quit(0 if is_right else 1)
