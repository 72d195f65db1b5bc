/*
 * The trailer of format 2: the members of meta that steer a load or a write, encrypted after the
 * save. Another filter may store them too, but where anyone can edit them.
 */
#ifndef SEAL_TRAILER_H
#define SEAL_TRAILER_H

#include <keepsake/call.h>

enum { SEAL_MAX_TRAILER = 4096 };

/* Whether a filter of this wiring stores any such member. */
bool seal_trailer_is_needed(const ks_call *call);

/* Write the trailer for the call's meta to the empty buffer `into`. */
ks_status seal_trailer_write(ks_call *call, ks_buffer *into, ks_error **err);

/* Cut the trailer off `plain`, and make the call's meta agree with it. */
ks_status seal_trailer_take(ks_call *call, ks_buffer *plain, ks_error **err);

#endif
