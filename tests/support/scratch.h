/* A folder of files for one test. Names are relative to it. A failure here ends the program. */
#ifndef SUPPORT_SCRATCH_H
#define SUPPORT_SCRATCH_H

#include <keepsake/buffer.h>

void scratch_begin(void);

/* Put later folders in memory, where there is such a place, for tests that only model the disk. */
void scratch_in_memory(void);

/* Remove the folder, and free all that the calls below returned. */
void scratch_end(void);

/* printf into memory that lives until the test ends. */
const char *scratch_format(const char *format, ...) KS_PRINTF(1, 2);

/* Memory, zeroed, that lives until the test ends. */
void *scratch_alloc(size_t size);

const char *scratch_path(const char *name);
void scratch_mkdir(const char *name);
void scratch_write(const char *name, ks_span bytes);
void scratch_write_text(const char *name, const char *text);

/* The names in a folder, sorted, with a space between them; NULL if there is no such folder. */
const char *scratch_list(const char *name);

/* A file's bytes, with a NUL after them. `data` is NULL if there is no such file. */
ks_span scratch_read(const char *name);

/* The same for a file of the source tree, such as "conf/cartridge.json". */
ks_span source_read(const char *name);

/* And for one of the build tree. */
ks_span built_read(const char *name);

#endif
