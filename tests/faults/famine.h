/*
 * Fails one allocation of the library or its plugins. Those of the libraries that they stand on are
 * left alone: jansson, for one, does not survive all of its own.
 */
#ifndef FAULTS_FAMINE_H
#define FAULTS_FAMINE_H

#include <stdbool.h>
#include <stddef.h>

/* Let `spared` allocations succeed, and fail the next. Only modules already loaded take part. */
void famine_begin(size_t spared);

/* Whether it came to that. */
bool famine_end(void);

#endif
