/* Slot records, which put what a load menu shows beside the envelope. */
#ifndef ADVENTURE_RECORD_H
#define ADVENTURE_RECORD_H

#include "catalogue.h"

#include <keepsake/call.h>

/* The key under which `record` holds its save; NULL if it holds none. */
const char *adventure_record_key(const ks_value *record);

/*
 * A write makes the record afresh. Report the members of `record` and of its meta that would be
 * lost, so that it pins the old bytes first. `key` is adventure_record_key().
 */
ks_status adventure_record_report_unlisted(ks_call *call, const ks_value *record, const char *key);

/*
 * The next two make {"at", "room", "roomName", "v", "revision"?}, and give NULL if memory is short.
 * This one describes `state` in the catalogue's words. `at` and `revision` may be NULL.
 */
ks_value *adventure_summary(const struct adventure_catalogue *catalogue, const ks_value *state,
                            const ks_value *at, const ks_value *revision);

/* This one takes what it can from a record's `meta`, which may be anything. */
ks_value *adventure_summary_stored(const ks_value *meta, const ks_value *state);

#endif
