/* What a connection string says, learnt without connecting. */
#ifndef POSTGRES_CONNINFO_H
#define POSTGRES_CONNINFO_H

#include <keepsake/buffer.h>
#include <libpq-fe.h>

/*
 * Parse `conninfo` into `settings`, which are the caller's to PQconninfoFree(). KS_CONFIG if it is
 * malformed, or if libpq would take part of a password for something that its messages quote.
 */
ks_status conninfo_parse(const char *conninfo, PQconninfoOption **settings, ks_error **err);

/* The value of `keyword`, borrowed from `settings`; NULL if it has none. */
const char *conninfo_get(const PQconninfoOption *settings, const char *keyword);

/* Whether libpq would ignore the password file, which it announces on the game's stderr. */
bool conninfo_has_unfit_passfile(const PQconninfoOption *given);

/* Append all that decides which tables a connection reaches, in one spelling, with no password. */
ks_status conninfo_describe(const PQconninfoOption *given, ks_buffer *into);

#endif
