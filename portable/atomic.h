/*
 * Variables that threads share: shared_u8, _u32, _u64, _uintptr and _pointer. Zeroed memory is a
 * valid one. They are C11's atomics, except with MSVC, which has those only as an experiment.
 *
 *   NAME_init(at, value)                     before another thread can see it
 *   NAME_peek(at)                            a load that orders nothing else
 *   NAME_load(at), NAME_store(at, value)
 *   NAME_exchange(at, value)                 gives what was there
 *   NAME_replace(at, expected, value)        whether it held `expected`, and so now holds `value`
 *   shared_u32_increment(at)                 for a count of references; it orders nothing else
 *   shared_u32_decrement(at)                 gives how many are left
 */
#ifndef PORTABLE_ATOMIC_H
#define PORTABLE_ATOMIC_H

#include <stdbool.h>
#include <stdint.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#ifdef _MSC_VER
#include <intrin.h>

/* `Word` is the type that the intrinsic `compare_exchange` takes. It is a full barrier. */
#define DEFINE_SHARED(name, Type, Word, compare_exchange)                                          \
    typedef struct {                                                                               \
        Word volatile word;                                                                        \
    } name;                                                                                        \
    static inline void name##_init(name *at, Type value)                                           \
    {                                                                                              \
        at->word = (Word)value;                                                                    \
    }                                                                                              \
    static inline Type name##_peek(const name *at)                                                 \
    {                                                                                              \
        return (Type)at->word;                                                                     \
    }                                                                                              \
    static inline Type name##_load(const name *at)                                                 \
    {                                                                                              \
        return (Type)compare_exchange(&((name *)at)->word, 0, 0);                                  \
    }                                                                                              \
    static inline bool name##_replace(name *at, Type expected, Type value)                         \
    {                                                                                              \
        return compare_exchange(&at->word, (Word)value, (Word)expected) == (Word)expected;         \
    }                                                                                              \
    static inline Type name##_exchange(name *at, Type value)                                       \
    {                                                                                              \
        Type old = name##_peek(at);                                                                \
        while (!name##_replace(at, old, value))                                                    \
            old = name##_peek(at);                                                                 \
        return old;                                                                                \
    }                                                                                              \
    static inline void name##_store(name *at, Type value)                                          \
    {                                                                                              \
        name##_exchange(at, value);                                                                \
    }

#else
#include <stdatomic.h>

#define DEFINE_SHARED(name, Type, Word, compare_exchange)                                          \
    typedef struct {                                                                               \
        _Atomic(Type) word;                                                                        \
    } name;                                                                                        \
    static inline void name##_init(name *at, Type value)                                           \
    {                                                                                              \
        atomic_init(&at->word, value);                                                             \
    }                                                                                              \
    static inline Type name##_peek(const name *at)                                                 \
    {                                                                                              \
        return atomic_load_explicit(&at->word, memory_order_relaxed);                              \
    }                                                                                              \
    static inline Type name##_load(const name *at)                                                 \
    {                                                                                              \
        return atomic_load_explicit(&at->word, memory_order_acquire);                              \
    }                                                                                              \
    static inline bool name##_replace(name *at, Type expected, Type value)                         \
    {                                                                                              \
        return atomic_compare_exchange_strong(&at->word, &expected, value);                        \
    }                                                                                              \
    static inline Type name##_exchange(name *at, Type value)                                       \
    {                                                                                              \
        return atomic_exchange(&at->word, value);                                                  \
    }                                                                                              \
    static inline void name##_store(name *at, Type value)                                          \
    {                                                                                              \
        atomic_store_explicit(&at->word, value, memory_order_release);                             \
    }
#endif
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_SHARED(shared_u8, uint8_t, char, _InterlockedCompareExchange8)
DEFINE_SHARED(shared_u32, uint32_t, long, _InterlockedCompareExchange)
DEFINE_SHARED(shared_u64, uint64_t, long long, _InterlockedCompareExchange64)
DEFINE_SHARED(shared_uintptr, uintptr_t, void *, _InterlockedCompareExchangePointer)
DEFINE_SHARED(shared_pointer, void *, void *, _InterlockedCompareExchangePointer)

static inline void shared_u32_increment(shared_u32 *at)
{
#ifdef _MSC_VER
    _InterlockedIncrement(&at->word);
#else
    atomic_fetch_add_explicit(&at->word, 1, memory_order_relaxed);
#endif
}

static inline uint32_t shared_u32_decrement(shared_u32 *at)
{
#ifdef _MSC_VER
    return (uint32_t)_InterlockedDecrement(&at->word);
#else
    return atomic_fetch_sub_explicit(&at->word, 1, memory_order_acq_rel) - 1;
#endif
}

#endif
