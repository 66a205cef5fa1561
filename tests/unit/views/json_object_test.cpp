#include "views/json/json_object.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <nlohmann/json.hpp>

namespace spur {
namespace {

// The same is put into a JsonObject and into a library's tree, and both must print alike.
struct JsonTwins {
  void put_something(const std::string& path) {
    nlohmann::json& node = tree[nlohmann::json::json_pointer('/' + path)];
    const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a\"\\{}[],:\1\n ")));
    const auto number = *rc::gen::arbitrary<std::int64_t>();
    JsonObject item;
    item.text("in/side", text);
    switch (*rc::gen::inRange(0, 5)) {
      case 0:
        node = text;
        return object.text(path, text);
      case 1:
        node = {{"set", true}, {"infinite", false}, {"number", number}};
        return object.boxed(path, number);
      case 2:
        node = nlohmann::json::array({text, text});
        return object.words(path, {text, text});
      case 3:
        node = nlohmann::json::array({{{"in", {{"side", text}}}}, nlohmann::json::object()});
        return object.objects(path, {item, {}});
      default:
        node = nlohmann::json::array();
        return object.objects(path, {});
    }
  }

  JsonObject object;
  nlohmann::json tree = nlohmann::json::object();
};

TEST(JsonObject, PrintsAsALibraryDoes) {
  // Several paths have one length, so that objects with different layouts have the same size.
  const std::vector<std::string> paths{"b", "c", "a_b", "a/x", "a/y", "a/z/deep", "ab/x", "d/e/f", "d/g/f", "q\"uote"};
  EXPECT_TRUE(rc::check([&] {
    JsonTwins twins;
    for (const std::string& path : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(paths)))
      twins.put_something(path);
    RC_ASSERT(twins.object.dump() == twins.tree.dump(2));
    RC_ASSERT(twins.object.dump_as_line() == twins.tree.dump());
  }));
}

TEST(JsonObject, AKeyBelowAValueReplacesItAndAnErasedKeyIsGone) {
  JsonObject below;
  below.number("count", 2);
  JsonObject json;
  json.object("nodes", {});
  json.object("nodes", below);
  json.number("other", 1);
  JsonObject kept = json;
  kept.number("other", 3);
  json.erase("other");
  EXPECT_EQ(kept.dump_as_line(), R"({"nodes":{"count":2},"other":3})");
  EXPECT_EQ(json.dump_as_line(), R"({"nodes":{"count":2}})");
  below.merge(json);
  EXPECT_EQ(below.dump_as_line(), R"({"count":2,"nodes":{"count":2}})");
}

}  // namespace
}  // namespace spur
