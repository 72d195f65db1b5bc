/* keepsake.hpp. cxx.sh builds this with and without exceptions, and runs it in an empty folder. */
#include <keepsake/keepsake.hpp>

#include <cstdio>
#include <fstream>
#include <stdexcept>

using keepsake::Context;
using keepsake::Error;
using keepsake::Result;
using keepsake::Slot;
using keepsake::Value;

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CHECK_FAILS(result, status, words) check_fails(result, status, words, __LINE__)

namespace
{

void check(bool holds, const char *what, int line)
{
    if (holds)
        return;
    std::fprintf(stderr, "cxx.cpp:%d: %s\n", line, what);
    std::_Exit(1);
}

void check_fails(const Result<> &result, ks_status status, const char *words, int line)
{
    check(!result, "it succeeded", line);
    const std::string message = result.error().what();
    check(result.status() == status && message.find(words) != std::string::npos, message.c_str(),
          line);
}

Value json(const char *text)
{
    return Value::parse(text).value();
}

std::string folder;

Context context_with(const std::string &schema = "")
{
    std::ofstream("keepsake.json")
        << R"({"stores": {"disk": {"plugin": "file", "root": ")" << folder << R"("}},)"
        << R"( "slots": {"*": {"store": "disk", "codec": "cbor")"
        << (schema.empty() ? "" : R"(, "schema": )") << schema << "}}}";
    return Context::open("keepsake.json").value();
}

Slot slot_with(const std::string &schema = "")
{
    return context_with(schema).slot("save").value();
}

} // namespace

/* Somebody else's types */
namespace engine
{

struct Vec2 {
    float x = 0, y = 0;
};

class Colour
{
public:
    explicit Colour(uint32_t rgb = 0) : rgb_(rgb) {}
    uint32_t rgb() const { return rgb_; }

private:
    uint32_t rgb_;
};

} // namespace engine

KEEPSAKE_FIELDS(engine::Vec2, x, y)

template <> struct keepsake::Convert<engine::Colour> {
    static Result<Value> save(const engine::Colour &colour) { return Value::from(colour.rgb()); }
    static Result<engine::Colour> load(const Value &value)
    {
        Result<uint32_t> rgb = value.as<uint32_t>();
        if (!rgb || *rgb > 0xffffff)
            return Error(KS_INVALID, "that is no colour");
        return engine::Colour(*rgb);
    }
};

namespace game
{

enum class Job : uint8_t { smith, thief = 7 };
KEEPSAKE_NAMES(Job, Job::smith, Job::thief)

enum Weather { SUN, RAIN };
KEEPSAKE_NUMBERED(Weather)

struct Thing {
    int64_t id = -1;
};

struct Hero : Thing {
    std::string name = "Ada";
    char tag[4] = "";
    Job job = Job::smith;
    Weather weather = SUN;
    engine::Vec2 place;
    engine::Colour hair;
    std::optional<int> pet = 3;
    std::vector<std::string> titles;
    std::vector<bool> seen;
    std::array<uint8_t, 2> dice{{6, 6}};
    int16_t grid[2][2] = {};
    std::map<std::string, double> skills;
    std::map<Job, int> wages;
    std::unordered_map<int, std::vector<int>> paths;
    std::vector<Hero> friends;
    Value notes;
    int not_saved = 9;
};
KEEPSAKE_FIELDS(Hero, id, name, tag, job, weather, place, hair, pet, titles, seen, dice, grid,
                skills, wages, paths, friends, notes)

struct Purse {
    int gold = 0;
};
KEEPSAKE_FIELDS(Purse, gold)

struct Pocket {
    int gold = 0;
    keepsake::Rest rest;
};
KEEPSAKE_FIELDS(Pocket, gold, rest)

struct Careless {
    int gold = 0;
    static inline int next_id = 7;
};
KEEPSAKE_FIELDS(Careless, gold, next_id)

/* Its empty form is an empty object, which its constructor does not give. */
struct Bag {
    std::map<std::string, int> items{{"sword", 1}};
};

template <class Beast> struct Lair {
    std::vector<Beast> beasts;
};
template <class Beast>
KEEPSAKE_FIELDS(Lair<Beast>, this->beasts)

/* Release 2 adds a field. Release 3 renames one and widens two. */
struct Beast1 {
    uint32_t id;
    uint8_t hp;
    int16_t coins;
    float speed;
};
KEEPSAKE_FIELDS(Beast1, id, hp, coins, speed)

struct Beast2 : Beast1 {
    std::string name = "stray";
};
KEEPSAKE_FIELDS(Beast2, id, hp, coins, speed, name)

struct Beast3 {
    std::string name = "stray";
    uint32_t id = 0;
    uint8_t health = 0;
    int64_t coins = 0;
    double speed = 0;
};
KEEPSAKE_FIELDS(Beast3, id, health, coins, speed, name)

} // namespace game

