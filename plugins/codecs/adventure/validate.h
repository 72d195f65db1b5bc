/* Finding mistakes in a catalogue before a player's save does. Loading never depends on it. */
#ifndef ADVENTURE_VALIDATE_H
#define ADVENTURE_VALIDATE_H

#include "catalogue.h"

#include <keepsake/call.h>

/* Reports to the call, and fails only for want of memory. */
ks_status adventure_validate(struct adventure_catalogue *catalogue, ks_call *call);

#endif
