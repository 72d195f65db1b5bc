---@meta
-- The shapes of arguments and results, for the Lua language server. Nothing loads this file.

---@alias keepsake.Status
---| "missing" # There is no such save or history entry.
---| "damaged" # The bytes are not what was written.
---| "too_new" # A later version of the game wrote the save.
---| "foreign" # The save belongs to another format or game.
---| "invalid" # The data cannot be saved, or breaks a rule.
---| "too_large" # A size or a depth is past its limit.
---| "unavailable" # Storage could not be reached. It is unchanged.
---| "full" # Storage has no room. It is unchanged.
---| "busy" # A time limit passed, or the slot is still loading.
---| "conflict" # Something else has saved since the slot was loaded.
---| "protected" # The stored save did not load, so it may not be overwritten.
---| "unsynced" # The save was replaced, but might not survive a power cut.
---| "uncertain" # Storage holds the old save or the new one.
---| "no_memory" # An allocation failed.
---| "config" # The manifest is wrong, or needs something that the game has not provided.
---| "misuse" # The call itself is wrong.
---| "unsupported" # The platform or the store lacks what was asked for.

---@alias keepsake.State
---| "unloaded" # The save has not been read: the default.
---| "missing" # There is no save: the default.
---| "loaded" # The stored save.
---| "recovered" # The save is damaged or gone: the newest backup that loads.
---| "refused" # The save does not load: the default, and saving is refused.

---@class love.ImageData

---@alias keepsake.Done fun(ok: true?, message: string?, status: keepsake.Status?)

---@class keepsake.Options
---@field game? string Names the saves' folder, so it must never change. In LÖVE, the identity.
---@field folder? string The absolute path under which that folder is. In LÖVE, its save folder.
---@field manifest? string The path of a manifest. In LÖVE, within the game.

---@class keepsake.SlotOptions
---@field default? table The data of a new game. Members that a later release adds reach old saves too.
---@field deferred? boolean Do not read the save until `reload` or `reload_async`.

---@class keepsake.SaveOptions
---@field summary? keepsake.Summary Without one, the save keeps the summary that it has.

---What a menu shows of a save. It may have any other members.
---@class keepsake.Summary
---@field title? string
---@field thumbnail? love.ImageData|string An ImageData is stored, and read, as the bytes of a PNG.
---@field [string] any

---@class keepsake.Meta
---@field time? integer Milliseconds since 1970.
---@field generation? integer How many times the slot has been written.
---@field summary? keepsake.Summary

---@class keepsake.Problem
---@field status keepsake.Status
---@field message string

---@class keepsake.Row
---@field slot string
---@field state keepsake.State "unloaded" for a save of which only the header was read.
---@field size integer
---@field meta keepsake.Meta
---@field problem? keepsake.Problem

---@class keepsake.Entry
---@field entry string What `restore` and `unpin` take.
---@field sequence integer
---@field cause string Such as "save", "pin" or "reset".
---@field pinned boolean
---@field size integer
---@field label? string
---@field time? integer
---@field summary? keepsake.Summary

---Another version of a slot's save.
---@class keepsake.Conflict
---@field slot string
---@field lineage "same"|"behind"|"ahead"|"diverged"|"unknown" How it stands to the stored save.
---@field size integer
---@field meta keepsake.Meta
---@field file? string For a copy that a sync client left beside the save.
---@field entry? string For a rollback: this machine's last save, in the history.
---@field problem? keepsake.Problem

---@class keepsake.MergeReport
---@field unsettled { at: string, why: string, mine: any, theirs: any, ancestor: any }[]
