#include "cli/sbatch/remote_scripts.hpp"

#include "cli/sbatch/remote_place.hpp"
#include "syntax/shell_words.hpp"

namespace spur::cli {
namespace {

// Many sites add the scheduler's commands to PATH only at a login, which ssh skips when it is given a command.
// Whatever a login prints stays off standard output.
constexpr std::string_view kFindCommands = R"sh(
if ! command -v sbatch >/dev/null && ! command -v spur >/dev/null; then
  [ $# -gt 0 ] || exec bash -lc "cd && exec sh -c '$bootstrap' \"\$0\" again >&3 3>&-" "$0" 3>&1 >&2
  echo "submit: error: $(uname -n) has neither sbatch nor spur in its PATH" >&2
  exit 1
fi
)sh";

// Where both are installed, the cluster is the one that sbatch leads to.
constexpr std::string_view kSubmit = R"sh(
if ! command -v sbatch >/dev/null || { command -v spur >/dev/null && sbatch --version | grep -q '(spur '; }; then
  exec spur "$verb" $follow $json $manner "$@"
fi
if [ -n "$json" ]; then
  receipt=$(sbatch --parsable $manner "$@")
  status=$?
  [ -z "$receipt" ] || echo "{\"job_id\": ${receipt%%;*}}"
  exit "$status"
fi
[ -n "$follow" ] || exec sbatch $manner "$@"
receipt=$(sbatch --parsable "$@") || exit
job=${receipt%%;*}
case $manner in *--quiet*) ;; *--parsable*) echo "$receipt" ;; *) echo "Submitted batch job $job" ;; esac
)sh";

// Slurm tells nobody when a job ends, so it is asked, less often as time goes on. The file is read only after the
// state, so no end of it is missed. The loop stops when the ssh session that it came from has gone. Older releases show
// the file's name with %N and padded numbers still in it.
constexpr std::string_view kFollowOnSlurm = R"sh(
field() { printf '%s\n' "$record" | sed -n "s/^   $1=\([^ ]*\).*/\1/p" | head -n 1; }
part() { tail -c "+$(($1 + 1))" <"$file" | head -c "$(($2 - $1))"; }
mark() { part "$((shown > 256 ? shown - 256 : 0))" "$shown" | cksum; }
output_file() {
  printf '%s\n' "$record" | awk -v node="$(field BatchHost)" '
    NR == 1 { split($0, word, /[ =]/); id["j"] = word[2]; id["A"] = word[/^[^ ]* Array/ ? 4 : 2]; id["a"] = word[6] }
    (/^   [A-Z]/ || /^$/) && on { exit }
    sub(/^   StdOut=/, "") { on = 1 }
    on {
      gsub(/%N/, node)
      while (match($0, /%[0-9]+[jAa]/)) {
        padded = sprintf("%0" substr($0, RSTART + 1, RLENGTH - 2) "d", id[substr($0, RSTART + RLENGTH - 1, 1)])
        $0 = substr($0, 1, RSTART - 1) padded substr($0, RSTART + RLENGTH)
      }
      print
    }'
}
show_more() {
  file=$(output_file)
  [ -f "$file" ] && size=$(wc -c <"$file") || return 0
  [ "$size" -ge "$shown" ] && [ "$(mark)" = "$marked" ] || shown=0
  [ -z "$heading" ] || [ "$size" -eq 0 ] || { echo "$heading"; heading=; }
  part "$shown" "$size"
  shown=$size
  marked=$(mark)
}
follow_one() {
  file= shown=0 marked= turns=0 state= exit=
  while kill -0 "$PPID" 2>/dev/null || [ -d "/proc/$PPID" ] || exit 1; do
    if record=$(scontrol show job "$1" 2>&1); then
      state=$(field JobState) exit=$(field 'Requeue=.* ExitCode')
      [ -z "$(field BatchHost)" ] || [ "$state" = PENDING ] || show_more
      case $state in COMPLETED|FAILED|CANCELLED|TIMEOUT|NODE_FAIL|PREEMPTED|BOOT_FAIL|DEADLINE|OUT_OF_MEMORY) return ;; esac
    else
      case $record in *'Invalid job id'*)
        echo "submit: hint: Slurm no longer knows where the output of job $1 is" >&2
        record=$(sacct -nXP -j "$1" -o state,exitcode | tail -n 1) state=${record%%[ |]*} exit=${record##*|}
        return
      esac
    fi
    turns=$((turns + 1))
    sleep "$((turns > 60 ? 5 : 1))"
  done
}
tasks=$(squeue -h -r -t all -j "$job" -o %i | grep _ | sort -t _ -k 2 -n)
worst=0
for task in ${tasks:-$job}; do
  heading=${tasks:+"==> $task <=="}
  follow_one "$task"
  [ -z "$file" ] || [ -e "$file" ] || echo "submit: hint: $(uname -n) cannot see the output of job $task" >&2
  [ "$state" != COMPLETED ] || continue
  echo "job $task: ${state:-UNKNOWN}" >&2
  case $exit in 0:0|'') status=1 ;; *:0) status=${exit%:*} ;; *) status=$((128 + ${exit#*:})) ;; esac
  worst=$((status > worst ? status : worst))
done
exit "$((worst > 255 ? 255 : worst))"
)sh";

// So that neither a leading dash nor CDPATH means anything.
std::string far_folder(const std::string& folder) {
  return shell_word(folder.starts_with('/') ? folder : "./" + folder);
}

}  // namespace

std::string script_to_receive(const std::string& folder) {
  return fmt::format(R"(mkdir -p {0} && cd {0} && exec rsync "$@")", far_folder(folder));
}

std::string script_to_submit(const std::string& folder, const FarSubmission& submission) {
  std::string script = fmt::format("bootstrap={}{}", shell_word(kFarBootstrap), kFindCommands);
  script += fmt::format("cd {} || exit\n", far_folder(folder));
  script += fmt::format("verb={} follow={} json={} manner='{}{}{}'\nset --", submission.native ? "submit" : "sbatch",
                        submission.follow ? "--follow" : "", submission.json ? "--json" : "",
                        submission.parsable ? " --parsable" : "", submission.quiet ? " --quiet" : "",
                        submission.wait ? " --wait" : "");
  for (const std::string& word : submission.words) script += " " + shell_word(word);
  script += kSubmit;
  if (submission.follow) script += kFollowOnSlurm;
  return script;
}

}  // namespace spur::cli
