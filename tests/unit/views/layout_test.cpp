#include "base/text.hpp"
#include "unit/views/sample_jobs.hpp"
#include "views/fields/node_fields.hpp"
#include "views/fields/queue_fields.hpp"

#include <set>

namespace spur::cli {
namespace {

class LayoutTest : public ViewsTest {
 protected:
  // The header and the row of one job, or the error.
  std::string laid_out(Format::Kind kind, const std::string& format, const pb::JobInfo& job = running_job(7)) {
    Result<Table<JobRow>> table = Table<JobRow>::create(queue_fields(), {kind, format}, "");
    if (!table) return table.error().message;
    table->add({job, view});
    return table->text(true, {}).value();
  }

  std::string by_letters(const std::string& format) { return laid_out(Format::Kind::kLetters, format); }
  std::string by_names(const std::string& format) { return laid_out(Format::Kind::kNames, format); }
};

std::string key_of(const Cell& cell, bool descending = false) {
  TextBuffer key;
  cell.append_key(key, descending);
  return std::string(key.text());
}

template <class Row>
void expect_distinct_spellings(Fields<Row> fields) {
  std::set<std::string> names;
  std::set<char> letters;
  for (const Field<Row>& field : fields) {
    EXPECT_TRUE(names.insert(to_lower(field.name)).second) << field.name;
    EXPECT_TRUE(field.column.letter == 0 || letters.insert(field.column.letter).second) << field.name;
  }
}

TEST_F(LayoutTest, WidthsPadAndCutAndOtherTextIsKept) {
  EXPECT_EQ(by_letters(" <%3j|%.7j|%i>"), " <NAM|   NAME|JOBID>\n <tra|  train|7>\n");
}

TEST_F(LayoutTest, ATimeLimitAndTheReasonsHeaderAreNeverCut) {
  EXPECT_EQ(by_letters("%.4l %.3M %.4R"), "TIME TIM NODELIST(REASON)\n1-00:00:00 1:3 g[1-\n");
}

TEST_F(LayoutTest, ACutFallsBetweenCharacters) {
  EXPECT_EQ(laid_out(Format::Kind::kLetters, "%4j|", running_job(7, "模型")), "NAME|\n模 |\n");
}

TEST_F(LayoutTest, AnUnknownLetterIsReportedAndKept) {
  EXPECT_EQ(by_letters("%i %!x %j"), "JOBID %!x NAME\n7 %!x train\n");
  EXPECT_EQ(parse_letter_format("%i %!x", names_of(queue_fields()))->unknown_letters, "!");
}

TEST_F(LayoutTest, NamedFieldsAreTwentyWideUnlessTheyHaveAColon) {
  EXPECT_EQ(by_names("jobid,NAME:.6|, State: ,"),
            "JOBID                 NAME|STATE \n7                    train|RUNNING \n");
}

TEST_F(LayoutTest, BadFormatsAreRefused) {
  EXPECT_EQ(by_names("JobID,Colour"), "Invalid job format specification: Colour");
  EXPECT_EQ(by_letters("%99999999999999999999999j"), "Invalid field width: 99999999999999999999999 is more than 65536");
  EXPECT_FALSE(parse_sort("P,?", names_of(queue_fields())));
}

TEST_F(LayoutTest, AllHasEveryLetterInSlurmsOrder) {
  const std::string text = by_letters("%all");
  EXPECT_TRUE(text.starts_with("ACCOUNT|TRES_PER_NODE|MIN_CPUS|")) << text;
  EXPECT_TRUE(text.ends_with("|/work\n")) << text;
  EXPECT_EQ(text, by_names("All"));
}

TEST_F(LayoutTest, SortKeysAreLettersOrNames) {
  const std::vector<FieldName> names = names_of(queue_fields());
  std::string read;
  const std::vector<SortKey> keys = parse_sort("-prioritylong,+P,t-i", names).value();
  for (const SortKey& key : keys) {
    read += fmt::format("{}{} ", key.descending ? "-" : "", names[key.field].name);
  }
  EXPECT_EQ(read, "-PriorityLong Partition StateCompact -JobArrayID ");
}

TEST(CellTest, KeysCompareAsValuesDo) {
  EXPECT_LT(key_of(-5), key_of(3));
  EXPECT_LT(key_of(9), key_of(256));
  EXPECT_LT(key_of(Seconds{86400}), key_of("UNLIMITED"));
  EXPECT_LT(key_of("gpu") + key_of("z"), key_of("gpu2") + key_of("a"));
  EXPECT_GT(key_of("gpu", true), key_of("gpu2", true));
  EXPECT_GT(key_of(9, true), key_of(256, true));
}

TEST(FieldsTest, NoSpellingIsUsedTwice) {
  expect_distinct_spellings(queue_fields());
  expect_distinct_spellings(step_fields());
  expect_distinct_spellings(node_fields());
}

}  // namespace
}  // namespace spur::cli
