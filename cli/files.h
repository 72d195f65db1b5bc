/* The files and JSON texts that arguments name. A path of "-" is a standard stream. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "tool.h"

/* Fail with errno as the cause: "cannot `verb` `path`". */
ks_status file_error(struct tool *tool, const char *verb, const char *path);

/* Read a file into tool->file, unless it is far too large for `slot`, which may be NULL. */
ks_status read_file(struct tool *tool, const char *path, const ks_slot *slot);

/* Write tool->file, leaving what `path` held if that fails. */
ks_status write_file(struct tool *tool, const char *path);

/* Parse a JSON argument. NULL gives NULL. */
ks_status read_json(struct tool *tool, const char *argument, ks_value **value);

/* Load a file as `slot` would, whether it is as stored or is the codec's own file. */
ks_status decode_file(struct tool *tool, const char *path, ks_slot *slot, ks_value **document);

/* Load a file with whichever plugins recognise it, adding its codec's `equality`. */
ks_status recognise_file(struct tool *tool, const char *path, ks_value **document);

/* Replace such a document, which has an `envelope`, with one that has all the file as its value. */
ks_status recognise_plainly(struct tool *tool, ks_value **document);

#endif
