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
	if not is_main_thread():
		return report(wrong_thread())
	_last_number += 1
	var queued := ask(method, [_last_number] + arguments)
	if not queued.ok:
		return report(queued)
	var request := Request.new()
	request.asker = settle.get_object()
	request.settle = settle
	request.announce = announce
	_queued[_last_number] = request
	_waiting[settle] = _waiting.get(settle, 0) + 1
	return await request.done


func is_idle() -> bool:
	return _queued.is_empty()


func is_waiting_for(settle: Callable) -> bool:
	return is_main_thread() and settle in _waiting


## Calls a method of the library that delivers results: a poll, a flush or a close.
func deliver(method: StringName, arguments: Array = []) -> KeepsakeResult:
	var result := collect(method, arguments)
	announce_finished()
	return result


## The first half of [method deliver], in which none of the game's code runs. So every slot has the
## data that it loaded before anything can save.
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
