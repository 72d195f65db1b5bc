extends RefCounted
## Private to the add-on: the calls into the library, and the results that are on their way.
##
## A result is settled and reported here, and not by whoever awaits it, since Godot drops a
## waiting coroutine when its object is freed or its script is reloaded.

## Takes the place of a request's number in a direct call.
const DIRECT := 0

var native := KeepsakeNative.new()
## The open KeepsakeSlots by name, so that no name has two.
var slots := {}

var _autoload: Object
var _last_number := 0
var _queued: Dictionary[int, Request] = {}
var _waiting: Dictionary[Callable, int] = {}  # How many of those have each `settle`.
var _finished: Array[Request] = []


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
	var answer: Dictionary = native.callv(method, arguments)
	return KeepsakeResult.from_native(answer)


## Queues a request. Its result goes to [param settle], then [param announce], then the caller.
func ask_async(
	method: StringName, arguments: Array, settle: Callable, announce: Callable
) -> KeepsakeResult:
	var request := queue(method, arguments, settle, announce)
	if request.is_done:
		return report(request.result)
	return await request.done


## The first half of [method ask_async]. A request that could not be queued is done at once.
func queue(method: StringName, arguments: Array, settle: Callable, announce: Callable) -> Request:
	var request := Request.new()
	request.result = ask(method, [_last_number + 1] + arguments)
	request.is_done = not request.result.ok
	if request.is_done:
		return request
	request.asker = settle.get_object()
	request.settle = settle
	request.announce = announce
	_last_number += 1
	_queued[_last_number] = request
	_waiting[settle] = _waiting.get(settle, 0) + 1
	return request


func is_idle() -> bool:
	return _queued.is_empty()


func is_waiting_for(settle: Callable) -> bool:
	return is_main_thread() and settle in _waiting


## Waits for the queue, and then for the loads that its restores and resolves have led to.
func flush(timeout_ms: int) -> KeepsakeResult:
	var before := _last_number
	var end := Time.get_ticks_msec() + timeout_ms
	var result := collect(&"flush", [timeout_ms])
	if _last_number != before:
		var left := maxi(end - Time.get_ticks_msec(), 0) if timeout_ms >= 0 else -1
		var second := collect(&"flush", [left])
		result = second if result.ok else result
	announce_finished()
	return result


func poll() -> void:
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
			var request: Request = _queued[answer.request]
			_queued.erase(answer.request)
			_waiting[request.settle] -= 1
			if _waiting[request.settle] == 0:
				_waiting.erase(request.settle)
			request.result = KeepsakeResult.from_native(answer)
			request.settle.call(request.result)
			_finished.push_back(request)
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


class Request:
	signal done(result: KeepsakeResult)

	var asker: Object  # A Callable does not keep a closed slot alive.
	var settle: Callable
	var announce: Callable
	var result: KeepsakeResult
	var is_done := false
