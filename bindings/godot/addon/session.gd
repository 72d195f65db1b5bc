extends RefCounted
## Private to the add-on: the calls into the library, and the results that are on their way.
##
## A result is settled and reported here, and not by whoever awaits it, since Godot drops a
## waiting coroutine when its object is freed or its script is reloaded.

## Takes the place of a request's number in a direct call.
const DIRECT := 0

const Thumbnail := preload("thumbnail.gd")
## The methods that do not reach storage, and so need not wait their turn behind a held request.
const UNORDERED: Array[StringName] = [
	&"add_defaults", &"copy", &"describe", &"fresh", &"open_slot", &"poll", &"snapshot",
	&"take_warnings"
]
const SAVES: Array[StringName] = [&"commit", &"save_as"]
const MOST_ENCODERS := 4

var native := KeepsakeNative.new()
## Every open KeepsakeSlot, as a key. A name has one for each account, say, that it was opened in.
var open_slots := {}
## By name, the one that the name leads to now, so that no save has two.
var slots := {}
## By slot, why its last background save never reached the library, whose flush cannot know of it.
var refusals := {}
## The system may end a suspended game at any moment, so then each save is waited for.
var is_suspended := false

var _autoload: Object
var _last_number := 0
var _queued: Dictionary[int, Request] = {}
var _waiting: Dictionary[Callable, int] = {}  # How many of those have each `settle`.
var _finished: Array[Request] = []
# Those that the library has not been given: the first waits for its PNG, and the rest for the first.
var _held: Array[Request] = []
var _encoders := 0


func _init(autoload: Object) -> void:
	_autoload = autoload


static func is_main_thread() -> bool:
	return OS.get_thread_caller_id() == OS.get_main_thread_id()


static func wrong_thread() -> KeepsakeResult:
	return KeepsakeResult.failure(
		KeepsakeResult.Status.MISUSE,
		"call Keepsake on the main thread: its _async methods do their work on another"
	)


## Calls a method of the library, and reports nothing.
func ask(method: StringName, arguments: Array = []) -> KeepsakeResult:
	if not is_main_thread():
		return wrong_thread()
	if not _held.is_empty() and method not in UNORDERED:
		_release(-1)
	return _call(method, arguments)


## Queues a request. Its result goes to [param settle], then [param announce], then the caller.
func ask_async(
	method: StringName, arguments: Array, settle: Callable, announce: Callable
) -> KeepsakeResult:
	var request := queue(method, arguments, settle, announce)
	if request.is_done:
		return report(request.result)
	return await request.done


## The first half of [method ask_async]. A request that could not be queued is done at once.
## The last of the [param arguments] may be a summary of the add-on's own, with an Image.
func queue(method: StringName, arguments: Array, settle: Callable, announce: Callable) -> Request:
	var request := Request.new()
	request.method = method
	request.arguments = [_last_number + 1] + arguments
	if not is_main_thread():
		request.result = wrong_thread()
	elif not _hold(request):
		request.result = _call(method, request.arguments)
	request.is_done = request.result != null and not request.result.ok
	request.asker = settle.get_object()
	request.settle = settle
	request.announce = announce
	if request.is_done:
		if method in SAVES:
			settle.call(refuse(request.asker, request.result))
		return request
	_last_number += 1
	_queued[_last_number] = request
	_waiting[settle] = _waiting.get(settle, 0) + 1
	if is_suspended and method in SAVES:
		collect(&"flush", [-1])
	return request


func refuse(slot: Object, failure: KeepsakeResult) -> KeepsakeResult:
	if is_main_thread():
		refusals[slot] = failure
	return failure


## [param result] of a flush or a close, unless that is a success which a refusal belies.
func or_refusal(result: KeepsakeResult) -> KeepsakeResult:
	return refusals.values()[0] if result.ok and refusals else result


func is_idle() -> bool:
	return _queued.is_empty() and _finished.is_empty()


func is_waiting_for(settle: Callable) -> bool:
	return is_main_thread() and settle in _waiting


