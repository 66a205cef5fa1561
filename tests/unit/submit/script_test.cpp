// Batch scripts and their directives.
#include "base/file.hpp"
#include "cli/sbatch/batch_script.hpp"
#include "model/limits.hpp"
#include "support/scratch_folder.hpp"
#include "unit/submit/settled.hpp"

namespace spur::test {
namespace {

std::string directive_words(std::string_view script, Dialect dialect = Dialect::kSlurm) {
  std::vector<std::string> words;
  for (const Directive& directive : accepted(read_directives(script, dialect))) {
    words.insert(words.end(), directive.words.begin(), directive.words.end());
  }
  return join(words, "|");
}

TEST(Directives, AreSplitAsAShellWouldWithoutExpansion) {
  EXPECT_EQ(directive_words("#SBATCH\t-J  \"two words\" -p'a b'c # it's a comment"), "-J|two words|-pa bc");
  EXPECT_EQ(directive_words(R"(#SBATCH --comment="run #4, Ann's" a\#b $USER "")"),
            "--comment=run #4, Ann's|a#b|$USER|");
  EXPECT_EQ(directive_words("#SBATCH --comment=\"a\u00a0\u2013\" # b\u00a0"), "--comment=a\u00a0\u2013");
}

TEST(Directives, HaveAnOldSpellingAndNoContinuation) {
  EXPECT_EQ(directive_words("#SLURM settings\n#SLURM -t5\n#SBATCH -n2 \\\n# -c2"), "-t5|-n2");
}

TEST(Directives, EndAtTheFirstCommand) {
  EXPECT_EQ(directive_words("#!/bin/sh\n\n  # note\n##SBATCH -a\n #SBATCH -b\n#sbatch -c\n#SBATCH -d\nls\n#SBATCH -e"),
            "-d");
}

TEST(Directives, ThatMakeNoSenseNameTheirLine) {
  for (const char* line :
       {"#SBATCH --no-such", "#SBATCH -t soon", "#SBATCH -J my job", "#SBATCH -J \"open", "#SBATCH -t",
        "#SBATCH\u00a0-t5", "#SBATCH -Ja\u00a0-t5", "#SBATCH \u2013t 5", "#SBATCH --job\u2011name=a",
        "#SBATCH --comment=\u201ca\u201d", "\u00a0", "#SBATCH --wrap=ls", "#PBS -l nodes=0"}) {
    EXPECT_THAT(refusal(settle_sbatch("", fmt::format("#\n{}", line))), testing::StartsWith("line 3 of the script: "))
        << line;
  }
}

TEST(Directives, ThatAreSwallowedOrHaveNoEffectAreWarnedOf) {
  EXPECT_THAT(script_warnings("#SBATCH -n2 #SBATCH -n4 was too many\n#SBATCH -p gpu#SBATCH -e err\n#PBS -l cput=5"),
              testing::UnorderedElementsAre(testing::StartsWith("line 3"), testing::StartsWith("line 4")));
}

TEST(Directives, OfPbsAndLsfAreTranslated) {
  const auto translated = [](std::string_view line) { return directive_words(line, Dialect::kForeign); };
  EXPECT_EQ(translated("#PBS -N x -qdebug -j oe -V -m ae"),
            "--job-name=x|--partition=debug|--mail-type=FAIL|--mail-type=END");
  EXPECT_EQ(translated("#PBS -l nodes=2:ppn=4,walltime=1:00:00"), "--nodes=2|--ntasks=8|--time=1:00:00");
  EXPECT_EQ(translated("#PBS -l select=2:ncpus=4:mpiprocs=2:mem=1gb"),
            "--mem=1gb|--ntasks-per-node=2|--mincpus=4|--cpus-per-task=2|--nodes=2");
  EXPECT_EQ(translated("#PBS -W depend=afterok:4 -a 203006010830"), "--dependency=afterok:4|--begin=2030-06-01T08:30");
  EXPECT_EQ(translated("#BSUB -W 1:30 -n 2,4 -x"), "--time=1:30:00|--ntasks=4|--exclusive");
  EXPECT_EQ(translated("#PBS_JOBID is not set here"), "");
  EXPECT_EQ(settled("", "#SBATCH -J ours\n#PBS -N theirs").spec().name(), "theirs");
  EXPECT_FALSE(settled("", "#PBS -N theirs\n#SBATCH --ignore-pbs").spec().has_name());
}

TEST(BatchScript, IsCleanedOrRefused) {
  const ScratchFolder folder;
  const auto read = [&](std::string_view text) {
    EXPECT_TRUE(write_file(folder / "job.sh", text, 0644));
    return cli::read_script(folder / "job.sh");
  };
  const cli::BatchScript script = accepted(read("\xef\xbb\xbf#!/bin/sh\r\necho \xe9\r\n"));
  EXPECT_EQ(script.text, "#!/bin/sh\necho \xe9\n");
  EXPECT_EQ(script.job_name, "job.sh");
  EXPECT_THAT(refusal(read(" \n")), testing::HasSubstr("empty"));
  EXPECT_THAT(refusal(read("\n#!/bin/sh\n")), testing::HasSubstr("does not look like a batch script"));
  EXPECT_THAT(refusal(read("#!/bin/sh\rtrue\r")), testing::HasSubstr("carriage return"));
  EXPECT_THAT(refusal(read("#!" + std::string(limits::kScriptBytes, ' '))), testing::HasSubstr("larger than"));
}

}  // namespace
}  // namespace spur::test
