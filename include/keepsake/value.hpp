/**
 * @file
 * For C++: errors, results and values. Include keepsake.hpp, which defines the rest of Value.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_VALUE_HPP
#define KEEPSAKE_VALUE_HPP

#include <keepsake/keepsake.h>

#include <cstdlib>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define KEEPSAKE_EXCEPTIONS 1
#else
#define KEEPSAKE_EXCEPTIONS 0
#endif

namespace keepsake
{

template <class T = void> class Result;

namespace detail
{
/* T, or std::string for any other form of text. */
template <class T>
using Owned = std::conditional_t<std::is_convertible_v<T, std::string_view>, std::string, T>;
} // namespace detail

/**
 * A reference to a ks_value, or to none. A copy is a snapshot, and costs the same at any size.
 * Errors are those of the C calls of the same names, and of layout.h for conversions.
 *
 * @threads Any, but for changes: one at a time per object.
 */
class Value
{
public:
    Value() = default;
    Value(const Value &other) noexcept : value_(ks_value_retain(other.value_)) {}
    Value(Value &&other) noexcept : value_(other.release()) {}
    ~Value() { ks_value_release(value_); }
    Value &operator=(Value other) noexcept
    {
        std::swap(value_, other.value_);
        return *this;
    }

    /** Take over a reference from C, or add one to a borrowed value. */
    static Value adopt(ks_value *value) noexcept
    {
        Value adopted;
        adopted.value_ = value;
        return adopted;
    }
    static Value retain(const ks_value *value) noexcept { return adopt(ks_value_retain(value)); }

    /** For C calls: the value borrowed, its variable, and the reference given up. */
    const ks_value *handle() const noexcept { return value_; }
    ks_value **variable() noexcept { return &value_; }
    ks_value *release() noexcept { return std::exchange(value_, nullptr); }

    /** From and to any type that fields.hpp knows. */
    template <class T> static Result<Value> from(const T &data);
    template <class T> Result<T> as() const;

    static Result<Value> parse(std::string_view json);
    Result<std::string> json() const;

    explicit operator bool() const noexcept { return value_ != nullptr; }
    ks_kind kind() const noexcept { return ks_value_kind(value_); }
    size_t count() const noexcept { return ks_value_count(value_); }

    /** The part at a JSON Pointer or a position; none if there is no such part. */
    Value get(const std::string &pointer) const
    {
        return retain(ks_value_get(value_, pointer.c_str()));
    }
    Value at(size_t index) const noexcept { return retain(ks_value_at(value_, index)); }

    /** The part at @p pointer as a T, or @p fallback if it is missing or does not fit. */
    template <class T> detail::Owned<T> get(const std::string &pointer, T fallback) const;

    template <class T> Result<> set(const std::string &pointer, const T &data);
    Result<> unset(const std::string &pointer);

    friend bool operator==(const Value &a, const Value &b) noexcept
    {
        return ks_value_equal(a.value_, b.value_, KS_EQUAL_DEFAULT);
    }
    friend bool operator!=(const Value &a, const Value &b) noexcept { return !(a == b); }

private:
    ks_value *value_ = nullptr;
};

/** Why a call failed: a copy of a ks_error. It may be returned or thrown. @threads Any. */
class Error : public std::exception
{
public:
    Error(ks_status status, std::string message) : status_(status), message_(std::move(message)) {}
    explicit Error(const ks_error *error)
        : status_(ks_error_status(error)), message_(ks_error_message(error)),
          reason_(ks_error_reason(error) ? ks_error_reason(error) : ""),
          detail_(Value::retain(ks_error_detail(error)))
    {
    }

    ks_status status() const noexcept { return status_; }
    const char *what() const noexcept override { return message_.c_str(); }
    /** Empty if it has none. */
    const std::string &reason() const noexcept { return reason_; }
    const Value &detail() const noexcept { return detail_; }

private:
    ks_status status_;
    std::string message_, reason_;
    Value detail_;
};

/**
 * Success, or an Error. A game without exceptions tests it. One with them may call value(), which
 * throws the error; with exceptions off, that aborts.
 *
 * @threads Any.
 */
template <> class [[nodiscard]] Result<void>
{
public:
    Result() = default;
    Result(Error error) : error_(std::move(error)) {}

    explicit operator bool() const noexcept { return !error_; }
    ks_status status() const noexcept { return error_ ? error_->status() : KS_OK; }
    /** Only after a failure. */
    const Error &error() const noexcept { return *error_; }

    void value() const
    {
        if (!error_)
            return;
#if KEEPSAKE_EXCEPTIONS
        throw Error(*error_);
#else
        std::abort();
#endif
    }

private:
    std::optional<Error> error_;
};