template <> struct keepsake::Convert<game::Bag> {
    static Result<Value> save(const game::Bag &bag) { return Value::from(bag.items); }
    static Result<game::Bag> load(const Value &value)
    {
        return game::Bag{value.get("", std::map<std::string, int>())};
    }
};

namespace
{

using namespace game;

const char *const hero_json = R"({"id": 5, "name": "Zoë", "tag": "abc", "job": "thief",
    "weather": 1, "place": {"x": 0.7, "y": -1.0}, "hair": 255, "pet": null, "titles": ["a", ""],
    "seen": [true, false], "dice": [1, 2], "grid": [[1, 2], [3, -4]], "skills": {"a/b": 0.5},
    "wages": {"thief": 2}, "paths": {"-3": [1, 2]}, "friends": [], "notes": {"any": [1]}})";

void every_type_is_plain_data()
{
    Hero hero = json(hero_json).as<Hero>().value();
    CHECK(hero.id == 5 && hero.name == "Zoë" && hero.job == Job::thief && hero.weather == RAIN);
    CHECK(hero.place.x == 0.7F && hero.hair.rgb() == 255 && !hero.pet && hero.grid[1][1] == -4);
    CHECK(hero.seen == std::vector<bool>{true, false} && hero.wages[Job::thief] == 2);
    CHECK(hero.paths[-3] == std::vector<int>{1, 2} && hero.notes.get("/any/0", 0) == 1);
    CHECK(*Value::from(hero) == json(hero_json));

    /* Enough of them to be packed. */
    hero.friends.assign(40, Hero(hero));
    hero.friends[39].pet = 4;
    hero.seen.assign(40, true);
    CHECK(slot_with().commit(hero));
    Slot slot = slot_with();
    CHECK(ks_value_packed(slot.value().get("/friends").handle()));
    CHECK(slot.value().get("/friends/0") == json(hero_json));
    Hero loaded = slot.load<Hero>().value();
    CHECK(loaded.friends.size() == 40 && loaded.friends[39].pet == 4 && loaded.seen == hero.seen);
    CHECK(*Value::from(loaded) == *Value::from(hero));
}

void what_a_save_lacks_comes_from_the_constructor()
{
    Hero hero = json(R"({"dice": [1], "friends": [{}]})").as<Hero>().value();
    CHECK(hero.id == -1 && hero.name == "Ada" && hero.pet == 3 && hero.not_saved == 9);
    CHECK(hero.dice[0] == 1 && hero.dice[1] == 6 && hero.friends.at(0).name == "Ada");
    CHECK(slot_with().load<Hero>().value().name == "Ada");
    CHECK(slot_with().load<std::vector<int>>().value().empty());
}

void an_empty_save_is_not_a_missing_one()
{
    Bag bag{{}};
    CHECK(slot_with().load(bag) && bag.items.count("sword"));
    bag.items.clear();
    CHECK(slot_with().commit(bag) && slot_with().load<Bag>().value().items.empty());
}

void mistakes_are_misuse()
{
    CHECK_FAILS(Value::from(std::vector<Careless>(20)), KS_MISUSE, "\"next_id\" lies outside");
    CHECK_FAILS(json("{}").as<Careless>(), KS_MISUSE, "next_id");
    CHECK_FAILS(Context().slot("save"), KS_MISUSE, "not open");
    ks_context_options options{};
    options.size = sizeof options;
    CHECK(Context::open("", &options));
    options.destroy = std::free;
    CHECK_FAILS(Context::open("", &options), KS_MISUSE, "destroy");
    Slot slot = slot_with();
    CHECK(slot.close() && slot.close() && !slot.value());
    CHECK_FAILS(slot.poll(), KS_MISUSE, "not open");
    CHECK_FAILS(slot.commit_async(Purse{}, [](const Result<> &) {}), KS_MISUSE, "not open");
}

