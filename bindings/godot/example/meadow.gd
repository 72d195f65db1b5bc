extends Node2D
## Steer with the arrow keys. Each coin makes an autosave, and the game continues from the newest.

const COINS := 24
const SPEED := 240.0

var _slot: KeepsakeSlot

@onready var _player: Node2D = $Player
@onready var _status: Label = $Status


func _ready() -> void:
	for index in COINS:
		_add_coin(index)
	Keepsake.failed.connect(_show_failure)
	_slot = Keepsake.load_slot("new-game", {"gold": 0})
	var latest := Keepsake.latest()
	if latest.ok:
		play(str(latest.value.slot))
	await _show_saves()


func _process(delta: float) -> void:
	var heading := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	if heading:
		_player.rotation = heading.angle()
		_player.position += heading * SPEED * delta
		_player.position = _player.position.clamp(Vector2(20, 20), Vector2(620, 520))
	for coin: Node2D in $Coins.get_children():
		if coin.visible and coin.position.distance_to(_player.position) < 24:
			coin.hide()
			_slot.data.gold += 1
			save("auto-*")


func play(slot_name: String) -> void:
	var slot := Keepsake.load_slot(slot_name, {"gold": 0})
	if slot.state == KeepsakeSlot.State.REFUSED:
		return
	_slot = slot
	if _slot.restore_group(&"saved").ok:
		_status.text = "Gold: %d. Loaded %s" % [_slot.data.gold, slot_name]


func save(target: String) -> void:
	if not _slot.capture_group(&"saved").ok:
		return
	_slot.summary = {"title": "%d gold" % _slot.data.gold}
	if DisplayServer.get_name() != "headless":
		var screen := get_viewport().get_texture().get_image()
		_slot.summary.thumbnail = screen.get_region(Rect2i(0, 0, 640, 540))
	var result := await _slot.save_as_async(target)
	if result.ok:
		_status.text = "Gold: %d. Saved to %s" % [_slot.data.gold, result.value]
		await _show_saves()


func _show_saves() -> void:
	var listed := await Keepsake.list_async("auto-*,save-*")
	if not listed.ok:
		return
	for old in %Saves.get_children():
		old.queue_free()
	for row: Dictionary in listed.value:
		var summary: Dictionary = row.summary
		var button := Button.new()
		button.text = "%s\n%s" % [row.slot, summary.get("title", "Damaged")]
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.focus_mode = Control.FOCUS_NONE
		var picture := Keepsake.thumbnail(summary)
		if picture:
			button.icon = ImageTexture.create_from_image(picture)
			button.add_theme_constant_override(&"icon_max_width", 120)
		button.pressed.connect(play.bind(row.slot))
		%Saves.add_child(button)


func _show_failure(result: KeepsakeResult) -> void:
	_status.text = result.message


func _add_coin(index: int) -> void:
	var coin := Polygon2D.new()
	var outline := PackedVector2Array()
	for corner in 12:
		outline.append(Vector2.from_angle(corner * TAU / 12) * 12)
	coin.name = "Coin%d" % index
	coin.polygon = outline
	coin.color = Color.GOLD
	coin.position = Vector2(320, 285) + Vector2.from_angle(index * 2.4) * (70 + index * 7)
	coin.set_meta(&"saved_properties", ["visible"])
	coin.add_to_group(&"saved")
	$Coins.add_child(coin)
