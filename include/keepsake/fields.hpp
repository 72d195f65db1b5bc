/**
 * @file
 * For C++: the types that can be saved. Each is described to layout.h, which does the work.
 *
 * Known already are bool, integers, float, double, `char[N]`, std::string, arrays and std::array to
 * three dimensions, std::vector, std::optional, Value, and std::map and std::unordered_map with
 * strings, integers or enums as keys. A struct or an enum needs one of the macros below, beside it,
 * and anything else a Convert. What a save lacks keeps the value that the constructor gave it.
 *
 * @since 1.1
 */
#ifndef KEEPSAKE_FIELDS_HPP
#define KEEPSAKE_FIELDS_HPP

#include <keepsake/value.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <map>
#include <unordered_map>
#include <vector>

/* An argument of this type finds the macros below at global scope, or in the namespace of T. */
template <class T> struct keepsake_type {
};

/**
 * Name the members of a struct to save: `KEEPSAKE_FIELDS(Hero, name, hp, bag)`. The struct cannot
 * be final, and the members cannot be private or bit-fields. They are found in one default-made
 * sample, by a subclass in which their bare names have meaning.
 */
#define KEEPSAKE_FIELDS(T, ...)                                                                    \
    [[maybe_unused]] inline const ::keepsake::detail::Layout &keepsake_layout(::keepsake_type<T>)  \
    {                                                                                              \
        static_assert(::keepsake::detail::has_layout<T>, KEEPSAKE_PLACE_);                         \
        struct KeepsakeSample final : T {                                                          \
            const ::keepsake::detail::Layout *keepsake_describe()                                  \
            {                                                                                      \
                return new ::keepsake::detail::Layout{static_cast<T &>(*this), #__VA_ARGS__,       \
                                                      __VA_ARGS__};                                \
            }                                                                                      \
        };                                                                                         \
        static const auto *described = std::make_unique<KeepsakeSample>()->keepsake_describe();    \
        return *described;                                                                         \
    }