## Waits for the queue, and then for the loads that its restores and resolves have led to.
func flush(timeout_ms: int) -> KeepsakeResult:
	var before := _last_number
	var end := Time.get_ticks_msec() + timeout_ms
	var left := func() -> int: return maxi(end - Time.get_ticks_msec(), 0) if timeout_ms >= 0 else -1
	if is_main_thread() and not _release(timeout_ms):
		poll()
		return KeepsakeResult.failure(
			KeepsakeResult.Status.BUSY, "the time limit passed with saves still under way"
		)
	var result := collect(&"flush", [left.call()])
	if _last_number != before:
		var second := collect(&"flush", [left.call()])
		result = second if result.ok else result
	announce_finished()
	return or_refusal(result)


## After a variable has changed, a name may lead to another save than its open slot has.
func find_current() -> void:
	slots = {}  # A new one, since a save that is under way goes by the old.
	for slot: RefCounted in open_slots:
		if ask(&"is_current", [slot._index]).value:
			slots[slot.name] = slot


func poll() -> void:
	_release(0)
	var result := collect(&"poll")
	announce_finished()
	report(result)


## Calls a method of the library that delivers results: a poll, a flush or a close. None of the
## game's code runs until [method announce_finished], so every slot has the data that it loaded
## before anything can save.
func collect(method: StringName, arguments: Array = []) -> KeepsakeResult:
	var result := ask(method, arguments)
	if result.value != null:
		for answer: Dictionary in result.value:
			_finish(answer.request, KeepsakeResult.from_native(answer))
	result.value = null
	return result


func announce_finished() -> void:
	while is_main_thread() and not _finished.is_empty():
		var request: Request = _finished.pop_front()
		request.announce.call(request.result)
		request.is_done = true
		request.done.emit(request.result)


## Makes sure that a failure is not missed, whether or not the caller looks at it.
func report(result: KeepsakeResult) -> KeepsakeResult:
	if result.ok:
		return result
	if is_main_thread() and is_instance_valid(_autoload) and _autoload.has_connections(&"failed"):
		_autoload.emit_signal(&"failed", result)
	else:
		push_error("Keepsake: ", result)
	return result


## Reports a failure, or else emits the autoload's signal [param event].
func announce_as(result: KeepsakeResult, event: StringName, slot: String) -> KeepsakeResult:
	if result.ok and is_instance_valid(_autoload):
		_autoload.emit_signal(event, slot)
	return report(result)


static func warn(warnings: Variant) -> void:
	if warnings is Array:
		for warning: String in warnings:
			push_warning("Keepsake: ", warning)


func _call(method: StringName, arguments: Array) -> KeepsakeResult:
	var answer: Dictionary = native.callv(method, arguments)
	return KeepsakeResult.from_native(answer)


func _finish(number: int, result: KeepsakeResult) -> void:
	var request: Request = _queued[number]
	_queued.erase(number)
	_waiting[request.settle] -= 1
	if _waiting[request.settle] == 0:
		_waiting.erase(request.settle)
	request.result = result
	request.settle.call(result)
	_finished.push_back(request)


# Whether the request has to wait: for its own picture, or behind one that does.
func _hold(request: Request) -> bool:
	if _encoders == MOST_ENCODERS and Thumbnail.image_in(request.arguments.back()):
		_release(-1)
	request.encoder = Thumbnail.start_encoding(request.arguments.back())
	if request.encoder == null and _held.is_empty():
		return false
	_encoders += int(request.encoder != null)
	_held.push_back(request)
	return true


# Gives the library the held requests, in order. False if time ran out, which a negative never does.
func _release(timeout_ms: int) -> bool:
	var end := Time.get_ticks_msec() + timeout_ms
	while not _held.is_empty():
		var request := _held[0]
		if request.encoder:
			while timeout_ms >= 0 and request.encoder.is_alive():
				if Time.get_ticks_msec() >= end:
					return false
				OS.delay_usec(200)
			request.arguments[-1].thumbnail = request.encoder.wait_to_finish()
			_encoders -= 1
		_held.pop_front()
		var result := _call(request.method, request.arguments)
		if not result.ok:
			if request.method in SAVES:
				refuse(request.asker, result)
			_finish(request.arguments[0], result)
	return true


class Request:
	signal done(result: KeepsakeResult)

	var method: StringName
	var arguments: Array  # The first is its number.
	var encoder: Thread
	var asker: Object  # A Callable does not keep a closed slot alive.
	var settle: Callable
	var announce: Callable
	var result: KeepsakeResult
	var is_done := false