void what_does_not_fit_is_named()
{
    const char *const cases[][2] = {
        {R"({"name": 1})", "/name: the game needs text"},
        {R"({"tag": "abcd"})", "/tag: the text has 4 bytes"},
        {R"({"job": "king"})", "/job: the game needs a name that it knows"},
        {R"({"hair": -1})", "/hair: that is no colour"},
        {R"({"pet": 1.5})", "/pet: the game needs a whole number"},
        {R"({"titles": {}})", "/titles: the game needs an array"},
        {R"({"dice": [1, 2, 3]})", "/dice: there are 3 items"},
        {R"({"skills": {"a/b": "x"}})", "/skills/a~1b: the game needs"},
        {R"({"paths": {"03": []}})", "/paths/03: the game needs a whole number"},
        {R"({"friends": [{}, {"seen": [1]}]})", "/friends/1/seen/0: the game needs true"},
    };
    for (const auto &each : cases)
        CHECK_FAILS(json(each[0]).as<Hero>(), KS_INVALID, each[1]);

    CHECK(slot_with().commit(json(R"({"gold": "much"})")));
    Slot slot = slot_with();
    CHECK_FAILS(slot.load<Purse>(), KS_INVALID, "/gold");
    CHECK_FAILS(slot.commit(Purse{}), KS_PROTECTED, "/gold");
    CHECK(slot.problem() && slot.reset(Purse{4}) && !slot.problem());
    CHECK_FAILS(Context::open("absent.json"), KS_CONFIG, "absent.json");
}

void one_struct_goes_through_three_releases()
{
    const char *old_rules = R"({"plugin": "rules", "version": 1})";
    const char *new_rules = R"({"plugin": "rules", "version": 2, "migrations":
        [{"to": 2, "do": [{"move": "/beasts/*/hp", "to": "/beasts/*/health"}]}]})";
    Lair<Beast1> first;
    for (uint32_t id = 0; id < 50; id++)
        first.beasts.push_back({id, 200, -9, 0.7F});
    CHECK(slot_with(old_rules).commit(first));

    auto second = slot_with(old_rules).load<Lair<Beast2>>().value();
    CHECK(second.beasts[9].hp == 200 && second.beasts[9].name == "stray");
    second.beasts[9].name = "Rex";
    CHECK(slot_with(old_rules).commit(second));

    /* The player goes back to release 1 for a while, which must not cost the names. */
    CHECK(slot_with(old_rules).update<Lair<Beast1>>(
        [](Lair<Beast1> &lair) { lair.beasts.erase(lair.beasts.begin()); }));

    auto third = slot_with(new_rules).load<Lair<Beast3>>().value();
    Beast3 &rex = third.beasts[8];
    CHECK(rex.name == "Rex" && rex.health == 200 && rex.coins == -9 && rex.speed == 0.7);
    rex.coins = INT64_MAX;
    CHECK(slot_with(new_rules).commit(third));
    CHECK(slot_with(new_rules).value().get("/beasts/8/coins", int64_t{0}) == INT64_MAX);
}

void unknown_members_are_carried()
{
    CHECK(slot_with().commit(json(R"({"gold": 1, "mod": [2]})")));
    CHECK(slot_with().commit(Purse{5}));
    CHECK(slot_with().value() == json(R"({"gold": 5, "mod": [2]})"));

    Slot copy = context_with().slot("copy").value();
    CHECK(copy.commit(*slot_with().load<Pocket>()));
    CHECK(copy.value() == slot_with().value());
}

void a_copied_value_is_a_snapshot()
{
    Value value;
    CHECK(value.set("/name", "Ada") && value.set("/bag", std::vector<int>{1, 2}));
    const Value snapshot = value;
    CHECK(value.set("/bag/-", 3) && value.unset("/name"));
    CHECK(value == json(R"({"bag": [1, 2, 3]})") && snapshot.get("/name", "") == "Ada");
    CHECK(value.get("/bag", 7) == 7 && !value.get("/absent"));
    CHECK(value.set("/a", nullptr) && value.set("/b", std::string_view("c")));
    CHECK(value.get("/a").kind() == KS_KIND_NULL && value.get("/b", std::string_view()) == "c");
    CHECK(Value::parse(*snapshot.json()).value() == snapshot);
}

void lambdas_run_in_the_background_and_are_then_freed()
{
    const Context context = context_with();
    Slot slot = context.slot("save", KS_SLOT_DEFERRED).value();
    auto calls = std::make_shared<int>(0);
    auto count = [calls, only_moves = std::unique_ptr<int>()](const Result<> &result) {
        *calls += result ? 1 : 100;
    };
    int gold = -1;
    CHECK(slot.load_async<Purse>([&](const Result<Purse> &purse) { gold = purse->gold; }));
    CHECK(slot.flush() && gold == 0);
    CHECK(slot.commit_async(Purse{1}, std::move(count)));
    CHECK(slot.update_async<Purse>([](Purse &purse) { purse.gold += 2; },
                                   [calls](const Result<> &) { ++*calls; }));
    CHECK(*calls == 0 && slot.close() && *calls == 2 && calls.use_count() == 1);
    CHECK(slot_with().load<Purse>().value().gold == 3);
}

