#ifndef CORE_CALL_H
#define CORE_CALL_H

#include <keepsake/call.h>

struct ks_call {
    ks_context *context;
    const struct route *route; /* The one whose stages are running, if any. */
    ks_purpose purpose;
    uint64_t limit;
    ks_value *provided;
    ks_value *meta;
    const ks_value *previous_meta;

    /* What plugins reported: arrays, or NULL for nothing. */
    ks_value *warnings;
    ks_value *faults;
    ks_value *changes;
    bool lost_a_report;
};

void call_begin(ks_call *call, ks_context *context, ks_purpose purpose);

/* The same, with what the game had provided at some earlier moment. */
void call_begin_with(ks_call *call, ks_context *context, ks_purpose purpose,
                     const ks_value *provided);
void call_end(ks_call *call);

/* Make a {"value", "meta", "changes", "warnings"} of a load. It takes `value` and the warnings. */
ks_status call_take_document(ks_call *call, ks_value *value, ks_value **document);

#endif
