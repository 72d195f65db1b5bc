/* Finding the payload of a damaged frame. */
#ifndef FRAME_SALVAGE_H
#define FRAME_SALVAGE_H

#include <keepsake/filter.h>

ks_status frame_salvage(void *self, ks_call *call, ks_span wrapped, ks_salvage *salvage,
                        ks_buffer *into, ks_error **err);

#endif
