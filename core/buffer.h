#ifndef CORE_BUFFER_H
#define CORE_BUFFER_H

#include <keepsake/buffer.h>

#include <stdarg.h>

/* ks_buffer_format(), for functions that are themselves variadic. */
ks_status buffer_vformat(ks_buffer *buffer, const char *format, va_list arguments) KS_PRINTF(2, 0);

#endif