void a_callback_may_refuse()
{
    Slot slot = slot_with();
    CHECK(slot.set_check([most = 10](const Value &value) -> Result<> {
        if (value.get("/gold", 0) > most)
            return Error(KS_INVALID, "too rich");
        return {};
    }));
    CHECK_FAILS(slot.commit(Purse{11}), KS_INVALID, "too rich");
    CHECK_FAILS(slot.update([](Value &) -> Result<> { return Error(KS_INVALID, "not now"); }),
                KS_INVALID, "not now");
    CHECK(slot.commit(Purse{10}));
}

void a_lambda_is_a_migration_step()
{
    CHECK(slot_with(R"({"plugin": "rules", "version": 1})").commit(Purse{2}));
    Context context = context_with(
        R"({"plugin": "rules", "version": 2, "migrations": [{"to": 2, "do": [{"call": "mint"}]}]})");
    CHECK(context.provide_function("mint", [rate = 50](Value &value) {
        return value.set("/gold", value.get("/gold", 0) * rate);
    }));
    CHECK(context.slot("save").value().load<Purse>().value().gold == 100);
}

void a_menu_saves_lists_and_continues()
{
    Context saves = context_with();
    CHECK(saves.latest().status() == KS_MISSING);
    CHECK(saves.save("*", Purse{1}).value().get("/slot", "") == std::string("1"));
    std::string heard;
    auto hear = [&](const Result<Value> &result) { heard += result->get("/slot", "") + " "; };
    CHECK(saves.save_async("*", Purse{2}, hear) && saves.latest_async("", hear));
    CHECK(saves.list_async("*", KS_LIST_NEWEST_FIRST,
                           [&](const Result<Value> &rows) { heard += rows->get("/1/slot", ""); }));
    CHECK(saves.flush() && heard == "2 2 1" && saves.list().value().count() == 2);
    Slot slot = saves.slot("2").value();
    CHECK(slot.pin("boss") && slot.load<Purse>().value().gold == 2);
    CHECK_FAILS(slot.write_summary("/title", "Quay"), KS_CONFIG, "summary");
    CHECK(!slot.rollback().handle() && saves.conflicts().value().count() == 0);
    CHECK_FAILS(slot.resolve("", KS_CHOICE_TAKE), KS_MISSING, "no rollback");
    size_t answers = 0;
    CHECK(saves.conflicts_async("*", [&](const Result<Value> &rows) { answers += bool(rows); }));
    CHECK(slot.resolve_async("2 (1).json", KS_CHOICE_KEEP,
                             [&](const Result<> &done) { answers += !done; }));
    CHECK_FAILS(saves.flush(), KS_MISSING, "no conflict copy");
    CHECK(answers == 2);

    CHECK(context_with().save_async("3", Purse{3}, hear));
    CHECK(heard == "2 2 1" && saves.latest().value().get("/slot", "") == std::string("3"));
}

void a_save_takes_options()
{
    std::ofstream("keepsake.json")
        << R"({"stores": {"disk": {"plugin": "file", "root": ")" << folder << R"("}},)"
        << R"( "slots": {"*": {"store": "disk", "codec": "cbor", "filters": ["frame"]}}})";
    Context saves = Context::open("keepsake.json").value();
    auto ignore = [](const Result<Value> &) {};
    const Value origin = json(R"({"gold": 0, "mod": 7})");
    CHECK(saves.save("1", Purse{1}, {json(R"({"title": "Quay"})")}));
    CHECK(
        saves.save_async("2", Purse{2}, {json(R"({"day": 2})"), origin, KS_SAVE_NEW_GAME}, ignore));
    CHECK(saves.flush());
    Slot first = saves.slot("1").value(), second = saves.slot("2").value();
    CHECK(first.meta().get("/summary/title", "") == std::string("Quay"));
    CHECK(second.meta().get("/summary/day", 0) == 2 && second.value().get("/mod", 0) == 7);
    CHECK(first.write_summary("/day", 3) && first.meta().get("/summary/day", 0) == 3);

    const keepsake::SaveOptions unknown{{}, {}, 1U << 30};
    CHECK_FAILS(saves.save("3", Purse{3}, unknown), KS_MISUSE, "flag");
    CHECK_FAILS(saves.save_async("3", Purse{3}, unknown, ignore), KS_MISUSE, "flag");
}