/** Save an enum by name: `KEEPSAKE_NAMES(Job, Job::smith, Job::thief)`. */
#define KEEPSAKE_NAMES(T, ...)                                                                     \
    [[maybe_unused]] inline const ks_name *keepsake_names(::keepsake_type<T>)                      \
    {                                                                                              \
        static_assert(::keepsake::detail::has_names<T>, KEEPSAKE_PLACE_);                          \
        static const auto *described = new ::keepsake::detail::Names(#__VA_ARGS__, __VA_ARGS__);   \
        return described->names.data();                                                            \
    }

/** Save an enum, such as a set of flags, as its number. */
#define KEEPSAKE_NUMBERED(T)                                                                       \
    [[maybe_unused]] inline const ks_name *keepsake_names(::keepsake_type<T>)                      \
    {                                                                                              \
        static_assert(::keepsake::detail::has_names<T>, KEEPSAKE_PLACE_);                          \
        return nullptr;                                                                            \
    }

#define KEEPSAKE_PLACE_                                                                            \
    "this goes after the type and before its use, in its namespace or the global one"

namespace keepsake
{

/** A member that keeps what the struct's other fields do not, as KS_REST() does. */
struct Rest {
    Value members;
};

/**
 * Specialise this for a type of your own, with `static Result<Value> save(const T &)` and
 * `static Result<T> load(const Value &)`. Their errors are given the place. The type needs a
 * default constructor.
 *
 * @threads They run on the caller's; for a background request, `load` runs on the writer's.
 */
template <class T> struct Convert {
    using Unspecialised = void;
};

namespace detail
{

template <class T> ks_field field_of();

template <class T>
ks_status save(const T &item, const ks_trail *trail, ks_value **value, ks_error **err)
{
    const ks_field field = field_of<T>();
    return ks_field_save(&field, std::addressof(item), trail, value, err);
}

template <class T>
ks_status load(T &item, const ks_value *value, const ks_trail *trail, ks_error **err)
{
    const ks_field field = field_of<T>();
    return ks_field_load(&field, std::addressof(item), value, trail, err);
}

inline ks_status made(ks_value *result, ks_value **value)
{
    *value = result;
    return result ? KS_OK : KS_NO_MEMORY;
}

inline ks_status refuse(const char *wanted, const ks_value *value, const ks_trail *trail,
                        ks_error **err)
{
    return ks_error_at(err, KS_INVALID, nullptr, trail, "the game needs %s, not %s", wanted,
                       ks_kind_name(ks_value_kind(value)));
}

/* Each of these has the two halves of a ks_custom. */

template <class T> struct Converted {
    static ks_status save(const T &item, const ks_trail *trail, ks_value **value, ks_error **err)
    {
        Result<Value> saved = Convert<T>::save(item);
        return saved ? detail::save(*saved, trail, value, err) : report(saved.error(), trail, err);
    }
    static ks_status load(T &item, const ks_value *value, const ks_trail *trail, ks_error **err)
    {
        Result<T> loaded = Convert<T>::load(Value::retain(value));
        if (loaded)
            item = std::move(*loaded);
        return status_of(loaded, trail, err);
    }
};

/* A struct whose KEEPSAKE_FIELDS() names what is no member of it, or names one twice. */
template <class T> struct Unsound {
    static ks_status save(const T &, const ks_trail *, ks_value **, ks_error **err)
    {
        return ks_layout_check(&keepsake_layout(keepsake_type<T>{}).layout, err);
    }
    static ks_status load(T &item, const ks_value *, const ks_trail *trail, ks_error **err)
    {
        return save(item, trail, nullptr, err);
    }
};

template <class T> struct Custom {
    static_assert(sizeof(T) == 0, "this type needs KEEPSAKE_FIELDS(), or a keepsake::Convert");
};

template <> struct Custom<std::string> {
    static ks_status save(const std::string &text, const ks_trail *, ks_value **value, ks_error **)
    {
        return made(ks_value_new_text_span({text.data(), text.size()}), value);
    }
    static ks_status load(std::string &text, const ks_value *value, const ks_trail *trail,
                          ks_error **err)
    {
        if (ks_value_kind(value) != KS_KIND_TEXT)
            return refuse("text", value, trail, err);
        text = view(value);
        return KS_OK;
    }
};

template <class T> struct Custom<std::optional<T>> {
    static ks_status save(const std::optional<T> &item, const ks_trail *trail, ks_value **value,
                          ks_error **err)
    {
        return item ? detail::save(*item, trail, value, err) : made(ks_value_new_null(), value);
    }
    static ks_status load(std::optional<T> &item, const ks_value *value, const ks_trail *trail,
                          ks_error **err)
    {
        item.reset();
        return ks_value_kind(value) == KS_KIND_NULL
                   ? KS_OK
                   : detail::load(item.emplace(), value, trail, err);
    }
};

template <class T, class Allocator> struct Custom<std::vector<T, Allocator>> {
    using Vector = std::vector<T, Allocator>;

    /* A vector<bool> holds bits, so it goes by way of bytes. */
    static ks_status save(const Vector &items, const ks_trail *trail, ks_value **value,
                          ks_error **err)
    {
        const ks_field field = field_of<T>();
        if constexpr (std::is_same_v<T, bool>) {
            const std::vector<char> bytes(items.begin(), items.end());
            return ks_field_save_items(&field, bytes.data(), bytes.size(), trail, value, err);
        } else {
            return ks_field_save_items(&field, items.data(), items.size(), trail, value, err);
        }
    }
    static ks_status load(Vector &items, const ks_value *value, const ks_trail *trail,
                          ks_error **err)
    {
        const ks_field field = field_of<T>();
        if constexpr (std::is_same_v<T, bool>) {
            std::vector<char> bytes(ks_value_count(value));
            ks_status status =
                ks_field_load_items(&field, bytes.data(), bytes.size(), value, trail, err);
            items.assign(bytes.begin(), bytes.end());
            return status;
        } else {
            items.clear();
            items.resize(ks_value_count(value));
            return ks_field_load_items(&field, items.data(), items.size(), value, trail, err);
        }
    }
};

/* A map is an object. A key that is a number is spelt in decimal. */
template <class Map> struct CustomMap {
    using Key = typename Map::key_type;
    static_assert(std::is_same_v<Key, std::string> || std::is_enum_v<Key> ||
                      (std::is_integral_v<Key> && !std::is_same_v<Key, bool>),
                  "a saved map's keys are strings, integers or enums");

    static std::string spell(const ks_value *key)
    {
        int64_t negative = 0;
        uint64_t natural = 0;
        if (ks_value_to_u64(key, &natural))
            return std::to_string(natural);
        return ks_value_to_i64(key, &negative) ? std::to_string(negative) : std::string(view(key));
    }

    /* Only the one spelling counts, so that two keys of a save never become the same. */
    static Value unspell(const ks_value *key)
    {
        std::string_view text = view(key);
        int64_t negative = 0;
        uint64_t natural = 0;
        std::from_chars(text.data(), text.data() + text.size(), negative);
        std::from_chars(text.data(), text.data() + text.size(), natural);
        Value number =
            Value::adopt(negative < 0 ? ks_value_new_i64(negative) : ks_value_new_u64(natural));
        return !number || spell(number.handle()) == text ? number : Value::retain(key);
    }

    static ks_status save(const Map &map, const ks_trail *trail, ks_value **value, ks_error **err)
    {
        ks_status status = made(ks_value_new_object(), value);
        for (auto entry = map.begin(); status == KS_OK && entry != map.end(); ++entry) {
            Value key, item;
            status = detail::save(entry->first, trail, key.variable(), err);
            const std::string name = spell(key.handle());
            const ks_trail here{trail, {name.data(), name.size()}, 0};
            if (status == KS_OK)
                status = detail::save(entry->second, &here, item.variable(), err);
            if (status == KS_OK)
                status = ks_object_put_span(value, here.key, item.release());
        }
        return status;
    }

    static ks_status load(Map &map, const ks_value *value, const ks_trail *trail, ks_error **err)
    {
        if (ks_value_kind(value) != KS_KIND_OBJECT)
            return refuse("an object", value, trail, err);
        map.clear();
        ks_status status = KS_OK;
        for (size_t i = 0; status == KS_OK && i < ks_value_count(value); i++) {
            const ks_trail here = ks_trail_child(trail, value, i);
            const ks_value *name = ks_object_key(value, i);
            Value stored = std::is_same_v<Key, std::string> ? Value::retain(name) : unspell(name);
            Key key{};
            status = stored ? detail::load(key, stored.handle(), &here, err) : KS_NO_MEMORY;
            if (status == KS_OK)
                status = detail::load(map[std::move(key)], ks_value_at(value, i), &here, err);
        }
        return status;
    }
};

template <class... Parts> struct Custom<std::map<Parts...>> : CustomMap<std::map<Parts...>> {
};
template <class... Parts>
struct Custom<std::unordered_map<Parts...>> : CustomMap<std::unordered_map<Parts...>> {
};

template <class T, class Halves>
ks_status save_custom(void *, const void *item, const ks_trail *trail, ks_value **value,
                      ks_error **err)
{
    return guard(trail, err,
                 [&] { return Halves::save(*static_cast<const T *>(item), trail, value, err); });
}

template <class T, class Halves>
ks_status load_custom(void *, void *item, const ks_value *value, const ks_trail *trail,
                      ks_error **err)
{
    return guard(trail, err,
                 [&] { return Halves::load(*static_cast<T *>(item), value, trail, err); });
}

template <class T, class Halves, uint32_t flags = 0>
inline const ks_custom custom = {save_custom<T, Halves>, load_custom<T, Halves>, nullptr, nullptr,
                                 flags};

template <class T, class = void> inline constexpr bool has_convert = true;
template <class T> inline constexpr bool has_convert<T, typename Convert<T>::Unspecialised> = false;

template <class T, class = void> inline constexpr bool has_layout = false;
template <class T>
inline constexpr bool has_layout<T, std::void_t<decltype(keepsake_layout(keepsake_type<T>{}))>> =
    true;

template <class T, class = void> inline constexpr bool has_names = false;
template <class T>
inline constexpr bool has_names<T, std::void_t<decltype(keepsake_names(keepsake_type<T>{}))>> =
    true;

/* A fixed array's element, length and number of dimensions. A `char[N]` is text, and has none. */
template <class T> struct Fixed {
    static constexpr size_t rank = 0;
};
template <class T, size_t N> struct Fixed<std::array<T, N>> {
    using Element = T;
    static constexpr size_t length = N, rank = 1 + Fixed<T>::rank;
    static_assert(rank <= 3 && N > 0, "a saved array has items, in at most three dimensions");
};
template <class T, size_t N> struct Fixed<T[N]> : Fixed<std::array<T, N>> {
};
template <size_t N> struct Fixed<char[N]> {
    static constexpr size_t rank = 0;
};

template <class T> constexpr ks_type type_of()
{
    if constexpr (std::is_enum_v<T>)
        return std::is_signed_v<std::underlying_type_t<T>> ? KS_TYPE_INT : KS_TYPE_UINT;
    else if constexpr (std::is_same_v<T, bool>)
        return KS_TYPE_BOOL;
    else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(uint64_t))
        return std::is_signed_v<T> && !std::is_same_v<T, char> ? KS_TYPE_INT : KS_TYPE_UINT;
    else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>)
        return KS_TYPE_FLOAT;
    else if constexpr (std::is_array_v<T>)
        return KS_TYPE_CHARS;
    else if constexpr (std::is_same_v<T, Value>)
        return KS_TYPE_VALUE;
    else if constexpr (std::is_same_v<T, Rest>)
        return KS_TYPE_REST;
    else
        return has_layout<T> ? KS_TYPE_STRUCT : 0;
}

template <class T> ks_field field_of()
{
    static_assert(!std::is_const_v<T>, "a const member cannot be loaded");
    ks_field field{};
    field.name = "";
    field.type = type_of<T>();
    field.size = sizeof(T);
    if constexpr (has_convert<T>) {
        field.custom = &custom<T, Converted<T>>;
    } else if constexpr (Fixed<T>::rank > 0) {
        field = field_of<typename Fixed<T>::Element>();
        std::copy_backward(field.lengths, field.lengths + 2, field.lengths + 3);
        field.lengths[0] = Fixed<T>::length;
    } else if constexpr (has_layout<T>) {
        const auto &described = keepsake_layout(keepsake_type<T>{});
        field.layout = &described.layout;
        field.custom = described.is_sound ? nullptr : &custom<T, Unsound<T>>;
    } else if constexpr (has_names<T>) {
        field.names = keepsake_names(keepsake_type<T>{});
    } else if constexpr (type_of<T>() == 0) {
        field.custom = &custom<T, Custom<T>, KS_CUSTOM_CONTAINER>;
    } else {
        static_assert(!std::is_enum_v<T> || std::is_same_v<T, std::byte>,
                      "an enum needs KEEPSAKE_NAMES() or KEEPSAKE_NUMBERED()");
    }
    return field;
}

/* Split a macro's arguments, such as "Job::smith, Job::thief", into the last word of each. */
inline std::vector<std::string> words_of(std::string_view list)
{
    std::vector<std::string> words(1);
    for (char letter : list) {
        if (letter == ',')
            words.emplace_back();
        else if (letter == ':' || letter == '>')
            words.back().clear();
        else if (letter != ' ')
            words.back() += letter;
    }
    return words;
}

/* These two are never destroyed, since a global Slot may still be loading as the program ends. */

struct Layout {
    template <class T, class... Members>
    Layout(T &sample, const char *list, Members &...members)
        : words(words_of(list)), fields{field_of<Members>()..., ks_field{}}, layout{sizeof(T),
                                                                                    fields.data(),
                                                                                    nullptr}
    {
        auto address = [](auto &object) {
            return reinterpret_cast<uintptr_t>(std::addressof(object));
        };
        const uintptr_t places[] = {address(members)...};
        for (size_t i = 0; i < sizeof...(members); i++) {
            fields[i].name = words[i].c_str();
            fields[i].offset = places[i] - address(sample);
        }
        is_sound = ks_layout_check(&layout, nullptr) == KS_OK;
    }

    std::vector<std::string> words;
    std::vector<ks_field> fields;
    ks_layout layout;
    bool is_sound;
};

struct Names {
    template <class... Values>
    explicit Names(const char *list, Values... values)
        : words(words_of(list)), names{{nullptr, static_cast<int64_t>(values)}..., ks_name{}}
    {
        for (size_t i = 0; i < sizeof...(values); i++)
            names[i].name = words[i].c_str();
    }

    std::vector<std::string> words;
    std::vector<ks_name> names;
};

} // namespace detail

