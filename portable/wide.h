/*
 * UTF-8 to and from the wide text of Windows. Each conversion gives text for the caller to free, or
 * NULL with the cause in GetLastError().
 */
#ifndef PORTABLE_WIDE_H
#define PORTABLE_WIDE_H

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

static inline void *wide_allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return memory;
}

/* free(), leaving GetLastError() as it is. */
static inline void wide_free(void *memory)
{
    DWORD error = GetLastError();
    free(memory);
    SetLastError(error);
}

static inline wchar_t *wide_from_utf8(const char *text)
{
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = count ? wide_allocate((size_t)count * sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

static inline char *wide_to_utf8(const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, -1, NULL, 0, NULL, NULL);
    char *text = size ? wide_allocate((size_t)size) : NULL;
    if (text)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

/* The absolute path in its \\?\ form, which may be longer than MAX_PATH. A device is refused. */
static inline wchar_t *wide_path(const char *path)
{
    enum { PREFIX_ROOM = 8 };
    wchar_t *given = wide_from_utf8(path);
    DWORD count = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *wide = count ? wide_allocate((PREFIX_ROOM + count) * sizeof *wide) : NULL;
    DWORD length = wide ? GetFullPathNameW(given, count, wide + PREFIX_ROOM, NULL) : 0;
    wide_free(given);
    if (!wide)
        return NULL;

    const wchar_t *full = wide + PREFIX_ROOM, *prefix = L"\\\\?\\";
    if (!length || length >= count || !wcsncmp(full, L"\\\\.\\", 4)) {
        free(wide);
        SetLastError(ERROR_BAD_PATHNAME);
        return NULL;
    }
    if (!wcsncmp(full, prefix, 4)) {
        prefix = L"";
    } else if (full[0] == L'\\') {
        prefix = L"\\\\?\\UNC";
        full++;
    }
    wmemmove(wide + wcslen(prefix), full, wcslen(full) + 1);
    wmemcpy(wide, prefix, wcslen(prefix));
    return wide;
}

/* The way back: the path as people write it, with forward slashes. `wide` is overwritten. */
static inline char *wide_path_to_utf8(wchar_t *wide)
{
    if (!wcsncmp(wide, L"\\\\?\\UNC\\", 8)) {
        wide += 6;
        wide[0] = L'\\';
    } else if (!wcsncmp(wide, L"\\\\?\\", 4) && wide[4] && wide[5] == L':') {
        wide += 4;
    }
    for (wchar_t *at = wide; (at = wcschr(at, L'\\'));)
        *at = L'/';
    return wide_to_utf8(wide);
}

/* FindFirstFileW() on everything in `folder`. */
static inline HANDLE wide_search(const char *folder, WIN32_FIND_DATAW *first)
{
    wchar_t *path = wide_path(folder);
    size_t length = path ? wcslen(path) : 0;
    wchar_t *pattern = path ? wide_allocate((length + 3) * sizeof *pattern) : NULL;
    HANDLE search = INVALID_HANDLE_VALUE;
    if (pattern) {
        wmemcpy(pattern, path, length);
        wmemcpy(pattern + length - (path[length - 1] == L'\\'), L"\\*", 3);
        search = FindFirstFileW(pattern, first);
    }
    wide_free(path);
    wide_free(pattern);
    return search;
}

/* The system's words for an error, on one line and without their full stop. */
static inline void wide_describe(DWORD error, char *text, size_t capacity)
{
    wchar_t words[200];
    DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD count = FormatMessageW(flags, NULL, error, 0, words, sizeof words / sizeof *words, NULL);
    while (count && wcschr(L". \r\n", words[count - 1]))
        count--;
    int size =
        WideCharToMultiByte(CP_UTF8, 0, words, (int)count, text, (int)capacity - 1, NULL, NULL);
    snprintf(text + size, capacity - (size_t)size, size ? " (error %lu)" : "error %lu", error);
}

#endif