void a_flush_says_whether_everything_is_saved()
{
    std::ofstream(folder) << "a file, where the store needs a folder";
    Context saves = context_with();
    CHECK(saves.save_async("1", Purse{1}, [](const Result<Value> &) {}));
    CHECK(!saves.flush() && !saves.flush());
    CHECK(std::remove(folder.c_str()) == 0 && saves.save("1", Purse{1}) && saves.flush());
}

void a_slot_that_is_dropped_finishes_its_saves()
{
    bool was_called = false;
    CHECK(slot_with().commit_async(Purse{8}, [&](const Result<> &) { was_called = true; }));
    CHECK(slot_with().load<Purse>().value().gold == 8 && !was_called);

    /* Even from its own callback. */
    Context context = context_with();
    std::optional<Slot> slot = context.slot("save").value();
    CHECK(slot->commit_async(Purse{9}, [&](const Result<> &) { slot.reset(); }));
    CHECK(context.flush() && !slot);
    CHECK(slot_with().load<Purse>().value().gold == 9);

    auto owned = std::make_unique<Slot>(slot_with());
    CHECK(owned->commit_async(Purse{10}, [&](const Result<> &) { owned.reset(); }));
    CHECK(owned->close() && !owned);
}

#if KEEPSAKE_EXCEPTIONS
template <class Exception, class Work> std::string thrown_by(Work work)
{
    try {
        work();
    } catch (const Exception &exception) {
        return exception.what();
    }
    return "";
}

void value_throws_the_error()
{
    CHECK(thrown_by<Error>([] { json("[256]").as<std::vector<uint8_t>>().value(); }) ==
          "/0: the game needs a whole number from 0 to 255, not 256");
}

void an_exception_in_a_callback_is_an_error_and_saving_goes_on()
{
    Slot slot = slot_with();
    CHECK_FAILS(slot.update([](Value &) { throw std::runtime_error("oops"); }), KS_INVALID, "oops");
    CHECK_FAILS(slot.update([](Value &) { throw 1; }), KS_INVALID, "threw");
    CHECK_FAILS(slot.update([](Value &) { throw std::bad_alloc(); }), KS_NO_MEMORY, "memory");
    CHECK(slot.commit(Purse{1}));

    Result<> result;
    CHECK(slot.update_async([](Value &) { throw Error(KS_INVALID, "on the writer"); },
                            [&](const Result<> &given) { result = given; }));
    static_cast<void>(slot.flush());
    CHECK_FAILS(result, KS_INVALID, "on the writer");

    CHECK(slot.set_check([](const Value &value) {
        if (value.get("/gold", 0) == 2)
            throw std::logic_error("unlucky");
    }));
    CHECK_FAILS(slot.commit(Purse{2}), KS_INVALID, "unlucky");
    CHECK(slot.commit_async(Purse{3}) && slot.flush());
    CHECK(slot_with().load<Purse>().value().gold == 3);
}

void exceptions_from_done_wait_for_the_poll()
{
    Slot slot = slot_with();
    bool second_ran = false;
    CHECK(slot.commit_async(Purse{1}, [](const Result<> &) { throw std::runtime_error("first"); }));
    CHECK(slot.commit_async(Purse{2}, [&](const Result<> &) { second_ran = true; }));
    CHECK(thrown_by<std::runtime_error>([&] { static_cast<void>(slot.flush()); }) == "first");
    CHECK(second_ran && slot.commit(Purse{3}));
}
#endif

} // namespace

#define RUN(test) (folder = #test, test(), std::puts(#test))

int main() // NOLINT(bugprone-exception-escape): an exception fails the test.
{
    RUN(every_type_is_plain_data);
    RUN(what_a_save_lacks_comes_from_the_constructor);
    RUN(an_empty_save_is_not_a_missing_one);
    RUN(mistakes_are_misuse);
    RUN(what_does_not_fit_is_named);
    RUN(one_struct_goes_through_three_releases);
    RUN(unknown_members_are_carried);
    RUN(a_copied_value_is_a_snapshot);
    RUN(lambdas_run_in_the_background_and_are_then_freed);
    RUN(a_callback_may_refuse);
    RUN(a_lambda_is_a_migration_step);
    RUN(a_slot_that_is_dropped_finishes_its_saves);
    RUN(a_menu_saves_lists_and_continues);
    RUN(a_save_takes_options);
    RUN(a_flush_says_whether_everything_is_saved);
#if KEEPSAKE_EXCEPTIONS
    RUN(value_throws_the_error);
    RUN(an_exception_in_a_callback_is_an_error_and_saving_goes_on);
    RUN(exceptions_from_done_wait_for_the_poll);
#endif
}
