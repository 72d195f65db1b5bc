/* All that the core needs from the operating system. The files beside this implement it. */
#ifndef CORE_PLATFORM_PLATFORM_H
#define CORE_PLATFORM_PLATFORM_H

#include <keepsake/buffer.h>

extern const struct platform {
    const char *name;          /* As the manifest's `platforms` spells it. */
    const char *file_backend;  /* What the manifest's `file` means; NULL if nothing. */
    const char *module_suffix; /* With its dot. */
    const char *separators;    /* Those that may part folders in a path. */
    char list_separator;       /* The one between the folders of a search path. */
    const char *user_data;     /* What these two variables expand to. */
    const char *user_config;
    bool suspends; /* A call may wait while others run on its thread, and only one may at a time. */
} platform;

/* Time. A deadline is a reading of clock_now(), which counts milliseconds and never steps. */

#define NO_DEADLINE UINT64_MAX
uint64_t clock_now(void);
int64_t clock_unix_ms(void);

/* A lock with one condition. It is not recursive. */

struct monitor;
struct monitor *monitor_new(void);
void monitor_free(struct monitor *monitor); /* Takes NULL. */
void monitor_enter(struct monitor *monitor);
void monitor_leave(struct monitor *monitor);
void monitor_wake_all(struct monitor *monitor);

/* May return early. False once the deadline has passed. */
bool monitor_wait(struct monitor *monitor, uint64_t deadline);

/*
 * Threads. Starting one answers KS_UNSUPPORTED where there are none. Atomics are in
 * portable/atomic.h, since plugins need them too.
 */

#ifdef _MSC_VER
#define THREAD_LOCAL __declspec(thread)
#else
#define THREAD_LOCAL _Thread_local
#endif

struct thread;
ks_status thread_start(void (*run)(void *argument), void *argument, struct thread **thread);
void thread_join(struct thread *thread);
void thread_detach(struct thread *thread); /* In place of a join. Only the thread itself may. */
void thread_yield(void);
void thread_sleep(uint32_t ms);

/* Have exit() call `handler` while the other threads still run. Only one handler may be added. */
bool threads_at_exit(void (*handler)(void));

/* The process. Those that return a buffer's worth append it, and leave failure in the buffer. */

uint64_t process_id(void);

/* False, appending nothing, if the variable is unset or empty. */
bool process_variable(const char *name, ks_buffer *into);

/* Files. */

bool path_is_absolute(const char *path);

/* Append `path`, made absolute against the current folder. */
ks_status path_absolute(const char *path, ks_buffer *into, ks_error **err);

/* KS_TOO_LARGE past `limit`; otherwise KS_UNAVAILABLE, with the system's words alone. */
ks_status file_read(const char *path, size_t limit, ks_buffer *into, ks_error **err);

/* A folder that cannot be read is empty. Returns the first failure of `each`. */
ks_status folder_list(const char *path, ks_status (*each)(void *user, const char *name),
                      void *user);

/* Modules. */

extern const bool libraries_can_load; /* False in a static build. */

/* Whether the environment may come from someone with fewer rights than the process. */
bool process_is_privileged(void);

/* Append the folders of installed modules, each followed by platform.list_separator. */
void library_module_folders(ks_buffer *into);

/* KS_MISSING if there is no such file; KS_CONFIG, with the system's words, if it does not load. */
ks_status library_open(const char *path, void **library, ks_error **err);

typedef const ks_plugin *plugin_entry_fn(void);
plugin_entry_fn *library_entry(void *library, const char *symbol);
void library_close(void *library);

#endif
