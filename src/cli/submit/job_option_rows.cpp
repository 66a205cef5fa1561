// The options that sbatch, srun and salloc share, each declared once.
#include <array>

#include "cli/submit/job_option_values.hpp"
#include "cli/submit/job_options.hpp"
#include "model/limits.hpp"
#include "syntax/sizes.hpp"
#include "syntax/times.hpp"

namespace spur::cli {
namespace job_value {
namespace {

using enum Support;
using pb::JobSpec;
using pb::Resources;

constexpr unsigned bit_of(JobCommand command) { return 1U << static_cast<unsigned>(command); }

constexpr unsigned kForSbatch = bit_of(JobCommand::kSbatch);
constexpr unsigned kForSrun = bit_of(JobCommand::kSrun);
constexpr unsigned kForSalloc = bit_of(JobCommand::kSalloc);

struct Row {
  std::string_view name;
  char letter = 0;
  std::string_view value;
  unsigned takers = kForSbatch | kForSrun | kForSalloc;
  std::array<std::string_view, 3> env;  // For sbatch, srun and salloc.
  Status (*set)(JobOptions&, std::string_view) = nullptr;
  Support support = kWorks;
  std::string_view help;
};

// clang-format off
constexpr Row kRows[] = {
    // Size. Where the environment gives rivals, the later row wins.
    {.name = "nodes", .letter = 'N', .value = "MIN[-MAX]", .env = {"", "SLURM_JOB_NUM_NODES SLURM_NNODES", ""},
     .set = nodes, .help = "number of nodes"},
    {.name = "ntasks", .letter = 'n', .value = "N", .env = {"", "SLURM_NTASKS SLURM_NPROCS", ""},
     .set = into<count<limits::kTasks>, &Resources::set_tasks>, .help = "number of tasks"},
    {.name = "ntasks-per-node", .value = "N", .env = {"", "SLURM_NTASKS_PER_NODE", ""},
     .set = into<count<limits::kTasksPerNode>, &Resources::set_tasks_per_node>, .help = "tasks on each node"},
    {.name = "tasks-per-node", .value = "N", .set = into<count<limits::kTasksPerNode>, &Resources::set_tasks_per_node>,
     .help = "the same as --ntasks-per-node"},
    {.name = "ntasks-per-gpu", .value = "N", .env = {"", "SLURM_NTASKS_PER_GPU", ""},
     .set = into<count<limits::kTasksPerNode>, &Resources::set_tasks_per_gpu>, .help = "tasks for each GPU"},
    {.name = "ntasks-per-core", .value = "N", .env = {"", "SLURM_NTASKS_PER_CORE", ""},
     .set = into<count<limits::kTasksPerNode>, &Resources::set_tasks_per_core>, .help = "the most tasks on a core"},
    {.name = "ntasks-per-socket", .value = "N", .env = {"", "SLURM_NTASKS_PER_SOCKET", ""},
     .set = into<count<limits::kTasksPerNode>, &Resources::set_tasks_per_socket>,
     .help = "the most tasks on a socket"},
    {.name = "cpus-per-gpu", .value = "N", .env = {"SBATCH_CPUS_PER_GPU", "SLURM_CPUS_PER_GPU", "SALLOC_CPUS_PER_GPU"},
     .set = into<count<limits::kCpusPerNode>, &Resources::set_cpus_per_gpu>, .help = "CPUs for each GPU"},
    {.name = "cpus-per-task", .letter = 'c', .value = "N", .env = {"", "SRUN_CPUS_PER_TASK SLURM_CPUS_PER_TASK", ""},
     .set = into<count<limits::kCpusPerNode>, &Resources::set_cpus_per_task>, .help = "CPUs for each task"},
    {.name = "mincpus", .value = "N", .set = into<count<limits::kCpusPerNode>, &Resources::set_min_cpus_per_node>,
     .help = "the fewest CPUs on each node"},
    {.name = "overcommit", .letter = 'O', .env = {"SBATCH_OVERCOMMIT", "SLURM_OVERCOMMIT", "SALLOC_OVERCOMMIT"},
     .set = into<always<true>, &Resources::set_overcommit>, .help = "let tasks share CPUs"},
    {.name = "mem-per-gpu", .value = "SIZE", .env = {"SBATCH_MEM_PER_GPU", "SLURM_MEM_PER_GPU", "SALLOC_MEM_PER_GPU"},
     .set = into<parse_megabytes, &Resources::set_memory_per_gpu_mb>, .help = "memory for each GPU"},
    {.name = "mem-per-cpu", .value = "SIZE", .env = {"SBATCH_MEM_PER_CPU", "SLURM_MEM_PER_CPU", "SALLOC_MEM_PER_CPU"},
     .set = into<parse_megabytes, &Resources::set_memory_per_cpu_mb>, .help = "memory for each CPU"},
    {.name = "mem", .value = "SIZE", .env = {"SBATCH_MEM_PER_NODE", "SLURM_MEM_PER_NODE", "SALLOC_MEM_PER_NODE"},
     .set = into<parse_megabytes, &Resources::set_memory_per_node_mb>, .help = "memory on each node; 0 is all of it"},
    {.name = "gpus", .letter = 'G', .value = "[TYPE:]N", .env = {"SBATCH_GPUS", "SLURM_GPUS", "SALLOC_GPUS"},
     .set = gpus, .help = "GPUs in all"},
    {.name = "gpus-per-node", .value = "[TYPE:]N",
     .env = {"SBATCH_GPUS_PER_NODE", "SLURM_GPUS_PER_NODE", "SALLOC_GPUS_PER_NODE"}, .set = gpus_per_node,
     .help = "GPUs on each node"},
    {.name = "gpus-per-task", .value = "[TYPE:]N",
     .env = {"SBATCH_GPUS_PER_TASK", "SLURM_GPUS_PER_TASK", "SALLOC_GPUS_PER_TASK"}, .set = gpus_per_task,
     .help = "GPUs for each task"},
    {.name = "gres", .value = "NAME[:TYPE][:N],...",
     .env = {"SBATCH_GRES", "SLURM_STEP_GRES SLURM_GRES", "SALLOC_GRES"}, .set = gres,
     .help = "generic resources on each node"},
    {.name = "gres-flags", .value = "FLAG,...", .env = {"SBATCH_GRES_FLAGS", "SLURM_GRES_FLAGS", "SALLOC_GRES_FLAGS"},
     .set = gres_flags, .help = "enforce-binding waits for CPUs on the sockets of its GPUs; disable-binding does not"},
    {.name = "gpu-memory", .value = "SIZE", .env = {"SBATCH_GPU_MEMORY", "SRUN_GPU_MEMORY", "SALLOC_GPU_MEMORY"},
     .set = into<gpu_memory, &Resources::set_gpu_memory_mb>,
     .help = "only GPUs with this much; without a GPU request, a share of one that is so large"},
    {.name = "tres-per-task", .value = "LIST",
     .env = {"SBATCH_TRES_PER_TASK", "SRUN_TRES_PER_TASK", "SALLOC_TRES_PER_TASK"}, .set = tres_per_task,
     .help = "cpu=N and gres/gpu[:TYPE]=N for each task"},
    {.name = "gpu-bind", .value = "METHOD", .env = {"SBATCH_GPU_BIND", "SLURM_GPU_BIND", "SALLOC_GPU_BIND"},
     .set = gpu_bind, .help = "which GPUs each task sees: none, closest, map_gpu:, mask_gpu:, per_task: or single:"},
    {.name = "tres-bind", .value = "gres/gpu:METHOD",
     .env = {"SBATCH_TRES_BIND", "SLURM_TRES_BIND", "SALLOC_TRES_BIND"}, .set = tres_bind,
     .help = "the same as --gpu-bind"},
    {.name = "time", .letter = 't', .value = "TIME", .env = {"SBATCH_TIMELIMIT", "SLURM_TIMELIMIT", "SALLOC_TIMELIMIT"},
     .set = into<parse_time_limit, &JobSpec::set_time_limit_minutes>,
     .help = "stop the job after this much wall time"},
    {.name = "time-min", .value = "TIME", .set = into<parse_time_limit, &JobSpec::set_min_time_minutes>,
     .help = "accept a limit as low as this to start sooner"},

    // Place.
    {.name = "partition", .letter = 'p', .value = "NAME,...",
     .env = {"SBATCH_PARTITION", "SLURM_PARTITION", "SALLOC_PARTITION"},
     .set = text<&JobSpec::mutable_partitions, &JobSpec::clear_partitions>,
     .help = "the partitions that it may run in; * and ? match any that can take it"},
    {.name = "nodelist", .letter = 'w', .value = "HOSTS", .set = node_list,
     .help = "nodes that it must have; a value with a / names a file"},
    {.name = "nodefile", .letter = 'F', .value = "FILE", .set = node_file, .help = "the same, from a file"},
    {.name = "exclude", .letter = 'x', .value = "HOSTS", .set = excluded_nodes, .help = "nodes that it must not have"},
    {.name = "constraint", .letter = 'C', .value = "FEATURES",
     .env = {"SBATCH_CONSTRAINT", "SLURM_CONSTRAINT", "SALLOC_CONSTRAINT"},
     .set = text<&Resources::mutable_constraint, &Resources::clear_constraint>,
     .help = "features that its nodes must have"},
    {.name = "prefer", .value = "FEATURES", .set = text<&Resources::mutable_prefer, &Resources::clear_prefer>,
     .help = "features that it would rather have than not"},
    {.name = "exclusive", .value = "[user]", .env = {"SBATCH_EXCLUSIVE", "SLURM_EXCLUSIVE", "SALLOC_EXCLUSIVE"},
     .set = into<exclusive, &Resources::set_sharing>, .help = "share its nodes with no other job, or no other user"},
    {.name = "oversubscribe", .letter = 's', .set = into<oversubscribe, &Resources::set_sharing>,
     .help = "share its CPUs with other jobs, where the partition's OverSubscribe allows"},
    {.name = "contiguous", .set = into<always<true>, &Resources::set_contiguous>,
     .help = "take nodes that are neighbours"},
    {.name = "spread-job", .env = {"SBATCH_SPREAD_JOB", "SLURM_SPREAD_JOB", "SALLOC_SPREAD_JOB"},
     .set = into<always<true>, &Resources::set_spread>, .help = "take as many nodes as it can"},
    {.name = "use-min-nodes", .env = {"SBATCH_USE_MIN_NODES", "SLURM_USE_MIN_NODES", "SALLOC_USE_MIN_NODES"},
     .set = into<always<true>, &Resources::set_use_min_nodes>, .help = "prefer the low end of a range of nodes"},
    {.name = "distribution", .letter = 'm', .value = "METHOD",
     .env = {"SBATCH_DISTRIBUTION", "SLURM_DISTRIBUTION", "SALLOC_DISTRIBUTION"}, .set = distribution,
     .help = "how ranks go to nodes (block, cyclic, plane=N or arbitrary), then :SOCKETS, :CORES and ,pack"},
    {.name = "sockets-per-node", .value = "N",
     .set = into<count<limits::kCpusPerNode>, &Resources::set_sockets_per_node>,
     .help = "the fewest sockets in a node"},
    {.name = "cores-per-socket", .value = "N",
     .set = into<count<limits::kCpusPerNode>, &Resources::set_cores_per_socket>,
     .help = "the fewest cores in a socket"},
    {.name = "hint", .value = "TYPE", .env = {"SBATCH_HINT SLURM_HINT", "SLURM_HINT", "SALLOC_HINT SLURM_HINT"},
     .set = hint, .help = "nomultithread, compute_bound and memory_bound use one thread of each core"},
    {.name = "threads-per-core", .value = "N",
     .env = {"SBATCH_THREADS_PER_CORE", "SLURM_THREADS_PER_CORE", "SALLOC_THREADS_PER_CORE"},
     .set = into<count<limits::kCpusPerNode>, &Resources::set_threads_per_core>,
     .help = "use so many threads of each core"},
    {.name = "extra-node-info", .letter = 'B', .value = "S[:C[:T]]", .set = node_shape,
     .help = "sockets, cores and threads in one"},
    {.name = "tmp", .value = "SIZE", .set = into<parse_megabytes, &Resources::set_tmp_disk_mb>,
     .help = "the least temporary disk space on a node"},
    {.name = "switches", .value = "N[@TIME]", .env = {"SBATCH_REQ_SWITCH", "SLURM_REQ_SWITCH", "SALLOC_REQ_SWITCH"},
     .set = switches, .help = "the most switches to span; all nodes count as under one, and a hint says so"},
    {.name = "clusters", .letter = 'M', .value = "NAME,...",
     .env = {"SBATCH_CLUSTERS SLURM_CLUSTERS", "SLURM_CLUSTERS", "SALLOC_CLUSTERS SLURM_CLUSTERS"},
     .set = set_text<&JobOptions::clusters>, .help = "refuse the job unless this is the cluster's name, or all"},
    {.name = "cluster", .value = "NAME,...", .set = set_text<&JobOptions::clusters>, .help = "the same as --clusters"},

    // Order.
    {.name = "array", .letter = 'a', .value = "INDEXES", .takers = kForSbatch, .env = {"SBATCH_ARRAY_INX"},
     .set = array, .help = "one job for each index: 0-15, 1,5,9, 0-99:4, 0-99%10"},
    {.name = "dependency", .letter = 'd', .value = "LIST", .env = {"", "SLURM_DEPENDENCY", ""}, .set = dependency,
     .help = "wait for other jobs: after, afterany, afterok, afternotok, aftercorr, singleton"},
    {.name = "kill-on-invalid-dep", .value = "yes|no", .takers = kForSbatch,
     .set = into<yes_or_no, &JobSpec::set_kill_on_invalid_dependency>,
     .help = "cancel it if a dependency can never be met"},
    {.name = "hold", .letter = 'H', .set = hold, .help = "queue it held, until `scontrol release`"},
    {.name = "begin", .letter = 'b', .value = "DATE", .set = into<date, &JobSpec::set_begin_time>,
     .help = "start no earlier than this"},
    {.name = "deadline", .value = "DATE", .set = into<date, &JobSpec::set_deadline>,
     .help = "give up if it cannot end by then"},
    {.name = "nice", .value = "[N]", .set = into<nice, &JobSpec::set_nice>,
     .help = "lower its priority by so much; 100 if no value is given"},
    {.name = "priority", .value = "N|TOP", .set = into<priority, &JobSpec::set_priority>,
     .help = "set its priority; for administrators"},
    {.name = "immediate", .letter = 'I', .value = "[SECONDS]", .takers = kForSrun | kForSalloc,
     .env = {"", "SLURM_IMMEDIATE", "SALLOC_IMMEDIATE"}, .set = immediate,
     .help = "give up unless it starts at once, or within this time"},
    {.name = "requeue", .takers = kForSbatch, .env = {"SBATCH_REQUEUE"},
     .set = into<always<true>, &JobSpec::set_requeue>, .help = "let it go back to the queue, as after a node fails"},
    {.name = "no-requeue", .takers = kForSbatch, .env = {"SBATCH_NO_REQUEUE"},
     .set = into<always<false>, &JobSpec::set_requeue>, .help = "never run it a second time"},
    {.name = "no-kill", .letter = 'k', .value = "[off]", .env = {"SBATCH_NO_KILL", "SLURM_NO_KILL", "SALLOC_NO_KILL"},
     .set = into<unless_off, &JobSpec::set_survive_node_failure>, .help = "go on when one of its nodes fails"},
    {.name = "signal", .value = "[B:]SIGNAL[@SECONDS]", .env = {"SBATCH_SIGNAL", "SLURM_SIGNAL", "SALLOC_SIGNAL"},
     .set = signal, .help = "signal its steps, or with B: its script, before the time limit"},

    // Names.
    {.name = "job-name", .letter = 'J', .value = "NAME", .env = {"SBATCH_JOB_NAME", "SLURM_JOB_NAME", ""},
     .set = text<&JobSpec::mutable_name, &JobSpec::clear_name>, .help = "the job's name"},
    {.name = "comment", .value = "TEXT", .set = text<&JobSpec::mutable_comment, &JobSpec::clear_comment>,
     .help = "any text, kept with the job"},
    {.name = "account", .letter = 'A', .value = "NAME", .env = {"SBATCH_ACCOUNT", "SLURM_ACCOUNT", "SALLOC_ACCOUNT"},
     .set = text<&JobSpec::mutable_account, &JobSpec::clear_account>, .help = "the account to charge"},
    {.name = "qos", .letter = 'q', .value = "NAME", .env = {"SBATCH_QOS", "SLURM_QOS", "SALLOC_QOS"},
     .set = text<&JobSpec::mutable_qos, &JobSpec::clear_qos>, .help = "its quality of service"},
    {.name = "wckey", .value = "NAME", .env = {"SBATCH_WCKEY", "SLURM_WCKEY", "SALLOC_WCKEY"},
     .set = text<&JobSpec::mutable_wckey, &JobSpec::clear_wckey>, .help = "a key to record it under"},
    {.name = "reservation", .value = "NAME", .env = {"SBATCH_RESERVATION", "SLURM_RESERVATION", "SALLOC_RESERVATION"},
     .set = text<&JobSpec::mutable_reservation, &JobSpec::clear_reservation>,
     .help = "the reservation to run in"},
    {.name = "licenses", .letter = 'L', .value = "NAME[:N],...",
     .set = text<&JobSpec::mutable_licenses, &JobSpec::clear_licenses>,
     .help = "licences that it holds while it runs"},
    {.name = "mail-type", .value = "EVENT,...", .set = mail_type,
     .help = "send mail on BEGIN, END, FAIL, REQUEUE, TIME_LIMIT, ALL..."},
    {.name = "mail-user", .value = "ADDRESS", .set = text<&JobSpec::mutable_mail_user, &JobSpec::clear_mail_user>,
     .help = "who gets the mail"},
    {.name = "uid", .value = "USER", .set = user, .help = "submit as this user; for root"},
    {.name = "gid", .value = "GROUP", .set = group, .help = "submit with this group; for root"},

    // Surroundings.
    {.name = "chdir", .letter = 'D', .value = "FOLDER", .env = {"", "SLURM_REMOTE_CWD SLURM_WORKING_DIR", ""},
     .set = text<&JobSpec::mutable_work_dir, &JobSpec::clear_work_dir>, .help = "the folder to run in"},
    {.name = "input", .letter = 'i', .value = "FILE", .takers = kForSbatch | kForSrun,
     .env = {"SBATCH_INPUT", "SRUN_INPUT SLURM_STDINMODE"}, .set = text<&JobSpec::mutable_input, &JobSpec::clear_input>,
     .help = "where standard input comes from"},
    {.name = "output", .letter = 'o', .value = "FILE", .takers = kForSbatch | kForSrun,
     .env = {"SBATCH_OUTPUT", "SRUN_OUTPUT SLURM_STDOUTMODE"},
     .set = text<&JobSpec::mutable_output, &JobSpec::clear_output>,
     .help = "where standard output goes; %j is the job, %x its name, %a its index"},
    {.name = "error", .letter = 'e', .value = "FILE", .takers = kForSbatch | kForSrun,
     .env = {"SBATCH_ERROR", "SRUN_ERROR SLURM_STDERRMODE"},
     .set = text<&JobSpec::mutable_error, &JobSpec::clear_error>, .help = "where standard error goes, if elsewhere"},
    {.name = "open-mode", .value = "append|truncate", .takers = kForSbatch | kForSrun,
     .env = {"SBATCH_OPEN_MODE", "SLURM_OPEN_MODE"}, .set = into<open_mode, &JobSpec::set_open_mode>,
     .help = "what becomes of output files that exist"},
    {.name = "export", .value = "LIST", .takers = kForSbatch | kForSrun,
     .env = {"SBATCH_EXPORT", "SRUN_EXPORT_ENV SLURM_EXPORT_ENV"}, .set = set_text<&JobOptions::exported>,
     .help = "variables to pass on: ALL, NONE, NIL, NAME or NAME=VALUE"},
    {.name = "propagate", .value = "[LIMIT,...]", .takers = kForSbatch | kForSrun,
     .set = set_text<&JobOptions::propagated>, .help = "resource limits to pass on: ALL, NONE, NOFILE, STACK..."},
    {.name = "network", .value = "TYPE", .env = {"SBATCH_NETWORK", "SLURM_NETWORK", "SALLOC_NETWORK"},
     .set = text<&JobSpec::mutable_network, &JobSpec::clear_network>,
     .help = "a word for the site's scripts, kept with the job and in SLURM_NETWORK"},
    {.name = "acctg-freq", .value = "[task=]SECONDS",
     .env = {"SBATCH_ACCTG_FREQ", "SLURM_ACCTG_FREQ", "SALLOC_ACCTG_FREQ"}, .set = sample_period,
     .help = "how often to sample what the job's tasks use"},
    {.name = "profile", .value = "TYPE", .set = profile, .help = "none; any other type gets a hint that nothing is recorded"},

    // The command itself.
    {.name = "test-only", .takers = kForSbatch | kForSrun, .set = set_flag<&JobOptions::test_only>,
     .help = "say when and where it would start, and submit nothing"},
    {.name = "quiet", .letter = 'Q', .set = set_flag<&JobOptions::quiet>, .help = "print only errors"},
    {.name = "verbose", .letter = 'v', .env = {"SBATCH_DEBUG", "SLURM_DEBUG", "SALLOC_DEBUG"}, .set = verbose,
     .help = "say more"},
    {.name = "help", .letter = 'h', .set = set_inquiry<Inquiry::kHelp>, .help = "print this list"},
    {.name = "usage", .set = set_inquiry<Inquiry::kUsage>, .help = "print the form of the command"},
    {.name = "version", .letter = 'V', .set = set_inquiry<Inquiry::kVersion>, .help = "print the version"},

    // Without purpose here.
    {.name = "delay-boot", .value = "MINUTES", .support = kNoPurpose, .help = "nodes are never rebooted for a job"},
    {.name = "wait-all-nodes", .value = "0|1", .takers = kForSbatch | kForSalloc, .support = kNoPurpose,
     .help = "a job starts only on nodes that are ready"},
    {.name = "power", .value = "FLAGS", .support = kNoPurpose, .help = "power is not managed"},
    {.name = "stepmgr", .support = kNoPurpose, .help = "the controller keeps up with steps"},

    // Not supported.
    {.name = "batch", .value = "FEATURES", .takers = kForSbatch,
     .env = {"SBATCH_BATCH"},
     .support = kUnsupported, .help = "the script runs on the job's first node"},
    {.name = "bb", .value = "SPEC",
     .env = {"SBATCH_BURST_BUFFER", "SLURM_BURST_BUFFER", "SALLOC_BURST_BUFFER"},
     .support = kUnsupported, .help = "there are no burst buffers"},
    {.name = "bbf", .value = "FILE", .support = kUnsupported, .help = "there are no burst buffers"},
    {.name = "cluster-constraint", .value = "FEATURES", .support = kUnsupported, .help = "there is one cluster"},
    {.name = "container", .value = "BUNDLE",
     .env = {"SBATCH_CONTAINER", "SRUN_CONTAINER", "SALLOC_CONTAINER"},
     .support = kUnsupported, .help = "start the container from within the job"},
    {.name = "container-id", .value = "ID", .support = kUnsupported, .help = "start the container from within the job"},
    {.name = "container-type", .value = "TYPE", .support = kUnsupported,
     .help = "start the container from within the job"},
    {.name = "container-image", .value = "IMAGE", .support = kUnsupported,
     .help = "start the container from within the job"},
    {.name = "container-mounts", .value = "LIST", .support = kUnsupported,
     .help = "start the container from within the job"},
    {.name = "core-spec", .letter = 'S', .value = "N",
     .env = {"SBATCH_CORE_SPEC", "SLURM_CORE_SPEC", "SALLOC_CORE_SPEC"},
     .support = kUnsupported, .help = "only a node's CoreSpecCount sets cores aside"},
    {.name = "thread-spec", .value = "N",
     .env = {"SBATCH_THREAD_SPEC", "SLURM_THREAD_SPEC", "SALLOC_THREAD_SPEC"},
     .support = kUnsupported, .help = "only a node's CpuSpecList sets threads aside"},
    {.name = "cpu-freq", .value = "FREQUENCY",
     .env = {"", "SLURM_CPU_FREQ_REQ", ""},
     .support = kUnsupported, .help = "clocks are left as they are"},
    {.name = "gpu-freq", .value = "FREQUENCY",
     .env = {"SBATCH_GPU_FREQ", "SLURM_GPU_FREQ", "SALLOC_GPU_FREQ"},
     .support = kUnsupported, .help = "clocks are left as they are"},
    {.name = "extra", .value = "TEXT", .support = kUnsupported, .help = "use --comment"},
    {.name = "gpus-per-socket", .value = "[TYPE:]N", .support = kUnsupported, .help = "use --gpus-per-node"},
    {.name = "mcs-label", .value = "LABEL", .support = kUnsupported, .help = "use --exclusive=user"},
    {.name = "mem-bind", .value = "TYPE",
     .env = {"SBATCH_MEM_BIND", "SLURM_MEM_BIND", "SALLOC_MEM_BIND"},
     .support = kUnsupported, .help = "run the program under numactl"},
    {.name = "oom-kill-step", .value = "[0|1]", .support = kUnsupported, .help = "use --kill-on-bad-exit with srun"},
    {.name = "reboot", .support = kUnsupported, .help = "nodes are never rebooted for a job"},
    {.name = "resv-ports", .value = "[N]", .support = kUnsupported, .help = "no ports are set aside"},
    {.name = "segment", .value = "N", .support = kUnsupported, .help = "the network is taken to be flat"},
    {.name = "consolidate-segments", .support = kUnsupported, .help = "the network is taken to be flat"},
    {.name = "spread-segments", .support = kUnsupported, .help = "the network is taken to be flat"},
    {.name = "x11", .value = "[NODES]", .takers = kForSrun | kForSalloc, .support = kUnsupported,
     .help = "use ssh -X to the node"},
};
// clang-format on

}  // namespace
}  // namespace job_value

std::vector<Option<JobOptions>> shared_job_options(JobCommand command) {
  std::vector<Option<JobOptions>> options;
  options.reserve(std::size(job_value::kRows));
  for (const job_value::Row& row : job_value::kRows) {
    if ((row.takers & job_value::bit_of(command)) == 0) continue;
    const std::string_view env = row.env.at(static_cast<std::size_t>(command));
    options.push_back({row.name, row.letter, row.value, env, row.set, row.support, row.help});
  }
  return options;
}

}  // namespace spur::cli
