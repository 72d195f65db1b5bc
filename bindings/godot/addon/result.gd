@tool
class_name KeepsakeResult
extends RefCounted
## How a call of Keepsake's ended, and what it gave.

enum Status {
	OK,  ## It succeeded.
	MISSING,  ## There is no such save, history entry or conflict.
	DAMAGED,  ## The bytes are not what was written.
	TOO_NEW,  ## A later version of the game wrote the save.
	FOREIGN,  ## The save belongs to another format, game or key.
	INVALID,  ## The data breaks a rule. The message names the place.
	TOO_LARGE,  ## A size or a depth is past its limit.
	UNAVAILABLE,  ## Storage could not be reached, read or written. It is unchanged.
	FULL,  ## Storage has no room. It is unchanged.
	BUSY,  ## A time limit passed, or the slot is still loading.
	CONFLICT,  ## Something else changed the save since the slot loaded it.
	PROTECTED,  ## The stored save does not load, so it may not be overwritten.
	UNSYNCED,  ## The save was replaced, but might not survive a power cut.
	UNCERTAIN,  ## Storage holds the old save or the new one; which is unknown.
	NO_MEMORY,  ## An allocation failed.
	CONFIG,  ## The manifest is wrong or missing.
	MISUSE,  ## The call itself is wrong: an argument, or where it was made.
	UNSUPPORTED,  ## This platform or store lacks what was asked for.
}

## Whether [member status] is [constant OK].
var ok: bool:
	get:
		return status == Status.OK
## What kind of failure it was.
var status := Status.OK
## One sentence that names the cause, and the place in the data. Empty after a success.
var message := ""
## The save format's own word for the failure, if it has one.
var reason := ""
## More about a failure, such as the places that a merge could not settle; or [code]null[/code].
var detail: Variant = null
## What the call gave. Each method says what that is.
var value: Variant = null


## The answer of a migration or merge function that has made [param new_value].
static func success(new_value: Variant = null) -> KeepsakeResult:
	var result := KeepsakeResult.new()
	result.value = new_value
	return result


## The answer of a migration or merge function that refuses.
static func failure(why: Status, sentence: String) -> KeepsakeResult:
	var result := KeepsakeResult.new()
	result.status = why
	result.message = sentence
	return result


## For the add-on's own use.
static func from_native(answer: Dictionary) -> KeepsakeResult:
	var result := KeepsakeResult.new()
	result.status = answer.status
	result.message = answer.message
	result.reason = answer.reason
	result.detail = answer.detail
	result.value = answer.value
	return result


func _to_string() -> String:
	return "ok" if ok else "%s: %s" % [str(Status.find_key(status)).to_lower(), message]
