/* Random bytes from the system. libsodium's own ends the process where there are none. */
#ifndef SEAL_ENTROPY_H
#define SEAL_ENTROPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Fill `into` with at most 256 bytes. It tries the sources that libsodium does, in their order. */
bool seal_entropy_read(uint8_t *into, size_t size);

#endif