/** A T, or an Error. `*` and `->` are value(). */
template <class T> class [[nodiscard]] Result : public Result<void>
{
public:
    /* A game's whole state may be too large for a stack, so the T lies on the heap. */
    explicit Result(std::unique_ptr<T> data) : data_(std::move(data)) {}
    Result(T data) : data_(std::make_unique<T>(std::move(data))) {}
    Result(Error error) : Result<void>(std::move(error)) {}

    T &value() &
    {
        Result<void>::value();
        return *data_;
    }
    const T &value() const &
    {
        Result<void>::value();
        return *data_;
    }
    T value() && { return std::move(value()); }
    T value_or(T fallback) const & { return *this ? *data_ : std::move(fallback); }
    T value_or(T fallback) && { return *this ? std::move(*data_) : std::move(fallback); }
    T &operator*() & { return value(); }
    const T &operator*() const & { return value(); }
    T operator*() && { return std::move(value()); }
    T *operator->() & { return &value(); }
    const T *operator->() const & { return &value(); }
    T *operator->() && = delete; /**< It would dangle in a `for`. Use value(). */

private:
    std::unique_ptr<T> data_;
};

namespace detail
{

/* Make a C call, which is given the `err` to pass. */
template <class Call> Result<> call(Call &&make)
{
    ks_error *error = nullptr;
    ks_status status = make(&error);
    std::unique_ptr<ks_error, void (*)(ks_error *)> owned(error, ks_error_free);
    if (status == KS_OK)
        return {};
    return ks_error_status(error) == status ? Error(error) : Error(status, ks_status_name(status));
}

/* Hand an error to C, as that of the place `trail`. */
inline ks_status report(const Error &error, const ks_trail *trail, ks_error **err) noexcept
{
    const char *reason = error.reason().empty() ? nullptr : error.reason().c_str();
    ks_status status = error.status() == KS_OK ? KS_INVALID : error.status();
    status = ks_error_at(err, status, reason, trail, "%s", error.what());
    if (error.detail())
        ks_error_attach(err, error.detail().handle());
    return status;
}

/* Run `work` for C, through which no exception may pass. It returns a ks_status. */
template <class Work> ks_status guard(const ks_trail *trail, ks_error **err, Work &&work) noexcept
{
#if KEEPSAKE_EXCEPTIONS
    try {
        return work();
    } catch (const Error &error) {
        return report(error, trail, err);
    } catch (const std::bad_alloc &) {
        return KS_NO_MEMORY;
    } catch (const std::exception &exception) {
        return ks_error_at(err, KS_INVALID, "exception", trail, "%s", exception.what());
    } catch (...) {
        return ks_error_at(err, KS_INVALID, "exception", trail, "a callback threw an exception");
    }
#else
    (void)trail;
    (void)err;
    return work();
#endif
}

/* Call a game's function that returns nothing, or a Result. */
template <class Function, class... Arguments>
Result<> invoke(Function &function, Arguments &...arguments)
{
    using Returned = decltype(function(arguments...));
    static_assert(std::is_void_v<Returned> || std::is_convertible_v<Returned, Result<>>,
                  "a callback returns nothing, or a keepsake::Result<>");
    if constexpr (std::is_void_v<Returned>) {
        function(arguments...);
        return {};
    } else {
        return function(arguments...);
    }
}

inline ks_status status_of(const Result<> &result, const ks_trail *trail, ks_error **err) noexcept
{
    return result ? KS_OK : report(result.error(), trail, err);
}

inline std::string_view view(const ks_value *text) noexcept
{
    return {ks_value_span(text).data, ks_value_span(text).size};
}

} // namespace detail

inline Result<Value> Value::parse(std::string_view json)
{
    Value value;
    Result<> read = detail::call([&](ks_error **err) {
        return ks_json_read({json.data(), json.size()}, nullptr, &value.value_, nullptr, err);
    });
    return read ? Result<Value>(std::move(value)) : read.error();
}

inline Result<std::string> Value::json() const
{
    ks_buffer text{};
    std::unique_ptr<ks_buffer, void (*)(ks_buffer *)> owned(&text, ks_buffer_free);
    Result<> written =
        detail::call([&](ks_error **err) { return ks_json_write(value_, nullptr, &text, err); });
    return written ? Result<std::string>(std::string(text.data, text.size)) : written.error();
}

inline Result<> Value::unset(const std::string &pointer)
{
    return detail::call(
        [&](ks_error **err) { return ks_value_unset(&value_, pointer.c_str(), err); });
}

} // namespace keepsake

#endif