template <class T> Result<Value> Value::from(const T &data)
{
    Value value;
    Result<> saved = detail::call([&](ks_error **err) {
        if constexpr (std::is_null_pointer_v<T>)
            return detail::save(Value(), nullptr, &value.value_, err);
        else if constexpr (std::is_same_v<T, const char *> || std::is_same_v<T, char *> ||
                           std::is_same_v<T, std::string_view>)
            return detail::save(std::string(data), nullptr, &value.value_, err);
        else
            return detail::save(data, nullptr, &value.value_, err);
    });
    return saved ? Result<Value>(std::move(value)) : saved.error();
}

template <class T> Result<T> Value::as() const
{
    if (!value_)
        return Error(KS_MISSING, "there is no value");
    auto data = std::make_unique<T>();
    Result<> loaded =
        detail::call([&](ks_error **err) { return detail::load(*data, value_, nullptr, err); });
    return loaded ? Result<T>(std::move(data)) : loaded.error();
}

template <class T> detail::Owned<T> Value::get(const std::string &pointer, T fallback) const
{
    return get(pointer).as<detail::Owned<T>>().value_or(detail::Owned<T>(std::move(fallback)));
}

template <class T> Result<> Value::set(const std::string &pointer, const T &data)
{
    Result<Value> item = from(data);
    if (!item)
        return item.error();
    return detail::call([&](ks_error **err) {
        return ks_value_set(&value_, pointer.c_str(), item->release(), err);
    });
}

} // namespace keepsake

#endif
