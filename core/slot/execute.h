#ifndef CORE_SLOT_EXECUTE_H
#define CORE_SLOT_EXECUTE_H

#include "request.h"

/*
 * Carry out a list of requests on the calling thread, and leave each its error and outcomes. They
 * are one request of any kind, or changes to one slot that are to share a write.
 */
void execute(struct request *requests);

/* Whether `later`, the next request on the same slot, may share a write with `earlier`. */
bool execute_together(const struct request *earlier, const struct request *later);

#endif
